//! Keeps the table of `docs/instructions.md` true to the opcodes and their decoders.

use std::{env, fmt::Write, fs};

use super::{instructions, lower, vocabulary};
use crate::ir::Op;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/instructions.md");
const MARK: &str = "<!-- The rest is generated. -->\n";

/// What we refuse, with an instruction that shows it. Each opcode without a decoder needs a line.
const GAPS: &[(&str, &str)] = &[
    (
        "atom.exch.b128 q, [d], q;",
        "`.b128` (`sm_90`): AMD GPUs have no such atomics",
    ),
    (
        "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, q;",
        "Cancelling clusters (`sm_100`)",
    ),
    (
        "cp.async.bulk.commit_group;",
        "Bulk and tensor copies (`sm_90`)",
    ),
    (
        "cvt.rs.f16x2.f32 r, r, r, r;",
        "Stochastic rounding and `.s2f6x2` (`sm_100a`)",
    ),
    (
        "fma.rn.oob.f16x2 r, r, r, r;",
        "`.oob`, which goes with tensor copies (`sm_90`)",
    ),
    (
        "ldmatrix.sync.aligned.m16n16.x1.trans.b8 {r, r}, [d];",
        "Tiles of bytes (`sm_100a`)",
    ),
    (
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f16.e2m1.e2m1.f16 {r, r}, {r, r, r, r}, {r, r}, {r, r};",
        "`.kind`: 4- and 6-bit floats, block scaling (`sm_120a`)",
    ),
    (
        "multimem.st.b32 [d], r;",
        "Memory that spans several GPUs (`sm_90`)",
    ),
    (
        "red.async.relaxed.cluster.mbarrier::complete_tx::bytes.add.u32 [d], r, [d];",
        "`.async` (`sm_90`)",
    ),
    ("redux.sync.min.f32 r, r, r;", "`.f32` (`sm_100a`)"),
    (
        "setmaxnreg.inc.sync.aligned.u32 64;",
        "Moving registers between warps (`sm_90a`)",
    ),
    (
        "st.async.mbarrier::complete_tx::bytes.u32 [d], r, [d];",
        "`.async` (`sm_90`), `.bulk` (`sm_100`)",
    ),
    (
        "stmatrix.sync.aligned.m16n8.x1.trans.b8 [d], {r};",
        "Tiles of bytes (`sm_100a`)",
    ),
    (
        "tcgen05.fence::before_thread_sync;",
        "The tensor cores and tensor memory of `sm_100a`",
    ),
    (
        "tensormap.replace.tile.rank.b1024.b32 [d], r;",
        "Descriptors of tensor copies (`sm_90a`)",
    ),
    (
        "tex.2dms.v4.f32.s32 {r, r, r, r}, [d, {r, r, r, r}];",
        "Multi-sample textures, depth comparisons, separate samplers",
    ),
    (
        "tld4.r.2d.v4.f32.f32 {r, r, r, r}, [d, {r, r}], {r, r}, r;",
        "Depth comparisons, separate samplers",
    ),
    (
        "wgmma.fence.sync.aligned;",
        "The asynchronous tensor cores of `sm_90a`",
    ),
];

fn table() -> String {
    let mut rows = String::from("| Opcode | Runs | What is refused |\n|---|---|---|\n");
    let mut counts = [0; 3];
    for opcode in vocabulary::opcodes() {
        let gap = GAPS
            .iter()
            .find(|(example, _)| example.split('.').next() == Some(opcode));
        let (kind, gap) = match (instructions::handler(opcode), gap) {
            (Some(_), None) => (0, ""),
            (Some(_), Some(&(_, gap))) => (1, gap),
            (None, Some(&(_, gap))) => (2, gap),
            (None, None) => panic!("`{opcode}` has no decoder, and no line in GAPS"),
        };
        counts[kind] += 1;
        let runs = ["Yes", "In part", "No"][kind];
        writeln!(rows, "| `{opcode}` | {runs} | {gap} |").unwrap();
    }
    let ([whole, part, none], (major, minor)) = (counts, vocabulary::VERSION);
    format!(
        "\nOf the {} opcodes of PTX {major}.{minor}, {whole} run, {part} run in part and {none} do not.\n\n{rows}",
        whole + part + none
    )
}

#[test]
fn each_gap_is_still_refused() {
    for (example, _) in GAPS {
        let text = format!(
            ".version 9.1\n.target sm_100a\n.address_size 64
            .entry k() {{ .reg .pred p; .reg .b32 r; .reg .b64 d; .reg .b128 q; {example} }}"
        );
        let mut arena = ptx_parser::Arena::default();
        let tree = ptx_parser::parse(text.as_bytes(), &mut arena).into_result();
        let module = lower(&tree.expect(example)).expect(example);
        let is_refused = module
            .instructions()
            .any(|it| matches!(it.op, Op::Unsupported(_)));
        assert!(is_refused, "`{example}` runs now: take it out of GAPS");
    }
}

#[test]
fn the_page_is_fresh() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (prose, _) = page.split_once(MARK).unwrap();
    let fresh = [prose, MARK, &table()].concat();
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(PAGE, fresh).unwrap();
    }
    assert!(
        page == fresh,
        "docs/instructions.md is stale: run `UPDATE_DOCS=1 cargo test -p ptx --lib support_table`"
    );
}
