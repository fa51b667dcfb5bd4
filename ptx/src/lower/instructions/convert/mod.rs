//! `cvt`. The conversions among integers and the four floating-point types are here.

mod narrow;
mod pack;

use super::{Decoder, HALVES, float::Clamp};
use crate::{
    Result,
    ir::{
        Builder, Conversion, FloatClass, FloatOp, IntegerOp, Op, Operand, Operands, Rounding,
        Type::{self, *},
    },
    lower::operands::Width,
};

const TYPES: &[Type] = &[U8, U16, U32, U64, S8, S16, S32, S64, F16, BF16, F32, F64];

pub fn cvt(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("pack") {
        return pack::pack(d);
    }
    if d.modifiers.flag("rs") {
        return Err(d.unsupported("stochastic rounding is not supported"));
    }
    if let Some(outcome) = narrow::cvt(d) {
        return outcome;
    }
    let shape = d.modifiers.shape(TYPES, HALVES)?;
    let to = shape.ty;
    let from = d.modifiers.ty(if shape.paired { &[F32] } else { TYPES })?;

    // The forms for machine learning have other modifiers than the general ones.
    let to_half = HALVES.contains(&to) && from == F32;
    let [relu, finite] = ["relu", "satfinite"].map(|name| to_half && d.modifiers.flag(name));
    let (op, clamp) = if shape.paired || relu || finite {
        let rounding = require_rounding(d, &[Rounding::Nearest, Rounding::Zero])?;
        let conversion = Conversion {
            rounding,
            ..Conversion::resize(to, from)
        };
        (
            Op::Convert(conversion),
            if relu { Clamp::Relu } else { Clamp::None },
        )
    } else {
        general(d, to, from)?
    };

    let width = if to == BF16 || from == BF16 {
        Width::Exact
    } else {
        Width::AtLeast
    };
    let (result, sources) = match shape.paired {
        true => d
            .exactly::<3>()
            .map(|[result, sources @ ..]| (result, &sources[..]))?,
        false => d
            .exactly::<2>()
            .map(|[result, sources @ ..]| (result, &sources[..]))?,
    };
    let mut lanes = Operands::new();
    // The first operand becomes the upper half.
    for source in sources.iter().rev() {
        let source = d.vector_source(source, from, 1, width)?;
        let b = &mut d.builder();
        let value = b.value(op.clone(), source);
        let value = if finite {
            make_finite(b, to, value)
        } else {
            value
        };
        lanes.push(clamp.apply(b, value, to));
    }
    let result = d.vector_destination(result, shape.whole(), 1, width)?;
    let b = &mut d.builder();
    let value = shape.join(b, lanes);
    b.push(Op::Move(shape.whole()), [result[0].register], [value]);
    d.commit(&result);
    Ok(())
}

/// `cvt{.rounding}{.ftz}{.sat}`
fn general(d: &mut Decoder, to: Type, from: Type) -> Result<(Op, Clamp)> {
    if to == F32 || from == F32 {
        d.take_ftz(F32);
    }
    let brain = to == BF16 || from == BF16;
    let saturate = !brain && can_exceed(to, from) && d.modifiers.flag("sat");
    let clamp = if saturate && to.is_float() {
        Clamp::Saturate
    } else {
        Clamp::None
    };

    let rounding = match (to.is_float(), from.is_float()) {
        (false, false) => Some(Rounding::Nearest),
        (false, true) => integer_rounding(d),
        (true, true) if to == from => match integer_rounding(d) {
            Some(rounding) => return Ok((Op::Float(FloatOp::Round(rounding), to), clamp)),
            None => Some(Rounding::Nearest),
        },
        // Widening is exact. With bf16 a mode is allowed even so, and optional between the halves.
        (true, true) if to.bits() >= from.bits() => brain
            .then(|| d.modifiers.take())
            .flatten()
            .or(Some(Rounding::Nearest)),
        (true, _) => d.modifiers.take(),
    };
    let conversion = Conversion {
        to,
        from,
        rounding: rounding.ok_or_else(|| d.modifiers.missing("a rounding mode"))?,
        saturate: saturate && !to.is_float(),
    };
    Ok((Op::Convert(conversion), clamp))
}

/// Whether `.sat` can have anything to do.
fn can_exceed(to: Type, from: Type) -> bool {
    match (to.is_signed(), from.is_signed()) {
        _ if to.is_float() || from.is_float() => true,
        (false, true) => true,
        (true, false) => to.bits() <= from.bits(),
        _ => to.bits() < from.bits(),
    }
}

/// `.rni` and its kin.
fn integer_rounding(d: &mut Decoder) -> Option<Rounding> {
    d.modifiers
        .take_with(|word| word.strip_suffix('i')?.parse().ok())
}

fn require_rounding(d: &mut Decoder, allowed: &[Rounding]) -> Result<Rounding> {
    d.modifiers.take_among(allowed).ok_or_else(|| {
        let names: Vec<_> = allowed.iter().map(|mode| format!("`.{mode}`")).collect();
        d.modifiers.missing(&names.join(" or "))
    })
}

/// `.satfinite` on a half, whose largest number has the bits just below infinity's.
fn make_finite(b: &mut Builder, ty: Type, value: Operand) -> Operand {
    let infinite = b.value(Op::Classify(FloatClass::Infinite, ty), [value]);
    let largest = b.value(
        Op::Integer(IntegerOp::Sub, U16),
        [value, Operand::Immediate(1)],
    );
    b.value(Op::Select(ty), [largest, value, infinite])
}
