//! Keeps a product that has several uses from being fused into one of them.
//!
//! The back end would fuse it, and that use would see other bits than the rest. CUDA's `powf`
//! computes the error of such a product, and loses its precision that way.

use inkwell::{
    module::Module,
    values::{BasicValue, InstructionOpcode as Opcode, InstructionValue},
};

use super::flushes::users;
use crate::compile::inspect::{instructions, operand};

pub(super) fn round_shared_products(module: &Module) {
    let shared: Vec<_> = instructions(module)
        .filter(|&it| it.get_opcode() == Opcode::FMul && is_shared(it))
        .collect();
    // LLVM's C interface cannot clear the flag that allows fusing, so each product is built anew.
    let builder = module.get_context().create_builder();
    for product in shared {
        builder.position_before(&product);
        if let (Some(a), Some(b)) = (operand(product, 0), operand(product, 1))
            && let Ok(rounded) = builder.build_binop(Opcode::FMul, a, b, "")
            && let Some(rounded) = rounded.as_instruction_value()
        {
            product.replace_all_uses_with(&rounded);
            product.erase_from_basic_block();
        }
    }
}

/// The back end fuses through a change of sign or of width.
fn is_shared(value: InstructionValue) -> bool {
    let mut users = users(value);
    match (users.next(), users.next()) {
        (Some(Some(only)), None) => {
            matches!(only.get_opcode(), Opcode::FNeg | Opcode::FPExt) && is_shared(only)
        }
        (_, second) => second.is_some(),
    }
}
