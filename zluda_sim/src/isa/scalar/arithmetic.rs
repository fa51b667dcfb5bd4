//! The table of scalar operations. A `bool` argument or result is SCC.

use super::Operation;
use crate::isa::{
    predicate::Predicate,
    value::{Function, Value},
};

fn op<S>(function: impl Function<S>) -> Operation {
    Operation::of(function)
}

/// Most operations set SCC if their result is not zero.
#[inline(always)]
fn tested<V: Value>(value: V) -> (V, bool) {
    (value, value.to_register() != 0)
}

pub(super) fn find(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b32" => op(|a: u32| a),
        "mov_b64" => op(|a: u64| a),
        "movk_i32" => op(|a: u32| a).short_immediate(),
        "cselect_b32" => op(select::<u32>),
        "cselect_b64" => op(select::<u64>),
        "cmov_b32" => op(|old: u32, new, scc| select(new, old, scc)).in_place(),
        "cmov_b64" => op(|old: u64, new, scc| select(new, old, scc)).in_place(),
        "cmovk_i32" => find("cmov_b32")?.short_immediate(),

        "add_u32" => op(u32::overflowing_add),
        "sub_u32" => op(u32::overflowing_sub),
        "add_i32" => op(i32::overflowing_add),
        "sub_i32" => op(i32::overflowing_sub),
        "addc_u32" => op(u32::carrying_add),
        "subb_u32" => op(u32::borrowing_sub),
        "addk_i32" => find("add_i32")?.in_place().short_immediate(),
        "lshl1_add_u32" => shift_and_add(1),
        "lshl2_add_u32" => shift_and_add(2),
        "lshl3_add_u32" => shift_and_add(3),
        "lshl4_add_u32" => shift_and_add(4),
        "add_nc_u64" => op(u64::wrapping_add),
        "sub_nc_u64" => op(u64::wrapping_sub),
        "mul_u64" => op(u64::wrapping_mul),
        "mul_i32" => op(i32::wrapping_mul),
        "mulk_i32" => find("mul_i32")?.in_place().short_immediate(),
        "mul_hi_u32" => op(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => op(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "abs_i32" => op(|a: i32| tested(a.wrapping_abs())),
        "absdiff_i32" => op(|a: i32, b: i32| tested(a.wrapping_sub(b).wrapping_abs())),
        "min_i32" => op(|a: i32, b: i32| (a.min(b), a < b)),
        "min_u32" => op(|a: u32, b: u32| (a.min(b), a < b)),
        "max_i32" => op(|a: i32, b: i32| (a.max(b), a >= b)),
        "max_u32" => op(|a: u32, b: u32| (a.max(b), a >= b)),

        "not_b32" => op(|a: u32| tested(!a)),
        "not_b64" => op(|a: u64| tested(!a)),
        "lshl_b32" => op(|a: u32, n| tested(a.wrapping_shl(n))),
        "lshl_b64" => op(|a: u64, n| tested(a.wrapping_shl(n))),
        "lshr_b32" => op(|a: u32, n| tested(a.wrapping_shr(n))),
        "lshr_b64" => op(|a: u64, n| tested(a.wrapping_shr(n))),
        "ashr_i32" => op(|a: i32, n| tested(a.wrapping_shr(n))),
        "ashr_i64" => op(|a: i64, n| tested(a.wrapping_shr(n))),
        "bfe_u32" => op(|a: u32, at| tested(field(a.wrapping_shr(at).into(), at) as u32)),
        "bfe_u64" => op(|a: u64, at| tested(field(a.wrapping_shr(at), at))),
        "bfe_i32" => op(|a: i32, at| tested(signed_field(a.wrapping_shr(at).into(), at) as i32)),
        "bfe_i64" => op(|a: i64, at| tested(signed_field(a.wrapping_shr(at), at))),
        "bfm_b32" => op(|width, at| (1u32.wrapping_shl(width) - 1).wrapping_shl(at)),
        "bfm_b64" => op(|width, at| (1u64.wrapping_shl(width) - 1).wrapping_shl(at)),
        "bitset0_b32" => op(|a: u32, n| a & !1u32.wrapping_shl(n)).in_place(),
        "bitset0_b64" => op(|a: u64, n| a & !1u64.wrapping_shl(n)).in_place(),
        "bitset1_b32" => op(|a: u32, n| a | 1u32.wrapping_shl(n)).in_place(),
        "bitset1_b64" => op(|a: u64, n| a | 1u64.wrapping_shl(n)).in_place(),
        "bitcmp0_b32" => op(|a: u32, n| a.wrapping_shr(n) & 1 == 0),
        "bitcmp0_b64" => op(|a: u64, n| a.wrapping_shr(n) & 1 == 0),
        "bitcmp1_b32" => op(|a: u32, n| a.wrapping_shr(n) & 1 == 1),
        "bitcmp1_b64" => op(|a: u64, n| a.wrapping_shr(n) & 1 == 1),
        "brev_b32" => op(u32::reverse_bits),
        "brev_b64" => op(u64::reverse_bits),
        "bitreplicate_b64_b32" => op(|a: u32| spread(a.into(), 2)),
        "quadmask_b32" => op(|a: u32| tested(quads(a.into()) as u32)),
        "quadmask_b64" => op(|a: u64| tested(quads(a))),
        "wqm_b32" => op(|a: u32| tested(spread(quads(a.into()), 4) as u32)),
        "wqm_b64" => op(|a: u64| tested(spread(quads(a), 4))),
        "bcnt0_i32_b32" => op(|a: u32| tested(a.count_zeros())),
        "bcnt0_i32_b64" => op(|a: u64| tested(a.count_zeros())),
        "bcnt1_i32_b32" => op(|a: u32| tested(a.count_ones())),
        "bcnt1_i32_b64" => op(|a: u64| tested(a.count_ones())),
        "ctz_i32_b32" => op(|a: u32| found(a.trailing_zeros(), 32)),
        "ctz_i32_b64" => op(|a: u64| found(a.trailing_zeros(), 64)),
        "ff0_i32_b32" => op(|a: u32| found(a.trailing_ones(), 32)),
        "ff0_i32_b64" => op(|a: u64| found(a.trailing_ones(), 64)),
        "clz_i32_u32" => op(|a: u32| found(a.leading_zeros(), 32)),
        "clz_i32_u64" => op(|a: u64| found(a.leading_zeros(), 64)),
        "cls_i32" => op(|a: i32| found((a ^ (a >> 31)).leading_zeros(), 32)),
        "cls_i32_i64" => op(|a: i64| found((a ^ (a >> 63)).leading_zeros(), 64)),
        "sext_i32_i8" => op(|a: u32| i32::from(a as i8)),
        "sext_i32_i16" => op(|a: u32| i32::from(a as i16)),
        "pack_ll_b32_b16" => op(|a: u32, b: u32| (a & 0xffff) | (b << 16)),
        "pack_lh_b32_b16" => op(|a: u32, b: u32| (a & 0xffff) | (b & 0xffff_0000)),
        "pack_hl_b32_b16" => op(|a: u32, b: u32| (a >> 16) | (b << 16)),
        "pack_hh_b32_b16" => op(|a: u32, b: u32| (a >> 16) | (b & 0xffff_0000)),
        _ => return comparison(name).or_else(|| logic(name)),
    })
}

