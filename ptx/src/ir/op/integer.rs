//! Integer arithmetic, logic and bit manipulation.

use strum::{Display, EnumString};

use super::Signature;
use crate::ir::Type::{self, B32, Pred, U32};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum IntegerOp {
    Add,
    Sub,
    AddSat,
    SubSat,
    /// `a + b + carry`, and the carry out.
    AddCarry,
    /// `a - b - borrow`, and the borrow out.
    SubBorrow,
    #[strum(to_string = "mul.{0}")]
    Mul(Product),
    #[strum(to_string = "mul24.{0}")]
    Mul24(Product),
    Div,
    Rem,
    Abs,
    Neg,
    Min,
    Max,
    /// `|a - b|`
    AbsDiff,
    /// `c` plus the products of the four bytes of `a` and `b`.
    Dot4,
}

/// The part of a double-width product that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Product {
    Lo,
    Hi,
    Wide,
}

impl IntegerOp {
    pub(super) fn signature(self, ty: Type) -> Signature {
        match self {
            Self::Abs | Self::Neg => Signature::uniform(ty, 1),
            Self::Dot4 => Signature::uniform(ty, 3),
            Self::AddCarry | Self::SubBorrow => Signature::new(&[ty, Pred], &[ty, ty, Pred]),
            Self::Mul(Product::Wide) => Signature::new(&[ty.doubled()], &[ty, ty]),
            _ => Signature::uniform(ty, 2),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum BitOp {
    And,
    Or,
    Xor,
    Not,
    #[strum(to_string = "lop3.{0}")]
    Lookup(u8),
    Shl,
    Shr,
    #[strum(to_string = "shf.l.{0}")]
    FunnelLeft(Overshoot),
    #[strum(to_string = "shf.r.{0}")]
    FunnelRight(Overshoot),
    Popc,
    Clz,
    Brev,
    Bfind,
    BfindShiftAmount,
    Bfe,
    Bfi,
    #[strum(to_string = "bmsk.{0}")]
    Bmsk(Overshoot),
    #[strum(to_string = "szext.{0}")]
    Szext(Overshoot),
    #[strum(to_string = "prmt.{0}")]
    Prmt(PermuteMode),
}

/// What becomes of a bit count of 32 or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Overshoot {
    Clamp,
    Wrap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PermuteMode {
    Generic,
    F4e,
    B4e,
    Rc8,
    Ecl,
    Ecr,
    Rc16,
}

impl BitOp {
    pub(super) fn signature(self, ty: Type) -> Signature {
        match self {
            Self::Not | Self::Brev => Signature::uniform(ty, 1),
            Self::And | Self::Or | Self::Xor => Signature::uniform(ty, 2),
            Self::Lookup(_) | Self::Prmt(_) | Self::FunnelLeft(_) | Self::FunnelRight(_) => {
                Signature::uniform(B32, 3)
            }
            Self::Shl | Self::Shr | Self::Bmsk(_) | Self::Szext(_) => {
                Signature::new(&[ty], &[ty, U32])
            }
            Self::Popc | Self::Clz | Self::Bfind | Self::BfindShiftAmount => {
                Signature::new(&[U32], &[ty])
            }
            Self::Bfe => Signature::new(&[ty], &[ty, U32, U32]),
            Self::Bfi => Signature::new(&[ty], &[ty, ty, U32, U32]),
        }
    }
}
