//! The tables for GFX10 to GFX12, in WGP mode.

use std::ops::Deref;

use llvm_zluda::Output;

use super::{
    ANYWHERE, EARLIER_LOAD, EARLIER_SHARED_STORE, EARLIER_STORE, LATER_LOAD, OWN, check_on,
    holds_any,
};
use crate::support::{HEADER, generate_for};

const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

/// Each space's operand, and what waits for a read from it.
const SPACES: [(&str, &str, &[&str]); 3] = [
    (".global", "[far+256]", &[LOADS_DONE]),
    ("", "[any+256]", &[LOADS_DONE, SHARED_DONE]),
    (".shared", "[near+256]", &[SHARED_DONE]),
];

// `|` separates the spellings of the families.
const LOADS_DONE: &str = "vmcnt(0)|loadcnt 0x0|loadcnt_dscnt 0x0";
const STORES_DONE: &str = "vscnt null, 0x0|storecnt 0x0|storecnt_dscnt 0x0";
const SHARED_DONE: &str = "lgkmcnt(0)|dscnt 0x0";

struct Family {
    target: &'static str,
    /// An access names a scope. Otherwise its bits name the caches that it goes around.
    has_scopes: bool,
    /// The modifiers of a volatile load and of a volatile store.
    volatile: [&'static str; 2],
}

const FAMILIES: [Family; 3] = [
    Family {
        target: "gfx1030",
        has_scopes: false,
        volatile: [" glc dlc", ""],
    },
    Family {
        target: "gfx1100",
        has_scopes: false,
        volatile: [" glc dlc", " dlc"],
    },
    Family {
        target: "gfx1201",
        has_scopes: true,
        volatile: [" scope:SCOPE_SYS"; 2],
    },
];

fn scope_modifier(scope: &str) -> &'static str {
    match scope {
        "gpu" => "scope:SCOPE_DEV",
        "sys" => "scope:SCOPE_SYS",
        _ => "scope:SCOPE_SE",
    }
}

struct Code<'a> {
    family: &'a Family,
    code: &'a super::Code<'a>,
}

impl<'a> Deref for Code<'a> {
    type Target = super::Code<'a>;

    fn deref(&self) -> &Self::Target {
        self.code
    }
}

fn check<T>(cases: &[(String, T)], check: impl Fn(&Code, &T)) {
    for family in &FAMILIES {
        check_on(family.target, cases, |code, facts| {
            check(&Code { family, code }, facts)
        });
    }
}

impl Code<'_> {
    /// All earlier accesses are complete before the line `limit`. Gives the last wait.
    fn releases_before(&self, limit: usize, scope: &str) -> usize {
        let waits = [
            (EARLIER_LOAD, LOADS_DONE),
            (EARLIER_STORE, STORES_DONE),
            (EARLIER_SHARED_STORE, SHARED_DONE),
        ];
        let waits = waits.map(|(access, wait)| self.find(self.find(0, access), wait));
        let last = waits.into_iter().max().unwrap();
        self.expect(last < limit, "the waits to come first");
        if self.family.has_scopes && scope == "sys" {
            let written_back = self.find(self.find(0, "global_wb scope:SCOPE_SYS"), STORES_DONE);
            self.expect(written_back < limit, "the write-back to come first");
        }
        last
    }

    /// The caches below `scope` are invalidated after the line `start`, and before the next load.
    fn acquires_after(&self, start: usize, scope: &str) {
        let near = self.find(start, "buffer_gl0_inv|global_inv");
        self.expect(
            near < self.find(0, LATER_LOAD),
            "the invalidation before the load",
        );
        if self.family.has_scopes {
            self.expect(
                self.lines[near].contains(scope_modifier(scope)),
                "an invalidation of that scope",
            );
        } else if matches!(scope, "gpu" | "sys") {
            self.expect(self.find(start, "buffer_gl1_inv") < near, "L1 before L0");
        } else {
            self.expect(!self.has("buffer_gl1_inv"), "L1 to be kept");
        }
    }
}

