//! inkwell's builder, with errors that stick so that semantics can be written as expressions.

use std::{cell::OnceCell, mem::ManuallyDrop};

use inkwell::{
    AddressSpace,
    attributes::Attribute,
    builder::BuilderError,
    context::Context,
    intrinsics::Intrinsic,
    module::Module,
    types::{BasicTypeEnum, IntType},
    values::{BasicMetadataValueEnum, BasicValue, FunctionValue},
};
use zluda_target::Target;

use super::value::Value;
use crate::{
    Error, Result,
    ir::{Space, Subnormals, Type, WarpLayout},
};

/// A misuse of LLVM. The verifier has passed the IR, so each is a fault of the emitter's.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Builder(#[from] BuilderError),
    #[error(transparent)]
    Inkwell(#[from] inkwell::Error),
    #[error("an operand has the wrong type")]
    Type,
    #[error("there is no {0}")]
    Missing(&'static str),
}

impl From<inkwell::values::InstructionValueError> for Fault {
    fn from(error: inkwell::values::InstructionValueError) -> Self {
        Self::Inkwell(error.into())
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Internal(format!("while emitting LLVM IR: {fault}"))
    }
}

pub struct Builder<'b> {
    pub context: &'b Context,
    pub module: ManuallyDrop<Module<'b>>,
    pub raw: &'b inkwell::builder::Builder<'b>,
    pub target: &'static Target,
    pub f32_subnormals: Subnormals,
    pub warps: WarpLayout,
    pub has_probes: bool,
    pub has_quiet_barriers: bool,
    /// The first fault. Nothing is built after it.
    fault: OnceCell<String>,
}

impl<'b> Builder<'b> {
    /// Runs `build`, and fails if anything that it built did.
    pub fn with(
        context: &Context,
        module: &Module,
        target: &'static Target,
        source: &crate::ir::Module,
        build: impl for<'x> FnOnce(&'x Builder<'x>) -> Result<()>,
    ) -> Result<()> {
        let raw = context.create_builder();
        let builder = Builder {
            context,
            // SAFETY: a second view of a live module, never dropped, which ends with this call. It
            // exists because `Module` is invariant, and values need one lifetime instead of two.
            module: ManuallyDrop::new(unsafe { Module::new(module.as_mut_ptr()) }),
            raw: &raw,
            target,
            f32_subnormals: source.f32_subnormals,
            warps: source.warps,
            has_probes: source.has_probes,
            has_quiet_barriers: source.has_quiet_barriers,
            fault: OnceCell::new(),
        };
        build(&builder)?;
        builder
            .fault
            .get()
            .cloned()
            .map(Error::Internal)
            .map_or(Ok(()), Err)
    }

    /// Builds something that has no value.
    pub fn run<T>(&self, build: impl FnOnce() -> Result<T, Fault>) -> Option<T> {
        if self.fault.get().is_some() {
            return None;
        }
        build()
            .inspect_err(|fault| drop(self.fault.set(fault.to_string())))
            .ok()
    }

    /// Builds a value, or after a fault gives one that stands in for it.
    pub fn value<V: BasicValue<'b>>(
        &'b self,
        build: impl FnOnce() -> Result<V, Fault>,
    ) -> Value<'b> {
        match self.run(build) {
            Some(value) => self.wrap(value),
            None => self.wrap(self.context.bool_type().const_zero()),
        }
    }

    pub fn wrap(&'b self, value: impl BasicValue<'b>) -> Value<'b> {
        Value {
            builder: self,
            raw: value.as_basic_value_enum(),
        }
    }

    pub fn ty(&self, ty: Type) -> BasicTypeEnum<'b> {
        match ty {
            Type::F16 => self.context.f16_type().into(),
            Type::BF16 => self.context.bf16_type().into(),
            Type::F32 => self.context.f32_type().into(),
            Type::F64 => self.context.f64_type().into(),
            Type::Pointer(space) => self.context.ptr_type(address_space(space)).into(),
            _ => self.integer(ty).into(),
        }
    }

    /// The integer type that is as wide as `ty`.
    pub fn integer(&self, ty: Type) -> IntType<'b> {
        match ty.bits() {
            1 => self.context.bool_type(),
            8 => self.context.i8_type(),
            16 => self.context.i16_type(),
            32 => self.context.i32_type(),
            64 => self.context.i64_type(),
            _ => self.context.i128_type(),
        }
    }

    /// The `ty` that has these bits.
    pub fn constant(&'b self, ty: Type, bits: u64) -> Value<'b> {
        self.wrap(self.integer(ty).const_int(bits, false))
            .reinterpret(ty)
    }

    pub fn u32(&'b self, value: u32) -> Value<'b> {
        self.constant(Type::U32, value.into())
    }

    pub fn bool(&'b self, value: bool) -> Value<'b> {
        self.constant(Type::Pred, value.into())
    }

    /// An attribute that LLVM knows by name.
    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        self.context
            .create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    /// Calls a function, and gives its result if it has one.
    pub fn call(&'b self, callee: FunctionValue<'b>, arguments: &[Value<'b>]) -> Option<Value<'b>> {
        let arguments: Vec<BasicMetadataValueEnum> =
            arguments.iter().map(|x| x.raw.into()).collect();
        let call = self.run(|| Ok(self.raw.build_call(callee, &arguments, "")?))?;
        Some(self.wrap(call.try_as_basic_value().basic()?))
    }

    /// Calls an intrinsic that has a result. `overloads` are the types in its name.
    pub fn intrinsic(
        &'b self,
        name: &'static str,
        overloads: &[BasicTypeEnum<'b>],
        arguments: &[Value<'b>],
    ) -> Value<'b> {
        let result = self.call_intrinsic(name, overloads, arguments);
        self.value(|| Ok(result.ok_or(Fault::Missing("result"))?.raw))
    }

    /// Calls an intrinsic that has no result.
    pub fn effect(&'b self, name: &'static str, arguments: &[Value<'b>]) {
        self.call_intrinsic(name, &[], arguments);
    }

    fn call_intrinsic(
        &'b self,
        name: &'static str,
        overloads: &[BasicTypeEnum<'b>],
        arguments: &[Value<'b>],
    ) -> Option<Value<'b>> {
        let callee = self.run(|| {
            let intrinsic = Intrinsic::find(name);
            let callee = intrinsic.and_then(|found| found.get_declaration(&self.module, overloads));
            callee.ok_or(Fault::Missing(name))
        })?;
        self.call(callee, arguments)
    }
}

/// AMDGPU's numbers for the address spaces.
pub fn address_space(space: Space) -> AddressSpace {
    AddressSpace::from(match space {
        Space::Generic => 0u16,
        Space::Global => 1,
        Space::Shared => 3,
        Space::Const | Space::KernelParam => 4,
        Space::Local => 5,
    })
}
