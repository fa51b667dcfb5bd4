//! `mbarrier`, as atomics on the object's 64 bits. `device/mbarrier.c` has their layout.

use super::Decoder;
use crate::{
    Result,
    ir::{
        Access, Atomic, BitOp, Builder, Comparison, IntegerOp, Op, Operand, Order, Scope,
        Signature, Space, Strength,
        Type::{self, B32, B64, Pointer, Pred, U32, U64},
    },
};

const ZERO: Operand = Operand::Immediate(0);
const ONE: Operand = Operand::Immediate(1);

pub fn mbarrier(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[B64])?;
    if d.modifiers.flag("pending_count") {
        return d.plain(library("pending", &[U32], &[U64]));
    }
    let space = take_space(d);
    if d.modifiers.flag("init") {
        init(d, space)
    } else if d.modifiers.flag("inval") {
        let [object] = d.exactly()?;
        d.address(object, space).map(drop)
    } else if d.modifiers.flag("arrive") {
        arrive(d, space, false)
    } else if d.modifiers.flag("arrive_drop") {
        arrive(d, space, true)
    } else if d.modifiers.flag("expect_tx") {
        count_transactions(d, space, false)
    } else if d.modifiers.flag("complete_tx") {
        count_transactions(d, space, true)
    } else if d.modifiers.flag("test_wait") {
        test(d, space, false)
    } else if d.modifiers.flag("try_wait") {
        test(d, space, true)
    } else {
        Err(d.modifiers.missing("an operation"))
    }
}

/// `cp.async.mbarrier.arrive`. The copies are done, so the arrival is made at once.
pub fn arrive_after_copies(d: &mut Decoder) -> Result<()> {
    d.modifiers.require_flag("arrive")?;
    d.modifiers.ty(&[B64])?;
    let (space, counts) = (take_space(d), d.modifiers.flag("noinc"));
    let [object] = d.exactly()?;
    let object = d.address(object, space)?;
    let mut b = d.builder();
    match counts {
        true => drop(change(
            &mut b,
            space,
            Order::Release,
            object,
            [ONE, ZERO, ZERO],
        )),
        // The arrival cancels its own increment, and leaves only its release.
        false => b.push(Op::Fence(Order::Release, Scope::Cta), [], []),
    }
    Ok(())
}

fn init(d: &mut Decoder, space: Space) -> Result<()> {
    let [object, count] = d.exactly()?;
    let (object, count) = (d.address(object, space)?, d.source(count, U32)?);
    let mut b = d.builder();
    let state = b.value(library("initial", &[U64], &[U32]), [count]);
    b.push(
        Op::Store(access(space, Order::Relaxed)),
        [],
        [object, state],
    );
    Ok(())
}

fn arrive(d: &mut Decoder, space: Space, drops: bool) -> Result<()> {
    let expects = d.modifiers.flag("expect_tx");
    let needs_count = expects || d.modifiers.flag("noComplete");
    let order = take_order(d, Order::Release);
    let (result, object, count) = match d.operands {
        [result, object] if !needs_count => (result, object, ONE),
        _ => {
            let [result, object, count] = d.exactly()?;
            (result, object, d.source(count, U32)?)
        }
    };
    let (result, object) = (d.destination(result, B64)?, d.address(object, space)?);
    let (arrivals, transactions) = if expects { (ONE, count) } else { (count, ZERO) };
    let counts = [arrivals, if drops { arrivals } else { ZERO }, transactions];
    let mut b = d.builder();
    let old = change(&mut b, space, order, object, counts);
    b.push(Op::Move(B64), [result], [old]);
    Ok(())
}

fn count_transactions(d: &mut Decoder, space: Space, completes: bool) -> Result<()> {
    let order = take_order(d, Order::Relaxed);
    let [object, count] = d.exactly()?;
    let (object, mut count) = (d.address(object, space)?, d.source(count, U32)?);
    let mut b = d.builder();
    if completes {
        count = b.value(Op::Integer(IntegerOp::Sub, U32), [ZERO, count]);
    }
    change(&mut b, space, order, object, [ZERO, ZERO, count]);
    Ok(())
}

/// `try_wait` may give up after any time, and so does at once.
fn test(d: &mut Decoder, space: Space, may_wait: bool) -> Result<()> {
    let by_parity = d.modifiers.flag("parity");
    let order = take_order(d, Order::Acquire);
    if let (true, [others @ .., time_limit], 4) = (may_wait, d.operands, d.operands.len()) {
        d.source(time_limit, U32)?;
        d.operands = others;
    }
    let [result, object, awaited] = d.exactly()?;
    let awaited = d.source(awaited, if by_parity { U32 } else { B64 })?;
    let (result, object) = (d.destination(result, Pred)?, d.address(object, space)?);

    let mut b = d.builder();
    let phase = library("phase", &[U32], &[U64]);
    let awaited = match by_parity {
        true => b.value(Op::Bits(BitOp::And, B32), [awaited, ONE]),
        false => b.value(phase.clone(), [awaited]),
    };
    let state = b.value(Op::Load(access(space, order)), [object]);
    let current = b.value(phase, [state]);
    b.push(
        Op::Compare(Comparison::Ne, U32),
        [result],
        [current, awaited],
    );
    Ok(())
}

/// Applies the numbers of arrivals, drops and new transactions, and gives the state before.
fn change(
    b: &mut Builder,
    space: Space,
    order: Order,
    object: Operand,
    counts: [Operand; 3],
) -> Operand {
    let added = b.value(library("change", &[U64], &[U32; 3]), counts);
    let add = Op::Atomic(Atomic::add_in_block(space, U64, order));
    let old = b.value(add, [object, added]);
    let (from, to) = (space, Space::Generic);
    let object = b.value(Op::CastPointer { from, to }, [object]);
    let advance = library("advance", &[], &[Pointer(to), U64, U64]);
    b.push(advance, [], [object, old, added]);
    old
}

fn take_space(d: &mut Decoder) -> Space {
    match d
        .modifiers
        .any_flag(&["shared", "shared::cta", "shared::cluster"])
    {
        true => Space::Shared,
        false => Space::Generic,
    }
}

fn take_order(d: &mut Decoder, default: Order) -> Order {
    d.modifiers.take_among(&[Scope::Cta]);
    let order = d.modifiers.take_among(&[Order::Relaxed, default]);
    order.unwrap_or(default)
}

fn access(space: Space, order: Order) -> Access {
    Access {
        strength: Strength::Atomic(order, Scope::Cta),
        ..Access::weak(space, U64)
    }
}

fn library(function: &'static str, results: &[Type], operands: &[Type]) -> Op {
    Op::library("mbarrier", function, Signature::new(results, operands))
}