/// `form` has `@` for the modifiers and `$` for the address.
fn check_accesses(form: &str, orders: &[&'static str], own: &str) {
    let mut cases = Vec::new();
    for (space, address, waits) in SPACES {
        // The table has shared memory for the block alone.
        for scope in &SCOPES[..if space == ".shared" { 1 } else { 4 }] {
            for &order in orders {
                let instruction = form.replace('@', &format!(".{order}.{scope}{space}"));
                cases.push((
                    instruction.replace('$', address),
                    (order, *scope, space, waits),
                ));
            }
        }
    }
    check(&cases, |code, &(order, scope, space, waits)| {
        // The one generic access has its offset added in.
        let named =
            |line: &&str| (line.contains(OWN) || line.contains("flat_")) && holds_any(line, own);
        let accesses = || (0..code.lines.len()).filter(|&line| named(&code.lines[line]));
        code.expect(accesses().count() > 0, own);
        let (first, last) = (accesses().next().unwrap(), accesses().next_back().unwrap());
        if code.family.has_scopes && space != ".shared" {
            // An access too wide to be atomic is volatile, which has the widest scope.
            let scope = if form.contains(".v4") { "sys" } else { scope };
            code.expect(
                code.lines[last].contains(scope_modifier(scope)),
                "an access of that scope",
            );
        } else if form.starts_with("ld") && space != ".shared" {
            code.expect(
                code.lines[first].contains(" glc"),
                "a load past the near caches",
            );
        }
        if matches!(order, "release" | "acq_rel") {
            code.releases_before(first, scope);
        }
        if matches!(order, "acquire" | "acq_rel") {
            waits
                .iter()
                .for_each(|wait| code.acquires_after(code.find(last, wait), scope));
        } else {
            code.expect(!code.has("_inv"), "no invalidation");
        }
    });
}

const ALL_ORDERS: [&str; 4] = ["relaxed", "acquire", "release", "acq_rel"];

#[test]
fn loads() {
    check_accesses(
        "ld@.u32 x, $",
        &["relaxed", "acquire"],
        "load_b32|load_dword |read_b32",
    );
    check_accesses(
        "ld@.v4.u32 {x, y, _, _}, $",
        &["acquire"],
        "load_b128|load_dwordx4|read_b128",
    );
}

#[test]
fn stores() {
    check_accesses(
        "st@.u32 $, x",
        &["relaxed", "release"],
        "store_b32|store_dword |write_b32",
    );
    check_accesses(
        "st@.v4.u32 $, {x, y, x, y}",
        &["release"],
        "store_b128|store_dwordx4|write_b128",
    );
}

#[test]
fn atomics() {
    check_accesses("atom@.add.u32 x, $, y", &ALL_ORDERS, "atomic_add|ds_add");
    check_accesses("atom@.cas.b32 x, $, y, 7", &["acq_rel"], "cmpswap|ds_cmpst");
    check_accesses("red@.add.u32 $, y", &["release"], "atomic_add|ds_add");
}

/// On pinned and managed memory, the hardware drops these instructions. RDNA 4 only narrows their
/// scope to the device.
#[test]
fn atomics_that_could_be_lost_are_loops() {
    let forms = [
        "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32", "inc.u32", "dec.u32", "add.f32",
    ];
    let case = |(form, scope)| {
        (
            format!("{ANYWHERE}; atom.acq_rel.{scope}.global.{form} x, [wide+256], y"),
            scope,
        )
    };
    let cases = ["cta", "gpu", "sys"]
        .into_iter()
        .flat_map(|scope| forms.map(|form| case((form, scope))));
    check(&cases.collect::<Vec<_>>(), |code, scope| {
        if code.family.has_scopes && *scope != "sys" {
            return code.expect(code.has("global_atomic_"), "an atomic");
        }
        let mut atomics = code.lines.iter().filter(|line| line.contains("_atomic_"));
        code.expect(atomics.all(|line| line.contains("cmpswap")), "only swaps");
        let swap = code.find(0, "global_atomic_cmpswap");
        code.releases_before(swap, scope);
        code.acquires_after(code.find(swap, LOADS_DONE), scope);
    });
}

#[test]
fn native_atomics_keep_their_order() {
    let cases = [(
        "atom.acq_rel.gpu.global.or.b32 x, [far+256], y".to_owned(),
        "gpu",
    )];
    check(&cases, |code, scope| {
        let own = code.find(0, "global_atomic_or");
        code.releases_before(own, scope);
        code.acquires_after(code.find(own, LOADS_DONE), scope);
    });
}

#[test]
fn volatile_accesses() {
    let cases = [
        ("ld.volatile.global.u32 x, [far+256]", false),
        ("ld.mmio.relaxed.sys.global.u32 x, [far+256]", false),
        ("st.volatile.global.u32 [far+256], x", true),
        ("st.mmio.relaxed.sys.global.u32 [far+256], x", true),
    ];
    let cases = cases.map(|(instruction, stores)| (instruction.to_owned(), stores));
    check(&cases, |code, &stores| {
        let modifiers = code.family.volatile[usize::from(stores)];
        let own = code.find(0, &format!("{OWN}{modifiers}"));
        let wait = if stores { STORES_DONE } else { LOADS_DONE };
        code.expect(holds_any(code.lines[own + 1], wait), wait);
    });
}

#[test]
fn fences() {
    let mut cases = Vec::new();
    for scope in SCOPES {
        for order in ["sc", "acq_rel", "acquire", "release"] {
            cases.push((format!("fence.{order}.{scope}"), (order, scope)));
        }
    }
    for (level, scope) in [
        ("cta", "cta"),
        ("gl", "gpu"),
        ("sys", "sys"),
        ("proxy.alias", "gpu"),
    ] {
        cases.push((format!("membar.{level}"), ("sc", scope)));
    }
    // Even a release fence must be done before a later store.
    check(&cases, |code, &(order, scope)| {
        // An acquire fence has the waits of a release, but writes nothing back.
        let released = if order == "acquire" { "cta" } else { scope };
        let waited = code.releases_before(code.find(0, "offset:512"), released);
        if order != "release" {
            code.acquires_after(waited, scope);
        }
    });
}

#[test]
fn barriers_carry_their_fences() {
    let cases = [
        ("bar.sync 0", "s_barrier"),
        ("barrier.sync 5", "s_barrier"),
        ("setp.eq.u32 p, x, 3; bar.red.popc.u32 y, 0, p", "s_barrier"),
        ("barrier.cluster.arrive; barrier.cluster.wait", "s_barrier"),
        ("bar.sync 1, 64", "ds_cmpstore_rtn_b64|ds_cmpst_rtn_b64"),
        (
            "mbarrier.arrive.shared.b64 wide, [near]; mbarrier.test_wait.shared.b64 p, [near], wide; selp.u32 y, 1, 0, p",
            "ds_add_rtn_u64",
        ),
    ];
    // One module each, as a barrier with a count changes the others of its number.
    for (instruction, own) in cases {
        check(&[(instruction.to_owned(), own)], |code, own| {
            let own = code.find(code.find(0, EARLIER_LOAD), own);
            code.releases_before(own, "cta");
            code.acquires_after(own, "cta");
        });
    }
}

#[test]
fn scalar_loads_are_complete_before_a_release() {
    let cases = [
        ("bar.sync 0", "s_barrier_signal"),
        (
            "fence.acq_rel.gpu; st.relaxed.gpu.global.u32 [far+256], x",
            OWN,
        ),
        ("st.release.gpu.global.u32 [far+256], x", OWN),
        ("red.release.gpu.global.add.u32 [far+256], x", OWN),
    ];
    for (release, own) in cases {
        let text = format!(
            "{HEADER} .entry k(.param .u64 a) {{
                .reg .b32 x, y; .reg .b64 same, far;
                mov.u32 x, %tid.x; ld.param.u64 same, [a]; mad.wide.u32 far, x, 4, same;
                bar.sync 0; ld.global.u32 y, [same+0x444]; {release};
                st.global.u32 [far], y;
            }}"
        );
        let assembly = generate_for("gfx1201", &text, Output::Assembly);
        let code = super::Code {
            target: "gfx1201",
            instruction: release,
            lines: assembly.lines().collect(),
        };
        let load = code.find(0, "0x444|offset:1092");
        code.expect(code.lines[load].contains("s_load_b32"), "a scalar load");
        code.expect(
            code.find(load, "s_wait_kmcnt 0x0") < code.find(load, own),
            "the wait to come first",
        );
    }
}

#[test]
fn barriers_of_the_whole_block_are_only_the_hardware_barrier() {
    let cases = [
        "bar.sync 0",
        "barrier.sync y",
        "barrier.cluster.arrive; barrier.cluster.wait",
    ];
    check(
        &cases.map(|instruction| (instruction.to_owned(), ())),
        |code, ()| {
            let count = |text| code.lines.iter().filter(|line| line.contains(text)).count();
            let halves = if code.family.has_scopes { 2 } else { 1 };
            code.expect(
                (count("s_barrier"), count("ds_")) == (halves, 1),
                "one barrier and our store",
            );
        },
    );
}
