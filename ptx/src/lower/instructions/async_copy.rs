//! `cp.async`. The copy is made at once, so there is never one to wait for.

use ptx_parser::ast;

use super::{Decoder, mbarrier, memory};
use crate::{
    Result,
    ir::{
        Access, Op, Operand, Signature, Space,
        Type::{B32, Pointer, Pred, U32},
    },
};

pub fn cp(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("bulk") {
        return Err(d.unsupported("bulk copies are not supported"));
    }
    d.modifiers.require_flag("async")?;
    if d.modifiers.flag("mbarrier") {
        mbarrier::arrive_after_copies(d)
    } else if d.modifiers.any_flag(&["commit_group", "wait_all"]) {
        d.exactly::<0>().map(drop)
    } else if d.modifiers.flag("wait_group") {
        match d.sources(d.operands, &[U32])?[0] {
            Operand::Immediate(_) => Ok(()),
            _ => Err(d.invalid("the number of groups must be a constant")),
        }
    } else {
        copy(d)
    }
}

fn copy(d: &mut Decoder) -> Result<()> {
    let any_size = d.modifiers.flag("ca");
    if !any_size && !d.modifiers.flag("cg") {
        return Err(d.modifiers.missing("`.ca` or `.cg`"));
    }
    if !d.modifiers.any_flag(&["shared", "shared::cta"]) || !d.modifiers.flag("global") {
        return Err(d.modifiers.missing("`.shared.global`"));
    }
    memory::take_cache_hints(d)?;
    let [to, from, size, limit @ ..] = d.operands else {
        return Err(d.invalid("expected two addresses and a size"));
    };
    let (to, from) = (
        d.address(to, Space::Shared)?,
        d.address(from, Space::Global)?,
    );
    let size = match (d.source(size, U32)?, any_size) {
        (Operand::Immediate(size @ 16), _) | (Operand::Immediate(size @ (4 | 8)), true) => size,
        _ => return Err(d.invalid("the size must be 16, or with `.ca` also 4 or 8")),
    };
    let whole = Operand::Immediate(size);
    let filled = match limit {
        [] => whole,
        [limit] if d.register_type(limit) == Some(Pred) || is_negated(limit) => {
            let choices = [Operand::Immediate(0), whole, d.source(limit, Pred)?];
            d.builder().value(Op::Select(U32), choices)
        }
        _ => d.sources(limit, &[U32])?[0],
    };
    if matches!(filled, Operand::Immediate(filled) if filled > size) {
        return Err(d.invalid("the source cannot be larger than the copy"));
    }

    let mut b = d.builder();
    if filled == whole {
        let words = |space| Access {
            count: (size / 4) as u8,
            ..Access::weak(space, B32)
        };
        let values = b.values(Op::Load(words(Space::Global)), [from]);
        let operands = [to].into_iter().chain(values.into_iter().map(Into::into));
        b.push(Op::Store(words(Space::Shared)), [], operands);
    } else {
        let signature = Signature::new(&[], &[Pointer(Space::Shared), Pointer(Space::Global), U32]);
        let partial = Op::library("copy", format!("bytes{size}"), signature);
        b.push(partial, [], [to, from, filled]);
    }
    Ok(())
}

fn is_negated(operand: &ast::Operand) -> bool {
    matches!(operand.kind, ast::OperandKind::Not(_))
}
