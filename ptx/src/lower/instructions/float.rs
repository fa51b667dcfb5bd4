//! Floating-point arithmetic, in all widths and in pairs.

use super::{Decoder, FLOATS, HALVES};
use crate::{
    Result,
    ir::{
        Approximation, BitOp, Builder, Comparison, Conversion, FloatClass, FloatOp, Op, Operand,
        Rounding, Subnormals,
        Type::{self, B64, BF16, F16, F32, F64},
    },
    lower::modifiers::Shape,
};

const ROUNDING: &str = "a rounding mode";

/// `add`, `sub` and `mul`.
pub fn basic(d: &mut Decoder, op: fn(Option<Rounding>) -> FloatOp) -> Result<()> {
    let shape = d.modifiers.shape(FLOATS, &[F16, BF16, F32])?;
    let op = op(rounding(d, HALVES.contains(&shape.ty)));
    let half = match op {
        FloatOp::Mul(_) => None,
        _ => take_mixed(d, shape),
    };
    arithmetic(d, op, shape, half, 2)
}

pub fn fma(d: &mut Decoder) -> Result<()> {
    let shape = d.modifiers.shape(FLOATS, &[F16, BF16, F32])?;
    let rounding = rounding(d, shape.ty == F16).ok_or_else(|| d.modifiers.missing(ROUNDING))?;
    if HALVES.contains(&shape.ty) && d.modifiers.flag("oob") {
        return Err(d.unsupported("`.oob` is not supported: it tests for a NaN of tensor copies"));
    }
    let half = take_mixed(d, shape);
    arithmetic(d, FloatOp::Fma(rounding), shape, half, 3)
}

/// The older name of `fma`.
pub fn mad(d: &mut Decoder) -> Result<()> {
    let shape = d.modifiers.shape(&[F32, F64], &[])?;
    let rounding = d.modifiers.require(ROUNDING)?;
    arithmetic(d, FloatOp::Fma(rounding), shape, None, 3)
}

fn rounding(d: &mut Decoder, only_nearest: bool) -> Option<Rounding> {
    match only_nearest {
        true => d.modifiers.take_among(&[Rounding::Nearest]),
        false => d.modifiers.take(),
    }
}

/// The second type of mixed precision, which is that of all sources but the last.
fn take_mixed(d: &mut Decoder, shape: Shape) -> Option<Type> {
    let single = shape.whole() == F32;
    single.then(|| d.modifiers.take_among(HALVES)).flatten()
}

fn arithmetic(
    d: &mut Decoder,
    op: FloatOp,
    shape: Shape,
    half: Option<Type>,
    arity: usize,
) -> Result<()> {
    let ty = shape.ty;
    let clamp = if (ty == F16 || shape.whole() == F32) && d.modifiers.flag("sat") {
        Clamp::Saturate
    } else if arity == 3 && HALVES.contains(&ty) && d.modifiers.flag("relu") {
        Clamp::Relu
    } else {
        Clamp::None
    };
    let compute = |b: &mut Builder, x: &[Operand]| {
        let result = b.value(Op::Float(op, ty), x.iter().copied());
        clamp.apply(b, result, ty)
    };
    let Some(half) = half else {
        d.take_ftz(ty);
        return d.lanewise(shape, arity, compute);
    };
    d.computed(F32, &[half, half, F32][3 - arity..], |b, x| {
        let mut x = x.to_vec();
        for source in &mut x[..arity - 1] {
            *source = b.value(Op::Convert(Conversion::resize(F32, half)), [*source]);
        }
        compute(b, &x)
    })
}

/// What `.sat` and `.relu` do to a result.
#[derive(Clone, Copy)]
pub enum Clamp {
    None,
    Saturate,
    Relu,
}

impl Clamp {
    pub fn apply(self, b: &mut Builder, value: Operand, ty: Type) -> Operand {
        match self {
            Self::None => value,
            Self::Saturate => b.value(Op::Float(FloatOp::Saturate, ty), [value]),
            Self::Relu => keeping_nan(b, FloatOp::Max, ty, [value, Operand::Immediate(0)]),
        }
    }
}

/// `Min` or `Max`, but the canonical NaN if either operand is a NaN.
fn keeping_nan(b: &mut Builder, op: FloatOp, ty: Type, x: [Operand; 2]) -> Operand {
    let canonical = Operand::Immediate(u64::MAX >> (65 - ty.bits()));
    let unordered = b.value(Op::Compare(Comparison::Nan, ty), x);
    let extreme = b.value(Op::Float(op, ty), x);
    b.value(Op::Select(ty), [canonical, extreme, unordered])
}

/// `abs` and `neg`.
pub fn sign(d: &mut Decoder, op: FloatOp) -> Result<()> {
    let shape = d.modifiers.shape(FLOATS, HALVES)?;
    d.take_ftz(shape.ty);
    d.lanewise(shape, 1, |b, x| b.value(Op::Float(op, shape.ty), [x[0]]))
}

