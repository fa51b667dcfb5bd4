//! The launches of CUDA 3.

use crate::support::*;

/// Each thread adds `weight` to the first word, and stores `x` and its shared memory's size.
const KERNEL: &str = "
.global .texref unused;
.visible .entry tally(.param .u64 results, .param .u32 weight, .param .f32 x) {
    .reg .u64 p;
    .reg .b32 w, value, bytes;
    ld.param.u64 p, [results];
    ld.param.u32 w, [weight];
    ld.param.b32 value, [x];
    mov.u32 bytes, %dynamic_smem_size;
    red.global.add.u32 [p], w;
    st.global.b32 [p+4], value;
    st.global.b32 [p+8], bytes;
}";

#[test]
fn a_function_keeps_its_shape_and_arguments_for_each_launch() -> Result {
    let context = Context::new()?;
    let module = context.load(format!("{HEADER}{KERNEL}"))?;
    let (function, results) = (module.function("tally")?.0, context.upload(&[0_u32; 3])?);
    let reference = get!(|reference| cuModuleGetTexRef(reference, module.0, c"unused".as_ptr()));
    let mut address = results.address;
    ok!(cuFuncSetBlockShape(function, 5, 2, 1));
    ok!(cuFuncSetSharedSize(function, 64));
    ok!(cuParamSetf(function, 12, 1.5));
    ok!(cuParamSetv(function, 0, (&raw mut address).cast(), 8));
    ok!(cuParamSeti(function, 8, 1));
    ok!(cuParamSetSize(function, 16));
    ok!(cuParamSetTexRef(function, -1, reference));

    ok!(cuLaunch(function));
    ok!(cuLaunchGrid(function, 3, 2));
    ok!(cuParamSeti(function, 8, 100));
    ok!(cuLaunchGridAsync(function, 1, 2, null_mut()));
    assert_eq!(
        results.download::<u32>()?,
        [10 + 60 + 2000, 1.5_f32.to_bits(), 64]
    );

    for code in [
        code!(cuFuncSetBlockShape(function, 1024, 2, 1)),
        code!(cuFuncSetSharedSize(function, 1 << 30)),
        code!(cuParamSetSize(function, 1 << 20)),
        code!(cuParamSeti(function, -4, 0)),
        code!(cuParamSetf(function, 1 << 20, 0.0)),
        code!(cuParamSetv(function, 0, null_mut(), 8)),
        code!(cuParamSetTexRef(function, 3, reference)),
        code!(cuLaunchGrid(function, 0, 1)),
        code!(cuLaunchGridAsync(function, 1, -1, null_mut())),
    ] {
        assert_eq!(code, CUDA_ERROR_INVALID_VALUE);
    }
    gives!(cuLaunch(null_mut()), CUDA_ERROR_INVALID_HANDLE);
    Ok(())
}
