//! Drops the blocks that no path reaches, and branches past those that only jump on.
//!
//! An unsupported instruction in dead code then fails no kernel.

use std::mem;

use crate::{
    Result,
    ir::{Arena, Block, BlockId, Body, Module, Terminator},
};

pub fn run(module: &mut Module) -> Result<()> {
    for body in module.bodies_mut() {
        skip_empty_blocks(&mut body.blocks);
        keep_reachable(&mut body.blocks);
    }
    Ok(())
}

fn skip_empty_blocks(blocks: &mut Arena<Block>) {
    let mut destinations: Vec<BlockId> = blocks.ids().collect();
    let mut visited = vec![false; blocks.len()];
    let mut chain = Vec::new();
    for mut at in blocks.ids() {
        // A chain also ends at a block seen before, which keeps an empty loop a loop.
        while !mem::replace(&mut visited[at.index()], true)
            && blocks[at].instructions.is_empty()
            && let Terminator::Jump(next) = blocks[at].terminator
        {
            chain.push(mem::replace(&mut at, next));
        }
        let destination = destinations[at.index()];
        for skipped in chain.drain(..) {
            destinations[skipped.index()] = destination;
        }
    }
    retarget(blocks, &destinations);
}

/// Renumbers the blocks in reverse postorder, so that a listing reads from top to bottom.
fn keep_reachable(blocks: &mut Arena<Block>) {
    let mut visited = vec![false; blocks.len()];
    let mut postorder = Vec::new();
    let mut path = vec![(Body::ENTRY, blocks[Body::ENTRY].terminator.successors())];
    while let Some((block, successors)) = path.pop() {
        let Some((&next, others)) = successors.split_last() else {
            postorder.push(block);
            continue;
        };
        path.push((block, others));
        if !mem::replace(&mut visited[next.index()], true) {
            path.push((next, blocks[next].terminator.successors()));
        }
    }

    let mut old = mem::take(blocks);
    let mut new_ids = vec![Body::ENTRY; old.len()];
    for id in postorder.into_iter().rev() {
        new_ids[id.index()] = blocks.add(mem::take(&mut old[id]));
    }
    retarget(blocks, &new_ids);
}

fn retarget(blocks: &mut Arena<Block>, replacements: &[BlockId]) {
    for block in blocks.values_mut() {
        for target in block.terminator.successors_mut() {
            *target = replacements[target.index()];
        }
    }
}
