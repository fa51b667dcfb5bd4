//! What holds for every function that we compile, whoever built it.

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv,
    module::{Linkage, Module},
};

use super::OptLevel;
use crate::Target;

/// Services of HIP that our kernels never use.
///
/// LLVM lists a hidden argument for each unless it can prove it unused, which it cannot without
/// optimisation or across an indirect call. HIP acts on that list: it allocates a heap, and fails
/// the launch if the hostcall buffer is listed and the machine lacks PCIe atomics.
const UNUSED_SERVICES: [&str; 5] = [
    "amdgpu-no-completion-action",
    "amdgpu-no-default-queue",
    "amdgpu-no-heap-ptr",
    "amdgpu-no-hostcall-ptr",
    "amdgpu-no-multigrid-sync-arg",
];

pub(super) fn apply(module: &Module, target: &Target, level: OptLevel) {
    let context = module.get_context();
    let string = |key, value| context.create_string_attribute(key, value);
    let features = level.features(target);

    let mut common = vec![
        string("target-cpu", target.name),
        string("target-features", &features),
        // CUDA launches whole blocks only.
        string("uniform-work-group-size", "true"),
        // There is no C library for the optimiser to call...
        string("no-builtins", ""),
        // ...and a program's own `pow(float, float)` is not OpenCL's, though it is mangled alike.
        context.create_enum_attribute(Attribute::get_named_enum_kind_id("nobuiltin"), 0),
    ];
    common.extend(UNUSED_SERVICES.map(|service| string(service, "")));

    for function in module.get_functions() {
        if function.as_global_value().is_declaration() {
            continue;
        }
        for &attribute in &common {
            function.add_attribute(AttributeLoc::Function, attribute);
        }
        // As clang does for HIP. LLVM infers much more about a function whose callers it all sees.
        if function.get_call_conventions() != LLVMAMDGPUKERNELCallConv as u32 {
            function.set_linkage(Linkage::Internal);
        }
    }
}
