//! CUDA's semantics, as Rust objects on HIP's.
//!
//! An object that a program can name lives in a [`handle`] registry. It refers to its owner by
//! handle, or by `Arc` where the owner keeps only the handle, so there are no cycles. No lock is held
//! while an object is dropped or the program's code runs.

pub mod context;
mod context_order;
pub mod context_storage;
pub mod cooperative;
pub mod device;
pub mod device_attributes;
pub mod device_runtime;
pub mod driver;
pub mod event;
pub mod function;
pub mod graph;
pub mod handle;
pub mod launch;
pub mod library;
pub mod link;
pub mod memory;
pub mod module;
pub mod occupancy;
mod peer;
pub mod primary_context;
pub mod profile;
pub mod program;
mod remains;
pub mod stream;
pub mod texture;
pub mod thread;
pub mod transfer;
pub mod variable;

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no other context, stream or allocation of this process has had.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
