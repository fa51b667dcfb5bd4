//! The CUDA driver API on HIP: `libcuda.so.1`.
//!
//! A call goes down through these layers, and no layer uses one above it:
//!
//! - [`entry`] exports every symbol in `cuda-sys`'s table, and serves `cuGetProcAddress`.
//! - [`api`] has one thin function for each call that works. The types of its parameters say how
//!   [`ffi`] checks the caller's pointers and handles.
//! - [`objects`] holds CUDA's semantics as Rust objects: contexts, streams, memory, modules.
//! - [`hip`] owns HIP's objects. It alone calls HIP, once `zluda_discovery` has started that.
//!
//! Beside them, [`diagnosis`] explains what the software GPU finds wrong with a kernel, and
//! [`report`] has all else that the driver tells.
//!
//! The library is a guest in its process. It never exits, aborts or writes to stdout, installs no
//! signal handler, and has no static destructors, so it still answers while exit handlers run.

mod api;
mod diagnosis;
mod entry;
mod error;
mod ffi;
mod hip;
mod objects;
mod os;
mod out;
mod report;
mod settings;
