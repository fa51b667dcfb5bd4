//! Bounds the analyses that walk a region again for each branch or loop around it.
//!
//! Their walks get each list through [`Effort::ration`]. Once the steps are spent, all lists are empty,
//! so that the analysis ends at once. Its answer is then worthless, and [`Effort::verdict`] says so.

use std::cell::Cell;

use ptx_parser::{
    Span,
    limits::{self, Exceeded},
};

use crate::{Error, Result, ir::Body};

pub struct Effort {
    /// `None` once more was asked for than there was.
    steps_left: Cell<Option<u64>>,
}

impl Effort {
    pub fn allowed_for(body: &Body) -> Self {
        let size = body.blocks.values().map(|it| 1 + it.instructions.len());
        let more = limits::ANALYSIS_STEPS_PER_INSTRUCTION * size.sum::<usize>() as u64;
        Self {
            steps_left: Cell::new(Some(limits::ANALYSIS.most + more)),
        }
    }

    /// Whether that many steps were left.
    pub fn spend(&self, steps: usize) -> bool {
        (self.steps_left).update(|left| left?.checked_sub(steps as u64));
        self.steps_left.get().is_some()
    }

    /// Takes a step for the list, and one for each item.
    pub fn ration<'a, T>(&self, list: &'a [T]) -> &'a [T] {
        if self.spend(1 + list.len()) {
            list
        } else {
            &[]
        }
    }

    /// Refuses the function at `span` if any list was withheld.
    pub fn verdict(&self, span: Span) -> Result<()> {
        match self.steps_left.get() {
            Some(_) => Ok(()),
            None => Err(Error::unsupported(
                span,
                Exceeded(limits::ANALYSIS).to_string(),
            )),
        }
    }
}
