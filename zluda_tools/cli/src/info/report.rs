//! The report's form: facts as they are found, and then the problems with their remedies.

use std::{fmt::Display, io::Write};

use anyhow::Result;
use zluda_findings::Printable;

pub struct Report<'a> {
    out: &'a mut dyn Write,
    problems: Vec<[String; 2]>,
}

impl<'a> Report<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self {
            out,
            problems: Vec::new(),
        }
    }

    pub fn row(&mut self, label: &str, value: impl Display) -> Result<()> {
        Ok(writeln!(self.out, "{label:<10}{}", Printable(value))?)
    }

    /// Only the first row has the label.
    pub fn rows(
        &mut self,
        mut label: &str,
        values: impl IntoIterator<Item: Display>,
    ) -> Result<()> {
        let mut values = values.into_iter();
        values.try_for_each(|value| self.row(std::mem::take(&mut label), value))
    }

    pub fn problem(&mut self, problem: impl Display, remedy: impl Display) {
        self.problems
            .push([problem.to_string(), remedy.to_string()]);
    }

    pub fn finish(mut self) -> Result<()> {
        if self.problems.is_empty() {
            writeln!(self.out, "\nNo problem found")?;
        }
        for [problem, remedy] in std::mem::take(&mut self.problems) {
            writeln!(self.out)?;
            self.row("Problem", problem)?;
            self.row("Remedy", remedy)?;
        }
        Ok(())
    }
}