/// `min` and `max`.
pub fn extreme(d: &mut Decoder, op: FloatOp) -> Result<()> {
    let shape = d.modifiers.shape(FLOATS, HALVES)?;
    let ty = shape.ty;
    d.take_ftz(ty);
    let arity = if ty == F32 && d.operands.len() == 4 {
        3
    } else {
        2
    };
    let [keep_nan, abs] = ["NaN", "abs"].map(|name| ty != F64 && d.modifiers.flag(name));
    let xor_sign = abs && arity == 2;
    if xor_sign && !d.modifiers.flag("xorsign") {
        return Err(d.modifiers.missing("`.xorsign` with `.abs`"));
    }

    d.lanewise(shape, arity, |b, x| {
        let input = |b: &mut Builder, x| {
            if abs {
                b.value(Op::Float(FloatOp::Abs, ty), [x])
            } else {
                x
            }
        };
        let first = input(b, x[0]);
        let result = x[1..].iter().fold(first, |so_far, &next| {
            let pair = [so_far, input(b, next)];
            if keep_nan {
                keeping_nan(b, op, ty, pair)
            } else {
                b.value(Op::Float(op, ty), pair)
            }
        });
        if !xor_sign {
            return result;
        }
        let bits = Type::with_bits(ty.bits()).unwrap_or(ty);
        let sign = b.value(Op::Bits(BitOp::Xor, bits), [x[0], x[1]]);
        let signed = b.value(Op::Float(FloatOp::CopySign, ty), [sign, result]);
        let is_nan = b.value(Op::Classify(FloatClass::NotANumber, ty), [result]);
        b.value(Op::Select(ty), [result, signed, is_nan])
    })
}

pub fn div(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    let subnormals = subnormals(d, ty);
    let op = if ty == F32 && d.modifiers.flag("approx") {
        FloatOp::Approximate(Approximation::Div, subnormals)
    } else if ty == F32 && d.modifiers.flag("full") {
        FloatOp::Approximate(Approximation::DivFull, subnormals)
    } else {
        FloatOp::Div(d.modifiers.require(ROUNDING)?)
    };
    d.plain(Op::Float(op, ty))
}

pub fn rcp(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    if d.modifiers.flag("approx") {
        if ty == F64 && !d.modifiers.unused().any(|word| word == "ftz") {
            return Err(d.modifiers.missing("`.ftz`"));
        }
        return approximate(d, Approximation::Rcp, ty);
    }
    d.take_ftz(ty);
    let rounding = d.modifiers.require(ROUNDING)?;
    let one = Operand::Immediate(ty.one());
    let flushes_double = ty == F64 && d.modifiers.flag("ftz");
    d.computed(ty, &[ty], |b, x| {
        b.flush = b.flush.or(flushes_double.then_some(F64));
        b.value(Op::Float(FloatOp::Div(rounding), ty), [one, x[0]])
    })
}

pub fn sqrt(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    if ty == F32 && d.modifiers.flag("approx") {
        return approximate(d, Approximation::Sqrt, ty);
    }
    d.take_ftz(ty);
    let rounding = d.modifiers.require(ROUNDING)?;
    d.plain(Op::Float(FloatOp::Sqrt(rounding), ty))
}

pub fn rsqrt(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    d.modifiers.require_flag("approx")?;
    approximate(d, Approximation::Rsqrt, ty)
}

/// `halves` are the 16-bit types that the instruction has beside `.f32`.
pub fn transcendental(d: &mut Decoder, function: Approximation, halves: &[Type]) -> Result<()> {
    d.modifiers.require_flag("approx")?;
    let flushes = function != Approximation::Tanh;
    if d.modifiers.take_among(&[F32]).is_some() {
        return match flushes {
            true => approximate(d, function, F32),
            false => d.plain(Op::Float(
                FloatOp::Approximate(function, Subnormals::Kept),
                F32,
            )),
        };
    }
    let shape = d.modifiers.shape(halves, halves)?;
    let ty = shape.ty;
    // bf16 has the exponents of f32, so flushing the one flushes the other.
    let subnormals = match flushes && ty == BF16 {
        true if d.take_ftz(F32) => Subnormals::Flushed,
        true => return Err(d.modifiers.missing("`.ftz`")),
        false => Subnormals::Kept,
    };
    d.lanewise(shape, 1, |b, x| {
        let wide = b.value(Op::Convert(Conversion::resize(F32, ty)), [x[0]]);
        let result = b.value(
            Op::Float(FloatOp::Approximate(function, subnormals), F32),
            [wide],
        );
        b.value(Op::Convert(Conversion::resize(ty, F32)), [result])
    })
}

fn subnormals(d: &mut Decoder, ty: Type) -> Subnormals {
    if d.take_ftz(ty) {
        Subnormals::Flushed
    } else {
        Subnormals::Kept
    }
}

fn approximate(d: &mut Decoder, function: Approximation, ty: Type) -> Result<()> {
    if ty == F64 && d.modifiers.flag("ftz") {
        return approximate_high_word(d, function);
    }
    let subnormals = subnormals(d, ty);
    d.plain(Op::Float(FloatOp::Approximate(function, subnormals), ty))
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` read and write only the upper 32 bits.
fn approximate_high_word(d: &mut Decoder, function: Approximation) -> Result<()> {
    d.computed(F64, &[F64], |b, x| {
        let high_word = |b: &mut Builder, x| {
            let flushed = b.value(Op::Float(FloatOp::Flush, F64), [x]);
            b.value(
                Op::Bits(BitOp::And, B64),
                [flushed, Operand::Immediate(u64::MAX << 32)],
            )
        };
        let input = high_word(b, x[0]);
        let op = FloatOp::Approximate(function, Subnormals::Flushed);
        let result = b.value(Op::Float(op, F64), [input]);
        let result = high_word(b, result);
        let is_nan = b.value(Op::Classify(FloatClass::NotANumber, F64), [result]);
        b.value(
            Op::Select(F64),
            [Operand::Immediate(0x7fff_ffff << 32), result, is_nan],
        )
    })
}

pub fn copysign(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    d.plain(Op::Float(FloatOp::CopySign, ty))
}

pub fn testp(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[F32, F64])?;
    let class = d.modifiers.require("a class of numbers")?;
    d.plain(Op::Classify(class, ty))
}
