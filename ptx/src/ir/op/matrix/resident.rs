//! Matrices that lie in the registers as the GPU's matrix unit wants them.
//!
//! B's columns are the unit's first factor and A's rows its second, so a lane has part of one row of
//! the sums. We may number the lines and order k as we like. The choice here gives a lane runs of four
//! sums, and leaves few bits to exchange with NVIDIA's layouts.

use std::fmt::{self, Display, Formatter};

use smallvec::smallvec;
use strum::Display;
use zluda_target::Family;

use super::{
    Bit::{self, Column, Instance, Row},
    Distribution, Element, Fragment, Major, MatrixFamily, MatrixProduct, MatrixShape, Role,
};
use crate::ir::{
    Signature, Space,
    Type::{B32, Pointer, U32},
    Types,
};

/// The unit of a GPU whose waves are single warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Lineup {
    /// Both halves of the wave hold all of each factor.
    Rdna3,
    /// Each holds half of k.
    Rdna4,
}

impl Lineup {
    pub fn of(family: Family) -> Option<Self> {
        match family {
            Family::Rdna3 => Some(Self::Rdna3),
            Family::Rdna4 => Some(Self::Rdna4),
            _ => None,
        }
    }

    /// Whether a product's matrices can be resident.
    pub fn takes(product: MatrixProduct) -> bool {
        use Element::{BF16, F16, S4, S8, U4, U8};
        let MatrixShape { m, n, .. } = product.shape;
        let is_dense = !matches!(product.family, MatrixFamily::Sparse { .. });
        is_dense && m == 16 && n <= 16 && matches!(product.a.0, F16 | BF16 | S8 | U8 | S4 | U4)
    }
}

/// The contents of a fragment, in the unit's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resident {
    pub fragment: Fragment,
    pub lineup: Lineup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum ResidentOp {
    /// From the registers of the fragment.
    #[strum(to_string = "import.{0}")]
    Import(Resident),
    #[strum(to_string = "export.{0}")]
    Export(Resident),
    /// These three are as in [`MatrixOp`](super::MatrixOp).
    #[strum(to_string = "{0}.{1}")]
    Multiply(MatrixProduct, Lineup),
    #[strum(to_string = "load.{1}.{0}")]
    Load(Resident, Space),
    #[strum(to_string = "store.{1}.{0}")]
    Store(Resident, Space),
    /// Loads a factor whose registers would each be one of some [`Tiles`](super::Tiles), not
    /// transposed. For each it takes their address and offset, and the tile's number.
    #[strum(to_string = "load_tiles.{0}")]
    LoadTiles(Resident),
}

impl Resident {
    /// Leaves out what has no bearing on either layout, so that equal ones compare equal.
    pub fn new(mut fragment: Fragment, lineup: Lineup) -> Self {
        fragment.major = Major::Row;
        match fragment.role {
            Role::A => fragment.shape.n = 16,
            Role::B => {}
            Role::Accumulator => (fragment.family, fragment.shape.k) = (MatrixFamily::Mma, 16),
        }
        Self { fragment, lineup }
    }

    pub fn distribution(self) -> Distribution {
        const ROWS: [Bit; 4] = [Row(0), Row(1), Row(2), Row(3)];
        let is_narrow = self.fragment.shape.n == 8;
        match self.fragment.role {
            Role::A => self.factor(ROWS),
            Role::B => {
                // Eight columns fill the unit twice.
                let last = if is_narrow { Instance(1) } else { Row(3) };
                let lines = match self.lineup {
                    Lineup::Rdna3 => [Row(2), Row(0), Row(1), last],
                    Lineup::Rdna4 => [Row(0), Row(1), last, Row(2)],
                };
                self.factor(lines).transposed()
            }
            Role::Accumulator => {
                let index = [Column(0), Column(1), Column(3)];
                let index = &index[..if is_narrow { 2 } else { 3 }];
                Distribution::new(&[&ROWS[..], &[Column(2)]].concat(), index)
            }
        }
    }

    /// With k along its rows.
    fn factor(self, lines: [Bit; 4]) -> Distribution {
        let mut depth: Vec<_> = (0..self.fragment.shape.k.ilog2()).map(Column).collect();
        let half = match self.lineup {
            Lineup::Rdna3 => None,
            Lineup::Rdna4 => depth.pop(),
        };
        Distribution::new(
            &[&lines[..], &[half.unwrap_or(Instance(0))]].concat(),
            &depth,
        )
    }

    pub fn registers(self) -> Types {
        let element = self.fragment.element;
        let count = self.distribution().elements() / element.per_register();
        smallvec![element.register(); count as usize]
    }
}

impl ResidentOp {
    pub(super) fn signature(self) -> Signature {
        let (results, operands) = match self {
            Self::Import(it) => (it.registers(), it.fragment.registers()),
            Self::Export(it) => (it.fragment.registers(), it.registers()),
            Self::Multiply(product, lineup) => {
                let registers = |fragment| Resident::new(fragment, lineup).registers();
                let [a, b, c, d] = product.fragments().map(registers);
                (d, [a, b, c].into_iter().flatten().collect())
            }
            Self::Load(it, space) => (it.registers(), smallvec![Pointer(space), U32]),
            Self::Store(it, space) => {
                let place = [Pointer(space), U32].into_iter();
                (Types::new(), place.chain(it.registers()).collect())
            }
            Self::LoadTiles(it) => {
                let tiles = it.fragment.registers().into_iter();
                let places = tiles.flat_map(|_| [Pointer(Space::Shared), U32, B32]);
                (it.registers(), places.collect())
            }
        };
        Signature { results, operands }
    }
}

impl Display for Resident {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.fragment.fmt(f)
    }
}
