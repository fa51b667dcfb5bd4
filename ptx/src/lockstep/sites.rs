//! The instructions at which a lane may have to wait for others, each put in a block of its own.

use std::mem;

use crate::{
    analysis::call_graph::Functions,
    ir::{AtomicOp, Block, BlockId, Body, Instruction, Op, Operand, Space, Strength, Terminator},
};

pub const ALL_LANES: Operand = Operand::Immediate(u32::MAX as u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// Reads what another thread may be writing.
    Read,
    /// Meets its members at any instruction of the same kind.
    Exchange,
    /// Needs the whole warp at this very instruction.
    Gathering,
    Barrier {
        aligned: bool,
    },
}

impl Site {
    pub fn of(instruction: &Instruction) -> Option<Self> {
        match instruction.op {
            Op::Load(access) => {
                let shared = matches!(access.space, Space::Generic | Space::Global | Space::Shared);
                (shared && access.strength != Strength::Weak).then_some(Self::Read)
            }
            Op::Atomic(atomic) => {
                let moves = matches!(instruction.operands[1], Operand::Immediate(1..));
                (!(counts(atomic.op) && moves)).then_some(Self::Read)
            }
            Op::Warp(_) => Some(Self::Exchange),
            Op::Matrix(_) => Some(Self::Gathering),
            Op::NamedBarrier(barrier) => Some(Self::Barrier {
                aligned: barrier.aligned,
            }),
            _ => None,
        }
    }
}

/// A loop around a counter hands out work, and waits for nobody unless it adds zero.
pub fn counts(op: AtomicOp) -> bool {
    matches!(op, AtomicOp::Add | AtomicOp::Inc | AtomicOp::Dec)
}

pub struct Sites {
    sites: Vec<Option<Site>>,
    /// The one block that returns. It is empty.
    pub exit: BlockId,
}

impl Sites {
    /// Also gives each branch an empty block. A call to one of the `collective` is a gathering.
    pub fn isolate(body: &mut Body, collective: &Functions) -> Self {
        let blocks = body.blocks.ids();
        let exit = body.blocks.add(Block::default());
        let mut found = Vec::new();
        for mut current in blocks {
            let Block {
                instructions,
                terminator,
            } = mem::take(&mut body.blocks[current]);
            let mut gathered = false;
            for instruction in instructions {
                let site = match &instruction.op {
                    Op::Call(call) if collective.contains(&call.callee) => Some(Site::Gathering),
                    _ => Site::of(&instruction),
                };
                // A warp that has gathered stays together in straight code.
                let waits =
                    |site: &Site| !gathered || !matches!(site, Site::Exchange | Site::Gathering);
                let Some(site) = site.filter(waits) else {
                    body.blocks[current].instructions.push(instruction);
                    continue;
                };
                gathered = site == Site::Gathering;
                let own = follow(body, current);
                body.blocks[own].instructions = vec![instruction];
                found.push((own, site));
                current = follow(body, own);
            }
            if terminator.selector().is_some() {
                current = follow(body, current);
            }
            body.blocks[current].terminator = match terminator {
                Terminator::Return => Terminator::Jump(exit),
                other => other,
            };
        }
        let mut sites = vec![None; body.blocks.len()];
        for (block, site) in found {
            sites[block.index()] = Some(site);
        }
        Self { sites, exit }
    }

    pub fn at(&self, block: BlockId) -> Option<Site> {
        *self.sites.get(block.index())?
    }

    pub fn is_barrier(&self, block: BlockId) -> bool {
        matches!(self.at(block), Some(Site::Barrier { .. }))
    }
}

/// Adds a block that `block` jumps to.
pub fn follow(body: &mut Body, block: BlockId) -> BlockId {
    let next = body.blocks.add(Block::default());
    body.blocks[block].terminator = Terminator::Jump(next);
    next
}
