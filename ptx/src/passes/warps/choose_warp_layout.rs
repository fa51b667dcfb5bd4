//! Gives each warp a wave of its own, where two that share one could wait for each other.
//!
//! The two halves of a wave run in lockstep, so one cannot wait for the other anywhere but at a
//! block's barrier that both reach together. The choice holds for the whole module, since kernels
//! share their callees.

use ptx_parser::Span;

use crate::{
    Error, Result,
    ir::{Kernel, Module, WARP_LANES, WarpLayout},
    lockstep::{self, Analysis, Group, forks, meetings, polling},
};

pub fn run(module: &mut Module) -> Result<()> {
    let has_pairs = module
        .kernels()
        .any(|kernel| kernel.thread_limit() > WARP_LANES);
    if module.warps != WarpLayout::Paired || !has_pairs {
        return Ok(());
    }
    let Some(wait) = find_wait(module)? else {
        return Ok(());
    };
    module.warps = WarpLayout::Alone;

    let most = module.warps.max_threads();
    let mut required = module.kernels().filter_map(Kernel::required_threads);
    match required.find(|&threads| threads > most) {
        None => Ok(()),
        Some(threads) => Err(Error::unsupported(
            wait,
            format!(
                "one warp may wait for another here, so a block can have {most} threads on a GPU \
                 with waves of 64 lanes, but the kernel requires {threads}"
            ),
        )),
    }
}

/// A place at which a warp may wait for its neighbour.
fn find_wait(module: &Module) -> Result<Option<Span>> {
    if let Some(barrier) = module.instructions().find(|it| it.is_partial_barrier()) {
        return Ok(Some(barrier.span));
    }
    let mut subjects = lockstep::subjects(module, Group::Pair);
    subjects
        .find_map(|it| it.analyse(find_wait_in).transpose())
        .transpose()
}

fn find_wait_in(analysis: &Analysis) -> Option<Span> {
    let instruction = forks::find(analysis)
        .or_else(|| meetings::barrier_missed_by_repeating(analysis))
        .or_else(|| Some(analysis.site(polling::find(analysis).first_held_up?)))?;
    Some(instruction.span)
}
