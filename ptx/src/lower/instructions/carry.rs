//! Extended-precision arithmetic, which passes a carry flag from one instruction to the next.
//!
//! The manual says that a subtraction leaves its borrow in the flag. nvcc's division of `__int128`
//! reads the flag with `addc`, and needs the opposite: the carry of `a + !b + 1`.

use super::{Decoder, INTEGERS, WORDS, integer};
use crate::{
    Result,
    ir::{BitOp, IntegerOp, Op, Operand, Product, Type},
};

/// An instruction's place in a chain.
#[derive(Clone, Copy)]
struct Link {
    reads_carry: bool,
    writes_carry: bool,
}

const FIRST: Link = Link {
    reads_carry: false,
    writes_carry: true,
};

/// `add.cc` and `sub.cc`.
pub fn start(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    lower(d, op, None, FIRST)
}

/// `mad.cc`.
pub fn start_mad(d: &mut Decoder) -> Result<()> {
    let half = integer::half(d)?;
    lower(d, IntegerOp::AddCarry, Some(half), FIRST)
}

/// `addc` and `subc`.
pub fn add_or_sub(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    let link = later(d);
    lower(d, op, None, link)
}

pub fn madc(d: &mut Decoder) -> Result<()> {
    let (link, half) = (later(d), integer::half(d)?);
    lower(d, IntegerOp::AddCarry, Some(half), link)
}

fn later(d: &mut Decoder) -> Link {
    Link {
        reads_carry: true,
        writes_carry: d.modifiers.flag("cc"),
    }
}

fn lower(d: &mut Decoder, op: IntegerOp, product: Option<Product>, link: Link) -> Result<()> {
    let ty = d
        .modifiers
        .ty(if link.writes_carry { WORDS } else { INTEGERS })?;
    // ptxas takes this, but the manual gives it no meaning.
    if ty == Type::S32
        && !link.writes_carry
        && product != Some(Product::Lo)
        && d.modifiers.flag("sat")
    {
        return Err(d.unsupported("`.sat` is not supported with a carry"));
    }
    let arity = if product.is_some() { 3 } else { 2 };
    let (result, x) = d.destination_and_sources(ty, &[ty; 3][..arity])?;
    let carry = d.function.carry();
    let carry_out = d.temporary(Type::Pred);

    let mut b = d.builder();
    let first = match product {
        Some(half) => b.value(Op::Integer(IntegerOp::Mul(half), ty), [x[0], x[1]]),
        None => x[0],
    };
    let turn = match op {
        IntegerOp::SubBorrow => Op::Bits(BitOp::Not, Type::Pred),
        _ => Op::Move(Type::Pred),
    };
    let carry_in = match link.reads_carry {
        true => b.value(turn.clone(), [carry.into()]),
        false => Operand::Immediate(0),
    };
    b.push(
        Op::Integer(op, ty),
        [result, carry_out],
        [first, x[arity - 1], carry_in],
    );
    if link.writes_carry {
        b.push(turn, [carry], [carry_out.into()]);
    }
    Ok(())
}
