//! Operations on matrices that a warp holds between its lanes. All 32 lanes must take part.

mod distribution;
mod fragment;
mod resident;

pub use distribution::{Bit, Distribution, Position};
pub use fragment::{Element, Fragment, Major, MatrixFamily, MatrixShape, Role};
pub use resident::{Lineup, Resident, ResidentOp};

use std::fmt::{self, Display, Formatter};

use smallvec::smallvec;
use strum::Display;

use super::{Rounding, Signature, Types};
use crate::ir::{
    Space,
    Type::{B32, Pointer, U32},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum MatrixOp {
    /// Takes the registers of A, B and C, and last the metadata of a sparse A. Gives those of D.
    #[strum(to_string = "{0}")]
    Multiply(MatrixProduct),
    /// Takes an address, and the distance in elements from one row or column to the next.
    #[strum(to_string = "load.{1}.{0}")]
    Load(Fragment, Space),
    /// Takes what `Load` takes, then the registers.
    #[strum(to_string = "store.{1}.{0}")]
    Store(Fragment, Space),
    /// Takes an address, and an offset in bytes that is the same in all lanes.
    #[strum(to_string = "load_tiles.{0}")]
    LoadTiles(Tiles),
    /// Takes what `LoadTiles` takes, then the registers.
    #[strum(to_string = "store_tiles.{0}")]
    StoreTiles(Tiles),
    /// Transposes one of [`Tiles`].
    #[strum(to_string = "transpose")]
    Transpose,
    #[strum(to_string = "resident.{0}")]
    Resident(ResidentOp),
}

/// `D = A × B + C`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixProduct {
    pub family: MatrixFamily,
    pub shape: MatrixShape,
    pub a: (Element, Major),
    pub b: (Element, Major),
    pub c: Element,
    pub d: Element,
    pub accumulation: Accumulation,
}

/// How a row of A and a column of B are added to an element of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Accumulation {
    /// In at least single precision. For `f64`, as a chain of fused multiply-adds.
    #[strum(to_string = "{0}")]
    Float(Rounding),
    Wrapping,
    /// Only the whole sum is clamped.
    Saturating,
    /// Counts the bits that are set in both.
    CountAnd,
    /// Counts the bits that differ.
    CountXor,
}

/// Matrices of 8 × 8 halfwords, each in one register. In shared memory they are rows of 16 bytes,
/// and lane `8 * tile + row` has the address of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiles {
    pub count: u8,
    /// Whether the registers hold the transposes of what is in memory.
    pub transposed: bool,
}

impl MatrixOp {
    pub fn accesses_memory(self) -> bool {
        matches!(self.signature().operands.first(), Some(Pointer(_)))
    }

    pub(super) fn signature(self) -> Signature {
        let load = |space, registers: Types| Signature::new(&registers, &[Pointer(space), U32]);
        let store = |space, registers: Types| {
            Signature::new(&[], &[&[Pointer(space), U32], &registers[..]].concat())
        };
        match self {
            Self::Multiply(product) => product.signature(),
            Self::Load(fragment, space) => load(space, fragment.registers()),
            Self::Store(fragment, space) => store(space, fragment.registers()),
            Self::LoadTiles(tiles) => load(Space::Shared, smallvec![B32; tiles.count.into()]),
            Self::StoreTiles(tiles) => store(Space::Shared, smallvec![B32; tiles.count.into()]),
            Self::Transpose => Signature::new(&[B32], &[B32]),
            Self::Resident(op) => op.signature(),
        }
    }
}

impl MatrixProduct {
    /// Those of A, B, C and D.
    pub fn fragments(self) -> [Fragment; 4] {
        let accumulator = |element| (Role::Accumulator, (element, Major::Row));
        let (c, d) = (accumulator(self.c), accumulator(self.d));
        [(Role::A, self.a), (Role::B, self.b), c, d].map(|(role, (element, major))| Fragment {
            family: self.family,
            shape: self.shape,
            role,
            element,
            major,
        })
    }

    fn signature(self) -> Signature {
        let [a, b, c, results] = self.fragments().map(Fragment::registers);
        let metadata = matches!(self.family, MatrixFamily::Sparse { .. }).then_some(B32);
        let operands = [a, b, c].into_iter().flatten().chain(metadata).collect();
        Signature { results, operands }
    }
}

impl Display for MatrixProduct {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ((a, a_major), (b, b_major), c, d) = (self.a, self.b, self.c, self.d);
        write!(f, "{}.{}.{a_major}.{b_major}", self.family, self.shape)?;
        write!(f, ".{}.{d}.{a}.{b}.{c}", self.accumulation)
    }
}

impl Display for Tiles {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let transposed = if self.transposed { ".trans" } else { "" };
        write!(f, "x{}{transposed}", self.count)
    }
}
