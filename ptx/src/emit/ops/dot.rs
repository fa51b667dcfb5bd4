//! Dot products of the integers that are packed in two registers.

use super::Value;

/// The type of the packed integers.
#[derive(Clone, Copy)]
pub struct Packed {
    /// 4 or 8.
    pub bits: i64,
    pub signed: bool,
}

/// `sum` plus the products of the elements of `a` and `b`, wrapped to 32 bits.
pub fn product<'b>(of: Packed, a: Value<'b>, b: Value<'b>, sum: Value<'b>) -> Value<'b> {
    let builder = a.builder;
    if !builder.target.has_dot_products {
        let element = |x: Value<'b>, index: i64| {
            (x << (index * of.bits)).shift_right(32 - of.bits, of.signed)
        };
        let products = (0..32 / of.bits).map(|index| element(a, index) * element(b, index));
        return products.fold(sum, |sum, product| sum + product);
    }
    let name = match (of.bits, of.signed) {
        (4, true) => "llvm.amdgcn.sdot8",
        (4, false) => "llvm.amdgcn.udot8",
        (_, true) => "llvm.amdgcn.sdot4",
        (_, false) => "llvm.amdgcn.udot4",
    };
    let clamp = builder.bool(false);
    builder.intrinsic(name, &[], &[a, b, sum, clamp])
}
