//! Gives a constant the type of the place where it stands.

use ptx_parser::{Span, ast::Constant};

use crate::{Error, Result, ir::Type};

/// The bits of `constant` as a `ty`, or the low 64 of them.
pub(super) fn bits(constant: Constant, ty: Type, span: Span) -> Result<u64> {
    let bits = match (constant, ty) {
        (Constant::F32(bits), Type::F32 | Type::B32) => Some(bits.into()),
        (Constant::F64(bits), Type::F64 | Type::B64) => Some(bits),
        (Constant::F32(bits), Type::F64) => Some(f64::from(f32::from_bits(bits)).to_bits()),
        (Constant::F64(bits), Type::F32) => Some((f64::from_bits(bits) as f32).to_bits().into()),
        (_, Type::Pred) => constant.integer().map(|value| u64::from(value != 0)),
        _ if ty.is_float() => None,
        _ => {
            let mask = u64::MAX >> 64u32.saturating_sub(ty.bits());
            constant.integer().map(|value| value & mask)
        }
    };
    bits.ok_or_else(|| Error::invalid(span, format!("this constant is not of type `.{ty}`")))
}
