//! Cooperative launches.

use crate::support::*;

/// Each block counts itself, waits for all the others, and stores the count and whether it has a
/// workspace, which it asks a callee for.
const RENDEZVOUS: &str = "
.func (.reg .u32 any) workspace() {
    .reg .u32 high, low;
    mov.u32 high, %envreg1;
    mov.u32 low, %envreg2;
    or.b32 any, high, low;
}
.visible .entry rendezvous(.param .u64 results, .param .u8 odd) {
    .reg .u64 p;
    .reg .u32 blocks, seen, block, any;
    .reg .pred c;
    ld.param.u64 p, [results];
    mov.u32 blocks, %nctaid.x;
    mov.u32 block, %ctaid.x;
    mov.u32 seen, %tid.x;
    setp.ne.u32 c, seen, 0;
    @c bra JOIN;
    red.global.add.u32 [p], 1;
WAIT:
    ld.acquire.gpu.u32 seen, [p];
    setp.lt.u32 c, seen, blocks;
    @c bra WAIT;
    call (any), workspace;
    min.u32 any, any, 1;
    mad.wide.u32 p, block, 8, p;
    st.global.v2.u32 [p+8], {seen, any};
JOIN:
    bar.sync 0;
}";

const THREADS: u32 = 512;

fn launch(
    function: &Function,
    [blocks, shared]: [u32; 2],
    results: &Buffer,
    stream: CUstream,
) -> CUresult {
    let (mut address, mut odd) = (results.address, 0_u8);
    let mut arguments = [(&raw mut address).cast(), (&raw mut odd).cast()];
    let (function, arguments) = (function.0, arguments.as_mut_ptr());
    code!(cuLaunchCooperativeKernel(
        function, blocks, 1, 1, THREADS, 1, 1, shared, stream, arguments
    ))
}

#[test]
fn as_many_blocks_as_the_occupancy_says_run_at_once_and_no_more() -> Result {
    let context = Context::new()?;
    let function = context
        .load(format!("{HEADER}{RENDEZVOUS}"))?
        .function("rendezvous")?;
    if attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0 {
        assert_eq!(
            launch(&function, [1, 0], &context.upload(&[0_u32; 4])?, null_mut()),
            CUDA_ERROR_NOT_SUPPORTED
        );
        return Ok(());
    }
    // Threads bound the first, and shared memory the second.
    for shared in [0, 30_000] {
        let each = get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks,
            function.0,
            THREADS as i32,
            shared as usize
        ));
        let blocks = (each * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) as u32;
        let results = context.upload(&vec![[0_u32; 2]; 1 + blocks as usize])?;
        let run = |blocks| launch(&function, [blocks, shared], &results, null_mut());
        assert_eq!(run(blocks + 1), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
        assert_eq!(run(blocks), CUDA_SUCCESS);
        assert_eq!(
            results.download::<[u32; 2]>()?[1..],
            vec![[blocks, 1]; blocks as usize]
        );
    }
    Ok(())
}

#[test]
fn an_ordinary_launch_has_no_workspace() -> Result {
    let context = Context::new()?;
    let function = context
        .load(format!("{HEADER}{RENDEZVOUS}"))?
        .function("rendezvous")?;
    let results = context.upload(&[0_u32, 0, 7, 7])?;
    function.launch(Shape::linear(1, 1), &[&results, &0_u8])?;
    assert_eq!(results.download::<u32>()?, [1, 0, 1, 0]);
    Ok(())
}

#[test]
fn destroying_a_stream_after_a_cooperative_launch_waits_for_no_other() {
    isolated(&[], || {
        let context = Context::new()?;
        let module = context.load(format!("{HEADER}{RENDEZVOUS}"))?;
        let (function, results) = (module.function("rendezvous")?, context.upload(&[0_u32; 4])?);
        let used = stream(CU_STREAM_NON_BLOCKING);
        let expected = match attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) {
            0 => CUDA_ERROR_NOT_SUPPORTED,
            _ => CUDA_SUCCESS,
        };
        assert_eq!(launch(&function, [1, 0], &results, used), expected);
        context.synchronize()?;
        let _gate = gate(stream(CU_STREAM_NON_BLOCKING));
        code!(cuStreamDestroy_v2(used)).check()
    });
}

/// In each of two rounds, every thread counts itself, waits for the grid, and adds up the count.
const ROUNDS: &str = "
.extern .func (.param .b64 result) cudaCGGetIntrinsicHandle(.param .b32 scope);
.extern .func (.param .b32 result) cudaCGSynchronize(.param .b64 handle, .param .b32 flags);
.visible .entry rounds(.param .u64 results, .param .u8 odd) {
    .reg .u64 p, end;
    .reg .u32 seen;
    .reg .pred c;
    .param .b64 grid;
    .param .b32 scope, flags, status;
    ld.param.u64 p, [results];
    add.u64 end, p, 16;
    st.param.b32 [scope], 1;
    st.param.b32 [flags], 0;
    call (grid), cudaCGGetIntrinsicHandle, (scope);
ROUND:
    red.global.add.u32 [p], 1;
    call (status), cudaCGSynchronize, (grid, flags);
    ld.global.u32 seen, [p];
    red.global.add.u32 [p+4], seen;
    add.u64 p, p, 8;
    setp.ne.u64 c, p, end;
    @c bra ROUND;
}";

/// What nvJitLink makes of `ptx` and `libcudadevrt.a`, without the machine code's bytes.
fn linked_with_device_runtime(ptx: &str) -> Vec<u8> {
    const NAMES: &str = "\0.nv_debug_ptx_txt.1\0.text.cudaCGSynchronize\0";
    let mut file = vec![0; 5 * 64];
    file[..9].copy_from_slice(b"\x7fELF\x02\x01\x01\x41\x08");
    (file[18], file[40]) = (190, 64);
    file[58..63].copy_from_slice(&[64, 0, 4, 0, 1]);
    let (program_bits, strings) = (1, 3);
    let sections = [
        (0, strings, NAMES),
        (1, program_bits, ptx),
        (21, program_bits, ""),
    ];
    for (index, (name, kind, data)) in sections.into_iter().enumerate() {
        let (header, offset) = (128 + 64 * index, file.len());
        (file[header], file[header + 4]) = (name, kind);
        file[header + 24..][..8].copy_from_slice(&offset.to_le_bytes());
        file[header + 32..][..8].copy_from_slice(&data.len().to_le_bytes());
        file.extend(data.as_bytes());
    }
    file
}

mod zluda {
    use super::*;

    #[test]
    fn a_cubin_that_was_linked_with_the_device_runtime_has_the_grids_barrier() -> Result {
        const BLOCKS: u32 = 3;
        let context = Context::new()?;
        let cubin = linked_with_device_runtime(&format!("{HEADER}{ROUNDS}"));
        let function = context.load(cubin)?.function("rounds")?;
        let results = context.upload(&[0_u32; 4])?;
        let code = launch(&function, [BLOCKS, 0], &results, null_mut());
        if attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0 {
            assert_eq!(code, CUDA_ERROR_NOT_SUPPORTED);
            return Ok(());
        }
        code.check()?;
        let all = BLOCKS * THREADS;
        assert_eq!(results.download::<[u32; 2]>()?, [[all, all * all]; 2]);
        Ok(())
    }
}
