//! Finds the code that lanes cannot run with one program counter between them.
//!
//! In lockstep, one arm of a branch runs to its end before the other starts, and lanes that leave a
//! loop stand still until all have. [`polling`] finds the waits that this would hang, [`meetings`]
//! the exchanges that it would keep from meeting, and [`forks`] the barriers. Each question is asked
//! of a [`Group`] of lanes, on a copy of the function with its calls inlined.

mod cycle;
mod dependence;
mod divergence;
pub mod forks;
mod idle;
mod inline;
pub mod meetings;
pub mod polling;
mod shared_writes;
pub mod sites;

use std::rc::Rc;

use self::{
    dependence::Dependences,
    divergence::Divergence,
    shared_writes::SharedWrites,
    sites::{Site, Sites},
};
use crate::{
    Result,
    analysis::{call_graph::Functions, effort::Effort, flow::Flow},
    ir::{BlockId, Body, Function, FunctionId, Instruction, Module, WARP_LANES},
};

/// The lanes that run in lockstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Warp,
    /// Two neighbouring warps. Nothing but a block's barrier concerns both.
    Pair,
}

impl Group {
    fn lanes(self) -> u32 {
        match self {
            Self::Warp => WARP_LANES,
            Self::Pair => 2 * WARP_LANES,
        }
    }

    /// Whether the whole group must come together for `site`.
    fn gathers_at(self, site: Site) -> bool {
        match self {
            Self::Warp => site != Site::Read,
            Self::Pair => matches!(site, Site::Barrier { .. }),
        }
    }

    /// The functions that lead to such a site.
    pub fn collective_functions(self, module: &Module) -> Functions {
        functions_leading_to(module, |site| self.gathers_at(site))
    }
}

fn functions_leading_to(module: &Module, test: impl Fn(Site) -> bool) -> Functions {
    module.functions_leading_to(|body| body.instructions().filter_map(Site::of).any(&test))
}

/// A copy of a function in which each [`Site`] has a block of its own.
pub struct Subject<'m> {
    pub id: FunctionId,
    pub function: &'m Function,
    pub body: Body,
    pub sites: Sites,
    pub flow: Flow,
    group: Group,
    block_shape: Option<[u32; 3]>,
    shared_writes: Rc<SharedWrites>,
    effort: Effort,
}

/// The kernels that have sites, and the functions with sites that could not be inlined into them.
pub fn subjects(module: &Module, group: Group) -> impl Iterator<Item = Subject<'_>> {
    let relevant = functions_leading_to(module, |_| true);
    let collective = group.collective_functions(module);
    let block_shape = module.block_shape();
    let shared_writes = Rc::new(SharedWrites::new(module));
    let mut allowance = inline::Allowance::default();
    let kernels = (module.functions.iter()).filter(|(_, it)| it.kernel.is_some());
    let mut pending: Vec<_> = kernels.map(|(id, _)| id).collect();
    let mut seen = Functions::default();
    std::iter::from_fn(move || {
        let mut next = std::iter::from_fn(|| pending.pop());
        let id = next.find(|&id| relevant.contains(&id) && seen.insert(id))?;
        let mut body = inline::flatten(module, id, &relevant, &mut allowance);
        pending.extend(body.callees());
        let sites = Sites::isolate(&mut body, &collective);
        let effort = Effort::allowed_for(&body);
        Some(Subject {
            id,
            function: module.functions.get(id)?,
            flow: Flow::new(&body, sites.exit, &effort),
            effort,
            body,
            sites,
            group,
            block_shape,
            shared_writes: shared_writes.clone(),
        })
    })
}

impl Subject<'_> {
    pub fn analyse<T>(&self, question: impl FnOnce(&Analysis) -> T) -> Result<T> {
        let (body, flow, group) = (&self.body, &self.flow, self.group);
        let dependences = &Dependences::new(body, flow, &self.effort);
        let answer = question(&Analysis {
            effort: &self.effort,
            group,
            body,
            sites: &self.sites,
            shared_writes: &self.shared_writes,
            flow,
            dependences,
            divergence: Divergence::new(body, flow, dependences, group, self.block_shape),
        });
        self.effort.verdict(self.function.span).map(|()| answer)
    }
}

/// What is known of one function.
pub struct Analysis<'a> {
    group: Group,
    body: &'a Body,
    sites: &'a Sites,
    shared_writes: &'a SharedWrites,
    flow: &'a Flow,
    dependences: &'a Dependences<'a>,
    divergence: Divergence,
    effort: &'a Effort,
}

impl<'a> Analysis<'a> {
    fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        self.ration(self.body.blocks[block].terminator.successors())
    }

    fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        self.ration(self.flow.predecessors(block))
    }

    fn deciders(&self, block: BlockId) -> impl Iterator<Item = (BlockId, BlockId)> + use<'a> {
        self.ration(self.flow.deciders(block))
    }

    fn decided_by(&self, branch: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        self.ration(self.flow.decided_by(branch))
    }

    fn ration<T: Copy>(&self, list: &'a [T]) -> impl Iterator<Item = T> + use<'a, T> {
        self.effort.ration(list).iter().copied()
    }

    /// The instruction of a block that is a [`Site`].
    pub fn site(&self, block: BlockId) -> &'a Instruction {
        &self.body.blocks[block].instructions[0]
    }
}
