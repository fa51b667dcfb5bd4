//! The forms that look inside a register: packed pairs, mixed precision and dot products.

use super::{
    convert,
    operands::{self, Input, RESULT, SECOND_RESULT},
    operation::{Denormals, Operation, Slots, op},
};
use crate::{
    float::{Bf16, F16, Float},
    isa::{
        decoder::{Decoded, Decoder},
        syntax::{Operand, Place},
        value::Type,
    },
    machine::Vreg,
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "fma_mix_f32" => mixed(None, decoder),
        "fma_mixlo_f16" => mixed(Some(false), decoder),
        "fma_mixhi_f16" => mixed(Some(true), decoder),
        "dot2_f32_f16" => float_dot::<F16>(decoder),
        "dot2_f32_bf16" => float_dot::<Bf16>(decoder),
        "dot4_u32_u8" | "dot4_i32_i8" | "dot4_i32_iu8" | "dot4c_i32_i8" => {
            integer_dot::<8>(name, decoder)
        }
        "dot8_u32_u4" | "dot8_i32_i4" | "dot8_i32_iu4" | "dot8c_i32_i4" => {
            integer_dot::<4>(name, decoder)
        }
        "pk_add_f32" | "pk_mul_f32" | "pk_fma_f32" => wordwise(&name["pk_".len()..], decoder),
        "pk_mov_b32" => move_words(decoder),
        "pk_add_u16" => pairwise("add_nc_u16", decoder),
        "pk_add_i16" => pairwise("add_nc_i16", decoder),
        "pk_sub_u16" => pairwise("sub_nc_u16", decoder),
        "pk_sub_i16" => pairwise("sub_nc_i16", decoder),
        _ => pairwise(name.strip_prefix("pk_")?, decoder),
    })
}

/// Which half of each source one half of the operation takes, and whether it negates it.
struct Selection {
    high: [bool; 4],
    negate: [bool; 4],
}

impl Selection {
    /// For the low half of the operation, then for the high half.
    fn take(decoder: &mut Decoder) -> [Self; 2] {
        [("op_sel", false, "neg_lo"), ("op_sel_hi", true, "neg_hi")].map(
            |(select, high, negate)| Self {
                high: decoder.switches(select, high),
                negate: decoder.switches(negate, false),
            },
        )
    }

    fn input(&self, position: usize, operand: Operand, of: Type, denormals: Denormals) -> Input {
        let operand = Operand {
            negate: self.negate[position],
            ..operand
        };
        Input {
            operand,
            of,
            high: self.high[position],
            denormals,
        }
    }
}

/// Runs the 16-bit operation `name` once for each half.
fn pairwise(name: &str, decoder: &mut Decoder) -> Decoded {
    let operation = super::find(name, decoder)?;
    if !operation.inputs.iter().all(|of| of.is_half()) {
        return Err(decoder.unknown());
    }
    let destination = decoder.vgprs(1)?;
    let mut sources = Vec::new();
    for _ in 0..decoder.operands_left() {
        sources.push(decoder.operand()?);
    }
    if operation.accumulates {
        sources.push(Operand::vector(destination));
    }
    if sources.len() != operation.inputs.len() {
        return Err(decoder.refuse("this many operands"));
    }
    for (selection, output) in Selection::take(decoder).iter().zip([RESULT, SECOND_RESULT]) {
        let mut slots = Slots::new(output, &[]);
        for (position, (&operand, &of)) in sources.iter().zip(operation.inputs).enumerate() {
            let input = selection.input(position, operand, of, operation.input_denormals[position]);
            slots.inputs[position] = input.prepare(Vreg::temporary(position), decoder)?;
        }
        operands::compute(&operation, slots, decoder);
    }
    operands::join_halves(
        Vreg::numbered(destination),
        [RESULT, SECOND_RESULT],
        decoder,
    );
    Ok(())
}

