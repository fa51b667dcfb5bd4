//! The `v_wmma_` instructions: D = A × B + C, all 16 by 16.
//!
//! Lanes `n` and `n + 16` both hold row `n` of A and column `n` of B. Register `r` of C and D has
//! row `2r` in the first 16 lanes and row `2r + 1` in the others. The manual gives no order for the
//! sum, so it is formed in `f64` and rounded once.

use std::array;

use super::dpp::ROW_LANES as SIZE;
use crate::{
    float::{Bf16, F16, Float},
    isa::{
        block::Step,
        decoder::{Decoded, Decoder},
        syntax::Place,
    },
    machine::{Fault, LaneMask, RegisterSpan, Row, Vreg, Wave},
};

const RESULT_REGISTERS: u16 = 8;

/// The type of a matrix's elements. An `f64` holds any of them, and any sum of integer products.
#[derive(Clone, Copy)]
struct Element {
    bits: u32,
    decode: fn(u32) -> f64,
    encode: fn(f64) -> u32,
}

impl Element {
    fn named(name: &str, signed: bool) -> Option<Self> {
        let integer = |bits, decode| Self {
            bits,
            decode,
            encode: |value| value as i64 as u32,
        };
        Some(match (name, signed) {
            ("f32", _) => Self::float::<f32>(),
            ("f16", _) => Self::float::<F16>(),
            ("bf16", _) => Self::float::<Bf16>(),
            ("i32", _) => integer(32, |bits| (bits as i32).into()),
            ("iu8", true) => integer(8, |bits| (bits as i8).into()),
            ("iu8", false) => integer(8, |bits| (bits as u8).into()),
            ("iu4", true) => integer(4, |bits| ((bits as i8) << 4 >> 4).into()),
            ("iu4", false) => integer(4, |bits| (bits & 15).into()),
            _ => return None,
        })
    }

    fn float<F: Float>() -> Self {
        Self {
            bits: 1 + F::EXPONENT_BITS + F::FRACTION_BITS,
            decode: |bits| F::from_encoding(bits.into()).widen(),
            encode: |value| F::nearest(value).encoding() as u32,
        }
    }
}

/// A or B.
#[derive(Clone, Copy)]
struct Factor {
    first: Vreg,
    element: Element,
}

impl Factor {
    fn take(name: &str, signed: bool, decoder: &mut Decoder) -> Decoded<Self> {
        let element = Element::named(name, signed).ok_or_else(|| decoder.unknown())?;
        let first = decoder.vector_source((SIZE as u32 * element.bits / 32) as u16)?;
        Ok(Self { first, element })
    }

    /// The 16 elements of each of the first 16 lanes.
    fn read(self, wave: &Wave) -> Result<[[f64; SIZE]; SIZE], Fault> {
        let mut halves_agree = true;
        let lines = array::from_fn(|lane| {
            array::from_fn(|index| {
                let position = index as u32 * self.element.bits;
                let row = wave.row(self.first.plus((position / 32) as u16));
                halves_agree &= row.0[lane] == row.0[lane + SIZE];
                (self.element.decode)(row.0[lane] >> (position % 32))
            })
        });
        halves_agree.then_some(lines).ok_or(Fault::BadMatrix(
            "its factors differ between the halves of the wave",
        ))
    }
}

/// `name` lacks the `v_wmma_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let (sums, factors) = name.split_once("_16x16x16_").unwrap_or_default();
    let mut element = Element::named(sums, true).ok_or_else(|| decoder.unknown())?;
    let mut signed = [false; 4];
    if sums == "i32" {
        signed = decoder.switches("neg_lo", false);
        if decoder.flag("clamp") {
            element.encode = |value| value as i32 as u32;
        }
    }
    // A 16-bit sum takes one half of its register, and leaves the other.
    let high = element.bits == 16 && decoder.switches("op_sel", false)[2];
    let shift = if high { 16 } else { 0 };
    let kept = !(u32::MAX >> (32 - element.bits) << shift);

    let destination = Vreg::numbered(decoder.vgprs(RESULT_REGISTERS)?);
    let a = Factor::take(factors, signed[0], decoder)?;
    let b = Factor::take(factors, signed[1], decoder)?;
    let (addends, constant) = match decoder.place()? {
        Place::Vector {
            number,
            count: RESULT_REGISTERS,
            ..
        } => {
            decoder
                .block
                .reads(RegisterSpan::vectors(number, RESULT_REGISTERS));
            (Some(Vreg::numbered(number)), 0.0)
        }
        Place::Integer(value) if value == 0 || sums == "i32" => (None, value as f64),
        Place::Float(value) if sums == "f32" => (None, f32::nearest(value).widen()),
        _ => return Err(decoder.refuse_operand()),
    };

    decoder.block.check_reads();
    decoder.push(Step::new(move |wave, _| {
        if wave.exec() != LaneMask::MAX {
            return Err(Fault::BadMatrix("not all lanes are active").into());
        }
        let (rows, columns) = (a.read(wave)?, b.read(wave)?);
        let results: [Row; RESULT_REGISTERS as usize] = array::from_fn(|index| {
            let addends = addends.map(|first| wave.row(first.plus(index as u16)));
            let old = wave.row(destination.plus(index as u16));
            Row::from_fn(|lane| {
                let addend = addends.map_or(constant, |row| (element.decode)(row.0[lane] >> shift));
                let pairs = rows[2 * index + lane / SIZE]
                    .iter()
                    .zip(columns[lane % SIZE]);
                let sum = pairs.fold(addend, |sum, (a, b)| sum + a * b);
                (old.0[lane] & kept) | ((element.encode)(sum) << shift)
            })
        });
        for (index, row) in (0..).zip(&results) {
            wave.write(destination.plus(index), row);
        }
        Ok(())
    }));
    Ok(())
}
