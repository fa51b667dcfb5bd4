//! The `v_wmma_` instructions: D = A × B + C, all 16 by 16.
//!
//! Lanes `n` and `n + 16` have row `n` of A, and column `n` of B, C and D.
//!
//! | | A and B | Element `e` of C and D, in the half `h` of the wave |
//! |---|---|---|
//! | RDNA 3 | Both lanes hold all 16 elements | Row `2e + h`, in register `e` |
//! | RDNA 4 | Each holds 8 | Row `e + 8h`, packed |
//!
//! The manuals give no order for the sum, so it is formed in `f64` and rounded once.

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

/// The elements of C and of D in one lane.
const SUMS: usize = 8;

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
    /// How many elements a lane holds.
    held: usize,
}

impl Factor {
    fn take(name: &str, signed: bool, decoder: &mut Decoder) -> Decoded<Self> {
        let element = Element::named(name, signed).ok_or_else(|| decoder.unknown())?;
        let held = match decoder.block.architecture.repeats_matrix_factors {
            true => SIZE,
            false => SIZE / 2,
        };
        let first = decoder.vector_source((held as u32 * element.bits / 32) as u16)?;
        Ok(Self {
            first,
            element,
            held,
        })
    }

    /// The rows of A or the columns of B, with the elements of both in one order.
    fn read(self, wave: &Wave) -> Result<[[f64; SIZE]; SIZE], Fault> {
        let mut halves_agree = true;
        let lines = array::from_fn(|lane| {
            array::from_fn(|index| {
                let position = (index % self.held) as u32 * self.element.bits;
                let row = wave.row(self.first.plus((position / 32) as u16));
                halves_agree &= self.held < SIZE || row.0[lane] == row.0[lane + SIZE];
                (self.element.decode)(row.0[lane + index / self.held * SIZE] >> (position % 32))
            })
        });
        halves_agree.then_some(lines).ok_or(Fault::BadMatrix(
            "its factors differ between the halves of the wave",
        ))
    }
}

/// Where the elements of C and D lie.
#[derive(Clone, Copy)]
enum Sums {
    /// RDNA 3's. A 16-bit sum takes one half of its register, and leaves the other.
    Interleaved { shift: u32 },
    /// RDNA 4's.
    Packed { bits: u32 },
}

impl Sums {
    fn take(Element { bits, .. }: Element, decoder: &mut Decoder) -> Self {
        if !decoder.block.architecture.repeats_matrix_factors {
            return Self::Packed { bits };
        }
        let high = bits == 16 && decoder.switches("op_sel", false)[2];
        Self::Interleaved {
            shift: if high { 16 } else { 0 },
        }
    }

    fn registers(self) -> u16 {
        self.place(SUMS - 1).0 + 1
    }

    /// The register of a lane's element, and its place in that.
    fn place(self, index: usize) -> (u16, u32) {
        match self {
            Self::Interleaved { shift } => (index as u16, shift),
            Self::Packed { bits } => ((index as u32 * bits / 32) as u16, index as u32 * bits % 32),
        }
    }

    fn row(self, index: usize, half: usize) -> usize {
        match self {
            Self::Interleaved { .. } => 2 * index + half,
            Self::Packed { .. } => index + SUMS * half,
        }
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
    let layout = Sums::take(element, decoder);
    let registers = layout.registers();

    let destination = Vreg::numbered(decoder.vgprs(registers)?);
    let a = Factor::take(factors, signed[0], decoder)?;
    let b = Factor::take(factors, signed[1], decoder)?;
    let (addends, constant) = match decoder.place()? {
        Place::Vector { number, count, .. } if count == registers => {
            decoder.block.reads(RegisterSpan::vectors(number, count));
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
        let results: [Row; SUMS] = array::from_fn(|index| {
            let (register, shift) = layout.place(index);
            let addends = addends.map(|first| wave.row(first.plus(register)));
            Row::from_fn(|lane| {
                let addend = addends.map_or(constant, |row| (element.decode)(row.0[lane] >> shift));
                let pairs = rows[layout.row(index, lane / SIZE)]
                    .iter()
                    .zip(columns[lane % SIZE]);
                (element.encode)(pairs.fold(addend, |sum, (a, b)| sum + a * b))
            })
        });
        for (index, result) in results.iter().enumerate() {
            let (register, shift) = layout.place(index);
            let kept = !(u32::MAX >> (32 - element.bits) << shift);
            let row = wave.row_mut(destination.plus(register));
            *row = Row::from_fn(|lane| (row.0[lane] & kept) | (result.0[lane] << shift));
        }
        Ok(())
    }));
    Ok(())
}
