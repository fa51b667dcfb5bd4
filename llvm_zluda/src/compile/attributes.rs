//! What holds for every function that we compile, whoever built it.

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv,
    module::{Linkage, Module},
    values::{CallSiteValue, FunctionValue},
};

use super::{OptLevel, inspect::instructions_of};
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
    let features = super::features(target);

    let mut common = vec![
        string("target-cpu", target.name),
        string("target-features", &features),
        // CUDA launches whole blocks only.
        string("uniform-work-group-size", "true"),
        // There is no C library for the optimiser to call.
        string("no-builtins", ""),
    ];
    common.extend(UNUSED_SERVICES.map(|service| string(service, "")));
    if level == OptLevel::None {
        // LLVM 22 takes a vector register that holds scalar spills for dead at the start of a loop,
        // and its fast allocator then drops the contents. With this, each keeps one place.
        common.push(string("amdgpu-prealloc-sgpr-spill-vgprs", ""));
    }

    for function in module.get_functions() {
        if function.as_global_value().is_declaration() {
            continue;
        }
        for &attribute in &common {
            function.add_attribute(AttributeLoc::Function, attribute);
        }
        disown_library_meaning(function);
        // As clang does for HIP. LLVM infers much more about a function whose callers it all sees.
        if function.get_call_conventions() != LLVMAMDGPUKERNELCallConv as u32 {
            function.set_linkage(Linkage::Internal);
        }
    }
}

/// A program's own `pow(float, float)` is not OpenCL's, though it is mangled alike.
///
/// This is said of each call. Said of the function, it would make LLVM doubt that the body is final:
/// callers would then count on the usual registers being saved, while the function would count on
/// its callers knowing that it saves none.
fn disown_library_meaning(function: FunctionValue) {
    let kind = Attribute::get_named_enum_kind_id("nobuiltin");
    let nobuiltin = function
        .get_type()
        .get_context()
        .create_enum_attribute(kind, 0);
    function.remove_enum_attribute(AttributeLoc::Function, kind);
    for call in instructions_of(function).filter_map(|it| CallSiteValue::try_from(it).ok()) {
        if call
            .get_called_fn_value()
            .is_some_and(|it| it.get_intrinsic_id() == 0)
        {
            call.add_attribute(AttributeLoc::Function, nobuiltin);
        }
    }
}
