//! Atomics and fences, each with its order and scope.
//!
//! Only for a native one is LLVM promised that memory is coarse-grained and local to the device. That
//! buys instructions which the hardware drops on pinned and managed memory.

use inkwell::{
    AtomicOrdering, AtomicRMWBinOp as Rmw,
    llvm_sys::core::{LLVMBuildAtomicRMW, LLVMGetSyncScopeID, LLVMSetAtomicSyncScopeID},
    types::BasicTypeEnum,
    values::{AsValueRef, BasicValueEnum, InstructionOpcode, InstructionValue},
};
use zluda_target::Family;

use super::{Builder, Fault, Value, assembly, library, movement};
use crate::ir::{Atomic, AtomicOp, Order, Scope, Space, Type};

/// What LLVM must be told before it uses every atomic instruction.
const NATIVE: [&str; 3] = [
    "amdgpu.no.fine.grained.memory",
    "amdgpu.no.remote.memory",
    "amdgpu.ignore.denormal.mode",
];

/// The threads that synchronise.
#[derive(Clone, Copy)]
pub enum Among {
    Warp,
    Block,
    Device,
    System,
}

impl From<Scope> for Among {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Cta => Self::Block,
            Scope::Gpu => Self::Device,
            Scope::Sys => Self::System,
        }
    }
}

pub fn fence(builder: &Builder, order: Order, among: Among) {
    builder.run(|| {
        set_scope(
            builder,
            builder.raw.build_fence(ordering(order), false, "")?,
            among,
        );
        Ok(())
    });
}

/// Keeps the loads that follow an acquire away from the scalar cache, which nothing invalidates.
/// LLVM reads through it wherever it sees no earlier write, and counts neither a fence as one nor an
/// atomic on another variable.
pub fn shun_scalar_cache<'b>(builder: &'b Builder<'b>, order: Order) {
    if order.acquires() {
        assembly::pretend_to_write(builder);
    }
}

/// Completes the scalar loads before a release. RDNA 4 counts them apart, and LLVM does not wait for
/// that counter, so one could read what another wave writes afterwards.
pub fn finish_scalar_loads<'b>(builder: &'b Builder<'b>, order: Order) {
    if order.releases() && builder.target.family == Family::Rdna4 {
        assembly::wait_for_scalar_loads(builder);
    }
}

/// Makes a load or store atomic.
pub fn make_atomic(
    builder: &Builder,
    access: InstructionValue,
    order: Order,
    scope: Scope,
) -> Result<(), Fault> {
    access.set_atomic_ordering(ordering(order))?;
    set_scope(builder, access, scope.into());
    Ok(())
}

/// The file of the device library that does this update, if LLVM's result would differ from PTX's.
pub fn library_file(atomic: Atomic) -> Option<&'static str> {
    match atomic.ty {
        _ if atomic.is_native => None,
        Type::F32 if atomic.space == Space::Shared => None,
        Type::F32 | Type::F64 => Some("atomic"),
        Type::F16 | Type::BF16 if !atomic.paired || atomic.op != AtomicOp::Add => Some("atomic16"),
        _ => None,
    }
}

/// The library's updates are relaxed, so fences give them their order.
fn call_library<'b>(file: &str, atomic: Atomic, x: &[Value<'b>]) -> Value<'b> {
    let builder = x[0].builder;
    // LLVM cannot recover the space of an address that the function compares among lanes.
    let (space, suffix) = match (atomic.ty, atomic.space) {
        (Type::F32 | Type::F64, Space::Global) => (Space::Global, "_global"),
        _ => (Space::Generic, ""),
    };
    let function = format!("{file}.{}_{}{suffix}", atomic.op, atomic.ty);
    let address = x[0].reinterpret(Type::Pointer(space));
    let call = |address, term| library::value(builder, &function, &[address, term]);

    if atomic.order.releases() {
        fence(builder, Order::Release, atomic.scope.into());
    }
    let old = if atomic.paired {
        let terms = movement::unpack(x[1], Type::B32, 2);
        let olds = [
            call(address, terms[0]),
            call(address.offset(builder.u32(2)), terms[1]),
        ];
        movement::pack(builder, Type::B32, &olds)
    } else {
        call(address, x[1].bits(atomic.ty))
    };
    if atomic.order.acquires() {
        fence(builder, Order::Acquire, atomic.scope.into());
    }
    old
}

pub fn update<'b>(atomic: Atomic, x: &[Value<'b>]) -> Value<'b> {
    let builder = x[0].builder;
    if let Some(file) = library_file(atomic) {
        return call_library(file, atomic, x);
    }
    if matches!(atomic.ty, Type::F32 | Type::F64) {
        // Where LLVM sees that all lanes have one address it sums their terms first, which rounds
        // differently.
        let space = match atomic.space {
            Space::Generic if atomic.is_native => Space::Global,
            other => other,
        };
        let address = assembly::pretend_to_vary(x[0].reinterpret(Type::Pointer(space)));
        return instruction(Atomic { space, ..atomic }, &[address, x[1]]);
    }
    if !atomic.paired {
        return instruction(atomic, x);
    }
    let pair = builder.value(|| match builder.ty(atomic.ty) {
        BasicTypeEnum::FloatType(half) => {
            Ok(x[1].cast(InstructionOpcode::BitCast, half.vec_type(2)).raw)
        }
        _ => Err(Fault::Type),
    });
    instruction(atomic, &[x[0], pair]).bits(Type::B32)
}

