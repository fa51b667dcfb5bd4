//! What a wave can do wrong.

use hip_sys::sim::Finding;

use super::{Access, Space};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("lane {lane} {access} at {space} address {address:#x}, {reason}")]
    BadAccess {
        lane: usize,
        access: Access,
        space: Space,
        address: u64,
        reason: String,
    },
    #[error("lane {lane} uses an atomic at {address:#x} that hardware loses in {memory}")]
    LostAtomic {
        lane: usize,
        address: u64,
        memory: &'static str,
    },
    #[error("{register} is read before its load was waited for")]
    NotWaitedFor { register: String, reader: u64 },
    #[error("{kind}{used} is used, but the kernel has only {allocated} such registers")]
    UnallocatedRegister {
        kind: char,
        used: u16,
        allocated: u16,
    },
    #[error("the wave jumped to {0:#x}, where its module has no code")]
    NoCode(u64),
    #[error("a matrix product is not defined when {0}")]
    BadMatrix(&'static str),
    #[error("the wave {0}")]
    BadBarrier(&'static str),
    #[error("the wave uses scratch memory, but {0}")]
    BadScratch(&'static str),
    #[error("the workgroup waits at a barrier that can never complete")]
    Deadlock(Finding),
    #[error("the wave trapped")]
    Trap,
    #[error("{0}")]
    Unsupported(String),
}