fn comparison(name: &str) -> Option<Operation> {
    let (form, rest) = name.split_once('_')?;
    let (predicate, of) = rest.split_once('_')?;
    let predicate = Predicate::named(predicate)?;
    let signed = || op(move |a: i32, b: i32| predicate.holds(a, b));
    Some(match (form, of) {
        ("cmp", "i32") => signed(),
        ("cmpk", "i32") => signed().short_immediate(),
        ("cmp" | "cmpk", "u32") => op(move |a: u32, b: u32| predicate.holds(a, b)),
        ("cmp", "u64") => op(move |a: u64, b: u64| predicate.holds(a, b)),
        _ => return None,
    })
}

fn logic(name: &str) -> Option<Operation> {
    let (logic, of) = name.rsplit_once('_')?;
    let logic = Logic::named(logic)?;
    match of {
        "b32" => Some(op(move |a: u32, b: u32| {
            tested(logic.of(a.into(), b.into()) as u32)
        })),
        "b64" => Some(op(move |a: u64, b: u64| tested(logic.of(a, b)))),
        _ => None,
    }
}

/// A bitwise function, as the masks of its results for the inputs 00, 01, 10 and 11.
#[derive(Clone, Copy)]
pub struct Logic([u64; 4]);

impl Logic {
    pub fn named(name: &str) -> Option<Self> {
        let (a, b) = (0b1100, 0b1010);
        let table: u64 = match name {
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "nand" => !(a & b),
            "nor" => !(a | b),
            "xnor" => !(a ^ b),
            "and_not0" => !a & b,
            "or_not0" => !a | b,
            "and_not1" => a & !b,
            "or_not1" => a | !b,
            _ => return None,
        };
        Some(Self(std::array::from_fn(|row| {
            ((table >> row) & 1).wrapping_neg()
        })))
    }

    #[inline(always)]
    pub fn of(self, a: u64, b: u64) -> u64 {
        let [neither, only_b, only_a, both] = self.0;
        (!a & !b & neither) | (!a & b & only_b) | (a & !b & only_a) | (a & b & both)
    }
}

fn select<V>(if_set: V, if_clear: V, scc: bool) -> V {
    if scc { if_set } else { if_clear }
}

fn shift_and_add(shift: u32) -> Operation {
    op(move |a: u32, b: u32| {
        let sum = (u64::from(a) << shift) + u64::from(b);
        (sum as u32, sum >> 32 != 0)
    })
}

/// The low bits of `value`; bits 16 to 22 of `control` say how many.
fn field(value: u64, control: u32) -> u64 {
    value & !u64::MAX.unbounded_shl((control >> 16) & 0x7f)
}

fn signed_field(value: i64, control: u32) -> i64 {
    let unused = 64u32.saturating_sub((control >> 16) & 0x7f);
    value.unbounded_shl(unused).unbounded_shr(unused)
}

/// A bit for each group of four, set if any of the four is.
fn quads(value: u64) -> u64 {
    (0..16)
        .map(|quad| u64::from((value >> (4 * quad)) & 15 != 0) << quad)
        .sum()
}

/// Repeats each of the low bits `times` times.
fn spread(value: u64, times: u64) -> u64 {
    let group = |bit: u64| (((value >> bit) & 1) * ((1 << times) - 1)) << (times * bit);
    (0..64 / times).map(group).sum()
}

/// A search through `width` bits gives -1 if it finds nothing.
fn found(position: u32, width: u32) -> u32 {
    if position == width {
        u32::MAX
    } else {
        position
    }
}
