//! Loads and stores.

use ptx_parser::ast;

use super::Decoder;
use crate::{
    Result,
    ir::{
        Access, Op, Order, Scope, Space, Strength,
        Type::{self, *},
    },
    lower::operands::Width,
};

const TYPES: &[Type] = &[
    B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64,
];

pub fn ld(d: &mut Decoder) -> Result<()> {
    let mut access = access(d, Order::Acquire, 1)?;
    d.modifiers.flag("nc");
    // Programs count on these two to get past a stale cache, though the manual calls them hints.
    if d.modifiers.any_flag(&["cg", "cv"]) && access.strength == Strength::Weak {
        access.strength = Strength::Atomic(Order::Relaxed, Scope::Sys);
    }
    d.modifiers.any_flag(&["ca", "cs", "lu"]);
    take_cache_hints(d)?;

    let [result, address] = d.exactly()?;
    let address = d.address(address, access.space)?;
    let results = d.vector_destination(result, access.ty, access.count, Width::AtLeast)?;
    d.builder().push(
        Op::Load(access),
        results.iter().map(|result| result.register),
        [address],
    );
    d.commit(&results);
    Ok(())
}

pub fn st(d: &mut Decoder) -> Result<()> {
    let access = access(d, Order::Release, 0)?;
    d.modifiers.any_flag(&["wb", "cg", "cs", "wt"]);
    take_cache_hints(d)?;
    if matches!(access.space, Space::Const | Space::KernelParam) {
        return Err(d.invalid("this state space cannot be written"));
    }

    let [address, value] = d.exactly()?;
    let mut operands = d.vector_source(value, access.ty, access.count, Width::AtLeast)?;
    operands.insert(0, d.address(address, access.space)?);
    d.builder().push(Op::Store(access), [], operands);
    Ok(())
}

/// `strongest` is the order that the instruction has beside `.relaxed`, and `address` the position
/// of its address among the operands.
fn access(d: &mut Decoder, strongest: Order, address: usize) -> Result<Access> {
    let ty = d.modifiers.ty(TYPES)?;
    let count = take_vector(d);
    let space = match take_space(d) {
        Some(space) => space,
        None => take_param_space(d, d.operands.get(address)).unwrap_or(Space::Generic),
    };
    let strength = match d.modifiers.take_among(&[Order::Relaxed, strongest]) {
        Some(order) => {
            let scope = d.modifiers.require("a scope")?;
            // A device register must see each access, which only a volatile one promises.
            if d.modifiers.flag("mmio") {
                Strength::Volatile
            } else {
                Strength::Atomic(order, scope)
            }
        }
        None if d.modifiers.flag("volatile") => Strength::Volatile,
        None => {
            d.modifiers.flag("weak");
            Strength::Weak
        }
    };
    Ok(Access {
        space,
        ty,
        count,
        strength,
    })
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
    let has_policy = d.modifiers.flag("L2::cache_hint");
    let is_hint = |word: &str| (word.starts_with("L1::") || word.starts_with("L2::")).then_some(());
    while d.modifiers.take_with(is_hint).is_some() {}
    if has_policy && let Some((policy, others)) = d.operands.split_last() {
        d.source(policy, B64)?;
        d.operands = others;
    }
    Ok(())
}
