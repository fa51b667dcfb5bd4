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
        decoder.flag("slc");
        decoder.flag("dlc");
        let glc = decoder.flag("glc");
        let returning =
            |hint: &str| Some(hint.starts_with("TH_ATOMIC") && hint.ends_with("RETURN"));
        let returns = decoder.modifier("th", returning) == Some(true);
        // LLVM leaves out the narrowest scope.
        let system_scope = decoder.modifier("scope", |scope| Some(scope == "SCOPE_SYS"));
        Self {
            returns: glc || returns,
            bypasses: glc || returns || system_scope.is_some(),
            has_system_scope: system_scope == Some(true),
        }
    }
}

/// `name` lacks the mnemonic's first word.
pub fn is_control(name: &str) -> bool {
    matches!(name, "gl0_inv" | "gl1_inv" | "inv" | "wb" | "wbinv")
}

/// An invalidation or a write-back.
pub fn control(unit: &str, name: &str, decoder: &mut Decoder) -> Decoded {
    Policy::take(decoder);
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
