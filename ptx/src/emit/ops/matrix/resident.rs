//! The operations on matrices that lie as the GPU's [`Unit`] wants them.

use std::iter;

use inkwell::values::InstructionOpcode::BitCast;

use super::{
    arithmetic::{finish, start},
    exchange::{Held, PerLane, join},
    transfer::{Stored, in_order},
    unit::Unit,
};
use crate::{
    emit::{
        builder::{Builder, Fault},
        ops::{lanes, memory},
        value::{Value, Values},
    },
    ir::{
        Access, Distribution, Element, Lineup, MatrixProduct, Position, Resident, ResidentOp,
        Space, Type,
    },
};

/// The words in a row of a tile, which is one access.
const ROW_WORDS: u32 = 4;

pub fn emit<'b>(
    builder: &'b Builder<'b>,
    op: ResidentOp,
    x: &[Value<'b>],
) -> Result<Values<'b>, Fault> {
    let stored =
        |it: Resident, space| Stored::strided_as(it.distribution(), it.fragment, space, x[0], x[1]);
    Ok(match op {
        ResidentOp::Import(it) => redistribute(
            it.fragment.element,
            it.fragment.distribution(),
            &it.distribution(),
            x,
        ),
        ResidentOp::Export(it) => redistribute(
            it.fragment.element,
            it.distribution(),
            &it.fragment.distribution(),
            x,
        ),
        ResidentOp::Multiply(product, lineup) => multiply(builder, product, lineup, x)?,
        ResidentOp::Load(it, space) => stored(it, space).load_in_rows(),
        ResidentOp::Store(it, space) => {
            stored(it, space).store(&x[2..]);
            Values::new()
        }
        ResidentOp::LoadTiles(it) => in_order(builder, || load_tiles(it, x)),
    })
}

/// Where a lane's element is, in the first copy of its matrix.
fn original(distribution: &Distribution, lane: u32, index: u32) -> Position {
    Position {
        instance: 0,
        ..distribution.position(lane, index)
    }
}

/// Both layouts fill a register with the same neighbours, so it moves as a whole.
fn redistribute<'b>(
    element: Element,
    from: Distribution,
    to: &Distribution,
    registers: &[Value<'b>],
) -> Values<'b> {
    let mut held = Held::new(from, element.bits(), registers);
    let firsts = (0..to.elements()).step_by(element.per_register() as usize);
    firsts
        .map(|index| held.read(|lane| original(to, lane, index)))
        .collect()
}

fn multiply<'b>(
    builder: &'b Builder<'b>,
    product: MatrixProduct,
    lineup: Lineup,
    x: &[Value<'b>],
) -> Result<Values<'b>, Fault> {
    let unit = Unit::find(builder.target.family, [product.b.0, product.a.0]);
    let unit = unit.ok_or(Fault::Missing("matrix unit"))?;
    let [factor, .., d] = product.fragments();
    let depth = Resident::new(factor, lineup).registers().len();
    let (a, b, c) = (&x[..depth], &x[depth..2 * depth], &x[2 * depth..]);

    let elements = |register: &Value<'b>| {
        let (word, bits) = (register.bits(Type::B32), product.c.bits());
        (0..product.c.per_register()).map(move |index| word >> i64::from(index * bits))
    };
    let addends: Values = c.iter().flat_map(elements).collect();
    let starts: Values = addends.iter().map(|&c| start(product, c)).collect();
    // A product that is shallower than the unit's is filled up with zeros.
    let width = unit.registers as usize;
    let filled = |words: &[Value<'b>]| -> Values<'b> {
        let zeros = iter::repeat(builder.u32(0));
        words.iter().copied().chain(zeros).take(width).collect()
    };
    let steps = iter::zip(b.chunks(width), a.chunks(width)).map(|(b, a)| [filled(b), filled(a)]);
    let sums = unit.multiply(builder, &starts, steps);

    let sums = iter::zip(sums, &starts).map(|(sum, start)| sum.cast(BitCast, start.ty()));
    let sums = iter::zip(sums, addends).map(|(sum, c)| finish(product, sum, c));
    let sums: Values = sums.collect();
    let registers = sums.chunks(d.element.per_register() as usize);
    Ok(registers
        .map(|parts| join(parts, d.element.bits()))
        .collect())
}

/// A lane reads the rows that it needs whole, at the addresses that other lanes were given.
fn load_tiles<'b>(resident: Resident, places: &[Value<'b>]) -> Values<'b> {
    let builder = places[0].builder;
    let (tiled, wanted) = (resident.fragment.distribution(), resident.distribution());
    let per_register = resident.fragment.element.per_register();
    // On RDNA 4 a shallow factor has half a row in each lane.
    let words = ROW_WORDS.min(wanted.elements() / per_register);
    let access = Access {
        count: words as u8,
        ..Access::weak(Space::Shared, Type::B32)
    };

    let firsts = (0..wanted.elements()).step_by((words * per_register) as usize);
    let rows = firsts.flat_map(|first| {
        let position = |lane| original(&wanted, lane, first);
        let register = PerLane::new(|lane| tiled.index_of(position(lane)) / per_register);
        let row = PerLane::new(|lane| tiled.lane_of(position(lane)) / ROW_WORDS);
        let indent = PerLane::new(|lane| tiled.lane_of(position(lane)) % ROW_WORDS * 4);
        let part = |register: u32, part: usize| places[3 * register as usize + part];

        let source = (register.choose(builder, |it| part(it, 2)) << 3) | row.value(builder);
        // LLVM merges these reads where the tiles have one address, and keeps the first offset as
        // part of the load.
        let start = register.choose(builder, |it| {
            lanes::read(part(it, 0).reinterpret(Type::B32), source)
        });
        let offset = part(register.least(), 1);
        let further = register.choose(builder, |it| part(it, 1) - offset);
        let start =
            (start + further + indent.value(builder)).reinterpret(Type::Pointer(Space::Shared));
        memory::load(access, start.offset(offset))
    });
    rows.collect()
}
