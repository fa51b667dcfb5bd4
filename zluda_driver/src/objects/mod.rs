//! CUDA's semantics, as Rust objects on HIP's.
//!
//! An object that a program can name lives in a [`handle`] registry. It refers to its owner by
//! handle, or by `Arc` where the owner keeps only the handle, so there are no cycles. No lock is held
//! while an object is dropped or the program's code runs.

pub mod code;
pub mod context;
pub mod device;
pub mod device_runtime;
pub mod driver;
pub mod event;
pub mod graph;
pub mod handle;
pub mod launch;
pub mod memory;
pub mod stream;
pub mod texture;
pub mod thread;
pub mod transfer;

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no other context, stream or allocation of this process has had.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
