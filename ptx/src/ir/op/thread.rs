//! A thread's place in the grid, and operations across a warp or a block.

use strum::{Display, EnumString};

use super::Signature;
use crate::ir::{
    Operand,
    Type::{self, B32, Pred, U32, U64},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum SpecialRegister {
    #[strum(to_string = "tid.{0}")]
    Tid(Axis),
    #[strum(to_string = "ntid.{0}")]
    Ntid(Axis),
    #[strum(to_string = "ctaid.{0}")]
    Ctaid(Axis),
    #[strum(to_string = "nctaid.{0}")]
    Nctaid(Axis),
    LaneId,
    WarpId,
    /// The lanes whose number stands in this relation to the thread's own.
    #[strum(to_string = "lanemask_{0}")]
    LaneMask(LaneRelation),
    DynamicSmemSize,
    TotalSmemSize,
    /// The address of the shared memory that NVIDIA's headers keep for themselves.
    ReservedSmem,
    SmId,
    NsmId,
    GridId,
    /// The step of the real-time counter, which the device library is told.
    NanosecondsPerTick,
    /// The address whose halves are `%envreg1` and `%envreg2`.
    GridWorkspace,
}

impl SpecialRegister {
    pub const RESERVED_SMEM_BYTES: u32 = 384;

    pub(super) fn ty(self) -> Type {
        if matches!(self, Self::GridId | Self::GridWorkspace) {
            U64
        } else {
            U32
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum LaneRelation {
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
}

/// Each takes its member mask as the last operand. The members must arrive together, which
/// `ensure_progress` sees to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum WarpOp {
    /// Gives the value, and whether the source lane was in range.
    #[strum(to_string = "shfl.{0}")]
    Shuffle(ShuffleMode),
    #[strum(to_string = "vote.{0}")]
    Vote(VoteMode),
    /// Orders memory among the members.
    Sync,
    /// Gives the members that hold the same value.
    #[strum(to_string = "match.{0}")]
    Match(Type),
    #[strum(to_string = "redux.{0}")]
    Reduce(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Reduction {
    Add,
    And,
    Or,
    Xor,
    UMin,
    UMax,
    SMin,
    SMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ShuffleMode {
    Up,
    Down,
    Bfly,
    Idx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum VoteMode {
    All,
    Any,
    Uni,
    Ballot,
}

impl WarpOp {
    pub(super) fn signature(self) -> Signature {
        match self {
            Self::Shuffle(_) => Signature::new(&[B32, Pred], &[B32; 4]),
            Self::Vote(VoteMode::Ballot) => Signature::new(&[B32], &[Pred, B32]),
            Self::Vote(_) => Signature::new(&[Pred], &[Pred, B32]),
            Self::Sync => Signature::new(&[], &[B32]),
            Self::Match(ty) => Signature::new(&[B32], &[ty, B32]),
            Self::Reduce(_) => Signature::new(&[B32], &[B32, B32]),
        }
    }
}

/// One of a block's numbered barriers. The operands are its number and its thread count, where 0
/// stands for all threads that have not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedBarrier {
    pub action: BarrierAction,
    /// Whether all threads of a warp execute this very instruction.
    pub aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum BarrierAction {
    Arrive,
    /// Waits for the barrier that the warp has arrived at.
    Wait,
    /// Arrives and waits.
    Sync,
    /// As `Sync`, and counts the threads whose third operand is set.
    Count,
}

impl NamedBarrier {
    /// The number of the cluster's barrier.
    pub const CLUSTER: Operand = Operand::Immediate(16);

    pub(super) fn signature(self) -> Signature {
        match self.action {
            BarrierAction::Count => Signature::new(&[U32], &[U32, U32, Pred]),
            _ => Signature::new(&[], &[U32, U32]),
        }
    }
}
