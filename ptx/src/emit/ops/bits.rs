//! Logic, shifts and bit manipulation.

use super::Value;
use crate::ir::{BitOp, Overshoot, PermuteMode, Type};

pub fn emit<'b>(op: BitOp, ty: Type, x: &[Value<'b>]) -> Value<'b> {
    let a = x[0];
    match op {
        BitOp::And => a & x[1],
        BitOp::Or => a | x[1],
        BitOp::Xor => a ^ x[1],
        BitOp::Not => !a,
        BitOp::Lookup(table) => lookup(table, x, a),
        BitOp::Shl => shift_left(ty, a, x[1]),
        BitOp::Shr => shift_right(ty, a, x[1]),
        BitOp::FunnelLeft(overshoot) => funnel("llvm.fshl", overshoot, x, x[0]),
        BitOp::FunnelRight(overshoot) => funnel("llvm.fshr", overshoot, x, x[1]),
        BitOp::Popc => a.apply("llvm.ctpop", &[]).resize(Type::U32, false),
        BitOp::Clz => leading_zeros(a),
        BitOp::Brev => a.apply("llvm.bitreverse", &[]),
        BitOp::Bfind => -leading_zeros(magnitude_bits(ty, a)) + i64::from(ty.bits() - 1),
        BitOp::BfindShiftAmount => {
            let bits = magnitude_bits(ty, a);
            bits.ne(0).select(leading_zeros(bits), -1)
        }
        BitOp::Bfe => extract(ty, a, x[1] & 0xff, x[2] & 0xff),
        BitOp::Bfi => {
            let (position, length) = (x[2] & 0xff, x[3] & 0xff);
            let field = shift_left(ty, low_mask(ty, length), position);
            (shift_left(ty, a, position) & field) | (x[1] & !field)
        }
        BitOp::Bmsk(overshoot) => shift_left(
            ty,
            low_mask(ty, count(overshoot, x[1])),
            count(overshoot, a),
        ),
        BitOp::Szext(overshoot) => extract(ty, a, a.like(0), count(overshoot, x[1])),
        BitOp::Prmt(mode) => permute(mode, a, x[1], x[2]),
    }
}

/// A shift by a 32-bit amount of any size.
fn shift_left<'b>(ty: Type, value: Value<'b>, amount: Value<'b>) -> Value<'b> {
    if amount.as_constant().is_some_and(|it| it < ty.bits().into()) {
        return value << amount.resize(ty, false);
    }
    amount
        .lt(i64::from(ty.bits()))
        .select(value << amount.resize(ty, false), 0)
}

fn shift_right<'b>(ty: Type, value: Value<'b>, amount: Value<'b>) -> Value<'b> {
    let width = i64::from(ty.bits());
    if ty.is_signed() {
        value.shift_right(amount.min(width - 1, false).resize(ty, false), true)
    } else {
        amount
            .lt(width)
            .select(value >> amount.resize(ty, false), 0)
    }
}

fn count(overshoot: Overshoot, count: Value) -> Value {
    match overshoot {
        Overshoot::Clamp => count.min(32, false),
        Overshoot::Wrap => count & 31,
    }
}

fn low_mask(ty: Type, length: Value) -> Value {
    !shift_left(ty, !length.builder.constant(ty, 0), length)
}

fn leading_zeros(value: Value) -> Value {
    value
        .apply("llvm.ctlz", &[value.builder.bool(false)])
        .resize(Type::U32, false)
}

/// The bits that differ from the sign.
fn magnitude_bits(ty: Type, value: Value) -> Value {
    if ty.is_signed() {
        value.is_negative().select(!value, value)
    } else {
        value
    }
}

/// `at_32` is the result of a shift by a whole word.
fn funnel<'b>(
    intrinsic: &'static str,
    overshoot: Overshoot,
    x: &[Value<'b>],
    at_32: Value<'b>,
) -> Value<'b> {
    let wrapped = x[1].apply(intrinsic, &[x[0], x[2]]);
    match overshoot {
        Overshoot::Wrap => wrapped,
        Overshoot::Clamp => x[2].lt(32).select(wrapped, at_32),
    }
}

/// A field of `length` bits. One that runs past the top goes on in the sign, or in zeros.
fn extract<'b>(ty: Type, value: Value<'b>, position: Value<'b>, length: Value<'b>) -> Value<'b> {
    let shifted = shift_right(ty, value, position);
    if !ty.is_signed() {
        return shifted & low_mask(ty, length);
    }
    let width = i64::from(ty.bits());
    let spare = -length.min(width, false) + width;
    shift_right(ty, shift_left(ty, shifted, spare), spare)
}

/// The function of `inputs` whose truth table this is, split on one input after another. LLVM
/// folds the constants at the leaves away.
fn lookup<'b>(table: u8, inputs: &[Value<'b>], like: Value<'b>) -> Value<'b> {
    let Some((&first, others)) = inputs.split_first() else {
        return like.like(-i64::from(table & 1));
    };
    let half = 1 << others.len();
    let (set, clear) = (table >> half, table & ((1 << half) - 1));
    if set == clear {
        return lookup(set, others, like);
    }
    lookup(clear, others, like) ^ (first & lookup(set ^ clear, others, like))
}

fn permute<'b>(
    mode: PermuteMode,
    low: Value<'b>,
    high: Value<'b>,
    control: Value<'b>,
) -> Value<'b> {
    // A special mode is four generic selectors, of which the low two bits choose one.
    let selectors: Option<u64> = match mode {
        PermuteMode::Generic => None,
        PermuteMode::F4e => Some(0x6543_5432_4321_3210),
        PermuteMode::B4e => Some(0x0123_7012_6701_5670),
        PermuteMode::Rc8 => Some(0x3333_2222_1111_0000),
        PermuteMode::Ecl => Some(0x3333_3222_3211_3210),
        PermuteMode::Ecr => Some(0x3210_2210_1110_0000),
        PermuteMode::Rc16 => Some(0x3232_1010_3232_1010),
    };
    let builder = control.builder;
    let control = selectors.map_or(control, |selectors| {
        let shift = ((control & 3) << 4).resize(Type::U64, false);
        (builder.constant(Type::U64, selectors) >> shift).resize(Type::U32, false)
    });

    // The hardware takes a selector in each byte, not in each nibble.
    let spread = ((control & 0xff00) << 8) | (control & 0xff);
    let spread = ((spread << 4) | spread) & 0x0f0f_0f0f;
    let bytes = builder.intrinsic("llvm.amdgcn.perm", &[], &[high, low, spread & 0x0707_0707]);
    let fill = |low_bits: Value<'b>| (low_bits & 0x0101_0101) * 0xff;
    let wants_sign = fill(spread >> 3);
    (bytes & !wants_sign) | (fill(bytes >> 7) & wants_sign)
}
