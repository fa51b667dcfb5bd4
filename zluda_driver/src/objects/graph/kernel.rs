//! A launch that owns its arguments, so that it can be repeated.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use cuda_sys::*;

use crate::error::Result;
use crate::hip::{self, Shape};
use crate::objects::context::Context;
use crate::objects::cooperative::check_residency;
use crate::objects::function::Function;
use crate::objects::handle::Handle;
use crate::objects::launch::Launch;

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
    pub fn new(launch: &Launch) -> Result<Self> {
        let profile = launch.function.profile()?;
        let parameters = &profile.declaration.params;
        let size = parameters
            .last()
            .map_or(0, |last| last.offset as usize + last.size as usize);
        let buffer = vec![Cell::new(0); size.div_ceil(size_of::<u128>())];
        let start: *mut c_void = buffer.as_ptr().cast_mut().cast();
        let places = parameters
            .iter()
            .map(|parameter| Cell::new(start.wrapping_byte_add(parameter.offset as usize)));
        let pointers: Vec<_> = places.collect();
        match launch.arguments {
            hip::Arguments::Separate(sources) => {
                for ((to, from), parameter) in pointers.iter().zip(sources).zip(parameters.iter()) {
                    // SAFETY: A launch's arguments are as large as the parameters, which the buffer holds.
                    unsafe { to.get().copy_from(*from, parameter.size as usize) };
                }
            }
            // SAFETY: As above.
            hip::Arguments::Packed { start: from, .. } => unsafe { start.copy_from(from, size) },
        }
        Ok(Self {
            function: launch.function.handle,
            context: launch.function.module.context,
            shape: launch.shape,
            buffer,
            size,
            pointers,
        })
    }

    /// The shape is not checked again, because the function's limits may have been lowered since.
    /// Only whether it is `cooperative` belongs to the node, and outlasts a change of parameters.
    pub(super) fn restore(&self, cooperative: bool) -> Result<Launch<'_>> {
        let (function, shape) = (
            self.function.borrow()?,
            Shape {
                cooperative,
                ..self.shape
            },
        );
        if cooperative {
            check_residency(&function.profile()?, shape)?;
        }
        Ok(Launch {
            function,
            shape,
            arguments: hip::Arguments::Packed {
                start: self.buffer.as_ptr().cast_mut().cast(),
                size: self.size,
            },
        })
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
