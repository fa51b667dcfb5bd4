//! `cvt`.

use super::{Decoder, HALVES, float::Clamp};
use crate::{
    Result,
    ir::{
        Builder, Conversion, FloatOp, Op, Operand, Rounding,
        Type::{self, *},
    },
    lower::operands::Width,
};

const TYPES: &[Type] = &[U8, U16, U32, U64, S8, S16, S32, S64, F16, BF16, F32, F64];

pub fn cvt(d: &mut Decoder) -> Result<()> {
    let shape = d.modifiers.shape(TYPES, HALVES)?;
    let (to, from) = (
        shape.ty,
        d.modifiers.ty(if shape.paired { &[F32] } else { TYPES })?,
    );
    if to == F32 || from == F32 {
        d.take_ftz(F32);
    }
    let op = operation(d, to, from)?;
    let clamp = if to.is_float() {
        Clamp::take(d, to)
    } else {
        Clamp::None
    };
    let convert = |b: &mut Builder, value: Operand| {
        let value = b.value(op.clone(), [value]);
        clamp.apply(b, value, to)
    };

    if shape.paired {
        return d.computed(shape.whole(), &[from, from], |b, x| {
            // The first operand becomes the upper half.
            let lanes = [x[1], x[0]]
                .into_iter()
                .map(|lane| convert(b, lane))
                .collect();
            shape.join(b, lanes)
        });
    }
    let [result, source] = d.exactly()?;
    let source = d.vector_source(source, from, 1, Width::AtLeast)?[0];
    let result = d.vector_destination(result, to, 1, Width::AtLeast)?;
    let mut b = d.builder();
    let value = convert(&mut b, source);
    b.push(Op::Move(to), [result[0].register], [value]);
    d.commit(&result);
    Ok(())
}

fn operation(d: &mut Decoder, to: Type, from: Type) -> Result<Op> {
    let rounding = match (to.is_float(), from.is_float()) {
        (false, false) => Some(Rounding::Nearest),
        (false, true) => integer_rounding(d),
        (true, true) if to == from => match integer_rounding(d) {
            Some(rounding) => return Ok(Op::Float(FloatOp::Round(rounding), to)),
            None => Some(Rounding::Nearest),
        },
        // Widening is exact, and between the two half types the mode is optional.
        (true, true) if to.bits() >= from.bits() => d.modifiers.take().or(Some(Rounding::Nearest)),
        (true, _) => d.modifiers.take(),
    };
    Ok(Op::Convert(Conversion {
        to,
        from,
        rounding: rounding.ok_or_else(|| d.modifiers.missing("a rounding mode"))?,
        saturate: !to.is_float() && d.modifiers.flag("sat"),
    }))
}

/// `.rni` and its kin.
fn integer_rounding(d: &mut Decoder) -> Option<Rounding> {
    d.modifiers
        .take_with(|word| word.strip_suffix('i')?.parse().ok())
}
