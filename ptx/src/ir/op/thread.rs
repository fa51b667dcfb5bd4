//! A thread's place in the grid, and operations across a warp.

use strum::{Display, EnumString};

use super::Signature;
use crate::ir::Type::{B32, Pred};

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

/// Each takes its member mask as the last operand. The members must arrive together.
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
        }
    }
}
