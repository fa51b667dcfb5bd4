//! The calls into the device library that use the block: how to make them, and how to know them.

use serde::{Deserialize, Serialize};

use super::Cause;
use crate::ir::{Builder, Module, Op, Operand, Signature, Type};

/// The parts of the block that kernels use, beside the fault record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Services {
    pub assertions: bool,
    pub output: bool,
    pub heap: bool,
}

impl Services {
    /// For a module that has been through its passes. None if it needs no block at all.
    pub fn used_by(module: &Module) -> Option<Self> {
        let mut used = None;
        for instruction in module.instructions() {
            match file(&instruction.op) {
                Some("printf") => used.get_or_insert(Self::default()).output = true,
                Some("heap") => used.get_or_insert(Self::default()).heap = true,
                Some("assert") => used.get_or_insert(Self::default()).assertions = true,
                Some("fault" | "stack") => drop(used.get_or_insert_default()),
                _ => {}
            }
        }
        used
    }
}

fn file(op: &Op) -> Option<&str> {
    Some(library_call(op)?.0)
}

fn library_call(op: &Op) -> Option<(&str, &str)> {
    match op {
        Op::Library(call) => Some((call.file, &call.function)),
        _ => None,
    }
}

/// Records a fault and ends the wave.
pub(crate) fn raise(builder: &mut Builder, cause: Cause, detail: Operand) {
    let raise = Op::library("fault", "raise", Signature::new(&[], &[Type::U64; 2]));
    builder.push(raise, [], [Operand::Immediate(cause as u64), detail]);
}

/// Counts a turn of a loop, and now and then ends the wave if there has been a fault.
pub(crate) fn poll() -> Op {
    Op::library("fault", "poll", Signature::new(&[Type::U32], &[Type::U32]))
}

pub(crate) fn always_faults(op: &Op) -> bool {
    matches!(
        library_call(op),
        Some(("fault", "raise") | ("assert", "fail"))
    )
}

pub(crate) fn may_fault(op: &Op) -> bool {
    always_faults(op)
        || matches!(
            library_call(op),
            Some(("heap", "release") | ("stack", "allocate" | "check"))
        )
}
