//! `suld`, `sust` and `sured`: ordinary accesses, at an address that the device library finds.

use super::{
    Decoder,
    Form::{self, Line, Plane, Volume},
    Geometry, IMAGE, Place, ZERO, place, take_geometry,
};
use crate::{
    Result,
    ir::{
        Access, Atomic, AtomicOp, BitOp, Builder, Comparison, Op, Operand, Order, Scope, Signature,
        Space, Terminator,
        Type::{self, *},
    },
    lower::{instructions::memory::take_vector, operands::Width},
    runtime::{self, Cause},
};

const FORMS: &[Form] = &[Line, Plane, Volume];

/// What an access outside the surface does.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Outside {
    Trap,
    Clamp,
    Zero,
}

/// What the first coordinate counts.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
enum Unit {
    #[strum(serialize = "b")]
    Bytes,
    #[strum(serialize = "p")]
    Samples,
}

struct Addressing {
    unit: Unit,
    geometry: Geometry,
    outside: Outside,
}

pub fn suld(d: &mut Decoder) -> Result<()> {
    let addressing = Addressing::take(d, &[Unit::Bytes], &[Line, Plane])?;
    d.modifiers.any_flag(&["ca", "cg", "cs", "cv"]);
    let access = take_access(d, &[B8, B16, B32, B64])?;

    let [result, coordinates] = d.exactly()?;
    let place = place(d, coordinates, addressing.geometry, S32)?;
    let results = d.vector_destination(result, access.ty, access.count, Width::AtLeast)?;
    let registers = || results.iter().map(|result| result.register);
    let address = addressing.locate(d, &place, access.bytes());
    for register in registers() {
        d.builder().push(Op::Move(access.ty), [register], [ZERO]);
    }
    addressing.if_inside(d, address, |d| {
        d.builder().push(Op::Load(access), registers(), [address]);
    });
    d.commit(&results);
    Ok(())
}

pub fn sust(d: &mut Decoder) -> Result<()> {
    let addressing = Addressing::take(d, &[Unit::Bytes, Unit::Samples], &[Line, Plane])?;
    d.modifiers.any_flag(&["wb", "cg", "cs", "wt"]);
    let formatted = addressing.unit == Unit::Samples;
    let access = take_access(
        d,
        if formatted {
            &[B32]
        } else {
            &[B8, B16, B32, B64]
        },
    )?;

    let [coordinates, values] = d.exactly()?;
    let place = place(d, coordinates, addressing.geometry, S32)?;
    let mut operands = d.vector_source(values, access.ty, access.count, Width::AtLeast)?;
    let (store, address) = if formatted {
        let size = ask(&mut d.builder(), "texel_size", &place);
        let address = addressing.locate_item(d, &place, place.at[0], size);
        operands.resize(4, ZERO);
        operands.insert_from_slice(0, &[place.image, address]);
        let signature = Signature::new(&[], &[IMAGE, U64, B32, B32, B32, B32]);
        (Op::library("surface", "store_texel", signature), address)
    } else {
        let address = addressing.locate(d, &place, access.bytes());
        operands.insert(0, address);
        (Op::Store(access), address)
    };
    addressing.if_inside(d, address, |d| d.builder().push(store, [], operands));
    Ok(())
}

