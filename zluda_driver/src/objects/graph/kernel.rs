//! A launch that owns its arguments, so that it can be repeated.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use cuda_sys::*;

use crate::error::Result;
use crate::hip::{self, Shape};
use crate::objects::code::function::Function;
use crate::objects::context::Context;
use crate::objects::handle::Handle;
use crate::objects::launch::Launch;
use crate::objects::launch::cooperative::check_residency;
use crate::objects::stream::{Operation, Stream};

pub struct SavedLaunch {
    /// Only a handle, so that a graph keeps no module loaded.
    pub(super) function: Handle<Function>,
    pub(super) context: Handle<Context>,
    pub(super) shape: Shape,
    /// The packed arguments, aligned for any type.
    buffer: Vec<Cell<u128>>,
    size: usize,
    /// What a query gives. Programs do write through it, so a launch does not read it.
    pointers: Vec<Cell<*mut c_void>>,
}

impl SavedLaunch {
    pub fn new(launch: &Launch) -> Self {
        let parameters = &launch.properties.declaration.params;
        let size = launch.properties.declaration.param_bytes as usize;
        let buffer = vec![Cell::new(0); size.div_ceil(size_of::<u128>())];
        let start: *mut c_void = buffer.as_ptr().cast_mut().cast();
        let places = parameters
            .iter()
            .map(|parameter| Cell::new(start.wrapping_byte_add(parameter.offset as usize)));
        let pointers: Vec<_> = places.collect();
        for (index, (to, parameter)) in pointers.iter().zip(parameters).enumerate() {
            let (from, bytes) = (launch.argument(index), parameter.size as usize);
            // SAFETY: A launch's arguments are as large as the parameters, which the buffer holds.
            unsafe { to.get().copy_from(from, bytes) };
        }
        Self {
            function: launch.function.handle,
            context: launch.function.module.context,
            shape: launch.shape,
            buffer,
            size,
            pointers,
        }
    }

    /// The shape is not checked again, because the function's limits may have been lowered since.
    /// Only whether it is `cooperative` belongs to the node, and outlasts a change of parameters.
    pub(super) fn run(&self, stream: &Stream, cooperative: bool) -> Result {
        let function = self.function.borrow()?;
        let launch = Launch {
            function: &function,
            properties: function.properties()?,
            shape: Shape {
                cooperative,
                ..self.shape
            },
            arguments: hip::Arguments::Packed {
                start: self.buffer.as_ptr().cast_mut().cast(),
                size: self.size,
            },
        };
        if cooperative {
            check_residency(&launch.properties, launch.shape)?;
        }
        stream.run(&Operation::Launch(&launch))
    }

    pub fn describe(&self) -> CUDA_KERNEL_NODE_PARAMS_v3 {
        let Shape { grid, block, .. } = self.shape;
        // The runtime finds its host function by the kernel.
        let kernel = self.function.get().ok().and_then(|found| found.kernel());
        CUDA_KERNEL_NODE_PARAMS_v3 {
            func: self.function.raw(),
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: self.shape.dynamic_shared_bytes,
            kernelParams: match self.pointers.is_empty() {
                true => null_mut(),
                false => self.pointers.as_ptr().cast_mut().cast(),
            },
            extra: null_mut(),
            kern: kernel.map_or(null_mut(), Handle::raw),
            ctx: self.context.raw(),
        }
    }
}
