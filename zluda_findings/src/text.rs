//! Findings for a terminal. Names come from the program, so their control characters are escaped.

use std::fmt::{self, Display, Formatter};

use crate::{Event, Finding, Frame, Printable, Summary};

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.kind, Printable(&self.message))?;
        if let Some(block) = self.block {
            write!(f, "\n  in block {}", Point(block))?;
        }
        if let Some(kernel) = &self.kernel {
            write!(f, " of {}", Printable(&kernel.name))?;
        }
        self.events.iter().try_for_each(|it| write!(f, "\n{it}"))
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "  {}", self.action)?;
        match self.thread {
            Some(thread) => write!(f, " by thread {}", Point(thread))?,
            None => write!(f, " by the host")?,
        }
        for (index, frame) in self.stack.iter().enumerate() {
            let relation = if index == 0 { "at" } else { "from" };
            write!(f, "\n    {relation} {frame}")?;
        }
        if let Some(ptx) = &self.ptx {
            let (unit, text) = (Printable(&ptx.unit), Printable(&ptx.text));
            write!(f, "\n    PTX line {} of {unit}: {text}", ptx.line)?;
        }
        Ok(())
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            Printable(file).fmt(f)?;
            for number in [self.line, self.column].into_iter().flatten() {
                write!(f, ":{number}")?;
            }
        }
        match (&self.function, &self.file) {
            (Some(function), Some(_)) => write!(f, " in {}", Printable(function)),
            (Some(function), None) => Printable(function).fmt(f),
            (None, _) => Ok(()),
        }
    }
}

/// A line for each finding, since the program may have hidden what the driver printed.
impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.findings.len() {
            0 => write!(f, "the sanitizer found nothing")?,
            found => write!(
                f,
                "the sanitizer found {}",
                Many(found as u64, "problem", "s")
            )?,
        }
        let kernels = Many(self.kernels, "kernel", "s");
        write!(
            f,
            " in {kernels} of {}",
            Many(self.processes, "process", "es")
        )?;
        for finding in &self.findings {
            write!(
                f,
                "\n  {}, {}",
                finding.kind,
                Many(finding.count, "time", "s")
            )?;
            if let Some(event) = finding.events.first() {
                // The outermost frame is the one that is least likely to be a header's.
                match (event.stack.last(), &event.ptx) {
                    (Some(frame), _) => write!(f, ", under {frame}")?,
                    (None, Some(ptx)) => write!(f, ", at PTX line {}", ptx.line)?,
                    (None, None) => {}
                }
            }
            if let Some(kernel) = &finding.kernel {
                write!(f, " in {}", Printable(&kernel.name))?;
            }
        }
        Ok(())
    }
}

struct Point([u32; 3]);

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "({x}, {y}, {z})")
    }
}

/// A number, a noun and its plural's ending.
struct Many(u64, &'static str, &'static str);

impl Display for Many {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(count, noun, ending) = *self;
        write!(f, "{count} {noun}{}", if count == 1 { "" } else { ending })
    }
}
