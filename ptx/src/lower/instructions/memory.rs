//! Loads and stores.

use ptx_parser::ast::{self, OperandKind};

use super::{Decoder, cache, widened};
use crate::{
    Result,
    ir::{
        Access, Conversion, Op, Operand, Order, Scope, Signature, Space, Strength,
        Type::{self, *},
    },
    lower::operands::{Width, literal},
};

const TYPES: &[Type] = &[
    B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64,
];
/// The size of the widest vectors, which only global memory has.
const WIDEST: u32 = 32;

pub fn ld(d: &mut Decoder) -> Result<()> {
    let says_weak = d.modifiers.unused().any(|word| word == "weak");
    let (mut access, mmio) = access(d, Order::Acquire, 1)?;
    let weak = access.strength == Strength::Weak;
    let read_only = weak && !says_weak && access.space == Space::Global && d.modifiers.flag("nc");
    // Programs count on these two to get past a stale cache, though the manual calls them hints.
    let fresh = match weak {
        true if d.modifiers.flag("cg") => Some(Scope::Gpu),
        true if !read_only && d.modifiers.flag("cv") => Some(Scope::Sys),
        _ => None,
    };
    let others: &[_] = if read_only {
        &["ca", "cs"]
    } else {
        &["ca", "cs", "lu"]
    };
    let has_operator = fresh.is_some() || weak && d.modifiers.any_flag(others);
    take_hints(d, access, has_operator)?;
    if may_be_global(access) && !mmio {
        d.modifiers.any_flag(cache::PREFETCH_SIZES);
    }
    if let Some(scope) = fresh.filter(|_| !read_only) {
        access.strength = Strength::Atomic(Order::Relaxed, scope);
    }
    load(d, access)
}

pub fn ldu(d: &mut Decoder) -> Result<()> {
    let space = if d.modifiers.flag("global") {
        Space::Global
    } else {
        Space::Generic
    };
    let access = Access {
        ty: d.modifiers.ty(TYPES)?,
        count: take_vector(d),
        ..Access::weak(space, B8)
    };
    if access.count > 4 || access.bytes() >= WIDEST {
        return Err(d.invalid("this vector is too wide"));
    }
    load(d, access)
}

fn load(d: &mut Decoder, access: Access) -> Result<()> {
    let [result, address] = d.exactly()?;
    let address = d.address(address, access.space)?;
    let results = d.vector_destination(result, access.ty, access.count, Width::AtLeast)?;
    let registers = results.iter().map(|result| result.register);
    match d.function.used_bytes {
        Some(used) if widened::can_narrow(access, used) => {
            widened::load(
                &mut d.builder(),
                access,
                address,
                used,
                &Vec::from_iter(registers),
            );
        }
        _ => d.builder().push(Op::Load(access), registers, [address]),
    }
    d.commit(&results);
    Ok(())
}

pub fn st(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("async") {
        return Err(d.unsupported("`st.async` is not supported"));
    }
    if d.modifiers.flag("bulk") {
        return zero_shared(d);
    }
    let (access, _) = access(d, Order::Release, 0)?;
    let weak = access.strength == Strength::Weak;
    let has_operator = weak && d.modifiers.any_flag(&["wb", "cg", "cs", "wt"]);
    take_hints(d, access, has_operator)?;
    if matches!(access.space, Space::Const | Space::KernelParam) {
        return Err(d.invalid("this state space cannot be written"));
    }

    let [address, value] = d.exactly()?;
    let address = d.address(address, access.space)?;
    if let OperandKind::Vector(elements) = value.kind
        && access.bytes() == WIDEST
        && elements.len() == usize::from(access.count)
        && elements.iter().any(|x| x.kind == OperandKind::Sink)
    {
        return store_some(d, access, address, elements);
    }
    let mut operands = d.vector_source(value, access.ty, access.count, Width::AtLeast)?;
    operands.insert(0, address);
    d.builder().push(Op::Store(access), [], operands);
    Ok(())
}

/// Stores a vector, but leaves the memory of each `_` alone.
fn store_some(
    d: &mut Decoder,
    vector: Access,
    start: Operand,
    elements: &[ast::Operand],
) -> Result<()> {
    let access = Access { count: 1, ..vector };
    for (element, index) in elements.iter().zip(0..) {
        if element.kind != OperandKind::Sink {
            let value = d.vector_source(element, access.ty, 1, Width::AtLeast)?[0];
            let mut b = d.builder();
            let offset = Operand::Immediate(index * u64::from(access.bytes()));
            let address = b.value(Op::OffsetPointer(access.space), [start, offset]);
            b.push(Op::Store(access), [], [address, value]);
        }
    }
    Ok(())
}

