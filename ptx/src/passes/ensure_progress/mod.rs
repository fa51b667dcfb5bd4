//! Lets the lanes of a warp wait for each other, though a wave has one program counter.
//!
//! In lockstep, one arm of a branch runs to its end before the other starts, and lanes that leave a
//! loop stand still until all have. That hangs a lock that lanes of one warp contend for, and keeps
//! shuffles in two arms from meeting. [`polling`] and [`meetings`] find such places, and
//! [`schedule`] turns the code from there to the next barrier into a loop in which lanes take turns.
//!
//! The search runs on a copy with calls inlined. A function in which it finds nothing stays as it was,
//! except that [`turns`] keeps LLVM from parting lanes that the PTX keeps together.

mod dependence;
mod divergence;
mod flow;
mod inline;
mod meetings;
mod polling;
mod schedule;
mod sites;
mod turns;

use rustc_hash::FxHashSet;

use self::{
    dependence::Dependences,
    divergence::Divergence,
    flow::Flow,
    sites::{Site, Sites},
};
use crate::{
    Result,
    ir::{BlockId, Body, Function, FunctionId, Instruction, Module, Op},
};

type Functions = FxHashSet<FunctionId>;

/// What is known of one function.
struct Analysis<'a> {
    body: &'a Body,
    sites: &'a Sites,
    flow: &'a Flow,
    dependences: &'a Dependences<'a>,
    divergence: Divergence,
}

impl<'a> Analysis<'a> {
    fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        self.body.blocks[block]
            .terminator
            .successors()
            .iter()
            .copied()
    }

    /// The instruction of a block that is a [`Site`].
    fn site(&self, block: BlockId) -> &'a Instruction {
        &self.body.blocks[block].instructions[0]
    }
}

pub fn run(module: &mut Module) -> Result<()> {
    let leading_to = |test: fn(Site) -> bool| -> Functions {
        let holds = |body: &Body| body.instructions().filter_map(Site::of).any(test);
        module.functions_leading_to(holds)
    };
    let (relevant, collective) = (leading_to(|_| true), leading_to(|site| site != Site::Read));

    let kernels = module
        .functions
        .iter()
        .filter(|(_, it)| it.kernel.is_some());
    let mut pending: Vec<_> = kernels.map(|(id, _)| id).collect();
    let mut seen = Functions::default();
    let mut rewritten = Vec::new();
    while let Some(id) = pending.pop() {
        let function = module.functions.get(id);
        let Some(function) = function.filter(|_| relevant.contains(&id) && seen.insert(id)) else {
            continue;
        };
        let body = inline::flatten(module, id, &relevant);
        pending.extend(body.instructions().filter_map(|it| match &it.op {
            Op::Call(call) => Some(call.callee),
            _ => None,
        }));
        rewritten.extend(rewrite(module, function, body, &collective).map(|body| (id, body)));
    }
    for (id, body) in rewritten {
        if let Some(function) = module.functions.get_mut(id) {
            function.body = Some(body);
        }
    }
    for (id, function) in module.functions.iter_mut() {
        if let Some(body) = function.body.as_mut().filter(|_| collective.contains(&id)) {
            turns::start_together(body, &collective, function.span);
        }
    }
    Ok(())
}

/// Gives nothing if lockstep runs the body as it is.
fn rewrite(
    module: &Module,
    function: &Function,
    mut body: Body,
    collective: &Functions,
) -> Option<Body> {
    let sites = Sites::isolate(&mut body, collective);
    let flow = Flow::new(&body, sites.exit);
    let dependences = Dependences::new(&body, &flow);
    let analysis = Analysis {
        body: &body,
        sites: &sites,
        flow: &flow,
        dependences: &dependences,
        divergence: Divergence::new(&body, &flow, &dependences, module.block_shape()),
    };
    let (polls, meetings) = (polling::find(&analysis), meetings::find(&analysis));
    let hazards = schedule::Hazards {
        starts: [polls.starts, meetings.branches].concat(),
        polls: polls.reads,
        at_barriers: meetings.at_barriers,
    };
    if hazards.starts.is_empty() {
        return None;
    }
    schedule::rewrite(&mut body, &sites, &flow, &hazards, function.span);
    Some(body)
}
