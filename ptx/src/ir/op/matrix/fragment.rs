//! A lane's share of a matrix, and the words that describe it.

use std::{
    fmt::{self, Display, Formatter},
    str::FromStr,
};

use smallvec::smallvec;
use strum::{Display, EnumString};

use crate::ir::{Type, Types};

/// One operand of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub family: MatrixFamily,
    pub shape: MatrixShape,
    pub role: Role,
    pub element: Element,
    pub major: Major,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum MatrixFamily {
    Mma,
    /// Half of A is zero and left out. The selector says which lanes' metadata places the rest.
    #[strum(to_string = "mma.sp{selector}")]
    Sparse {
        selector: u8,
    },
    Wmma,
}

/// A is `m × k`, B is `k × n`, and the accumulators are `m × n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixShape {
    pub m: u16,
    pub n: u16,
    pub k: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    A,
    B,
    Accumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Element {
    B1,
    U4,
    S4,
    U8,
    S8,
    S32,
    E4M3,
    E5M2,
    F16,
    BF16,
    /// An `f32` whose low 13 bits are ignored.
    TF32,
    F32,
    F64,
}

/// Whether the elements of a row lie together, or those of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Major {
    Row,
    Col,
}

impl Fragment {
    /// The rows and columns that are stored.
    pub fn size(self) -> (u32, u32) {
        let [m, n, k] = [self.shape.m, self.shape.n, self.shape.k].map(u32::from);
        match (self.role, self.family) {
            (Role::A, MatrixFamily::Sparse { .. }) => (m, k / 2),
            (Role::A, _) => (m, k),
            (Role::B, _) => (k, n),
            (Role::Accumulator, _) => (m, n),
        }
    }

    pub fn registers(self) -> Types {
        let count = self.distribution().elements() / self.element.per_register();
        smallvec![self.element.register(); count as usize]
    }
}

impl Element {
    pub const fn bits(self) -> u32 {
        match self {
            Self::B1 => 1,
            Self::U4 | Self::S4 => 4,
            Self::U8 | Self::S8 | Self::E4M3 | Self::E5M2 => 8,
            Self::F16 | Self::BF16 => 16,
            Self::S32 | Self::TF32 | Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// The type of the registers that hold such elements, the first in the lowest bits.
    pub const fn register(self) -> Type {
        match self {
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            _ => Type::B32,
        }
    }

    pub const fn per_register(self) -> u32 {
        self.register().bits() / self.bits()
    }
}

impl FromStr for MatrixShape {
    type Err = ();

    fn from_str(word: &str) -> Result<Self, ()> {
        let parse = || {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            let (m, n, k) = (m.parse().ok()?, n.parse().ok()?, k.parse().ok()?);
            Some(Self { m, n, k })
        };
        let spelt_so = |shape: &Self| shape.to_string() == word;
        parse().filter(spelt_so).ok_or(())
    }
}

impl Display for MatrixShape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "m{}n{}k{}", self.m, self.n, self.k)
    }
}

impl Display for Fragment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (role, major, element) = (self.role, self.major, self.element);
        write!(f, "{}.{role}.{major}.{element}", self.shape)
    }
}
