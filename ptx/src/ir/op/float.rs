//! Floating-point arithmetic, comparisons and conversions.

use strum::{Display, EnumString};

use crate::ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum FloatOp {
    /// Without a rounding, to nearest, and free to fuse with its neighbours. So too `Sub` and `Mul`.
    Add(Option<Rounding>),
    Sub(Option<Rounding>),
    Mul(Option<Rounding>),
    Fma(Rounding),
    Div(Rounding),
    Sqrt(Rounding),
    /// To an integral value of the same type.
    Round(Rounding),
    Abs,
    Neg,
    /// The sign of the first operand on the magnitude of the second.
    CopySign,
    /// A NaN loses to a number, and -0 is less than +0. So too `Max`.
    Min,
    Max,
    /// Clamps to [0, 1]. NaN becomes 0.
    Saturate,
    /// A subnormal becomes the zero of its sign.
    Flush,
    #[strum(to_string = "{0}.approx{1}")]
    Approximate(Approximation, Subnormals),
}

/// Functions computed within the error bound that the PTX manual gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Approximation {
    Div,
    DivFull,
    Rcp,
    Sqrt,
    Rsqrt,
    Sin,
    Cos,
    Lg2,
    Ex2,
    Tanh,
}

/// Whether subnormal operands and results must come out right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
pub enum Subnormals {
    #[default]
    #[strum(to_string = "")]
    Kept,
    #[strum(to_string = ".normal")]
    Flushed,
}

impl FloatOp {
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Fma(_) => 3,
            Self::Add(_)
            | Self::Sub(_)
            | Self::Mul(_)
            | Self::Div(_)
            | Self::CopySign
            | Self::Min
            | Self::Max
            | Self::Approximate(Approximation::Div | Approximation::DivFull, _) => 2,
            _ => 1,
        }
    }

    pub fn rounding(self) -> Option<Rounding> {
        match self {
            Self::Add(rounding) | Self::Sub(rounding) | Self::Mul(rounding) => rounding,
            Self::Fma(rounding)
            | Self::Div(rounding)
            | Self::Sqrt(rounding)
            | Self::Round(rounding) => Some(rounding),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Rounding {
    #[strum(serialize = "rn")]
    Nearest,
    #[strum(serialize = "rz")]
    Zero,
    #[strum(serialize = "rm")]
    Down,
    #[strum(serialize = "rp")]
    Up,
}

/// The forms from `Equ` on are for floating-point types, and hold if either operand is NaN, except
/// for `Num`. The others then fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Equ,
    Neu,
    Ltu,
    Leu,
    Gtu,
    Geu,
    Num,
    Nan,
}

impl Comparison {
    pub fn is_float_only(self) -> bool {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        !matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FloatClass {
    Finite,
    Infinite,
    Number,
    NotANumber,
    /// Zeros too.
    Normal,
    Subnormal,
}

/// A change of type that keeps the value as far as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub to: Type,
    pub from: Type,
    /// Applies if either type is floating-point.
    pub rounding: Rounding,
    /// Between integers: clamp and do not wrap. From floating-point to integer always clamps.
    pub saturate: bool,
}

impl Conversion {
    /// Truncates or extends an integer, by the signedness of `from`.
    pub const fn resize(to: Type, from: Type) -> Self {
        Self {
            to,
            from,
            rounding: Rounding::Nearest,
            saturate: false,
        }
    }

    /// Whether both types are integers of 32 bits or more, as addresses in shared memory are.
    pub fn is_between_words(self) -> bool {
        [self.to, self.from]
            .iter()
            .all(|ty| !ty.is_float() && ty.bits() >= 32)
    }
}
