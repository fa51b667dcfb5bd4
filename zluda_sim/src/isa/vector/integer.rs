//! The table of integer and bitwise operations.

use super::operation::{Operation, op};
use crate::{float::F16, isa::value::Value};

pub fn find(name: &str) -> Option<Operation> {
    arithmetic(name)
        .or_else(|| bitwise(name))
        .or_else(|| ordering(name))
}

fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add_nc_u16" | "add_nc_i16" => op(u16::wrapping_add),
        "add_nc_u32" | "add_nc_i32" => op(u32::wrapping_add),
        "sub_nc_u16" | "sub_nc_i16" => op(u16::wrapping_sub),
        "sub_nc_u32" | "sub_nc_i32" => op(u32::wrapping_sub),
        "subrev_nc_u32" => op(|a: u32, b: u32| b.wrapping_sub(a)),
        "subrev_nc_u16" => op(|a: u16, b: u16| b.wrapping_sub(a)),
        "add_co_u32" => op(|a, b| add(a, b, false)),
        "sub_co_u32" => op(|a, b| subtract(a, b, false)),
        "subrev_co_u32" => op(|a, b| subtract(b, a, false)),
        "add_co_ci_u32" => op(add),
        "sub_co_ci_u32" => op(subtract),
        "subrev_co_ci_u32" => op(|a, b, borrow| subtract(b, a, borrow)),
        "add3_u32" => op(|a: u32, b, c| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => op(|a: u32, b: u32, c| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => op(|a: u32, n, c| a.wrapping_shl(n).wrapping_add(c)),
        "lshl_add_u64" => op(|a: u64, n: u32, c| (a << (n & 7)).wrapping_add(c)),
        "add_lshl_u32" => op(|a: u32, b, n| a.wrapping_add(b).wrapping_shl(n)),

        "mul_lo_u16" => op(u16::wrapping_mul),
        "mul_lo_u32" => op(u32::wrapping_mul),
        "mul_hi_u32" => op(|a: u32, b: u32| high(u64::from(a) * u64::from(b))),
        "mul_hi_i32" => op(|a: i32, b: i32| high((i64::from(a) * i64::from(b)) as u64)),
        "mul_u32_u24" => op(|a, b| product_u24(a, b) as u32),
        "mul_i32_i24" => op(|a, b| product_i24(a, b) as u32),
        "mul_hi_u32_u24" => op(|a, b| high(product_u24(a, b))),
        "mul_hi_i32_i24" => op(|a, b| high(product_i24(a, b) as u64)),
        "mad_u16" | "mad_i16" => op(|a: u16, b, c| a.wrapping_mul(b).wrapping_add(c)),
        "mad_u32_u16" => op(|a: u16, b: u16, c| (u32::from(a) * u32::from(b)).wrapping_add(c)),
        "mad_i32_i16" => op(|a: i16, b: i16, c| (i32::from(a) * i32::from(b)).wrapping_add(c)),
        "mad_u32_u24" => op(|a, b, c| (product_u24(a, b) as u32).wrapping_add(c)),
        "mad_i32_i24" => op(|a, b, c| (product_i24(a, b) as u32).wrapping_add(c)),
        "mad_u64_u32" => op(|a: u32, b: u32, c: u64| {
            let sum = (u64::from(a) * u64::from(b)).wrapping_add(c);
            (sum, sum < c)
        }),
        // The flag is bit 64 of the exact sum.
        "mad_i64_i32" => op(|a: i32, b: i32, c: i64| {
            let sum = i128::from(i64::from(a) * i64::from(b)) + i128::from(c);
            (sum as i64, sum < 0)
        }),

        "sad_u32" => op(|a: u32, b, c| a.abs_diff(b).wrapping_add(c)),
        "sad_u16" => op(|a: u32, b: u32, c: u32| {
            let distance = (a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16);
            distance.wrapping_add(c)
        }),
        "sad_u8" => op(|a, b, c| byte_distance(a, b, false).wrapping_add(c)),
        "sad_hi_u8" => op(|a, b, c| (byte_distance(a, b, false) << 16).wrapping_add(c)),
        "msad_u8" => op(|a, b, c| byte_distance(a, b, true).wrapping_add(c)),
        "qsad_pk_u16_u8" => sliding_distances(false),
        "mqsad_pk_u16_u8" => sliding_distances(true),
        "lerp_u8" => op(|a, b, c| {
            from_bytes(|index| (byte(a, index) + byte(b, index) + (byte(c, index) & 1)) >> 1)
        }),
        _ => return None,
    })
}

