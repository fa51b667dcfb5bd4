//! What `compile` makes of a module, and that the process outlives every failure.

use std::thread;

use llvm_zluda::{CompileError, Error, OptLevel, Output};

use crate::support::{gfx1100, object, text, try_compile};

const STORE: &str = "
    define amdgpu_kernel void @store(ptr addrspace(1) %out) {
        store i32 7, ptr addrspace(1) %out
        ret void
    }";

const LDS_OVERFLOW: &str = "
    @tile = internal addrspace(3) global [65540 x i8] poison
    define amdgpu_kernel void @greedy(i32 %i) {
        %p = getelementptr i8, ptr addrspace(3) @tile, i32 %i
        store volatile i8 1, ptr addrspace(3) %p
        ret void
    }";

/// Only CDNA has this matrix instruction.
const CANNOT_SELECT: &str = "
    define amdgpu_kernel void @foreign(ptr addrspace(1) %out, float %x) {
        %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(
            float %x, float %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
        store <4 x float> %r, ptr addrspace(1) %out
        ret void
    }";

fn failure(ir: &str) -> Error {
    match try_compile(ir, OptLevel::Full, Output::Object) {
        Err(CompileError::Llvm(error)) => error,
        other => panic!("expected an error from LLVM, got {other:?}"),
    }
}

#[test]
fn emits_a_version_5_object_for_the_target() {
    let object = object(STORE);
    assert_eq!(object[..4], *b"\x7fELF");
    // From AMDGPUUsage: ELFOSABI_AMDGPU_HSA, ELFABIVERSION_AMDGPU_HSA_V5, and gfx1100 in e_flags.
    assert_eq!((object[7], object[8], object[48]), (64, 3, 0x41));
}

#[test]
fn text_outputs_are_plain_text() {
    let assembly = text(STORE, OptLevel::Full, Output::Assembly);
    assert!(assembly.contains("global_store_b32") && assembly.contains(".wavefront_size: 32"));
    let ir = text(STORE, OptLevel::Full, Output::LlvmIr);
    assert!(ir.contains("define amdgpu_kernel void @store"));
    assert!(!assembly.contains('\0') && !ir.contains('\0'));
}

#[test]
fn an_optimised_kernel_lists_no_hidden_argument_that_it_does_not_use() {
    let assembly = text(STORE, OptLevel::Full, Output::Assembly);
    assert!(!assembly.contains("hidden_"), "{assembly}");
}

#[test]
fn no_kernel_asks_for_hostcall_or_a_heap() {
    let ir = "
        define amdgpu_kernel void @indirect(ptr %callee) {
            call void %callee()
            ret void
        }";
    for level in [OptLevel::None, OptLevel::Full] {
        let assembly = text(ir, level, Output::Assembly);
        assert!(assembly.contains("hidden_block_count_x"), "{assembly}");
        assert!(!assembly.contains("hidden_hostcall") && !assembly.contains("hidden_heap"));
    }
}

#[test]
fn copies_and_fills_call_no_library() {
    let ir = "
        define amdgpu_kernel void @copy(ptr noalias %to, ptr noalias %from, i64 %n) {
        entry:
            call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
            br label %fill
        fill:
            %i = phi i64 [0, %entry], [%next, %fill]
            %p = getelementptr i8, ptr %from, i64 %i
            store i8 0, ptr %p
            %next = add i64 %i, 1
            %more = icmp ult i64 %next, %n
            br i1 %more, label %fill, label %done
        done:
            ret void
        }";
    let assembly = text(ir, OptLevel::Full, Output::Assembly);
    assert!(assembly.contains("_store_") && !assembly.contains("s_swappc"));
}

#[test]
fn a_function_is_not_mistaken_for_its_namesake_in_a_library() {
    // The name is that of OpenCL's pow(float, float), whose result here would be 1.
    let ir = "
        define float @_Z3powff(float %x, float %y) {
            ret float 4.0
        }
        define amdgpu_kernel void @caller(ptr addrspace(1) %out, float %x) {
            %r = call float @_Z3powff(float %x, float 0.0)
            store float %r, ptr addrspace(1) %out
            ret void
        }";
    let optimised = text(ir, OptLevel::Full, Output::LlvmIr);
    assert!(optimised.contains("store float 4.0"), "{optimised}");
    assert!(!optimised.contains("_Z3powff"), "{optimised}");
}

/// A function that all callers can see saves no register, not even those that the ABI has it save.
#[test]
fn a_caller_keeps_nothing_in_a_register_that_its_callee_overwrites() {
    let ir = r#"
        define void @callee() noinline norecurse {
            call void asm sideeffect "; overwrites", "~{v40},~{s34},~{s35}"()
            ret void
        }
        define amdgpu_kernel void @caller(ptr addrspace(1) %at) {
            %kept = load volatile i32, ptr addrspace(1) %at
            notail call void @callee()
            store volatile i32 %kept, ptr addrspace(1) %at
            ret void
        }"#;
    let assembly = text(ir, OptLevel::Full, Output::Assembly);
    let (callee, caller) = assembly.split_once("\ncaller:").unwrap();
    assert!(!callee.contains("v40"), "{callee}");
    assert!(
        !caller.contains("v40") && !caller.contains("s[34:35]"),
        "{caller}"
    );
}

#[test]
fn too_much_lds_is_an_error() {
    let Error::Diagnosed(message) = failure(LDS_OVERFLOW) else {
        panic!("not diagnosed");
    };
    assert!(message.starts_with("local memory (65540)"), "{message}");
}

#[test]
fn bad_inline_assembly_is_an_error() {
    let error = failure(
        r#"define amdgpu_kernel void @k() {
            call void asm sideeffect "s_no_such_thing", ""()
            ret void
        }"#,
    );
    assert!(matches!(error, Error::Diagnosed(_)), "{error:?}");
}