/// Runs the 32-bit operation `name` once for each register of a pair.
fn wordwise(name: &str, decoder: &mut Decoder) -> Decoded {
    let operation = super::find(name, decoder)?;
    let destination = Vreg::numbered(decoder.vgprs(2)?);
    let sources = operation.inputs.iter().map(|_| decoder.place());
    let sources: Vec<_> = sources.collect::<Decoded<_>>()?;
    for (selection, output) in Selection::take(decoder).iter().zip([RESULT, SECOND_RESULT]) {
        let mut slots = Slots::new(output, &[]);
        for (position, &pair) in sources.iter().enumerate() {
            let word = word_of(pair, selection.high[position], decoder)?;
            let input = selection.input(position, word, Type::F32, Denormals::ByMode);
            let input = Input {
                high: false,
                ..input
            };
            slots.inputs[position] = input.prepare(Vreg::temporary(position), decoder)?;
        }
        operands::compute(&operation, slots, decoder);
    }
    write_pair(destination, decoder);
    Ok(())
}

/// Each word of the result comes from a source of its own.
fn move_words(decoder: &mut Decoder) -> Decoded {
    let destination = Vreg::numbered(decoder.vgprs(2)?);
    let [selection, _] = Selection::take(decoder);
    for (position, output) in [RESULT, SECOND_RESULT].into_iter().enumerate() {
        let word = word_of(decoder.place()?, selection.high[position], decoder)?;
        let input = selection.input(position, word, Type::B32, Denormals::Kept);
        let value = Input {
            high: false,
            ..input
        }
        .prepare(output, decoder)?;
        operands::copy(output, value, decoder);
    }
    write_pair(destination, decoder);
    Ok(())
}

/// One word of a 64-bit operand.
fn word_of(pair: Place, high: bool, decoder: &Decoder) -> Decoded<Operand> {
    Ok(Operand::plain(match pair {
        Place::Vector {
            number, count: 2, ..
        } => return Ok(Operand::vector(number + u16::from(high))),
        Place::Scalar { register, count: 2 } => Place::Scalar {
            register: register.plus(high.into()),
            count: 1,
        },
        Place::Integer(value) => Place::Integer(if high { value >> 32 } else { value }),
        Place::Float(_) if !high => pair,
        _ => return Err(decoder.refuse("this pair")),
    }))
}

fn write_pair(destination: Vreg, decoder: &mut Decoder) {
    operands::copy(destination, RESULT, decoder);
    operands::copy(destination.plus(1), SECOND_RESULT, decoder);
}

/// An `f32` multiply-add of which any input may be an `f16`. So is the result, if `half` says
/// where it goes.
fn mixed(half: Option<bool>, decoder: &mut Decoder) -> Decoded {
    let fma = super::find("fma_f32", decoder)?;
    let destination = Vreg::numbered(decoder.vgprs(1)?);
    let (high, narrow) = (
        decoder.switches("op_sel", false),
        decoder.switches("op_sel_hi", false),
    );
    let mut slots = Slots::new(if half.is_some() { RESULT } else { destination }, &[]);
    for position in 0..3 {
        let input = Input {
            operand: decoder.operand()?,
            of: if narrow[position] {
                Type::F16
            } else {
                Type::F32
            },
            high: high[position] && narrow[position],
            denormals: Denormals::ByMode,
        };
        let temporary = Vreg::temporary(position);
        let mut register = input.prepare(temporary, decoder)?;
        if narrow[position] {
            register = operands::apply(convert::widen_f16(), temporary, &[register], decoder);
        }
        slots.inputs[position] = register;
    }
    operands::compute(&fma, slots, decoder);
    if let Some(high) = half {
        let narrow = convert::narrow_f32(decoder.block.mode);
        operands::compute(&narrow, Slots::new(RESULT, &[RESULT]), decoder);
        operands::write_half(destination, high, RESULT, decoder);
    }
    Ok(())
}

