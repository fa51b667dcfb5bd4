//! Which kernels keep two warps in a wave of 64 lanes.

use llvm_zluda::{OptLevel, Target};
use ptx::{
    Error,
    ir::WarpLayout::{self, Alone, Paired, Whole},
    passes::Pipeline,
};

use crate::support::{HEADER, after_passes};

/// `body` has the thread's number in `t`, a parameter in `n`, and pointers in `far` and `near`.
fn layout_on(target: &str, directive: &str, body: &str) -> ptx::Result<WarpLayout> {
    let text = format!(
        "{HEADER}
        .func meet() {{ bar.sync 0; }}
        .func put(.reg .b64 to) {{ st.u32 [to], 1; }}
        .func descend(.reg .b32 depth) {{
            .reg .pred p; .reg .b32 less;
            bar.sync 0; setp.ne.u32 p, depth, 0; sub.u32 less, depth, 1;
            @p call descend, (less);
        }}
        .entry k(.param .u64 a, .param .u32 b) {directive} {{
            .shared .u32 near[64];
            .reg .b32 t, n, i, x; .reg .b64 far; .reg .pred p, q;
            mov.u32 t, %tid.x; ld.param.u64 far, [a]; ld.param.u32 n, [b];
            {body}
        }}"
    );
    let pipeline = Pipeline::new(OptLevel::Full).for_target(Target::find(target).unwrap());
    Ok(after_passes(&text, &pipeline)?.warps)
}

#[track_caller]
fn check(expected: WarpLayout, bodies: &[&str]) {
    for body in bodies {
        assert_eq!(layout_on("gfx90a", "", body), Ok(expected), "{body}");
        assert_eq!(layout_on("gfx1100", "", body), Ok(Whole), "{body}");
    }
}

#[test]
fn barriers_that_both_warps_reach_together_keep_the_pair() {
    check(
        Paired,
        &[
            "bar.sync 0; bar.sync 3; call meet;",
            "setp.lt.u32 p, t, 32; @p st.shared.u32 [near], t; bar.sync 0;",
            "setp.ge.u32 p, t, n; @p ret; bar.sync 0; bar.sync 0;",
            "setp.eq.u32 p, n, 0; @p bar.sync 0; bar.sync 0;",
            "setp.lt.u32 p, t, 128; @p barrier.sync 0; @!p barrier.sync 0;",
            "bar.sync 0; ld.shared.u32 x, [near]; setp.eq.u32 p, x, 0; @p bar.sync 0; bar.sync 0;",
            "mov.u32 i, t; L: add.u32 i, i, 64; setp.lt.u32 p, i, n; @p bra L; bar.sync 0;",
            "mov.u32 i, n; L: setp.lt.u32 q, t, i; @q st.shared.u32 [near], t; bar.sync 0;
         shr.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra L; bar.sync 0;",
            "mov.u32 i, t; L: bar.sync 0; add.u32 i, i, 64; setp.lt.u32 p, i, n; @p bra L;
         st.global.u32 [far], i;",
            "L: setp.lt.u32 q, t, n; bar.red.or.pred p, 0, q; @p bra L; bar.sync 0;",
            "barrier.cluster.arrive; barrier.cluster.wait;",
        ],
    );
}

#[test]
fn exchanges_and_waits_for_other_blocks_keep_the_pair() {
    check(Paired, &[
        "setp.lt.u32 p, t, 32; @p shfl.sync.idx.b32 x, t, 0, 31, -1; @!p shfl.sync.idx.b32 x, t, 1, 31, -1;",
        "ld.global.u32 x, [far]; L: mov.u32 i, x; add.u32 x, x, t; atom.global.cas.b32 x, [far], i, x;
         setp.ne.u32 p, x, i; @p bra L;",
        "bar.sync 0; setp.ne.u32 q, t, 0; @q bra E; red.global.add.u32 [far], 1;
         L: ld.acquire.gpu.u32 x, [far]; setp.lt.u32 p, x, n; @p bra L;
         E: bar.sync 0; st.global.u32 [far+4], t;",
    ]);
}

#[test]
fn barriers_that_a_warp_may_reach_alone_part_the_pair() {
    check(
        Alone,
        &[
            "bar.sync 1, 64;",
            "bar.arrive 1, 64;",
            "barrier.cluster.arrive; st.global.u32 [far], t; barrier.cluster.wait;",
            "setp.lt.u32 p, t, 96; @p barrier.sync 0; @!p barrier.sync 0;",
            "mov.u32 x, %warpid; setp.eq.u32 p, x, 0; @p call meet; bar.sync 0;",
            "mov.u32 x, %tid.y; setp.eq.u32 p, x, 0; @p bar.sync 0; bar.sync 0;",
            "setp.eq.u32 q, t, n; vote.sync.any.pred p, q, -1; @p bar.sync 0; bar.sync 0;",
            "shr.u32 i, t, 5; L: bar.sync 0; sub.u32 i, i, 1; setp.ge.s32 p, i, 0; @p bra L; bar.sync 0;",
            "shr.u32 x, t, 5; call descend, (x); bar.sync 0;",
            "setp.lt.u32 p, t, 32; @p bra G; bar.sync 0; ret; G: st.shared.u32 [near], t;",
        ],
    );
}

#[test]
fn any_write_to_shared_memory_before_an_exit_parts_the_pair() {
    let leaving = |write| format!("setp.lt.u32 p, t, 32; @p bra G; bar.sync 0; ret; G: {write};");
    for write in [
        "cvta.shared.u64 far, near; st.u32 [far], t",
        "st.u32 [near], t",
        "cvta.shared.u64 far, near; red.add.u32 [far], 1",
        "cvta.shared.u64 far, near; call put, (far)",
        "wmma.store.d.sync.aligned.row.m8n8k32.shared.s32 [near], {t, t}, 8",
        "cp.async.ca.shared.global [near], [far], 4, n",
    ] {
        check(Alone, &[&leaving(write)]);
    }
    // No generic address leads to shared memory here.
    check(
        Paired,
        &[&leaving("st.u32 [far], t"), &leaving("call put, (far)")],
    );
}

#[test]
fn waits_for_a_neighbour_part_the_pair() {
    check(Alone, &[
        "L: atom.global.exch.b32 x, [far], 1; setp.ne.u32 p, x, 0; @p bra L; st.global.u32 [far], 0;",
        "setp.lt.u32 q, t, 32; @q bra R; L: ld.volatile.shared.u32 x, [near]; setp.eq.u32 p, x, 0;
         @p bra L; ret; R: bar.warp.sync -1; st.shared.u32 [near], 1;",
    ]);
}

#[test]
fn the_declared_size_of_a_block_counts() {
    let layout = |directive, body| layout_on("gfx942", directive, body);
    assert_eq!(layout(".maxntid 32", "bar.sync 1, 32;"), Ok(Paired));
    assert_eq!(layout(".maxntid 1024", "bar.sync 1, 32;"), Ok(Alone));
    assert_eq!(layout(".reqntid 512", "bar.sync 1, 32;"), Ok(Alone));
    assert_eq!(layout(".reqntid 1024", "bar.sync 1, 1024;"), Ok(Paired));
    let Err(Error::Unsupported(refusal)) = layout(".reqntid 513", "bar.sync 1, 32;") else {
        panic!("a block of 513 threads was accepted");
    };
    assert!(refusal.to_string().contains("512 threads"), "{refusal}");
}
