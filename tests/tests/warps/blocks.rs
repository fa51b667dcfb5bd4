//! Blocks of every shape fall into warps as CUDA's do, whatever the width of the GPU's waves.

use zluda_tests::{Check, Context, Result, Shape, api::*, output};

use crate::HEADER;

const SHAPES: [[u32; 3]; 16] = [
    [1, 1, 1],
    [31, 1, 1],
    [33, 1, 1],
    [48, 1, 1],
    [96, 1, 1],
    [512, 1, 1],
    [1024, 1, 1],
    [1, 65, 1],
    [5, 7, 1],
    [24, 20, 1],
    [32, 3, 1],
    [32, 32, 1],
    [1, 1, 33],
    [3, 5, 7],
    [8, 8, 8],
    [4, 4, 63],
];
const BLOCKS: u32 = 2;
const FIELDS: usize = 16;

/// Each thread reports at the place that its `%tid` gives it. `prologue` comes first.
fn survey(prologue: &str) -> String {
    format!(
        "{HEADER}.entry survey(.param .u64 out) {{
            .shared .u32 ranks[1024];
            .reg .b32 r<{FIELDS}>, rank, threads, left, members, x, at;
            .reg .b64 to;
            .reg .pred third;
            {prologue}
            mov.u32 r0, %tid.x; mov.u32 r1, %tid.y; mov.u32 r2, %tid.z;
            mov.u32 r3, %ntid.x; mov.u32 r4, %ntid.y; mov.u32 r5, %ntid.z;
            mad.lo.u32 rank, r2, r4, r1; mad.lo.u32 rank, rank, r3, r0;
            mul.lo.u32 threads, r3, r4; mul.lo.u32 threads, threads, r5;
            and.b32 left, rank, -32; sub.u32 left, threads, left;
            shl.b32 members, -1, left; not.b32 members, members;

            mov.u32 r6, %laneid; mov.u32 r7, %warpid; mov.u32 r8, %lanemask_lt;
            activemask.b32 r9;
            rem.u32 x, rank, 3; setp.eq.u32 third, x, 0;
            vote.sync.ballot.b32 r10, third, members;
            shfl.sync.idx.b32 r11, rank, 0, 31, members;
            redux.sync.add.u32 r12, rank, members;
            match.any.sync.b32 r13, x, members;
            mov.u32 at, ranks; mad.lo.u32 x, rank, 4, at; st.shared.u32 [x], rank;
            bar.red.popc.u32 r14, 0, third;
            add.u32 x, rank, 32; rem.u32 x, x, threads; mad.lo.u32 x, x, 4, at;
            ld.shared.u32 r15, [x];

            mov.u32 x, %ctaid.x; mad.lo.u32 x, x, threads, rank;
            ld.param.u64 to, [out]; mad.wide.u32 to, x, {FIELDS} * 4, to;
            st.v4.u32 [to], {{r0, r1, r2, r3}}; st.v4.u32 [to+16], {{r4, r5, r6, r7}};
            st.v4.u32 [to+32], {{r8, r9, r10, r11}}; st.v4.u32 [to+48], {{r12, r13, r14, r15}};
        }}"
    )
}

fn expected([width, height, depth]: [u32; 3], rank: u32) -> [u32; FIELDS] {
    let (threads, lane) = (width * height * depth, rank % 32);
    let warp = rank - lane..threads.min(rank - lane + 32);
    let mask = |test: &dyn Fn(u32) -> bool| {
        let passing = warp.clone().filter(|&other| test(other));
        passing.map(|other| 1 << (other % 32)).sum()
    };
    [
        rank % width,
        rank / width % height,
        rank / width / height,
        width,
        height,
        depth,
        lane,
        rank / 32,
        (1 << lane) - 1,
        mask(&|_| true),
        mask(&|other| other % 3 == 0),
        warp.start,
        warp.clone().sum(),
        mask(&|other| other % 3 == rank % 3),
        threads.div_ceil(3),
        (rank + 32) % threads,
    ]
}

/// Gives the kernel's limit on the threads of a block, and checks that it holds.
fn check(prologue: &str) -> Result<u32> {
    let context = Context::new()?;
    let function = context.load(survey(prologue))?.function("survey")?;
    let attribute = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    // SAFETY: The function is alive, and the pointer is to a local.
    let limit = output(|limit| unsafe { cuFuncGetAttribute(limit, attribute, function.0) })? as u32;

    for block in SHAPES {
        let threads: u32 = block.iter().product();
        let out = context.upload(&vec![u32::MAX; (BLOCKS * threads) as usize * FIELDS])?;
        let shape = Shape {
            block,
            ..Shape::linear(BLOCKS, 0)
        };
        let launched = function.launch(shape, &[&out]);
        if threads > limit {
            assert_eq!(launched, CUDA_ERROR_INVALID_VALUE.check(), "{block:?}");
            continue;
        }
        launched?;
        for (found, index) in out.download::<u32>()?.chunks(FIELDS).zip(0..) {
            let rank = index % threads;
            assert_eq!(found, expected(block, rank), "thread {rank} of {block:?}");
        }
    }
    Ok(limit)
}

#[test]
fn of_warps_that_meet_only_at_the_blocks_barrier() -> Result {
    assert_eq!(check("")?, 1024);
    Ok(())
}

#[test]
fn of_warps_that_use_a_numbered_barrier() -> Result {
    assert!(check("bar.sync 1, 32;")? >= 512);
    Ok(())
}
