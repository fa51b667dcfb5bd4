//! Which lane holds which element of a matrix. This is the only description of NVIDIA's layouts.
//!
//! Each of them merely deals out bits: every bit of a lane's number, and every bit of an element's
//! index within its lane, is one bit of the element's row, column or instance.

use std::iter;

use smallvec::{SmallVec, smallvec};

use self::Bit::{Column, Instance, Row};
use super::{Element, Fragment, Major, MatrixFamily, MatrixShape, Role, Tiles};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution {
    /// From the least significant bit up. So too `index`.
    lane: SmallVec<[Bit; 6]>,
    index: SmallVec<[Bit; 8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit {
    Row(u32),
    Column(u32),
    Instance(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub row: u32,
    pub column: u32,
    /// Which matrix, where a warp holds several, or several copies of one.
    pub instance: u32,
}

/// The bit of an instance that tells the warps of a pair apart. Those of one warp are fewer.
const WARP_BIT: u32 = 4;

impl Bit {
    pub const WARP: Self = Instance(WARP_BIT);
}

impl Position {
    pub fn in_warp(warp: u32, row: u32, column: u32) -> Self {
        let instance = warp << WARP_BIT;
        Self {
            row,
            column,
            instance,
        }
    }
}

impl Distribution {
    pub fn new(lane: &[Bit], index: &[Bit]) -> Self {
        Self {
            lane: lane.into(),
            index: index.into(),
        }
    }

    /// Over 64 lanes, of which each half has a matrix of its own.
    pub fn in_both_warps(mut self) -> Self {
        self.lane.push(Bit::WARP);
        self
    }

    pub fn lanes(&self) -> u32 {
        1 << self.lane.len()
    }

    /// How many elements a lane holds.
    pub fn elements(&self) -> u32 {
        1 << self.index.len()
    }

    /// How many elements, at most `limit`, follow each other both in a lane and in a row.
    pub fn run(&self, limit: u32) -> u32 {
        let bits = self.index.iter().zip(0..limit.ilog2());
        1 << bits.take_while(|&(&bit, n)| bit == Column(n)).count()
    }

    pub fn position(&self, lane: u32, index: u32) -> Position {
        let mut position = Position::default();
        for (bits, number) in [(&self.lane[..], lane), (&self.index[..], index)] {
            for (&bit, place) in bits.iter().zip(0..) {
                let value = number >> place & 1;
                match bit {
                    Row(n) => position.row |= value << n,
                    Column(n) => position.column |= value << n,
                    Instance(n) => position.instance |= value << n,
                }
            }
        }
        position
    }

    pub fn lane_of(&self, position: Position) -> u32 {
        collect(&self.lane, position)
    }

    pub fn index_of(&self, position: Position) -> u32 {
        collect(&self.index, position)
    }

    pub fn transposed(mut self) -> Self {
        for bit in self.lane.iter_mut().chain(&mut self.index) {
            *bit = match *bit {
                Row(n) => Column(n),
                Column(n) => Row(n),
                Instance(n) => Instance(n),
            };
        }
        self
    }

    /// What most layouts are tiled from: eight rows, each held by four lanes in runs of `run`.
    fn tile(run: u32) -> Self {
        let n = run.ilog2();
        Self {
            lane: smallvec![Column(n), Column(n + 1), Row(0), Row(1), Row(2)],
            index: (0..n).map(Column).collect(),
        }
    }

    /// Repeats the pattern downwards until it has `rows`.
    pub fn down(self, rows: u32) -> Self {
        self.repeated(Row, rows)
    }

    /// Repeats the pattern to the right until it has `columns`.
    pub fn across(self, columns: u32) -> Self {
        self.repeated(Column, columns)
    }

    fn repeated(mut self, axis: fn(u32) -> Bit, length: u32) -> Self {
        for bit in (0..length.ilog2()).map(axis) {
            if !self.lane.contains(&bit) && !self.index.contains(&bit) {
                self.index.push(bit);
            }
        }
        self
    }
}

/// The number that is made of these bits of `position`.
fn collect(bits: &[Bit], position: Position) -> u32 {
    let values = bits.iter().map(|&bit| match bit {
        Row(n) => position.row >> n & 1,
        Column(n) => position.column >> n & 1,
        Instance(n) => position.instance >> n & 1,
    });
    iter::zip(values, 0..).map(|(value, n)| value << n).sum()
}

impl Fragment {
    /// The manual leaves those of `wmma` open. They are `mma`'s side by side, as the square ones
    /// are known to be on sm_80.
    pub fn distribution(self) -> Distribution {
        let MatrixShape { m, n, k } = self.shape;
        if (m, n, k) == (8, 8, 4) && self.element != Element::F64 {
            return self.four_products();
        }
        let (rows, columns) = self.size();
        let tile = Distribution::tile(match self.role {
            Role::A | Role::B => self.element.per_register(),
            Role::Accumulator => 2,
        });
        let whole = match (self.role, (m, n)) {
            // This shape is the transpose of `m32n8`, with A and B exchanged.
            (Role::B | Role::Accumulator, (8, 32)) => {
                tile.down(16).across(rows).down(columns).transposed()
            }
            (Role::B, _) => tile.across(rows).down(columns).transposed(),
            _ => tile.down(rows.min(16)).across(columns).down(rows),
        };
        match (self.family, self.role, self.element) {
            // These have 16 elements whatever their shape, and so hold copies.
            (MatrixFamily::Wmma, Role::A | Role::B, Element::F16) => {
                let copies = 16 / whole.elements();
                whole.repeated(Instance, copies)
            }
            _ => whole,
        }
    }

    /// `mma.m8n8k4` on halves, where each eight lanes have a product of their own.
    fn four_products(self) -> Distribution {
        let with = |[first, second]: [Bit; 2], index: &[Bit]| Distribution {
            lane: smallvec![first, second, Instance(0), Instance(1), Row(2)],
            index: index.into(),
        };
        let by_rows = || with([Row(0), Row(1)], &[Column(0), Column(1)]);
        let by_columns = || with([Column(0), Column(1)], &[Row(0), Row(1)]);
        match (self.role, self.major) {
            (Role::A, Major::Row) => by_rows(),
            (Role::A, Major::Col) => by_columns(),
            (Role::B, Major::Row) => by_columns().transposed(),
            (Role::B, Major::Col) => by_rows().transposed(),
            _ if self.element == Element::F16 => by_rows().across(8),
            _ => with([Row(0), Column(1)], &[Column(0), Row(1), Column(2)]),
        }
    }

    /// The width in bits of the units of a sparse A. Of each four in a row, two are kept.
    pub fn sparse_unit(self) -> u32 {
        if self.element.bits() >= 16 { 16 } else { 8 }
    }

    /// The metadata of a sparse A: for each unit that is kept, two bits that say which of its four
    /// it is. The instance is the selector.
    pub fn metadata(self) -> Distribution {
        let units = self.size().1 * self.element.bits() / self.sparse_unit();
        let ([first, second], last) = match (self.sparse_unit(), units) {
            (16, 8) => ([Instance(0), Instance(1)], Row(3)),
            (16, _) => ([Column(3), Instance(0)], Row(3)),
            (_, 16) => ([Row(3), Instance(0)], Column(3)),
            (_, _) => ([Row(3), Column(4)], Column(3)),
        };
        Distribution {
            lane: smallvec![first, second, Row(0), Row(1), Row(2)],
            index: [Column(0), Column(1), Column(2), last][..].into(),
        }
    }

    /// How many selectors a sparse A can have.
    pub fn selectors(self) -> u32 {
        self.metadata().position(31, 0).instance + 1
    }
}

impl Tiles {
    /// Of the tiles as they lie in memory, one below the other.
    pub fn distribution(self) -> Distribution {
        let tile = Distribution::tile(2);
        let tile = match self.transposed {
            true => tile.transposed(),
            false => tile,
        };
        tile.down(8 * u32::from(self.count))
    }
}
