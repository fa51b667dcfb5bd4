//! Keeps the carry of an addition apart from that of an earlier one.
//!
//! LLVM 22's back end turns `(x + y) + 0 + carry` into one addition, even where its carry out is used,
//! which then includes that of `x + y`. It does the same to subtractions. So an operand that may be such
//! a sum is hidden from it.

use inkwell::{
    module::Module,
    values::{BasicValueEnum, InstructionOpcode as Opcode, InstructionValue, IntValue},
};

use super::{flushes::users, hide};
use crate::compile::inspect::{calls, instructions, operand};

const GIVE_CARRY: [&[u8]; 6] = [
    b"llvm.uadd.with.overflow.i32",
    b"llvm.uadd.with.overflow.i64",
    b"llvm.usub.with.overflow.i32",
    b"llvm.usub.with.overflow.i64",
    b"llvm.uadd.sat.i64",
    b"llvm.usub.sat.i64",
];

pub(super) fn keep_apart(module: &Module) {
    let additions: Vec<_> = instructions(module)
        .filter(|&it| calls(it, &GIVE_CARRY) || is_tested_for_carry(it))
        .collect();
    for addition in additions {
        let term = |index| IntValue::try_from(operand(addition, index)?).ok();
        let (Some(a), Some(b)) = (term(0), term(1)) else {
            continue;
        };
        for (index, own, other) in [(0, a, b), (1, b, a)] {
            if may_be_sum(own)
                && may_add_only_carry(other)
                && let Some(hidden) = hide(module, own.into(), addition)
            {
                addition.set_operand(index, hidden);
            }
        }
    }
}

/// The back end takes `a + b < a` and `a + 1 == 0` for the carry of the addition.
fn is_tested_for_carry(sum: InstructionValue) -> bool {
    if sum.get_opcode() != Opcode::Add {
        return false;
    }
    let is = |value: Option<BasicValueEnum>, number| {
        let integer = value.and_then(|it| IntValue::try_from(it).ok());
        integer.and_then(IntValue::get_zero_extended_constant) == Some(number)
    };
    let terms = [operand(sum, 0), operand(sum, 1)];
    let comparisons = users(sum).flatten();
    comparisons
        .filter(|it| it.get_opcode() == Opcode::ICmp)
        .flat_map(|it| [operand(it, 0), operand(it, 1)])
        .any(|side| terms.contains(&side) || is(side, 0) && is(terms[1], 1))
}

/// Many operations end in an addition once they are expanded, so this names those that do not.
fn may_be_sum(value: IntValue) -> bool {
    use Opcode::{ExtractValue, Load, Phi, ZExt};
    opcode(value).is_some_and(|it| !matches!(it, ExtractValue | Load | Phi | ZExt))
}

/// Either it is itself a carry, or its upper half may be zero and get one from the lower.
fn may_add_only_carry(value: IntValue) -> bool {
    match value.get_type().get_bit_width() {
        32 => opcode(value) == Some(Opcode::ZExt),
        bits => bits == 64,
    }
}

fn opcode(value: IntValue) -> Option<Opcode> {
    value.as_instruction().map(InstructionValue::get_opcode)
}
