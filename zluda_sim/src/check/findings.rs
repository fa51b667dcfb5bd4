//! Findings, with the repeats of each folded into it.

use hip_sys::sim::{Actor, Finding, Maybe, Problem};

/// One that happened once, in a workgroup that is filled in later.
pub fn finding(problem: Problem, actor: Actor) -> Finding {
    Finding {
        problem,
        workgroup: [0; 3],
        actor,
        other: Maybe::Absent,
        place: Maybe::Absent,
        object: Maybe::Absent,
        count: 1,
    }
}

#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Says whether it is the first with its problem and instructions.
    #[cold]
    pub fn add(&mut self, new: Finding) -> bool {
        let key = |it: &Finding| (it.problem, it.actor.code, it.other.get().map(|it| it.code));
        match self.0.iter_mut().find(|known| key(known) == key(&new)) {
            Some(known) => {
                known.count += new.count;
                false
            }
            None => {
                self.0.push(new);
                true
            }
        }
    }

    /// As [`Self::add`], for a finding that its caller reports if it is the first.
    pub fn add_unless_first(&mut self, new: Finding) -> bool {
        let is_first = self.add(Finding { count: 0, ..new });
        if !is_first {
            self.add(new);
        }
        is_first
    }

    pub fn take(&mut self) -> impl Iterator<Item = Finding> {
        self.0.drain(..).filter(|finding| finding.count != 0)
    }
}
