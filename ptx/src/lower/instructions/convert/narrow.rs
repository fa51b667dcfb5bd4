//! Conversions to and from the formats that have no arithmetic: tf32, and the pairs of 8, 6 and 4
//! bits. `device/narrow.c` has their encodings.

use super::require_rounding;
use crate::{
    Result,
    ir::{
        BitOp, Builder, Conversion, Op, Operand, Operands, Rounding, Signature,
        Type::{self, B8, B16, B32, BF16, F16, F32},
    },
    lower::{
        decoder::Decoder,
        instructions::{HALVES, float::Clamp},
    },
};

/// Each format, with the register that holds a pair of it.
const FORMATS: [(&str, Type); 6] = [
    ("e4m3", B16),
    ("e5m2", B16),
    ("e2m3", B16),
    ("e3m2", B16),
    ("e2m1", B8),
    (SCALE, B16),
];
/// This one has only an exponent.
const SCALE: &str = "ue8m0";

/// Lowers the instruction if it names one of these formats.
pub fn cvt(d: &mut Decoder) -> Option<Result<()>> {
    if d.modifiers.flag("s2f6x2") {
        return Some(Err(
            d.unsupported("the fixed-point format `.s2f6x2` is not supported")
        ));
    }
    let is_type =
        |word: &&str| word.ends_with("x2") || *word == "tf32" || word.parse::<Type>().is_ok();
    let to = d.modifiers.unused().find(is_type)?;
    if to == "tf32" {
        d.modifiers.flag(to);
        return Some(tf32(d));
    }
    let format = |word: &str| {
        FORMATS
            .into_iter()
            .find(|(name, _)| word.strip_suffix("x2") == Some(name))
    };
    let (name, pair) = d.modifiers.take_with(format)?;
    Some(match format(to) {
        Some(_) => encode(d, name, pair),
        None => decode(d, name, pair),
    })
}

fn tf32(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[F32])?;
    let (function, relu) = match d.modifiers.flag("rna") {
        true => ("to_tf32_rna".to_owned(), false),
        false => {
            let rounding = require_rounding(d, &[Rounding::Nearest, Rounding::Zero])?;
            (format!("to_tf32_{rounding}"), d.modifiers.flag("relu"))
        }
    };
    let finite = d.modifiers.flag("satfinite");
    d.computed(B32, &[F32], |b, x| {
        call(b, function, &[x[0], flag(relu), flag(finite)])
    })
}

fn encode(d: &mut Decoder, format: &str, pair: Type) -> Result<()> {
    let (halves, options) = if format == SCALE {
        let rounding = require_rounding(d, &[Rounding::Zero, Rounding::Up])?;
        (
            &[BF16][..],
            vec![
                flag(rounding == Rounding::Up),
                flag(d.modifiers.flag("satfinite")),
            ],
        )
    } else {
        d.modifiers.require_flag("satfinite")?;
        require_rounding(d, &[Rounding::Nearest])?;
        (HALVES, vec![flag(d.modifiers.flag("relu"))])
    };
    let from = d.modifiers.shape(&[F32], halves)?;
    let sources = if from.paired { &[B32][..] } else { &[F32; 2] };

    d.computed(pair, sources, |b, x| {
        let singles: Operands = match *x {
            [high, low] => [low, high].into_iter().collect(),
            _ => {
                let halves = b.values(Op::Unpack(B32, 2), [x[0]]).into_iter();
                halves.map(|half| widen(b, from.ty, half.into())).collect()
            }
        };
        let [low, high] = [singles[0], singles[1]].map(|single| {
            call(
                b,
                format!("to_{format}"),
                &[&[single], &options[..]].concat(),
            )
        });
        let distance = Operand::Immediate((pair.bits() / 2).into());
        let high = b.value(Op::Bits(BitOp::Shl, B32), [high, distance]);
        let both = b.value(Op::Bits(BitOp::Or, B32), [high, low]);
        b.value(Op::Convert(Conversion::resize(pair, B32)), [both])
    })
}

/// The bits of a half as those of an f32. No subnormal f32 is computed with on the way.
fn widen(b: &mut Builder, ty: Type, half: Operand) -> Operand {
    match ty {
        BF16 => b.value(Op::Pack(B32, 2), [Operand::Immediate(0), half]),
        _ => b.value(Op::Convert(Conversion::resize(F32, ty)), [half]),
    }
}

fn decode(d: &mut Decoder, format: &str, pair: Type) -> Result<()> {
    require_rounding(d, &[Rounding::Nearest])?;
    let to = d
        .modifiers
        .shape(&[], &[if format == SCALE { BF16 } else { F16 }])?;
    let relu = format != SCALE && d.modifiers.flag("relu");
    let clamp = if relu { Clamp::Relu } else { Clamp::None };
    d.computed(B32, &[pair], |b, x| {
        let both = b.value(Op::Convert(Conversion::resize(B32, pair)), [x[0]]);
        let bits = u64::from(pair.bits() / 2);
        let halves = [0, bits].map(|position| {
            let [position, length] = [position, bits].map(Operand::Immediate);
            let code = b.value(Op::Bits(BitOp::Bfe, B32), [both, position, length]);
            let half = call(b, format!("from_{format}"), &[code]);
            let half = b.value(Op::Convert(Conversion::resize(B16, B32)), [half]);
            clamp.apply(b, half, to.ty)
        });
        b.value(Op::Pack(B32, 2), halves)
    })
}

fn flag(set: bool) -> Operand {
    Operand::Immediate(set.into())
}

fn call(b: &mut Builder, function: String, arguments: &[Operand]) -> Operand {
    let signature = Signature::new(&[B32], &[B32; 3][..arguments.len()]);
    b.value(
        Op::library("narrow", function, signature),
        arguments.iter().copied(),
    )
}