/// The operations that the `clamp` modifier turns into others.
pub fn saturating(name: &str) -> Option<Operation> {
    Some(match name {
        "add_nc_u16" => op(u16::saturating_add),
        "add_nc_i16" => op(i16::saturating_add),
        "add_nc_u32" => op(u32::saturating_add),
        "add_nc_i32" => op(i32::saturating_add),
        "sub_nc_u16" => op(u16::saturating_sub),
        "sub_nc_i16" => op(i16::saturating_sub),
        "sub_nc_u32" => op(u32::saturating_sub),
        "sub_nc_i32" => op(i32::saturating_sub),
        "subrev_nc_u32" => op(|a: u32, b: u32| b.saturating_sub(a)),
        "subrev_nc_u16" => op(|a: u16, b: u16| b.saturating_sub(a)),
        _ => return None,
    })
}

fn bitwise(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b16" => op(|a: u16| a),
        "mov_b32" => op(|a: u32| a),
        "mov_b64" => op(|a: u64| a),
        // These take the sign modifiers of floats.
        "cndmask_b16" => op(select::<F16>).keeping_denormals(),
        "cndmask_b32" => op(select::<f32>).keeping_denormals(),

        "not_b16" => op(|a: u16| !a),
        "not_b32" => op(|a: u32| !a),
        "and_b16" => op(|a: u16, b: u16| a & b),
        "and_b32" => op(|a: u32, b: u32| a & b),
        "or_b16" => op(|a: u16, b: u16| a | b),
        "or_b32" => op(|a: u32, b: u32| a | b),
        "xor_b16" => op(|a: u16, b: u16| a ^ b),
        "xor_b32" => op(|a: u32, b: u32| a ^ b),
        "xnor_b32" => op(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => op(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => op(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => op(|a: u32, b: u32, c: u32| (a & b) | c),
        "lshl_or_b32" => op(|a: u32, n, c: u32| a.wrapping_shl(n) | c),
        "bfi_b32" => op(|mask: u32, a: u32, b: u32| (mask & a) | (!mask & b)),

        "lshlrev_b16" => op(|n: u16, a: u16| a.wrapping_shl(n.into())),
        "lshrrev_b16" => op(|n: u16, a: u16| a.wrapping_shr(n.into())),
        "ashrrev_i16" => op(|n: u16, a: i16| a.wrapping_shr(n.into())),
        "lshlrev_b32" => op(|n, a: u32| a.wrapping_shl(n)),
        "lshrrev_b32" => op(|n, a: u32| a.wrapping_shr(n)),
        "ashrrev_i32" => op(|n, a: i32| a.wrapping_shr(n)),
        "lshlrev_b64" => op(|n, a: u64| a.wrapping_shl(n)),
        "lshrrev_b64" => op(|n, a: u64| a.wrapping_shr(n)),
        "ashrrev_i64" => op(|n, a: i64| a.wrapping_shr(n)),
        "alignbit_b32" => op(|a, b, n: u16| (pair(a, b) >> (n & 31)) as u32),
        "alignbyte_b32" => op(|a, b, n: u16| (pair(a, b) >> (8 * (n & 3))) as u32),

        "bfm_b32" => op(|width, at| low_bits(width).wrapping_shl(at)),
        "bfe_u32" => op(|a: u32, at, width| a.wrapping_shr(at) & low_bits(width)),
        "bfe_i32" => op(|a: i32, at, width: u32| {
            let unused = 32 - (width & 31);
            a.wrapping_shr(at)
                .unbounded_shl(unused)
                .unbounded_shr(unused)
        }),
        "bfrev_b32" => op(u32::reverse_bits),
        "bcnt_u32_b32" => op(|a: u32, b| a.count_ones().wrapping_add(b)),
        "clz_i32_u32" => op(|a: u32| found(a.leading_zeros())),
        "ctz_i32_b32" => op(|a: u32| found(a.trailing_zeros())),
        "cls_i32" => op(|a: i32| found((a ^ (a >> 31)).leading_zeros())),
        "perm_b32" => op(
            #[inline(always)]
            |a, b, selects| from_bytes(|index| pick_byte(pair(a, b), byte(selects, index))),
        ),
        _ => return None,
    })
}

fn ordering(name: &str) -> Option<Operation> {
    fn of<T: Value + Ord>(stem: &str) -> Option<Operation> {
        Some(match stem {
            "min" => op(T::min),
            "max" => op(T::max),
            "min3" => op(|a: T, b, c| a.min(b).min(c)),
            "max3" => op(|a: T, b, c| a.max(b).max(c)),
            "med3" => op(|a: T, b, c| a.min(b).max(a.max(b).min(c))),
            "minmax" => op(|a: T, b, c| a.min(b).max(c)),
            "maxmin" => op(|a: T, b, c| a.max(b).min(c)),
            _ => return None,
        })
    }
    match name.split_once('_')? {
        (stem, "u16") => of::<u16>(stem),
        (stem, "i16") => of::<i16>(stem),
        (stem, "u32") => of::<u32>(stem),
        (stem, "i32") => of::<i32>(stem),
        _ => None,
    }
}

// The standard library's forms of these two do not vectorise.
#[inline(always)]
fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, ((a & b) | ((a | b) & !sum)) >> 31 != 0)
}

