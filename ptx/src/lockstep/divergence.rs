//! Which branches the lanes of one group may take differently.

use std::mem;

use super::{
    Group,
    dependence::{Dependences, Node, Value},
};
use crate::{
    analysis::flow::Flow,
    ir::{
        Axis, BitOp, BlockId, Body, Comparison, Instruction, IntegerOp, Op, Operand, Param,
        ShuffleMode, SpecialRegister, WarpOp,
    },
};

/// How much a value differs among the lanes of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Uniform,
    /// In the bits that number a lane, as `%tid.x` does.
    LowBits,
    Any,
}

pub struct Divergence {
    divergent: Vec<bool>,
}

impl Divergence {
    pub fn new(
        body: &Body,
        flow: &Flow,
        dependences: &Dependences,
        group: Group,
        shape: Option<[u32; 3]>,
    ) -> Self {
        let reads_rows = |it: &Instruction| {
            matches!(it.op, Op::Special(SpecialRegister::Tid(Axis::Y | Axis::Z)))
        };
        let mut solver = Solver {
            dependences,
            group,
            // A kernel that asks for no row is taken to be launched with one.
            groups_in_rows: match shape {
                Some([width, ..]) if width.is_multiple_of(group.lanes()) => true,
                _ => !body.instructions().any(reads_rows),
            },
            spreads: vec![Spread::Uniform; dependences.len()],
            pending: (0..dependences.len()).rev().map(Value::new).collect(),
            decided_apart: vec![false; body.blocks.len()],
        };
        solver.raise(dependences.stack, Spread::Any);
        for param in body.params.iter().filter_map(Param::register) {
            solver.raise(Dependences::variable(param), Spread::Any);
        }

        let mut divergent = vec![false; body.blocks.len()];
        while let Some(value) = solver.pending.pop() {
            let spread = match solver.spreads[value.index()] {
                // Or a call would be looked at again for each of its operands.
                Spread::Any => Spread::Any,
                _ => solver.evaluate(value),
            };
            solver.raise(value, spread);
            if let Node::Branch(block) = *dependences.node(value)
                && spread != Spread::Uniform
                && !mem::replace(&mut divergent[block.index()], true)
                && !flow.only_returns(body, block)
            {
                solver.part_ways(flow, block);
            }
        }
        Self { divergent }
    }

    pub fn splits(&self, branch: BlockId) -> bool {
        self.divergent[branch.index()]
    }
}

struct Solver<'a> {
    dependences: &'a Dependences<'a>,
    group: Group,
    /// Whether no group spans two rows of the block.
    groups_in_rows: bool,
    spreads: Vec<Spread>,
    pending: Vec<Value>,
    decided_apart: Vec<bool>,
}

impl Solver<'_> {
    fn raise(&mut self, value: Value, spread: Spread) {
        if spread <= self.spreads[value.index()] {
            return;
        }
        self.spreads[value.index()] = spread;
        for user in self.dependences.users(value) {
            match self.dependences.node(user) {
                Node::Variable | Node::Stack => self.raise(user, spread),
                _ => self.pending.push(user),
            }
        }
    }

    /// A variable with several writes differs if only some lanes make one of them.
    fn part_ways(&mut self, flow: &Flow, branch: BlockId) {
        let dependences = self.dependences;
        let mut blocks = flow.decided_by(branch).to_vec();
        while let Some(block) = blocks.pop() {
            if mem::replace(&mut self.decided_apart[block.index()], true) {
                continue;
            }
            blocks.extend(flow.decided_by(block));
            let users = dependences
                .in_block(block)
                .flat_map(|it| dependences.users(it));
            for user in users {
                let merges = dependences.sources(user).nth(1).is_some();
                if merges && matches!(dependences.node(user), Node::Variable) {
                    self.raise(user, Spread::Any);
                }
            }
        }
    }

    fn evaluate(&self, value: Value) -> Spread {
        let widest = || {
            let sources = self.dependences.sources(value);
            sources
                .map(|it| self.spreads[it.index()])
                .max()
                .unwrap_or(Spread::Uniform)
        };
        match self.dependences.node(value) {
            // `raise` keeps these up to date.
            Node::Variable | Node::Stack => Spread::Uniform,
            Node::Branch(_) => widest(),
            Node::Instruction {
                instruction,
                operands,
                ..
            } => {
                let is_uniform = |index: usize| {
                    operands[index].is_none_or(|it| self.spreads[it.index()] == Spread::Uniform)
                };
                self.result(instruction, widest(), is_uniform)
            }
        }
    }

    fn result(
        &self,
        instruction: &Instruction,
        widest: Spread,
        is_uniform: impl Fn(usize) -> bool,
    ) -> Spread {
        use Spread::{Any, LowBits, Uniform};
        let uniform_if = |condition| if condition { Uniform } else { Any };
        let x = &instruction.operands[..];
        match instruction.op {
            Op::Special(SpecialRegister::Tid(Axis::X)) if self.groups_in_rows => LowBits,
            Op::Special(SpecialRegister::Tid(_)) => uniform_if(self.groups_in_rows),
            Op::Special(SpecialRegister::LaneId | SpecialRegister::LaneMask(_)) => Any,
            Op::Special(SpecialRegister::WarpId) | Op::ActiveMask | Op::Warp(_)
                if self.group == Group::Pair =>
            {
                Any
            }
            Op::Warp(WarpOp::Vote(_) | WarpOp::Reduce(_)) => uniform_if(is_uniform(1)),
            Op::Warp(WarpOp::Shuffle(ShuffleMode::Idx)) => {
                uniform_if(is_uniform(1) && x[2] == Operand::Immediate(31))
            }
            Op::NamedBarrier(_) => Uniform,
            Op::Warp(_) | Op::Atomic(_) | Op::Call(_) | Op::Matrix(_) => Any,
            _ if widest != LowBits => widest,
            Op::Move(_) | Op::Store(_) => LowBits,
            Op::Load(_) if x[0].register().is_none() => LowBits,
            Op::Convert(it) if !it.to.is_float() && !it.from.is_float() => LowBits,
            ref op => uniform_if(
                matches!(x, [_, Operand::Immediate(by)] if drops_low_bits(op, *by, self.group)),
            ),
        }
    }
}

/// Whether `op`, with this constant for its second operand, ignores the bits that number a lane.
fn drops_low_bits(op: &Op, constant: u64, group: Group) -> bool {
    let lanes = u64::from(group.lanes());
    match op {
        Op::Bits(BitOp::Shr, _) => constant >= lanes.ilog2().into(),
        Op::Bits(BitOp::And, _)
        | Op::Integer(IntegerOp::Div, _)
        | Op::Compare(Comparison::Lt | Comparison::Ge, _) => constant.is_multiple_of(lanes),
        Op::Compare(Comparison::Le | Comparison::Gt, _) => constant % lanes == lanes - 1,
        _ => false,
    }
}
