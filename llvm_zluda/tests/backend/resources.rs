//! Reading kernels' needs from their metadata.

use llvm_zluda::{kernel_resources, link};

use crate::support::object;

const KERNELS: &str = r#"
    @tile = internal addrspace(3) global [100 x i32] poison

    define amdgpu_kernel void @tiled(i32 %i) "amdgpu-flat-work-group-size"="1,128" {
        %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
        store volatile i32 1, ptr addrspace(3) %p
        call void asm sideeffect "", "~{v40},~{s50}"()
        ret void
    }

    define amdgpu_kernel void @stacked(i32 %i, ptr %callee) {
        %array = alloca [300 x i32], addrspace(5)
        call void %callee(ptr addrspace(5) %array)
        ret void
    }"#;

#[test]
fn reports_what_each_kernel_needs() {
    let object = object(KERNELS);
    let kernels = kernel_resources(&object).unwrap();
    let [tiled, stacked] = &kernels[..] else {
        panic!("{kernels:?}");
    };

    assert_eq!((&*tiled.name, &*stacked.name), ("tiled", "stacked"));
    assert_eq!((tiled.lds_bytes, stacked.lds_bytes), (400, 0));
    assert_eq!((tiled.max_threads, stacked.max_threads), (128, 1024));
    assert_eq!((tiled.dynamic_stack, stacked.dynamic_stack), (false, true));
    assert_eq!((tiled.vgprs, tiled.sgprs), (41, 51));
    assert_eq!((tiled.vgpr_spills, tiled.scratch_bytes), (0, 0));
    assert!(stacked.scratch_bytes >= 1200);

    let linked = link(&object, |_| None).unwrap();
    assert_eq!(kernel_resources(&linked).unwrap(), kernels);
}

#[test]
fn refuses_what_is_no_object() {
    assert!(kernel_resources(b".version 8.0").is_err());
}
