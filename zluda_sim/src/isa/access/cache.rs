//! What instructions ask of the caches. We have none, but a request shows what an access is for.

use std::sync::atomic::{Ordering, fence};

use crate::{
    isa::decoder::{Decoded, Decoder},
    machine::{Counter, RegisterSpan},
};

/// The modifiers of an access: bits before RDNA 4, and from then on a scope and a temporal hint.
#[derive(Clone, Copy)]
pub struct Policy {
    /// An atomic gives the old value.
    pub returns: bool,
    /// A load goes around the nearest cache, and so may be a poll.
    pub bypasses: bool,
    pub has_system_scope: bool,
}

impl Policy {
    pub fn take(decoder: &mut Decoder) -> Self {
        for hint in ["slc", "dlc", "scc", "nt"] {
            decoder.flag(hint);
        }
        // CDNA 3 calls it `sc0`. On an atomic, its `sc1` alone is the system's scope.
        let glc = decoder.flag("glc") || decoder.flag("sc0");
        let sc1 = decoder.flag("sc1");
        let returning =
            |hint: &str| Some(hint.starts_with("TH_ATOMIC") && hint.ends_with("RETURN"));
        let returns = decoder.modifier("th", returning) == Some(true);
        // LLVM leaves out the narrowest scope.
        let system_scope = decoder.modifier("scope", |scope| Some(scope == "SCOPE_SYS"));
        Self {
            returns: glc || returns,
            bypasses: glc || sc1 || returns || system_scope.is_some(),
            has_system_scope: sc1 || system_scope == Some(true),
        }
    }
}

/// `name` lacks the mnemonic's first word.
pub fn is_control(name: &str) -> bool {
    matches!(
        name,
        "gl0_inv"
            | "gl1_inv"
            | "inv"
            | "invl2"
            | "wb"
            | "wbl2"
            | "wbinv"
            | "wbinvl1"
            | "wbinvl1_vol"
    )
}

/// An invalidation or a write-back, of any scope.
pub fn control(unit: &str, name: &str, decoder: &mut Decoder) -> Decoded {
    decoder.rest();
    if (unit, name) == ("global", "inv") {
        decoder.issue(Counter::Vector, RegisterSpan::default());
    }
    let order = match name.starts_with("wb") {
        true => Ordering::SeqCst,
        false => Ordering::Acquire,
    };
    decoder.act(move |_| fence(order));
    Ok(())
}
