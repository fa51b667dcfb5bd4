//! What LLVM is told about loops.

use std::ptr::null_mut;

use inkwell::{
    llvm_sys::{
        core::{LLVMMDNodeInContext2, LLVMMDStringInContext2, LLVMMetadataAsValue},
        debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode},
    },
    values::{InstructionValue, MetadataValue},
};

use super::builder::{Builder, Fault};

const NO_UNROLLING: &str = "llvm.loop.unroll.disable";

/// A loop's identity, which forbids unrolling it.
pub fn rolled<'b>(builder: &Builder<'b>) -> MetadataValue<'b> {
    let context = builder.context.raw();
    // SAFETY: all nodes are the context's, and the temporary one is freed as it is replaced. A
    // loop's node must start with itself, which inkwell cannot express.
    unsafe {
        let mut name =
            LLVMMDStringInContext2(context, NO_UNROLLING.as_ptr().cast(), NO_UNROLLING.len());
        let itself = LLVMTemporaryMDNode(context, null_mut(), 0);
        let mut parts = [itself, LLVMMDNodeInContext2(context, &mut name, 1)];
        let node = LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len());
        LLVMMetadataReplaceAllUsesWith(itself, node);
        MetadataValue::new(LLVMMetadataAsValue(context, node))
    }
}

/// LLVM looks for the identity on the branches back to a loop's start.
pub fn identify<'b>(
    builder: &Builder<'b>,
    branch: InstructionValue<'b>,
    identity: MetadataValue<'b>,
) -> Result<(), Fault> {
    Ok(branch.set_metadata(identity, builder.context.get_kind_id("llvm.loop"))?)
}
