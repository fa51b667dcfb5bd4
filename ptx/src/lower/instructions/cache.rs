//! Advice to caches. None of it can change a result, so it is checked and then dropped.

use super::Decoder;
use crate::{
    Result,
    ir::{
        Op, Operand, Space,
        Type::{B32, B64, F32},
    },
    lower::operands::literal,
};

pub const L1_PRIORITIES: &[&str] = &[
    "L1::evict_normal",
    "L1::evict_unchanged",
    "L1::evict_first",
    "L1::evict_last",
    "L1::no_allocate",
];
pub const L2_PRIORITIES: &[&str] = &["L2::evict_normal", "L2::evict_first", "L2::evict_last"];
pub const PREFETCH_SIZES: &[&str] = &["L2::64B", "L2::128B", "L2::256B"];

/// Takes `.L2::cache_hint`, and the last operand with it.
pub fn take_policy(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("L2::cache_hint")
        && let Some((policy, others)) = d.operands.split_last()
    {
        d.source(policy, B64)?;
        d.operands = others;
    }
    Ok(())
}

pub fn prefetch(d: &mut Decoder) -> Result<()> {
    let space = if d.modifiers.flag("tensormap") {
        match d.modifiers.flag("param") {
            true => Space::KernelParam,
            false => take_space(d, "const", Space::Const),
        }
    } else if d
        .modifiers
        .any_flag(&["L2::evict_last", "L2::evict_normal"])
    {
        take_global(d)
    } else {
        require(d, &["L1", "L2"], "a cache level")?;
        match take_global(d) {
            Space::Generic => take_space(d, "local", Space::Local),
            global => global,
        }
    };
    let [address] = d.exactly()?;
    d.address(address, space).map(drop)
}

pub fn prefetchu(d: &mut Decoder) -> Result<()> {
    require(d, &["L1"], "`.L1`")?;
    let [address] = d.exactly()?;
    d.address(address, Space::Generic).map(drop)
}

/// `applypriority` and `discard`. Discarded memory may hold anything, so also what it held.
pub fn on_line(d: &mut Decoder, level: &str) -> Result<()> {
    require(d, &[level], &format!("`.{level}`"))?;
    let space = take_global(d);
    let [address, size] = d.exactly()?;
    if literal(size)? != 128 {
        return Err(d.invalid("the size must be 128"));
    }
    d.address(address, space).map(drop)
}

/// A policy is opaque, and all of ours are zero.
pub fn createpolicy(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[B64])?;
    let policy = if d.modifiers.flag("cvt") {
        require(d, &["L2"], "`.L2`")?;
        let [policy, property] = d.exactly()?;
        d.source(property, B64)?;
        policy
    } else if d.modifiers.flag("range") {
        take_priorities(d)?;
        let space = take_global(d);
        let [policy, address, sizes @ ..] = d.exactly::<4>()?;
        d.address(address, space)?;
        d.sources(sizes, &[B32; 2])?;
        policy
    } else {
        require(d, &["fractional"], "`.fractional`, `.range` or `.cvt`")?;
        take_priorities(d)?;
        match d.operands {
            [policy, fraction] => d.source(fraction, F32).map(|_| policy)?,
            _ => &d.exactly::<1>()?[0],
        }
    };
    let policy = d.destination(policy, B64)?;
    d.builder()
        .push(Op::Move(B64), [policy], [Operand::Immediate(0)]);
    Ok(())
}

fn take_priorities(d: &mut Decoder) -> Result<()> {
    let primary = [L2_PRIORITIES, &["L2::evict_unchanged"]].concat();
    require(d, &primary, "an eviction priority")?;
    d.modifiers
        .any_flag(&["L2::evict_first", "L2::evict_unchanged"]);
    Ok(())
}

fn require(d: &mut Decoder, names: &[&str], what: &str) -> Result<()> {
    let present = d.modifiers.any_flag(names);
    present
        .then_some(())
        .ok_or_else(|| d.modifiers.missing(what))
}

fn take_global(d: &mut Decoder) -> Space {
    take_space(d, "global", Space::Global)
}

fn take_space(d: &mut Decoder, name: &str, space: Space) -> Space {
    if d.modifiers.flag(name) {
        space
    } else {
        Space::Generic
    }
}
