//! Packing, unpacking, and tests of where a pointer points.

use inkwell::{
    types::VectorType,
    values::{BasicValueEnum, InstructionOpcode},
};

use super::{Builder, Fault, Value, Values, memory};
use crate::ir::{Access, Space, Type};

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

/// Says so where the bytes are a scaled index. LLVM then splits an index that is a sum, and moves the
/// part that a loop does not change out of it.
pub fn offset_pointer<'b>(pointer: Value<'b>, bytes: Value<'b>) -> Value<'b> {
    let builder = pointer.builder;
    let scaled = || {
        let shift = bytes.instruction()?;
        let operand = |index| Some(builder.wrap(shift.get_operand(index)?.value()?));
        (shift.get_opcode() == InstructionOpcode::Shl).then_some(())?;
        Some((
            operand(0)?,
            operand(1)?.as_constant().filter(|&it| it < 16)?,
        ))
    };
    let Some((index, shift)) = scaled() else {
        return pointer.offset(bytes);
    };
    let element = builder.context.i8_type().array_type(1 << shift);
    builder.value(|| {
        let (pointer, index) = (pointer.pointer()?, index.int()?);
        // SAFETY: one index fits any pointer.
        Ok(unsafe { builder.raw.build_gep(element, pointer, &[index], "") }?)
    })
}

pub fn points_into(space: Space, pointer: Value) -> Value {
    let is = |intrinsic| pointer.builder.intrinsic(intrinsic, &[], &[pointer]);
    match space {
        Space::Shared => is("llvm.amdgcn.is.shared"),
        Space::Local => is("llvm.amdgcn.is.private"),
        Space::KernelParam => points_into_params(pointer),
        _ => !(is("llvm.amdgcn.is.shared") | is("llvm.amdgcn.is.private")),
    }
}

/// The parameters run up to the hidden arguments. A device function learns of their start only
/// from the dispatch packet.
fn points_into_params(pointer: Value) -> Value {
    const KERNARG_ADDRESS: u32 = 40;
    let builder = pointer.builder;
    let get = |intrinsic| builder.intrinsic(intrinsic, &[], &[]);
    let field = get("llvm.amdgcn.dispatch.ptr").offset(builder.u32(KERNARG_ADDRESS));
    let start = memory::load(Access::weak(Space::Const, Type::U64), field)[0];
    let end = get("llvm.amdgcn.implicitarg.ptr").reinterpret(Type::U64);
    (pointer.reinterpret(Type::U64) - start).lt(end - start)
}
