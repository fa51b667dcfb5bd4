//! The report of a fault, without the sanitizer.

use crate::support::*;

/// `scale<float>(float*)`, in which a thread stores at its number in a block of 8 × 8.
const SCALE: &str = r#".version 8.0
.target sm_80
.address_size 64
.visible .entry _Z5scaleIfEvPT_(.param .u64 out)
{
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    .loc 1 20 3
    ld.param.u64 %rd0, [out];
    mov.u32 %r0, %tid.x;
    mov.u32 %r1, %tid.y;
    mov.u32 %r2, %ctaid.x;
    mad.lo.u32 %r3, %r1, 8, %r0;
    mul.lo.u32 %r3, %r3, %r2;
    mad.wide.u32 %rd1, %r3, 4, %rd0;
    .loc 1 21 5
    .loc 2 9 1, function_name outer, inlined_at 1 21 5
    .loc 2 4 7, function_name inner, inlined_at 2 9 1
    st.global.u32 [%rd1], %r3;
    .loc 1 22 1
    ret;
}
.file 1 "/src/scale.cu"
.file 2 "/src/\033[2Jstore.h"
.section .debug_str { outer: .b8 111, 0 inner: .b8 105, 0 }
"#;

const GRID: Shape = Shape {
    grid: [2, 1, 1],
    block: [8, 8, 1],
    shared_bytes: 0,
};

/// Runs the kernel on the address that `prepare` gives, and returns the report.
fn report(ptx: &str, prepare: fn() -> u64) -> String {
    isolated(&[("ZLUDA_DEVICE", &"sim")], || {
        let context = Context::new()?;
        let (module, address) = (context.load(ptx)?, prepare());
        let kernel = module.function("_Z5scaleIfEvPT_")?;
        expect_illegal_access();
        let outcome = kernel.launch(GRID, &[&address]);
        let outcome = outcome.and_then(|()| context.synchronize());
        assert_eq!(outcome.unwrap_err().code, CUDA_ERROR_ILLEGAL_ADDRESS);
        Ok(())
    })
}

#[track_caller]
fn assert_has(report: &str, parts: &[&str]) {
    for part in parts {
        assert!(report.contains(part), "no `{part}` in:\n{report}");
    }
}

#[test]
fn a_fault_names_its_kernel_thread_lines_and_allocation() {
    // The last thread of the second block is the only one outside, by 3 bytes.
    let report = report(SCALE, || allocate(63 * 4 - 3));
    let place = "  in block (1, 0, 0) of void scale<float>(float*)
  write by thread (7, 7, 0)
    at /src/\\u{1b}[2Jstore.h:4:7
    from /src/\\u{1b}[2Jstore.h:9:1
    from /src/scale.cu:21:5
    PTX line 19 of <ptx>: st.global.u32 [%rd1], %r3\n";
    let access = "zluda: out-of-bounds: a 4-byte write at global address 0x";
    let object = " is 3 bytes past the end of the 249-byte allocation at 0x";
    assert_has(&report, &[access, object, place]);
}

#[test]
fn ptx_without_loc_still_has_its_own_line() {
    let is_debug = |line: &str| {
        [".loc", ".file", ".section"]
            .iter()
            .any(|it| line.contains(it))
    };
    let lines = SCALE.lines().map(|it| if is_debug(it) { "" } else { it });
    let report = report(&Vec::from_iter(lines).join("\n"), || allocate(256) - 8);
    let place = "  write by thread (0, 0, 0)\n    PTX line 19 of <ptx>: st.global.u32";
    assert_has(
        &report,
        &["is 8 bytes before the 256-byte allocation", place],
    );
}

#[test]
fn freed_memory_is_told_from_memory_that_never_was() {
    let report = report(SCALE, || {
        let address = allocate(256);
        ok!(cuMemFree_v2(address));
        address
    });
    let object = "is at offset 0 of the freed 256-byte allocation";
    assert_has(&report, &["zluda: use-after-free: ", object]);
}