#[test]
fn a_fatal_error_is_an_error() {
    let error = failure(CANNOT_SELECT);
    assert!(matches!(&error, Error::Fatal(message) if message.contains("Cannot select")));
}

#[test]
fn invalid_ir_is_an_error() {
    let error = failure(
        "define amdgpu_kernel void @k() {
            %x = add i32 %y, 1
            %y = add i32 %x, 1
            ret void
        }",
    );
    assert!(matches!(&error, Error::InvalidIr(message) if message.contains("dominate")));
}

#[test]
fn a_failure_or_panic_in_build_is_an_error() {
    let compile = |build: fn() -> Result<(), u8>| {
        llvm_zluda::compile(gfx1100(), OptLevel::Full, Output::Object, move |_, _| {
            build()
        })
    };
    assert_eq!(compile(|| Err(3)), Err(CompileError::Build(3)));
    assert_eq!(
        compile(|| panic!("a bug")),
        Err(Error::Panic("a bug".into()).into())
    );
}

#[test]
fn threads_keep_compiling_amid_failures() {
    let expected = object(STORE);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..3 {
                    assert!(matches!(failure(CANNOT_SELECT), Error::Fatal(_)));
                    assert!(matches!(failure(LDS_OVERFLOW), Error::Diagnosed(_)));
                    assert_eq!(object(STORE), expected);
                }
            });
        }
    });
}

#[test]
fn an_unoptimised_byte_swap_copies_whole_registers() {
    let ir = "
        define i64 @swap(i64 %x) {
            %y = call i64 @llvm.bswap.i64(i64 %x)
            ret i64 %y
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %x) {
            %y = call i64 @swap(i64 %x)
            store i64 %y, ptr addrspace(1) %p
            ret void
        }";
    let assembly = text(ir, OptLevel::None, Output::Assembly);
    assert!(assembly.contains("v_perm_b32") && !assembly.contains("v_mov_b16"));
}
