//! Rounding towards zero, up and down, which LLVM cannot express for AMDGPU.
//!
//! Its constrained intrinsics ignore a static mode, and are merged across changes of the dynamic
//! one. So a result is either rounded to nearest and then corrected, or computed by inline assembly.

use super::{Value, assembly};
use crate::ir::{Rounding, Type};

/// How the magnitude of a result that was rounded to nearest lies to the exact one.
pub struct Miss<'b> {
    pub above: Value<'b>,
    pub below: Value<'b>,
}

impl<'b> Miss<'b> {
    /// From a number that has the sign of the rounded magnitude less the exact one.
    pub fn from_residual(residual: Value<'b>) -> Self {
        Self {
            above: residual.gt(0.0),
            below: residual.lt(0.0),
        }
    }
}

/// Moves `nearest` to its neighbour, if that is where `mode` rounds to.
pub fn correct<'b>(
    mode: Rounding,
    ty: Type,
    nearest: Value<'b>,
    miss: impl FnOnce() -> Miss<'b>,
) -> Value<'b> {
    let bits = || nearest.bits(ty);
    let away_from_zero = match mode {
        Rounding::Nearest => return nearest,
        Rounding::Zero => nearest.builder.bool(false),
        Rounding::Down => bits().is_negative(),
        Rounding::Up => !bits().is_negative(),
    };
    // Magnitudes are ordered as their bits are, from zero through to infinity.
    let Miss { above, below } = miss();
    let step = away_from_zero.select(below.resize(ty, false), above.resize(ty, true));
    (bits() + step).reinterpret(ty)
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Mul,
    Fma,
}

/// One f32 or f64 instruction under its own rounding mode.
pub fn directed<'b>(op: Arithmetic, mode: Rounding, ty: Type, operands: &[Value<'b>]) -> Value<'b> {
    let mnemonic = match op {
        Arithmetic::Add => "v_add",
        Arithmetic::Mul => "v_mul",
        Arithmetic::Fma => "v_fma",
    };
    let mode = match mode {
        Rounding::Nearest => 0,
        Rounding::Up => 1,
        Rounding::Down => 2,
        Rounding::Zero => 3,
    } << if ty == Type::F32 { 0 } else { 2 };
    assembly::with_rounding(mode, &format!("{mnemonic}_{ty}"), operands)
}
