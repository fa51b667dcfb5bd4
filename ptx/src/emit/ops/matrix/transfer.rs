//! Moves matrices between memory and registers. Each lane accesses its own elements.

use std::iter;

use super::exchange::{PerLane, join};
use crate::{
    emit::{
        builder::Builder,
        ops::{lanes, memory, probe, warp},
        value::{Value, Values},
    },
    ir::{Access, Distribution, Fragment, Major, Position, Space, Tiles, Type},
};

/// A matrix in memory, seen so that the elements of a row lie together.
pub struct Stored<'b> {
    distribution: Distribution,
    element_bits: u32,
    space: Space,
    rows: Rows<'b>,
    /// From the start of a row to the lane's first element in it, in bytes.
    indent: Value<'b>,
}

/// Where the rows of a lane start. They are counted from the row of its first element.
#[derive(Clone, Copy)]
enum Rows<'b> {
    /// `pitch` bytes apart.
    Strided { first: Value<'b>, pitch: Value<'b> },
    /// At the `address` of the lane that has the row's number.
    Scattered {
        first: Value<'b>,
        address: Value<'b>,
    },
}

impl<'b> Stored<'b> {
    pub fn strided(fragment: Fragment, space: Space, start: Value<'b>, stride: Value<'b>) -> Self {
        Self::strided_as(fragment.distribution(), fragment, space, start, stride)
    }

    /// For the same matrix in other lanes and registers.
    pub fn strided_as(
        distribution: Distribution,
        fragment: Fragment,
        space: Space,
        start: Value<'b>,
        stride: Value<'b>,
    ) -> Self {
        let distribution = match fragment.major {
            Major::Row => distribution,
            Major::Col => distribution.transposed(),
        };
        let element_bits = fragment.element.bits();
        let (row, indent) = origin(start.builder, &distribution, element_bits);
        let widen = |x: Value<'b>| x.resize(Type::Pointer(space), false);
        let pitch = match element_bits {
            ..8 => widen(stride) >> i64::from((8 / element_bits).ilog2()),
            _ => widen(stride) * i64::from(element_bits / 8),
        };
        let first = start.offset(widen(row) * pitch);
        Self {
            distribution,
            element_bits,
            space,
            rows: Rows::Strided { first, pitch },
            indent,
        }
    }

    pub fn tiles(tiles: Tiles, address: Value<'b>, offset: Value<'b>) -> Self {
        let distribution = tiles.distribution();
        let (first, indent) = origin(address.builder, &distribution, 16);
        Self {
            distribution,
            element_bits: 16,
            space: Space::Shared,
            rows: Rows::Scattered { first, address },
            indent: indent + offset,
        }
    }

    pub fn load(&self) -> Values<'b> {
        self.in_order(|access| {
            let load = |index| {
                let address = self.address(index);
                probe::element(access, address, None);
                memory::load(access, address)[0]
            };
            let mut registers = Values::new();
            for pieces in self.pieces() {
                // A copy has the same elements as the register that it copies.
                let position = self.distribution.position(0, pieces[0]);
                let original = self.distribution.index_of(Position {
                    instance: 0,
                    ..position
                });
                let loaded = registers.get((original / self.per_register()) as usize);
                registers.push(loaded.copied().unwrap_or_else(|| {
                    let pieces: Values = pieces.into_iter().map(load).collect();
                    join(&pieces, access.ty.bits())
                }));
            }
            registers
        })
    }

    /// As [`Self::load`], but 16 bytes at a time where so many lie together. PTX aligns rows to that.
    pub fn load_in_rows(&self) -> Values<'b> {
        let run = 128 / self.element_bits;
        if self.distribution.run(run) < run {
            return self.load();
        }
        let access = Access {
            count: 4,
            ..Access::weak(self.space, Type::B32)
        };
        let firsts = (0..self.distribution.elements()).step_by(run as usize);
        let words = firsts.flat_map(|index| memory::load(access, self.address(index)));
        self.in_order(|_| words.collect())
    }

    pub fn store(&self, registers: &[Value<'b>]) {
        let whole = bit_string(self.per_register() * self.element_bits);
        self.in_order(|access| {
            for (register, pieces) in iter::zip(registers, self.pieces()) {
                for (index, place) in iter::zip(pieces, 0..) {
                    let piece = register.bits(whole) >> (place * i64::from(access.ty.bits()));
                    let piece = piece.resize(access.ty, false);
                    let address = self.address(index);
                    probe::element(access, address, Some(piece));
                    memory::store(access, address, &[piece]);
                }
            }
        });
    }

    fn in_order<T>(&self, accesses: impl FnOnce(Access) -> T) -> T {
        let piece = bit_string(self.run() * self.element_bits);
        in_order(self.indent.builder, || {
            accesses(Access::weak(self.space, piece))
        })
    }

    fn per_register(&self) -> u32 {
        32u32.div_ceil(self.element_bits)
    }

    /// How many elements one access moves.
    fn run(&self) -> u32 {
        self.distribution.run(self.per_register())
    }

    /// For each register, the index of the first element of each of its accesses.
    fn pieces(&self) -> impl Iterator<Item = Vec<u32>> {
        let (length, run) = (self.per_register(), self.run() as usize);
        let starts = (0..self.distribution.elements()).step_by(length as usize);
        starts.map(move |start| (start..start + length).step_by(run).collect())
    }

    fn address(&self, index: u32) -> Value<'b> {
        let Position { row, column, .. } = self.distribution.position(0, index);
        let start = match self.rows {
            Rows::Strided { first, pitch } => first.offset(pitch * i64::from(row)),
            Rows::Scattered { first, address } => {
                let address = address.reinterpret(Type::B32);
                lanes::read(address, first | i64::from(row)).reinterpret(Type::Pointer(self.space))
            }
        };
        start.offset(self.indent + i64::from(column * self.element_bits / 8))
    }
}

/// Runs `accesses` after all that the warp did before, and before all that it does next. To PTX they
/// are the warp's, whereas LLVM would order them only against the lane's own.
pub fn in_order<'b, T>(builder: &'b Builder<'b>, accesses: impl FnOnce() -> T) -> T {
    let meet = || {
        probe::meeting(builder);
        warp::synchronise(builder);
    };
    meet();
    let outcome = accesses();
    meet();
    outcome
}

/// The row of each lane's first element, and its distance in bytes from the start of that.
fn origin<'b>(
    builder: &'b Builder<'b>,
    distribution: &Distribution,
    element_bits: u32,
) -> (Value<'b>, Value<'b>) {
    let first = |lane| distribution.position(lane, 0);
    let row = PerLane::new(|lane| first(lane).row);
    let indent = PerLane::new(|lane| first(lane).column * element_bits / 8);
    (row.value(builder), indent.value(builder))
}

fn bit_string(bits: u32) -> Type {
    Type::with_bits(bits).unwrap_or(Type::B32)
}
