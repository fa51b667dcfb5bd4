//! Branches, and the ways in which a thread ends or pauses.

use super::Decoder;
use crate::{
    Error, Result,
    ir::{Op, Operand, Signature, SpecialRegister, Terminator, Type},
    lower::{
        operands::{literal, name},
        scope::Binding,
    },
    runtime::{self, Cause},
};

pub fn bra(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("uni");
    let [label] = d.exactly()?;
    let target = d.function.label(name(label)?, label.span)?;
    leave(d, Terminator::Jump(target))
}

pub fn brx(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("uni");
    if !d.modifiers.flag("idx") {
        return Err(d.modifiers.missing("`.idx`"));
    }
    let [index, list] = d.exactly()?;
    let targets = match d.function.resolve(name(list)?) {
        Some(Binding::BranchTargets(targets)) if !targets.is_empty() => targets,
        _ => {
            return Err(Error::invalid(
                list.span,
                "expected a list of `.branchtargets`",
            ));
        }
    };
    let index = d.source(index, Type::U32)?;
    let index = d.builder().values(Op::Move(Type::U32), [index])[0];
    match d.function.admits_table(targets.len() as u64, list.span) {
        true => leave(d, Terminator::Switch(index, targets.to_vec())),
        false => Ok(()),
    }
}

pub fn ret(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("uni");
    d.exactly::<0>()?;
    leave(d, Terminator::Jump(d.function.epilogue))
}

pub fn exit(d: &mut Decoder) -> Result<()> {
    d.exactly::<0>()?;
    leave(d, Terminator::Exit)
}

/// `trap` and `brkpt`. With no debugger to take over, a breakpoint is as fatal.
pub fn fault(d: &mut Decoder, cause: Cause) -> Result<()> {
    d.exactly::<0>()?;
    runtime::raise(&mut d.builder(), cause, Operand::Immediate(0));
    leave(d, Terminator::Exit)
}

pub fn nanosleep(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[Type::U32])?;
    let [duration] = d.exactly()?;
    let duration = d.source(duration, ty)?;
    let mut builder = d.builder();
    let tick = builder.value(Op::Special(SpecialRegister::NanosecondsPerTick), []);
    let sleep = Op::library("time", "sleep", Signature::new(&[], &[ty, Type::U32]));
    builder.push(sleep, [], [duration, tick]);
    Ok(())
}

/// Only NVIDIA's profilers can see these events.
pub fn pmevent(d: &mut Decoder) -> Result<()> {
    let most = if d.modifiers.flag("mask") { 0xffff } else { 15 };
    let [event] = d.exactly()?;
    match literal(event)? <= most {
        true => Ok(()),
        false => Err(Error::invalid(
            event.span,
            format!("expected at most {most}"),
        )),
    }
}

/// Ends the block. What follows is dead until the next label.
fn leave(d: &mut Decoder, terminator: Terminator) -> Result<()> {
    let dead = d.function.new_block();
    d.function.terminate(terminator, dead);
    Ok(())
}