pub fn sured(d: &mut Decoder) -> Result<()> {
    use AtomicOp::{Add, And, Max, Min, Or};
    let addressing = Addressing::take(d, &[Unit::Bytes, Unit::Samples], &[])?;
    let op = d.modifiers.take_among(&[Add, Min, Max, And, Or]);
    let op = op.ok_or_else(|| d.modifiers.missing("an operation"))?;
    let ty = d.modifiers.ty(match (addressing.unit, op) {
        (Unit::Samples, Min | Max) => &[B32, B64],
        (Unit::Samples, _) | (Unit::Bytes, And | Or) => &[B32],
        (Unit::Bytes, Add) => &[U32, S32, U64],
        (Unit::Bytes, _) => &[U32, S32, U64, S64],
    })?;

    let [coordinates, value] = d.exactly()?;
    let place = place(d, coordinates, addressing.geometry, S32)?;
    let value = d.source(value, ty)?;
    let address = addressing.locate(d, &place, ty.bytes());
    let reduce = |ty| {
        let (space, order, scope) = (Space::Global, Order::Relaxed, Scope::Gpu);
        let atomic = Op::Atomic(Atomic {
            op,
            space,
            ty,
            order,
            scope,
            paired: false,
            is_native: false,
        });
        move |d: &mut Decoder| drop(d.builder().values(atomic, [address, value]))
    };
    addressing.if_inside(d, address, |d| {
        if addressing.unit == Unit::Bytes {
            return reduce(ty)(d);
        }
        let (signed, unsigned) = if ty == B64 { (S64, U64) } else { (S32, U32) };
        let is_signed = ask(&mut d.builder(), "is_signed", &place);
        if_nonzero(d, is_signed, U32, reduce(signed), reduce(unsigned));
    });
    Ok(())
}

fn take_access(d: &mut Decoder, types: &[Type]) -> Result<Access> {
    let access = Access {
        count: take_vector(d),
        ..Access::weak(Space::Global, d.modifiers.ty(types)?)
    };
    if access.count > 4 || access.bytes() > 16 {
        return Err(d.invalid("this vector is too wide for a surface"));
    }
    Ok(access)
}

fn ask(builder: &mut Builder, question: &'static str, place: &Place) -> Operand {
    let op = Op::library("surface", question, Signature::new(&[U32], &[IMAGE]));
    builder.value(op, [place.image])
}

impl Addressing {
    fn take(d: &mut Decoder, units: &[Unit], layered_forms: &[Form]) -> Result<Self> {
        let unit = d.modifiers.take_among(units);
        Ok(Self {
            unit: unit.ok_or_else(|| d.modifiers.missing("`.b`"))?,
            geometry: take_geometry(d, FORMS, layered_forms)?,
            outside: d.modifiers.require("`.trap`, `.clamp` or `.zero`")?,
        })
    }

    /// The address of an access of `size` bytes, or null. A misaligned coordinate is rounded down.
    fn locate(&self, d: &mut Decoder, place: &Place, size: u32) -> Operand {
        let shift = Operand::Immediate(size.ilog2().into());
        let index = match self.unit {
            Unit::Bytes => d
                .builder()
                .value(Op::Bits(BitOp::Shr, S32), [place.at[0], shift]),
            Unit::Samples => place.at[0],
        };
        self.locate_item(d, place, index, Operand::Immediate(size.into()))
    }

    fn locate_item(
        &self,
        d: &mut Decoder,
        place: &Place,
        index: Operand,
        size: Operand,
    ) -> Operand {
        let [_, y, z] = place.at;
        let slice = if self.geometry.layered {
            place.layer
        } else {
            z
        };
        let clamp = Operand::Immediate((self.outside == Outside::Clamp).into());
        let signature = Signature::new(&[U64], &[IMAGE, S32, S32, S32, U32, U32]);
        let locate = Op::library("surface", "locate", signature);
        d.builder()
            .value(locate, [place.image, index, y, slice, size, clamp])
    }

    fn if_inside(&self, d: &mut Decoder, address: Operand, access: impl FnOnce(&mut Decoder)) {
        if_nonzero(d, address, U64, access, |d| {
            if self.outside == Outside::Trap {
                runtime::raise(&mut d.builder(), Cause::Trap, ZERO);
            }
        });
    }
}

fn if_nonzero(
    d: &mut Decoder,
    value: Operand,
    ty: Type,
    then: impl FnOnce(&mut Decoder),
    otherwise: impl FnOnce(&mut Decoder),
) {
    let condition = d
        .builder()
        .values(Op::Compare(Comparison::Ne, ty), [value, ZERO])[0];
    let [first, second, after] = std::array::from_fn(|_| d.function.new_block());
    d.function
        .terminate(Terminator::Branch(condition, [first, second]), first);
    then(d);
    d.function.terminate(Terminator::Jump(after), second);
    otherwise(d);
    d.function.terminate(Terminator::Jump(after), after);
}
