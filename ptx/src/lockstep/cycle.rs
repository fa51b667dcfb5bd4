//! Whether what a read gives can end the cycle of blocks that repeats it.
//!
//! A cycle may hold thousands of reads. So what they share is found once, and the search for each
//! starts nearby and ends at its first find.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Analysis,
    dependence::{Node, Value},
};
use crate::{
    analysis::{closure, flow::Blocks, nearest_first},
    ir::{BlockId, Op, Operand},
};

type Values = FxHashSet<Value>;
type Neighbours = FxHashMap<Value, Vec<Value>>;

pub struct Cycle<'a> {
    analysis: &'a Analysis<'a>,
    blocks: Blocks,
    /// Of each variable, those in the cycle. It may have any number elsewhere.
    readers: Neighbours,
    writers: Neighbours,
}

/// Some of a cycle's branches, and what leads to them.
pub struct Tests {
    branches: Blocks,
    /// The values that may have a say in one.
    relevant: Values,
    /// Those that are sure to decide one that leaves the cycle.
    leaving: Values,
}

impl<'a> Cycle<'a> {
    pub fn new(analysis: &'a Analysis<'a>, blocks: Blocks) -> Self {
        let dependences = analysis.dependences;
        let is_variable = |&value: &Value| dependences.block(value).is_none();
        let (mut readers, mut writers) = (Neighbours::default(), Neighbours::default());
        for value in blocks.iter().flat_map(|&it| dependences.in_block(it)) {
            for variable in dependences.sources(value).filter(is_variable) {
                readers.entry(variable).or_default().push(value);
            }
            for variable in dependences.users(value).filter(is_variable) {
                writers.entry(variable).or_default().push(value);
            }
        }
        Self {
            analysis,
            blocks,
            readers,
            writers,
        }
    }

    pub fn tests(&self, is_wanted: impl Fn(BlockId) -> bool) -> Tests {
        let dependences = self.analysis.dependences;
        let test = |block| dependences.branch(block);
        let all = self.blocks.iter().copied();
        let branches = Blocks::from_iter(all.filter(|&it| test(it).is_some() && is_wanted(it)));
        let relevant = closure(branches.iter().filter_map(|&it| test(it)), |value| {
            let flagging = dependences.block(value).filter(|_| self.sets_flag(value));
            let setters = flagging.into_iter().flat_map(|it| self.deciders(it));
            self.sources(value).chain(setters.filter_map(test))
        });
        let exits = branches.iter().copied().filter(|&it| self.is_exit(it));
        Tests {
            leaving: closure(exits.filter_map(test), |value| self.sources(value)),
            relevant,
            branches,
        }
    }

    /// Whether `read` decides one of the `tests` that can end its repetition.
    pub fn is_ended_by(&self, read: BlockId, tests: &Tests) -> bool {
        let dependences = self.analysis.dependences;
        let branch = |value| match dependences.node(value) {
            Node::Branch(block) => Some(*block),
            _ => None,
        };
        // With each value, whether it has come through a flag. No second one is followed.
        let start = (dependences.site(read), false);
        let mut tainted = nearest_first([start], |(value, is_flagged)| {
            let setter = branch(value).filter(|_| !is_flagged).into_iter();
            let flags = setter
                .flat_map(|it| self.analysis.decided_by(it))
                .flat_map(|it| dependences.in_block(it))
                .filter(|&it| self.sets_flag(it));
            let users = self.users(value).map(move |it| (it, is_flagged));
            (users.chain(flags.map(|it| (it, true)))).filter(|(it, _)| tests.relevant.contains(it))
        });

        // A loop around the one that waits is idle too, so the way out may lie within the cycle.
        let mut repeating = nearest_first(self.deciders(read), |it| self.deciders(it));
        let mut passed = Blocks::default();
        let mut repeats = |branch| {
            passed.contains(&branch) || repeating.any(|it| passed.insert(it) && it == branch)
        };
        tainted.any(|(value, _)| {
            tests.leaving.contains(&value)
                || branch(value).is_some_and(|it| tests.branches.contains(&it) && repeats(it))
        })
    }

    /// The outcome of a read may also reach the loop's test through a flag that one arm sets.
    fn sets_flag(&self, value: Value) -> bool {
        let instruction = self.analysis.dependences.instruction(value);
        instruction.is_some_and(|it| {
            matches!(
                (&it.op, &it.operands[..]),
                (Op::Move(_), [Operand::Immediate(_)])
            )
        })
    }

    fn is_exit(&self, branch: BlockId) -> bool {
        (self.analysis.successors(branch)).any(|arm| !self.blocks.contains(&arm))
    }

    fn deciders(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let all = self.analysis.deciders(block).map(|(branch, _)| branch);
        all.filter(|it| self.blocks.contains(it))
    }

    fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        self.within(value, self.analysis.dependences.users(value), &self.readers)
    }

    fn sources(&self, value: Value) -> impl Iterator<Item = Value> {
        self.within(
            value,
            self.analysis.dependences.sources(value),
            &self.writers,
        )
    }

    /// Those of `all` the neighbours of `value` that belong to the cycle.
    fn within<'s>(
        &'s self,
        value: Value,
        all: impl Iterator<Item = Value>,
        of_variables: &'s Neighbours,
    ) -> impl Iterator<Item = Value> {
        let block = |value| self.analysis.dependences.block(value);
        let own = block(value).map(|_| all).into_iter().flatten();
        let own = own.filter(move |&it| block(it).is_none_or(|it| self.blocks.contains(&it)));
        let listed = of_variables.get(&value).into_iter();
        own.chain(listed.flat_map(|list| self.analysis.ration(list)))
    }
}
