//! Which instructions fail their module, which only their kernel, and which neither. Each verdict on
//! validity is that of `ptxas`.

use zluda_tests::{
    Context, Result,
    api::{CUDA_ERROR_INVALID_PTX, CUDA_ERROR_NOT_SUPPORTED},
};

const VALID: &[&str] = &[
    "mma.row.m16n8k8.col.aligned.sync.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, R1, {0f00000000, 0f3f800000, r0, r1}",
    "mma.sync.aligned.m8n8k16.row.col.satfinite.s32.u8.s8.s32 R2, R1, R1, {0, 0}",
    "mma.sync.aligned.m8n8k4.row.col.rz.f64.f64.f64.f64 {d0, d1}, {d0}, {d1}, {d0, d1}",
    "wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 R2, R1, R1, R2",
    "wmma.load.c.sync.aligned.row.m8n8k32.shared::cta.s32 R2, [tile+32], r0",
    "wmma.store.d.sync.aligned.col.m8n8k32.shared.s32 [r0], R2",
    "ldmatrix.sync.aligned.x2.trans.m8n8.shared::cta.b16 R2, [r0+16]",
    "ldmatrix.sync.aligned.m8n8.x1.b16 R1, [tile+16]",
    "stmatrix.sync.aligned.m8n8.x4.shared.b16 [tile], R4",
];

const INVALID: &[&str] = &[
    "mma.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.row.col.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n08k8.row.col.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m0n0k0.row.col.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.col.row.f32.f16.f16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.bf16.f32 R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f16 R4, R2, R1, R2",
    "mma.sync.aligned.m16n8k8.row.col.f16.bf16.bf16.f16 R2, R2, R1, R2",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32.ftz R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32.rn R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32.satfinite R4, R2, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R4, R1, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, r0, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, {d0}, R4",
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R2, R1",
    "mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f32 R4, R2, R2, R8",
    "mma.sync.aligned.m8n8k32.row.col.s32.u4.u8.s32 R2, R1, R2, R2",
    "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32 R2, R1, R1, R2",
    "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32.xor.popc R2, R1, R1, R2",
    "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 R4, R2, R2, R4, r0, 4",
    "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 R4, R2, R2, R4, r0, r1",
    "mma.sp.sync.aligned.m16n8k64.row.col.s32.s8.s8.s32 R4, R4, R4, R4, r0, 1",
    "mma.sp.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 R4, R1, R1, R4, r0, 0",
    "wmma.sync.aligned.row.m8n8k32.s32 R2, [d0]",
    "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f16.f16.f32 R8, R8, R8, R8",
    "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32.satfinite R8, R8, R8, R8",
    "wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8.u8.s32 R8, R2, R2, R8",
    "wmma.mma.sync.aligned.row.row.m8n8k32.s32.u4.u4.s32 R2, R1, R1, R2",
    "wmma.load.c.sync.row.m8n8k32.s32 R2, [d0]",
    "wmma.load.d.sync.aligned.row.m8n8k32.s32 R2, [d0]",
    "wmma.load.a.sync.aligned.col.m8n8k32.s4 R1, [d0]",
    "wmma.load.a.sync.aligned.row.m16n16k16.f32 R8, [d0]",
    "wmma.load.c.sync.aligned.row.m8n8k32.local.s32 R2, [d0]",
    "wmma.load.c.sync.aligned.row.m8n8k32.s32 R2, [d0], d1",
    "wmma.store.c.sync.aligned.row.m8n8k32.s32 [d0], R2",
    "ldmatrix.sync.aligned.m8n8.b16 R1, [d0]",
    "ldmatrix.sync.aligned.m8n8.x3.b16 {r0, r1, r2}, [d0]",
    "ldmatrix.sync.aligned.m8n8.x1.b8 R1, [d0]",
    "ldmatrix.sync.aligned.m8n8.x1.global.b16 R1, [d0]",
    "ldmatrix.sync.aligned.m8n8.x1.b16 r0, [d0]",
    "stmatrix.sync.aligned.m8n8.x4.b16 [d0], R2",
    "movmatrix.sync.aligned.m8n8.b16 r0, r1",
];

/// With a target that has them.
const LATER: &[(&str, &str)] = &[
    ("sm_90a", "wgmma.fence.sync.aligned"),
    (
        "sm_90a",
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 R4, d0, d1, 1, 1, 1, 0, 0",
    ),
    ("sm_100a", "tcgen05.ld.sync.aligned.32x32b.x2.b32 R2, [r2]"),
    (
        "sm_100a",
        "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 R2, [r0]",
    ),
    (
        "sm_100a",
        "ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b6x16_p32 R1, [r0]",
    ),
    (
        "sm_100a",
        "stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [r0], R1",
    ),
    (
        "sm_120a",
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32 R4, R4, R2, R4",
    ),
    (
        "sm_120a",
        "mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 \
         R4, R4, R2, R4, r0, {0, 0}, r1, {0, 0}",
    ),
];

/// The instruction is on line 6, in the kernel `test`. `R2` stands for `{r0, r1}`, and so on.
fn module(version: &str, target: &str, instruction: &str) -> String {
    let expand = |text: String, count: usize| {
        let registers: Vec<_> = (0..count).map(|n| format!("r{n}")).collect();
        text.replace(
            &format!("R{count}"),
            &format!("{{{}}}", registers.join(", ")),
        )
    };
    let instruction = [1, 2, 4, 8]
        .into_iter()
        .fold(instruction.to_owned(), expand);
    format!(
        ".version {version}
        .target {target}
        .address_size 64
        .visible .entry test() {{
        .reg .b32 r<8>; .reg .b64 d<2>; .shared .align 32 .b8 tile[1024];
        {instruction};
        }}
        .visible .entry other() {{ ret; }}"
    )
}

#[test]
fn unusual_spellings_compile() -> Result {
    let context = Context::new()?;
    for instruction in VALID {
        context
            .load(module("9.0", "sm_90", instruction))?
            .function("test")?;
    }
    let unaligned = "wmma.load.c.sync.row.m16n16k16.f32 R8, [d0]";
    context
        .load(module("6.2", "sm_70", unaligned))?
        .function("test")?;
    Ok(())
}

#[test]
fn invalid_forms_fail_the_module_with_their_line() -> Result {
    let context = Context::new()?;
    for instruction in INVALID {
        let Err(error) = context.load(module("9.0", "sm_90", instruction)) else {
            panic!("`{instruction}` was accepted");
        };
        assert_eq!(error.code, CUDA_ERROR_INVALID_PTX, "{instruction}");
        assert!(error.log.contains(":6:"), "{}", error.log);
    }
    Ok(())
}

#[test]
fn forms_that_we_lack_fail_only_their_kernel() -> Result {
    let context = Context::new()?;
    let later = LATER
        .iter()
        .map(|(target, text)| module("9.0", target, text));
    let removed = "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32.satfinite R8, R8, R8, R8";
    for text in later.chain([module("6.4", "sm_75", removed)]) {
        let module = context.load(&text)?;
        module.function("other")?;
        let code = module.function("test").err().map(|error| error.code);
        assert_eq!(code, Some(CUDA_ERROR_NOT_SUPPORTED), "{text}");
    }
    Ok(())
}
