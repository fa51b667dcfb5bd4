//! Loads and stores. Values travel as integers, which keeps every bit of a NaN.

use inkwell::{
    types::BasicTypeEnum,
    values::{InstructionOpcode, InstructionValue},
};

use super::{Builder, Fault, Value, Values, atomic, movement};
use crate::ir::{Access, Order, Scope, Space, Strength, Type};

/// How an access gets the strength that it asks for.
#[derive(Clone, Copy)]
enum Method {
    Plain,
    Volatile,
    /// As one integer of this type.
    Atomic(Type, Order, Scope),
    /// Too wide to be atomic. It stays one instruction, which programs count on, and bypasses the
    /// caches by being volatile.
    Fenced(Order, Scope),
}

impl Method {
    fn new(access: Access) -> Self {
        let shared = matches!(access.space, Space::Generic | Space::Global | Space::Shared);
        match access.strength {
            Strength::Volatile if shared => Self::Volatile,
            Strength::Atomic(order, scope) if shared => match Type::with_bits(access.bytes() * 8) {
                Some(whole) if whole.bits() <= 64 => Self::Atomic(whole, order, scope),
                _ => Self::Fenced(order, scope),
            },
            _ => Self::Plain,
        }
    }

    fn apply(
        self,
        builder: &Builder,
        instruction: InstructionValue,
        access: Access,
    ) -> Result<(), Fault> {
        instruction.set_alignment(access.bytes().next_power_of_two())?;
        match self {
            Self::Plain => Ok(()),
            Self::Volatile | Self::Fenced(..) => Ok(instruction.set_volatile(true)?),
            Self::Atomic(_, order, scope) => {
                atomic::make_atomic(builder, instruction, order, scope)
            }
        }
    }

    fn fence(self, builder: &Builder) {
        if let Self::Fenced(order, scope) = self
            && order != Order::Relaxed
        {
            atomic::fence(builder, order, scope.into());
        }
    }
}

fn value_type<'b>(builder: &Builder<'b>, access: Access) -> BasicTypeEnum<'b> {
    match access.count {
        1 => builder.integer(access.ty).into(),
        count => movement::vector_type(builder, access.ty, count).into(),
    }
}

pub fn load(access: Access, address: Value) -> Values {
    let (builder, method) = (address.builder, Method::new(access));
    let ty = value_type(builder, access);
    let mut loaded = builder.value(|| {
        let in_memory = if let Method::Atomic(whole, ..) = method {
            builder.ty(whole)
        } else {
            ty
        };
        let loaded = builder.wrap(builder.raw.build_load(in_memory, address.pointer()?, "")?);
        method.apply(builder, loaded.instruction().ok_or(Fault::Type)?, access)?;
        Ok(loaded.cast(InstructionOpcode::BitCast, ty).raw)
    });
    method.fence(builder);
    if let Method::Fenced(order, _) = method {
        atomic::shun_scalar_cache(builder, order);
    }
    // LLVM can see that stack memory was never written, and a branch on that would be undefined.
    if matches!(access.space, Space::Local | Space::Generic) {
        loaded = loaded.freeze();
    }
    match access.count {
        1 => smallvec::smallvec![loaded],
        count => movement::elements(loaded, count),
    }
}

pub fn store<'b>(access: Access, address: Value<'b>, values: &[Value<'b>]) {
    let (builder, method) = (address.builder, Method::new(access));
    let values: Values = values.iter().map(|value| value.bits(access.ty)).collect();
    let mut stored = if let [only] = values[..] {
        only
    } else {
        movement::vector(builder, &values)
    };
    if let Method::Atomic(whole, ..) = method {
        stored = stored.reinterpret(whole);
    }
    method.fence(builder);
    builder.run(|| {
        method.apply(
            builder,
            builder.raw.build_store(address.pointer()?, stored.raw)?,
            access,
        )
    });
}
