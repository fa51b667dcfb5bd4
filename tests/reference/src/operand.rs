//! The kinds of operand, and the values that each is tried with.

use super::{Format, Int, Random, mask};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Pred,
    /// An integer of so many bits.
    Bits(u32),
    /// A 32-bit count or position of bits, mostly small.
    Amount,
    /// A 32-bit integer below a limit.
    Below(u32),
    /// A 32-bit register of integers that have so many bits each.
    Packed(u32),
    Float(Format),
    /// A floating-point number in a range.
    Between(Format, f64, f64),
    /// Two floating-point numbers in one register.
    Pair(Format),
}

impl From<Int> for Operand {
    fn from(int: Int) -> Self {
        Self::Bits(int.bits)
    }
}

impl From<Format> for Operand {
    fn from(format: Format) -> Self {
        Self::Float(format)
    }
}

impl Operand {
    pub fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::Bits(bits) => bits,
            Self::Amount | Self::Below(_) | Self::Packed(_) => 32,
            Self::Float(format) | Self::Between(format, ..) => format.bits(),
            Self::Pair(format) => 2 * format.bits(),
        }
    }

    /// How an instruction spells `value`, if PTX has literals of this kind.
    pub fn literal(self, value: u64) -> Option<String> {
        match self {
            Self::Float(format) | Self::Between(format, ..) => match format {
                Format::F32 => Some(format!("0f{value:08x}")),
                Format::F64 => Some(format!("0d{value:016x}")),
                Format::F16 | Format::Bf16 => None,
            },
            Self::Pred | Self::Pair(_) | Self::Bits(8) => None,
            _ => Some(format!("{value:#x}")),
        }
    }

    pub fn edges(self) -> Vec<u64> {
        match self {
            Self::Pred => vec![0, 1],
            Self::Bits(bits) => integer_edges(bits),
            Self::Amount => {
                let small = [0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256];
                [&small[..], &[257, 1 << 16, 1 << 31, mask(32)]].concat()
            }
            Self::Below(limit) => vec![0, 1, u64::from(limit) - 1],
            Self::Packed(bits) => rotations(&integer_edges(bits), bits, 32 / bits),
            Self::Float(format) => float_edges(format),
            Self::Between(format, low, high) => vec![format.nearest(low), format.nearest(high)],
            Self::Pair(format) => rotations(&float_edges(format), format.bits(), 2),
        }
    }

    /// The constants with which an optimiser drops or replaces an operation.
    pub fn identities(self) -> Vec<u64> {
        match self {
            Self::Float(format) => {
                let (one, sign) = (format.one(), format.sign());
                vec![one, sign, 0, one | sign]
            }
            Self::Pair(format) => {
                let twice = |half| half | half << format.bits();
                let halves = Self::Float(format).identities();
                halves.into_iter().map(twice).collect()
            }
            _ => vec![1, 0, mask(self.bits())],
        }
    }

    pub fn random(self, random: &mut Random) -> u64 {
        match self {
            Self::Pred => random.below(2),
            Self::Bits(bits) => random_integer(bits, random),
            Self::Amount => random.below(72),
            Self::Below(limit) => random.below(limit.into()),
            Self::Packed(_) => random.word() & mask(32),
            Self::Float(format) => random_float(format, random),
            Self::Between(format, low, high) => {
                format.nearest(low + (high - low) * (random.word() as f64 / u64::MAX as f64))
            }
            Self::Pair(format) => {
                random_float(format, random) << format.bits() | random_float(format, random)
            }
        }
    }
}

/// `count` rows of values for `operands`: first the edges, and then random ones among edges.
pub fn rows(operands: &[Operand], count: usize, random: &mut Random) -> Vec<Vec<u64>> {
    let edges: Vec<_> = operands.iter().map(|operand| operand.edges()).collect();
    let length = |position| edges.get(position).map_or(1, Vec::len);
    let pairs = length(0) * length(1);
    let longest = edges.iter().map(Vec::len).max().unwrap_or(1);
    let mut value = |row: usize, position: usize| {
        let edges = &edges[position];
        match position {
            0 if row < pairs && pairs < count => edges[row % length(0)],
            1 if row < pairs && pairs < count => edges[row / length(0)],
            _ if row < longest && longest < count => edges[(row + position) % edges.len()],
            _ if operands.len() > 1 && random.below(3) == 0 => random.pick(edges),
            _ => operands[position].random(random),
        }
    };
    let row = |row| (0..operands.len()).map(|i| value(row, i)).collect();
    (0..count).map(row).collect()
}

/// Registers of `count` elements, among which each element takes each value.
fn rotations(values: &[u64], bits: u32, count: u32) -> Vec<u64> {
    let element =
        |start: usize, i: u32| values[(start + 7 * i as usize) % values.len()] << (i * bits);
    let register = |start| (0..count).map(|i| element(start, i)).sum();
    (0..values.len()).map(register).collect()
}

fn integer_edges(bits: u32) -> Vec<u64> {
    let mut edges = vec![0, 1, 2, 3, mask(bits), mask(bits) - 1, mask(bits) / 3];
    for width in [8, 16, 24, 32, 64]
        .into_iter()
        .filter(|width| *width <= bits)
    {
        let sign = 1 << (width - 1);
        edges.extend([sign - 1, sign, mask(width), mask(bits) - sign + 1]);
    }
    edges.push((1 << (bits - 1)) + 1);
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn float_edges(format: Format) -> Vec<u64> {
    let (normal, one, infinity) = (format.min_normal(), format.one(), format.infinity());
    let [half, tie] = [0.5, 2.5].map(|value| format.nearest(value));
    let signed = [
        0,
        1,
        normal - 1,
        normal,
        half,
        one,
        tie,
        infinity - 1,
        infinity,
    ];
    let (quiet, signalling) = (infinity | normal >> 1, infinity | 1);
    let others = [one - 1, one + 1, quiet, signalling, mask(format.bits())];
    [&signed[..], &signed.map(|a| a | format.sign()), &others].concat()
}

/// Of any length and sign, often with a tail of zeros or ones, which makes ties and carries.
fn random_integer(bits: u32, random: &mut Random) -> u64 {
    let length = match random.below(2) {
        0 => bits,
        _ => 1 + random.below(bits.into()) as u32,
    };
    let magnitude = random_bits(length, random);
    random.pick(&[magnitude, magnitude.wrapping_neg()]) & mask(bits)
}

fn random_bits(length: u32, random: &mut Random) -> u64 {
    let (bits, tail) = (random.word(), mask(random.below(length.into()) as u32));
    random.pick(&[
        bits,
        bits,
        bits & !tail,
        bits & !tail,
        bits & !tail | 1,
        bits | tail,
    ]) & mask(length)
}

/// Of any exponent, but often near those at which formats and integer types end.
fn random_float(format: Format, random: &mut Random) -> u64 {
    let bias = (format.one() >> format.fraction_bits()) as i64;
    let (low, high) = random.pick(&[
        (-bias, bias),
        (-bias, -bias + 3),
        (-bias / 2 - 12, -bias / 2 + 2),
        (-152, -124),
        (-27, -12),
        (-11, 9),
        (-3, 3),
        (-3, 3),
        (6, 17),
        (28, 65),
        (125, 128),
    ]);
    let exponent = low + random.below((high - low + 1) as u64) as i64;
    let exponent = (exponent.clamp(-bias, bias) + bias) as u64;
    let sign = random.pick(&[0, format.sign()]);
    sign | exponent << format.fraction_bits() | random_bits(format.fraction_bits(), random)
}