/// `st.bulk`
fn zero_shared(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("weak");
    let to = Space::Shared;
    let from = if d.modifiers.flag("shared::cta") {
        to
    } else {
        Space::Generic
    };
    let [address, size, value] = d.exactly()?;
    if literal(value)? != 0 {
        return Err(d.invalid("the value must be 0"));
    }
    let size_type = if d.register_type(size).is_some_and(|ty| ty.bits() == 32) {
        U32
    } else {
        U64
    };
    let (address, size) = (d.address(address, from)?, d.source(size, size_type)?);
    let mut b = d.builder();
    let address = b.value(Op::CastPointer { from, to }, [address]);
    let size = b.value(Op::Convert(Conversion::resize(U32, size_type)), [size]);
    let signature = Signature::new(&[], &[Pointer(to), U32]);
    b.push(
        Op::library("bulk", "zero_shared", signature),
        [],
        [address, size],
    );
    Ok(())
}

/// Also tells whether the access is `.mmio`. `strongest` is the order that the instruction has
/// beside `.relaxed`, and `address` the position of its address among the operands.
fn access(d: &mut Decoder, strongest: Order, address: usize) -> Result<(Access, bool)> {
    let (ty, count) = (d.modifiers.ty(TYPES)?, take_vector(d));
    let space = match take_space(d) {
        Some(space) => space,
        None => take_param_space(d, d.operands.get(address)).unwrap_or(Space::Generic),
    };
    let mut access = Access {
        count,
        ..Access::weak(space, ty)
    };
    let global = may_be_global(access);
    if access.bytes()
        > if global && ty != B128 {
            WIDEST
        } else {
            WIDEST / 2
        }
    {
        return Err(d.invalid("this vector is too wide"));
    }

    let ordered = global || space == Space::Shared;
    let orders: &[_] = if ordered {
        &[Order::Relaxed, strongest]
    } else {
        &[]
    };
    let mut mmio = false;
    if let Some(order) = d.modifiers.take_among(orders) {
        let scope = d.modifiers.require("a scope")?;
        mmio = global
            && (order, scope, count) == (Order::Relaxed, Scope::Sys, 1)
            && d.modifiers.flag("mmio");
        // A device register must see each access, which only a volatile one promises.
        access.strength = if mmio {
            Strength::Volatile
        } else {
            Strength::Atomic(order, scope)
        };
    } else if (ordered || space == Space::Local) && d.modifiers.flag("volatile") {
        access.strength = Strength::Volatile;
    } else {
        d.modifiers.flag("weak");
    }
    Ok((access, mmio))
}

fn may_be_global(access: Access) -> bool {
    matches!(access.space, Space::Generic | Space::Global)
}

/// Takes the eviction priorities and the policy, where they are allowed.
fn take_hints(d: &mut Decoder, access: Access, has_operator: bool) -> Result<()> {
    if !may_be_global(access) || access.strength == Strength::Volatile {
        return Ok(());
    }
    if !has_operator {
        d.modifiers.any_flag(cache::L1_PRIORITIES);
    }
    if access.bytes() == WIDEST {
        d.modifiers.any_flag(cache::L2_PRIORITIES);
    }
    cache::take_policy(d)
}

pub fn take_vector(d: &mut Decoder) -> u8 {
    let count = d.modifiers.take_with(|word| match word {
        "v2" => Some(2),
        "v4" => Some(4),
        "v8" => Some(8),
        _ => None,
    });
    count.unwrap_or(1)
}

/// Any space but `.param`.
pub fn take_space(d: &mut Decoder) -> Option<Space> {
    d.modifiers.take_with(|word| match word {
        "global" => Some(Space::Global),
        "const" => Some(Space::Const),
        "local" => Some(Space::Local),
        // A cluster is one block, so its shared memory is the block's.
        "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
        _ => None,
    })
}

/// `.param` covers both a kernel's parameters and those of calls, which are locals.
fn take_param_space(d: &mut Decoder, address: Option<&ast::Operand>) -> Option<Space> {
    let unnamed = if d.function.is_kernel {
        Space::KernelParam
    } else {
        Space::Local
    };
    let named = address.and_then(|address| d.space_of(address));
    let named = named.filter(|space| matches!(space, Space::KernelParam | Space::Local));
    d.modifiers.take_with(|word| match word {
        "param" => Some(named.unwrap_or(unnamed)),
        "param::entry" => Some(Space::KernelParam),
        "param::func" => Some(Space::Local),
        _ => None,
    })
}

/// Takes the hints that cannot change a result, and the policy operand that goes with one of them.
pub fn take_cache_hints(d: &mut Decoder) -> Result<()> {
    let is_hint = |word: &str| {
        word != "L2::cache_hint" && (word.starts_with("L1::") || word.starts_with("L2::"))
    };
    while d
        .modifiers
        .take_with(|word| is_hint(word).then_some(()))
        .is_some()
    {}
    cache::take_policy(d)
}
