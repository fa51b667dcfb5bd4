//! Lets the lanes of a warp wait for each other, though a wave has one program counter.
//!
//! Lockstep hangs a lock that lanes of one warp contend for, and keeps shuffles in two arms from
//! meeting. [`lockstep`] finds such places, and [`schedule`] turns the code from there to the next
//! barrier into a loop in which lanes take turns.
//!
//! A function in which nothing is found stays as it was, except that [`turns`] keeps LLVM from
//! parting lanes that the PTX keeps together.

mod schedule;
mod turns;

use crate::{
    Result,
    ir::{Body, Module},
    lockstep::{self, Group, Subject, meetings, polling},
};

pub fn run(module: &mut Module) -> Result<()> {
    let collective = Group::Warp.collective_functions(module);
    let mut rewritten = Vec::new();
    for subject in lockstep::subjects(module, Group::Warp) {
        let id = subject.id;
        rewritten.extend(rewrite(subject)?.map(|body| (id, body)));
    }
    for (id, body) in rewritten {
        if let Some(function) = module.functions.get_mut(id) {
            function.body = Some(body);
        }
    }
    for (id, function) in module.functions.iter_mut() {
        if let Some(body) = function.body.as_mut().filter(|_| collective.contains(&id)) {
            turns::start_together(body, &collective, function.span)?;
        }
    }
    Ok(())
}

/// Gives nothing if lockstep runs the body as it is.
fn rewrite(mut subject: Subject) -> Result<Option<Body>> {
    let (polls, meetings) = subject.analyse(|it| (polling::find(it), meetings::find(it)))?;
    let hazards = schedule::Hazards {
        starts: [polls.starts, meetings.branches].concat(),
        polls: polls.reads,
        at_barriers: meetings.at_barriers,
    };
    if hazards.starts.is_empty() {
        return Ok(None);
    }
    let (sites, flow, span) = (&subject.sites, &subject.flow, subject.function.span);
    schedule::rewrite(&mut subject.body, sites, flow, &hazards, span);
    Ok(Some(subject.body))
}