#[inline(always)]
fn subtract(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let difference = a.wrapping_sub(b).wrapping_sub(borrow.into());
    (difference, ((!a & b) | ((!a | b) & difference)) >> 31 != 0)
}

#[inline(always)]
fn select<T>(if_clear: T, if_set: T, flag: bool) -> T {
    if flag { if_set } else { if_clear }
}

#[inline(always)]
fn product_u24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

#[inline(always)]
fn product_i24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

#[inline(always)]
fn pair(high: u32, low: u32) -> u64 {
    (u64::from(high) << 32) | u64::from(low)
}

#[inline(always)]
fn high(pair: u64) -> u32 {
    (pair >> 32) as u32
}

#[inline(always)]
fn low_bits(width: u32) -> u32 {
    1u32.wrapping_shl(width) - 1
}

/// A search gives -1 if it finds nothing.
#[inline(always)]
fn found(position: u32) -> u32 {
    if position == 32 { u32::MAX } else { position }
}

#[inline(always)]
fn byte(word: u32, index: u32) -> u32 {
    (word >> (8 * index)) & 0xff
}

#[inline(always)]
fn from_bytes(byte: impl Fn(u32) -> u32) -> u32 {
    byte(0) | (byte(1) << 8) | (byte(2) << 16) | (byte(3) << 24)
}

/// With `masked`, a zero byte of `reference` does not count.
#[inline(always)]
fn byte_distance(a: u32, reference: u32, masked: bool) -> u32 {
    let counts = |&index: &u32| !masked || byte(reference, index) != 0;
    (0..4)
        .filter(counts)
        .map(|index| byte(a, index).abs_diff(byte(reference, index)))
        .sum()
}

/// Four distances, with `a` moved on by a byte for each, added to four 16-bit sums.
fn sliding_distances(masked: bool) -> Operation {
    op(move |a: u64, reference: u32, sums: u64| {
        let sum = |index: u32| {
            let distance = byte_distance((a >> (8 * index)) as u32, reference, masked);
            u64::from(((sums >> (16 * index)) as u16).wrapping_add(distance as u16)) << (16 * index)
        };
        sum(0) | sum(1) | sum(2) | sum(3)
    })
}

#[inline(always)]
fn pick_byte(bytes: u64, select: u32) -> u32 {
    match select {
        0..8 => (bytes >> (8 * select)) as u32 & 0xff,
        // The sign of a 16-bit element.
        8..12 => ((bytes >> (16 * (select - 8) + 15)) as u32 & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}