/// The dot products that have the plain form.
pub fn find(name: &str) -> Option<Operation> {
    Some(match name {
        "dot2acc_f32_f16" => dot2::<F16>().accumulating(),
        "dot2acc_f32_bf16" => dot2::<Bf16>().accumulating(),
        "dot2_u32_u16" => op(|a: u32, b: u32, c: u32| {
            let product =
                |shift: u32| u32::from((a >> shift) as u16) * u32::from((b >> shift) as u16);
            c.wrapping_add(product(0)).wrapping_add(product(16))
        }),
        "dot2_i32_i16" => op(|a: u32, b: u32, c: i32| {
            let product =
                |shift: u32| i32::from((a >> shift) as i16) * i32::from((b >> shift) as i16);
            c.wrapping_add(product(0)).wrapping_add(product(16))
        }),
        "dot2acc_i32_i16" => find("dot2_i32_i16")?.accumulating(),
        "dot2_f16_f16" => {
            op(|a, b, c: F16| F16::nearest(products::<F16>(a, b) + c.widen())).keeping_denormals()
        }
        "dot2_bf16_bf16" => op(|a, b, c: u16| {
            let sum = products::<Bf16>(a, b) + Bf16(c).flushed().widen();
            Bf16::nearest(sum).flushed().0
        }),
        _ => return None,
    })
}

/// The sum of the products of two pairs.
#[inline(always)]
fn products<F: Float>(a: u32, b: u32) -> f64 {
    let element = |pair: u32, shift: u32| F::from_encoding((pair >> shift).into()).widen();
    element(a, 0) * element(b, 0) + element(a, 16) * element(b, 16)
}

fn dot2<F: Float>() -> Operation {
    op(|a, b, c: f32| f32::nearest(products::<F>(a, b) + c.widen()))
        .denormals([Denormals::Flushed; 3], Denormals::Flushed)
}

fn float_dot<F: Float>(decoder: &mut Decoder) -> Decoded {
    let dot = if decoder.flag("clamp") {
        dot2::<F>().clamped()
    } else {
        dot2::<F>()
    };
    let mut slots = Slots::new(Vreg::numbered(decoder.vgprs(1)?), &[]);
    let [low, high] = Selection::take(decoder);
    for position in 0..2 {
        // Both kinds of element move as `f16` does, but their constants differ.
        let mut operand = decoder.operand()?;
        if let Place::Float(value) = operand.place {
            operand.place = Place::Literal(F::nearest(value).encoding() as i64);
        }
        let mut half = |selection: &Selection, temporary| {
            selection
                .input(position, operand, Type::F16, Denormals::Kept)
                .prepare(temporary, decoder)
        };
        let halves = [half(&low, RESULT)?, half(&high, SECOND_RESULT)?];
        slots.inputs[position] = operands::join_halves(Vreg::temporary(position), halves, decoder);
    }
    let addend = low.input(2, decoder.operand()?, Type::F32, Denormals::Flushed);
    slots.inputs[2] = addend.prepare(Vreg::temporary(2), decoder)?;
    operands::compute(&dot, slots, decoder);
    Ok(())
}

/// Where the elements are `iu`, `neg_lo` says which sources hold signed ones. A `c` in the name
/// makes the destination the addend.
fn integer_dot<const BITS: u32>(name: &str, decoder: &mut Decoder) -> Decoded {
    let signed = name.contains("_i32");
    let signs = if name.contains("_iu") {
        decoder.switches("neg_lo", false)
    } else {
        [signed; 4]
    };
    let (least, most) = match (decoder.flag("clamp"), signed) {
        (false, _) => (i64::MIN, i64::MAX),
        (true, false) => (0, u32::MAX.into()),
        (true, true) => (i32::MIN.into(), i32::MAX.into()),
    };
    let dot = op(
        #[inline(always)]
        move |a: u32, b: u32, c: u32| {
            let element = |word: u32, index: u32, signed: bool| {
                let top = word << (BITS * index);
                if signed {
                    top as i32 >> (32 - BITS)
                } else {
                    (top >> (32 - BITS)) as i32
                }
            };
            let mut sum = 0;
            for index in 0..32 / BITS {
                sum += element(a, index, signs[0]) * element(b, index, signs[1]);
            }
            let c = if signed {
                i64::from(c as i32)
            } else {
                c.into()
            };
            (i64::from(sum) + c).max(least).min(most) as u32
        },
    );
    let dot = if name.contains("c_") {
        dot.accumulating()
    } else {
        dot
    };
    super::plain::emit(&dot, None, None, decoder)
}