fn instruction<'b>(atomic: Atomic, x: &[Value<'b>]) -> Value<'b> {
    let builder = x[0].builder;
    let signed = atomic.ty.is_signed();
    let op = match atomic.op {
        AtomicOp::Cas => None,
        AtomicOp::And => Some(Rmw::And),
        AtomicOp::Or => Some(Rmw::Or),
        AtomicOp::Xor => Some(Rmw::Xor),
        AtomicOp::Exch => Some(Rmw::Xchg),
        AtomicOp::Add => Some(if atomic.ty.is_float() {
            Rmw::FAdd
        } else {
            Rmw::Add
        }),
        AtomicOp::Inc => Some(Rmw::UIncWrap),
        AtomicOp::Dec => Some(Rmw::UDecWrap),
        AtomicOp::Min => Some(if signed { Rmw::Min } else { Rmw::UMin }),
        AtomicOp::Max => Some(if signed { Rmw::Max } else { Rmw::UMax }),
    };
    let result = builder.value(|| match op {
        Some(op) => Ok(read_modify_write(op, atomic.order, x[0], x[1])),
        None => compare_and_swap(atomic.order, x),
    });
    builder.run(|| {
        let instruction = result.instruction().ok_or(Fault::Type)?;
        set_scope(builder, instruction, atomic.scope.into());
        if atomic.space == Space::Generic {
            rule_out_local_memory(builder, instruction)?;
        }
        if atomic.is_native {
            let (context, nothing) = (builder.context, builder.context.metadata_node(&[]));
            for promise in NATIVE {
                instruction.set_metadata(nothing, context.get_kind_id(promise))?;
            }
        }
        Ok(())
    });
    if op.is_some() {
        result
    } else {
        result.field(0)
    }
}

fn read_modify_write<'b>(
    op: Rmw,
    order: Order,
    address: Value<'b>,
    value: Value<'b>,
) -> BasicValueEnum<'b> {
    let builder = address.builder.raw.as_mut_ptr();
    let (address, value) = (address.raw.as_value_ref(), value.raw.as_value_ref());
    // SAFETY: the builder is positioned and both values are live. inkwell's form takes no floats.
    unsafe {
        BasicValueEnum::new(LLVMBuildAtomicRMW(
            builder,
            op.into(),
            address,
            value,
            ordering(order).into(),
            0,
        ))
    }
}

fn compare_and_swap<'b>(order: Order, x: &[Value<'b>]) -> Result<BasicValueEnum<'b>, Fault> {
    // One that fails stores nothing, and so releases nothing.
    let on_failure = match order {
        Order::Release => Order::Relaxed,
        Order::AcqRel => Order::Acquire,
        other => other,
    };
    let raw = x[0].builder.raw;
    Ok(raw
        .build_cmpxchg(
            x[0].pointer()?,
            x[1].raw,
            x[2].raw,
            ordering(order),
            ordering(on_failure),
        )?
        .into())
}

/// PTX has no atomics on local memory, which spares a test of the address.
fn rule_out_local_memory<'b>(
    builder: &'b Builder<'b>,
    atomic: InstructionValue<'b>,
) -> Result<(), Fault> {
    let private_range = [5, 6].map(|bound| builder.u32(bound).raw.into());
    let kind = builder.context.get_kind_id("noalias.addrspace");
    Ok(atomic.set_metadata(builder.context.metadata_node(&private_range), kind)?)
}

fn ordering(order: Order) -> AtomicOrdering {
    match order {
        Order::Relaxed => AtomicOrdering::Monotonic,
        Order::Acquire => AtomicOrdering::Acquire,
        Order::Release => AtomicOrdering::Release,
        Order::AcqRel => AtomicOrdering::AcquireRelease,
        Order::Sc => AtomicOrdering::SequentiallyConsistent,
    }
}

fn set_scope(builder: &Builder, atomic: InstructionValue, among: Among) {
    let name = match among {
        Among::Warp => "wavefront",
        Among::Block => "workgroup",
        Among::Device => "agent",
        Among::System => "",
    };
    // SAFETY: the name is passed with its length, and every caller has just built an atomic
    // instruction. inkwell has no named scopes.
    unsafe {
        let scope = LLVMGetSyncScopeID(builder.context.raw(), name.as_ptr().cast(), name.len());
        LLVMSetAtomicSyncScopeID(atomic.as_value_ref(), scope);
    }
}
