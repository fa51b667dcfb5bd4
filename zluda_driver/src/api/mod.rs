//! The functions of the driver API that work, each named as its revision in `cuda.h`.
//!
//! [`crate::ffi`] explains their parameters. One that is `unsafe` takes a raw pointer whose extent
//! no type can state, and its contract is the one that `cuda.h` gives.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod array;
mod batch;
mod batch_copy;
mod context;
mod copy;
mod device;
mod error_log;
mod error_text;
mod event;
mod export_tables;
mod fill;
mod function;
mod graph;
mod host_memory;
mod image;
mod init;
mod ipc;
mod launch;
mod library;
mod link;
mod managed_memory;
mod memory;
mod module;
mod occupancy;
mod peer;
mod pointer;
mod pool;
mod primary_context;
mod signal;
mod staged_launch;
mod stream;
mod texture;
mod texture_reference;
mod virtual_memory;

pub use array::*;
pub use batch_copy::*;
pub use context::*;
pub use copy::*;
pub use device::*;
pub use error_log::*;
pub use error_text::*;
pub use event::*;
pub use export_tables::*;
pub use fill::*;
pub use function::*;
pub use graph::*;
pub use host_memory::*;
pub use init::*;
pub use ipc::*;
pub use launch::*;
pub use library::*;
pub use link::*;
pub use managed_memory::*;
pub use memory::*;
pub use module::*;
pub use occupancy::*;
pub use peer::*;
pub use pointer::*;
pub use pool::*;
pub use primary_context::*;
pub use signal::*;
pub use staged_launch::*;
pub use stream::*;
pub use texture::*;
pub use texture_reference::*;
pub use virtual_memory::*;

/// What nearly every file here uses.
mod prelude {
    pub use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
    pub use std::sync::Arc;

    pub use cuda_sys::*;

    pub use crate::error::{Error, Result, require, require_flags};
    pub(crate) use crate::ffi::{self, Anytime, Bound, OrCurrent};
    pub use crate::objects::context::Context;
    pub use crate::objects::device::Device;
    pub use crate::objects::driver::Driver;
    pub use crate::objects::handle::Handle;
    pub use crate::objects::stream::{Operation, Stream};
    pub use crate::out::Out;
}
