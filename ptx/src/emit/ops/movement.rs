//! Packing, unpacking, and tests of where a pointer points.

use inkwell::{
    types::VectorType,
    values::{BasicValueEnum, InstructionOpcode},
};

use super::{Builder, Fault, Value, Values};
use crate::ir::{Space, Type};

pub fn pack<'b>(builder: &'b Builder<'b>, ty: Type, parts: &[Value<'b>]) -> Value<'b> {
    vector(builder, parts).reinterpret(ty)
}

pub fn unpack(whole: Value, ty: Type, count: u8) -> Values {
    let part = Type::with_bits(ty.bits() / u32::from(count)).unwrap_or(ty);
    let vector = whole.cast(
        InstructionOpcode::BitCast,
        vector_type(whole.builder, part, count),
    );
    elements(vector, count)
}

/// So many integers as wide as `ty`.
pub fn vector_type<'b>(builder: &Builder<'b>, ty: Type, count: u8) -> VectorType<'b> {
    builder.integer(ty).vec_type(count.into())
}

/// A vector of integers of one type.
pub fn vector<'b>(builder: &'b Builder<'b>, elements: &[Value<'b>]) -> Value<'b> {
    builder.value(|| {
        let first = elements.first().ok_or(Fault::Type)?.int()?;
        let mut vector = first
            .get_type()
            .vec_type(elements.len() as u32)
            .get_poison();
        for (element, index) in elements.iter().zip(0..) {
            vector = builder.raw.build_insert_element(
                vector,
                element.raw,
                builder.u32(index).int()?,
                "",
            )?;
        }
        Ok(vector)
    })
}

pub fn elements(vector: Value, count: u8) -> Values {
    let builder = vector.builder;
    let element = |index| match vector.raw {
        BasicValueEnum::VectorValue(vector) => {
            Ok(builder
                .raw
                .build_extract_element(vector, builder.u32(index).int()?, "")?)
        }
        _ => Err(Fault::Type),
    };
    (0..count.into())
        .map(|index| builder.value(|| element(index)))
        .collect()
}

pub fn points_into(space: Space, pointer: Value) -> Value {
    let is = |intrinsic| pointer.builder.intrinsic(intrinsic, &[], &[pointer]);
    match space {
        Space::Shared => is("llvm.amdgcn.is.shared"),
        Space::Local => is("llvm.amdgcn.is.private"),
        _ => !(is("llvm.amdgcn.is.shared") | is("llvm.amdgcn.is.private")),
    }
}
