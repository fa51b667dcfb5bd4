//! CDNA's `v_mfma_` instructions that form one product, D = A × B + C, with C and D square.
//!
//! The lanes form groups as long as D's side. Lane `n` of a group has row `n` of A and column `n` of
//! B, C and D. The groups take equal runs of k in turn. They take the rows of C and D in turn too:
//! four at a time, or one at a time in `f64`. The sum is formed in `f64`, in the order of k.

use crate::{
    float::{Bf16, F16, Float},
    isa::{
        block::Step,
        decoder::{Decoded, Decoder},
        syntax::Place,
    },
    machine::{Fault, MOST_LANES, RegisterSpan, Sreg, Vreg, Wave, WholeRow},
};

/// The type of a matrix's elements.
#[derive(Clone, Copy)]
struct Element {
    bits: usize,
    decode: fn(u64) -> f64,
    encode: fn(f64) -> u64,
    /// The bits of a float's exponent, in place.
    exponent: u64,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        let integer = |bits, decode| Self {
            bits,
            decode,
            encode: |value| value as i64 as u64,
            exponent: 0,
        };
        Some(match name {
            "f64" => Self::float::<f64>(),
            "f32" => Self::float::<f32>(),
            "f16" => Self::float::<F16>(),
            "bf16" | "bf16_1k" => Self::float::<Bf16>(),
            "i32" => integer(32, |bits| (bits as i32).into()),
            "i8" => integer(8, |bits| (bits as i8).into()),
            _ => return None,
        })
    }

    fn float<F: Float>() -> Self {
        Self {
            bits: (1 + F::EXPONENT_BITS + F::FRACTION_BITS) as usize,
            decode: |bits| F::from_encoding(bits).widen(),
            encode: |value| F::nearest(value).encoding(),
            exponent: ((1 << F::EXPONENT_BITS) - 1) << F::FRACTION_BITS,
        }
    }

    /// Zero in place of a subnormal.
    fn flushed(self, value: f64) -> f64 {
        match (self.encode)(value) & self.exponent {
            0 => 0.0_f64.copysign(value),
            _ => value,
        }
    }

    fn registers(self, count: usize) -> u16 {
        (count * self.bits / 32) as u16
    }

    /// The `count` elements that the registers from `first` on hold, each in all lanes.
    fn read(self, wave: &Wave, first: Vreg, count: usize) -> Vec<[f64; MOST_LANES]> {
        let element = |index: usize| {
            let (register, shift) = (first.plus(self.registers(index)), index * self.bits % 32);
            let low = wave.whole_row(register);
            let high = wave.whole_row(register.plus(u16::from(self.bits == 64)));
            std::array::from_fn(|lane| {
                (self.decode)((u64::from(low[lane]) | (u64::from(high[lane]) << 32)) >> shift)
            })
        };
        (0..count).map(element).collect()
    }

    /// Writes a lane's element `index`, which takes one register or two.
    fn write(self, wave: &mut Wave, first: Vreg, index: usize, values: [f64; MOST_LANES]) {
        let bits = values.map(self.encode);
        for word in 0..self.registers(1) {
            let row: WholeRow = bits.map(|bits| (bits >> (32 * word)) as u32);
            wave.write_whole(first.plus(self.registers(index) + word), row, u64::MAX);
        }
    }
}

#[derive(Clone, Copy)]
struct Product {
    sums: Element,
    factors: Element,
    side: usize,
    depth: usize,
}

impl Product {
    /// From a name such as `f32_16x16x16f16` or `f32_16x16x16_f16`.
    fn named(name: &str) -> Option<Self> {
        let (sums, rest) = name.split_once('_')?;
        let (shape, factors) = rest.split_at(rest.find(['f', 'b', 'i', '_'])?);
        let sizes: Option<Vec<usize>> = shape.split('x').map(|size| size.parse().ok()).collect();
        let [side @ (16 | 32), _, depth @ 2..=64] = sizes?[..] else {
            return None;
        };
        Some(Self {
            sums: Element::named(sums)?,
            factors: Element::named(factors.trim_start_matches('_'))?,
            side,
            depth,
        })
    }

    fn groups(self) -> usize {
        MOST_LANES / self.side
    }

    /// The row of the sum `index` in a group of lanes.
    fn row(self, index: usize, group: usize) -> usize {
        let run = if self.sums.bits == 64 { 1 } else { 4 };
        (index / run * self.groups() + group) * run + index % run
    }
}

#[derive(Clone, Copy)]
enum Addends {
    Registers(Vreg),
    Constant(f64),
}

/// `name` lacks the `v_mfma_`. The forms with several products have more registers, and are refused.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let product = Product::named(name).ok_or_else(|| decoder.unknown())?;
    let Product {
        sums,
        factors,
        side,
        depth,
    } = product;
    let (count, run) = (side / product.groups(), depth / product.groups());
    let registers = sums.registers(count);

    let destination = Vreg::numbered(decoder.vgprs(registers)?);
    let a = decoder.vector_source(factors.registers(run))?;
    let b = decoder.vector_source(factors.registers(run))?;
    let addends = match decoder.place()? {
        Place::Vector { number, count, .. } if count == registers => {
            decoder.block.reads(RegisterSpan::vectors(number, count));
            Addends::Registers(Vreg::numbered(number))
        }
        Place::Integer(value) if value == 0 || name.starts_with('i') => {
            Addends::Constant(value as f64)
        }
        Place::Float(value) if name.starts_with('f') => {
            Addends::Constant((sums.decode)((sums.encode)(value)))
        }
        _ => return Err(decoder.refuse_operand()),
    };

    let flushes = factors.bits == 16 && decoder.block.architecture.flushes_matrix_halves;
    let flush = move |of: Element, lanes: [f64; MOST_LANES]| match flushes {
        true => lanes.map(|value| of.flushed(value)),
        false => lanes,
    };

    decoder.block.check_reads();
    decoder.push(Step::new(move |wave, _| {
        if wave.whole_mask(Sreg::EXEC) != u64::MAX {
            return Err(Fault::BadMatrix("not all lanes are active").into());
        }
        let [a, b] = [a, b].map(|first| {
            let elements = factors.read(wave, first, run).into_iter();
            Vec::from_iter(elements.map(|lanes| flush(factors, lanes)))
        });
        let addends = match addends {
            Addends::Registers(first) => sums.read(wave, first, count),
            Addends::Constant(constant) => vec![[constant; MOST_LANES]; count],
        };
        for (index, addends) in addends.into_iter().enumerate() {
            let addends = flush(sums, addends);
            let results = std::array::from_fn(|lane| {
                let (row, column) = (product.row(index, lane / side), lane % side);
                (0..depth).fold(addends[lane], |sum, k| {
                    let (item, group) = (k % run, k / run * side);
                    a[item][group + row].mul_add(b[item][group + column], sum)
                })
            });
            sums.write(wave, destination, index, flush(sums, results));
        }
        Ok(())
    }));
    Ok(())
}
