//! Which branches all lanes of a warp are certain to take alike.
//!
//! The analysis in [`lockstep`](crate::lockstep) makes guesses, such as the shape of the block.
//! Here a wrong guess would be a wrong result, so only two proofs count.

use crate::{
    analysis::{
        closure,
        effort::Effort,
        facts::{Fact, Facts},
        flow::{Blocks, Flow},
    },
    ir::{BlockId, Body, Op, Operand, Space, SpecialRegister, Symbol},
};

/// The blocks that end in such a branch. Those in `gathering` have a matrix instruction.
pub fn find(body: &Body, flow: &Flow, gathering: &Blocks, effort: &Effort) -> Blocks {
    let fixed = fixed_values(body);
    let agrees = |&block: &BlockId| {
        let selector = body.blocks[block].terminator.selector();
        selector.is_none_or(|it| fixed.of(it) == Some(Fixed(true)))
            || guards_gathering(body, flow, gathering, block, effort)
    };
    body.blocks.ids().filter(agrees).collect()
}

/// Whether one arm must lead to a matrix instruction that the other cannot reach before the two
/// join. PTX requires the whole warp there, so if any lane takes that arm, all do.
fn guards_gathering(
    body: &Body,
    flow: &Flow,
    gathering: &Blocks,
    branch: BlockId,
    effort: &Effort,
) -> bool {
    let &[first, second] = body.blocks[branch].terminator.successors() else {
        return false;
    };
    let guards = |arm, other| {
        let decided = flow.decided_by(branch).iter();
        let certain: Vec<_> = decided
            .filter(|&&it| {
                gathering.contains(&it) && effort.ration(flow.deciders(it)).contains(&(branch, arm))
            })
            .collect();
        !certain.is_empty() && {
            let apart = |it: &BlockId| *it != flow.join(branch);
            let reached = closure(Some(other).filter(apart), |block| {
                let next = effort.ration(body.blocks[block].terminator.successors());
                next.iter().copied().filter(apart)
            });
            certain.iter().any(|it| !reached.contains(it))
        }
    };
    guards(first, second) || guards(second, first)
}

/// Whether a register has one value in the whole block of threads, for as long as it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fixed(bool);

impl Fact for Fixed {
    const FOREIGN: Self = Self(false);

    fn join(self, _: Self) -> Self {
        Self(false)
    }
}

fn fixed_values(body: &Body) -> Facts<Fixed> {
    use SpecialRegister::{Ctaid, Nctaid, Ntid};
    let writes = body.write_counts();
    let literal = |operand| Fixed(!matches!(operand, Operand::Address(Symbol::Local(_), _)));
    Facts::solve(body, literal, |instruction, x| {
        let repeats = match &instruction.op {
            Op::Special(register) => matches!(register, Ntid(_) | Ctaid(_) | Nctaid(_)),
            Op::Load(access) => access.space == Space::KernelParam,
            other => other.is_pure(),
        };
        let is_only = instruction.results.iter().all(|it| writes[it.index()] == 1);
        x.iter().try_fold(Fixed(repeats && is_only), |all, &it| {
            Some(Fixed(all.0 & it?.0))
        })
    })
}
