//! The tables for GFX90A and GFX942. A workgroup stays on one compute unit and shares its cache, so
//! only wider scopes touch the caches.

use super::{ANYWHERE, Code, EARLIER_SHARED_STORE, EARLIER_STORE, LATER_LOAD, OWN, check_on};

const DONE: &str = "vmcnt(0)";

/// One row of the tables.
struct Scope {
    target: &'static str,
    name: &'static str,
    load: &'static str,
    store: &'static str,
    write_back: Option<&'static str>,
    invalidations: &'static [&'static str],
}

#[rustfmt::skip]
const SCOPES: [Scope; 6] = [
    Scope { target: "gfx90a", name: "cta", load: "", store: "", write_back: None, invalidations: &[] },
    Scope { target: "gfx90a", name: "gpu", load: " glc", store: "", write_back: None, invalidations: &["buffer_wbinvl1_vol"] },
    Scope { target: "gfx90a", name: "sys", load: " glc", store: "", write_back: Some("buffer_wbl2"), invalidations: &["buffer_invl2", "buffer_wbinvl1_vol"] },
    Scope { target: "gfx942", name: "cta", load: " sc0", store: " sc0", write_back: None, invalidations: &[] },
    Scope { target: "gfx942", name: "gpu", load: " sc1", store: " sc1", write_back: Some("buffer_wbl2 sc1"), invalidations: &["buffer_inv sc1"] },
    Scope { target: "gfx942", name: "sys", load: " sc0 sc1", store: " sc0 sc1", write_back: Some("buffer_wbl2 sc0 sc1"), invalidations: &["buffer_inv sc0 sc1"] },
];

impl Scope {
    fn releases_before(&self, code: &Code, limit: usize) {
        let shared = code.find(code.find(0, EARLIER_SHARED_STORE), "lgkmcnt(0)");
        code.expect(shared < limit, "the wait for shared memory to come first");
        if self.name != "cta" {
            let store = code.find(0, EARLIER_STORE);
            let last = self.write_back.map_or(store, |it| code.find(store, it));
            code.expect(code.find(last, DONE) < limit, "the wait to come first");
        }
    }

    fn acquires_after(&self, code: &Code, start: usize) {
        if self.invalidations.is_empty() {
            return code.expect(!code.has("inv"), "no invalidation");
        }
        let invalidations = self.invalidations.iter();
        let last = invalidations.fold(code.find(start, DONE), |line, it| code.find(line, it));
        code.expect(
            last < code.find(0, LATER_LOAD),
            "the invalidation before the load",
        );
    }
}

/// `form` has `@` for the scope.
fn check(form: &str, check: impl Fn(&Code, &Scope)) {
    for scope in &SCOPES {
        let case = (form.replace('@', scope.name), ());
        check_on(scope.target, &[case], |code, ()| check(code, scope));
    }
}

#[test]
fn loads() {
    check("ld.acquire.@.global.u32 x, [far+256]", |code, scope| {
        scope.acquires_after(code, code.find(0, &format!("{OWN}{}", scope.load)));
    });
}

#[test]
fn stores() {
    check("st.release.@.global.u32 [far+256], x", |code, scope| {
        scope.releases_before(code, code.find(0, &format!("{OWN}{}", scope.store)));
    });
}

#[test]
fn atomics_and_fences() {
    check(
        "atom.acq_rel.@.global.add.u32 x, [far+256], y",
        |code, scope| {
            let own = code.find(0, "global_atomic_add");
            scope.releases_before(code, own);
            scope.acquires_after(code, own);
        },
    );
    check("fence.sc.@", |code, scope| {
        scope.releases_before(code, code.find(0, LATER_LOAD));
        scope.acquires_after(code, code.find(0, EARLIER_STORE));
    });
}

/// On pinned and managed memory CDNA 2 drops these, and CDNA 3 narrows their scope to the device.
#[test]
fn atomics_that_could_be_lost_are_loops() {
    for form in ["or.b32", "max.u32", "inc.u32", "add.f32"] {
        let form = format!("{ANYWHERE}; atom.@.global.{form} x, [wide+256], y");
        check(&form, |code, scope| {
            let mut atomics = code.lines.iter().filter(|line| line.contains("_atomic_"));
            let may_be_native = scope.target == "gfx942" && scope.name != "sys";
            code.expect(code.has("_atomic_"), "an atomic");
            code.expect(
                may_be_native || atomics.all(|it| it.contains("cmpswap")),
                "only swaps",
            );
        });
    }
}

#[test]
fn a_barrier_waits_for_shared_memory() {
    for scope in SCOPES.iter().filter(|scope| scope.name == "cta") {
        check_on(scope.target, &[("bar.sync 0".into(), ())], |code, ()| {
            scope.releases_before(code, code.find(0, "s_barrier"));
        });
    }
}
