//! Launching a kernel.
//!
//! Once a function has run, and unless there is output to print, this path allocates nothing,
//! takes no lock and writes to no memory that another thread reads. A kernel with native atomics
//! also has its pointers looked up, which reads the map of allocations after that has changed.
//!
//! The functions on the way that return an object in a `Result` are always inlined. Copying one out
//! of memory that was just written stalls the processor, for longer than their work takes.

mod checks;
pub mod cooperative;

use std::ffi::c_void;

use zluda_jit::{ArgumentPointer, Variant};

use self::checks::{check_arguments, check_shape};
use super::code::function::{Code, Function};
use super::code::properties::Properties;
use super::context::Context;
use super::device_runtime::DeviceRuntime;
use super::driver::Driver;
use super::memory::is_in_memory_of;
use super::stream::{Operation, Stream};
use crate::error::{Error, Result};
use crate::hip::{self, Shape};
use crate::report::profiler::Profiler;

/// A launch's arguments, as the program gave them.
#[derive(Clone, Copy)]
pub enum Arguments {
    None,
    /// An array with a pointer to each argument.
    Separate(*const *mut c_void),
    Packed {
        start: *mut c_void,
        size: usize,
    },
}

/// A launch whose shape and arguments suit its kernel.
pub struct Launch<'a> {
    pub(super) function: &'a Function,
    pub(super) properties: Properties<'a>,
    pub(super) shape: Shape,
    pub(super) arguments: hip::Arguments<'a>,
}

impl<'a> Launch<'a> {
    /// # Safety
    ///
    /// Separate arguments must be as many as the kernel's parameters, and each as large. A packed
    /// buffer must have the size that it claims. Either must outlive the result.
    #[inline(always)]
    pub unsafe fn new(function: &'a Function, shape: Shape, arguments: Arguments) -> Result<Self> {
        let properties = function.properties()?;
        check_shape(&properties, shape)?;
        if shape.cooperative {
            cooperative::check_residency(&properties, shape)?;
        }
        // SAFETY: The caller vouches for the arguments.
        let arguments = unsafe { check_arguments(properties.declaration, arguments) }?;
        Ok(Self {
            function,
            properties,
            shape,
            arguments,
        })
    }

    pub fn submit(&self, driver: &Driver, stream: &Stream) -> Result {
        stream.submit(&Operation::Launch(self))?;
        if driver.settings.launch_blocking {
            stream.synchronize()?;
        }
        Ok(())
    }

    /// Where the value of the parameter with this index is.
    pub(super) fn argument(&self, index: usize) -> *mut c_void {
        match self.arguments {
            hip::Arguments::Separate(pointers) => pointers[index],
            hip::Arguments::Packed { start, .. } => {
                start.wrapping_byte_add(self.properties.declaration.params[index].offset as usize)
            }
        }
    }

    /// For a kernel of the driver's own. The context and the runtime are the stream's.
    pub(super) fn run(
        &self,
        stream: &Stream,
        context: &Context,
        runtime: &DeviceRuntime,
    ) -> Result {
        self.dispatch(self.code_for(stream)?, stream, context, runtime)
    }

    /// As [`Self::run`], for a program's kernel, which the profile and the log get.
    pub(super) fn run_for_program(
        &self,
        stream: &Stream,
        context: &Context,
        runtime: &DeviceRuntime,
    ) -> Result {
        let code = self.code_for(stream)?;
        let dispatch = || self.dispatch(code, stream, context, runtime);
        match Profiler::active() {
            None => dispatch()?,
            Some(profiler) => {
                let place = (stream.device.hip, &stream.hip, stream.id);
                profiler.measure(&code.compiled, place, dispatch)?;
            }
        }
        if let Some(log) = &Driver::get()?.launch_log {
            log.add(code.compiled.symbol());
        }
        Ok(())
    }

    #[inline(always)]
    fn code_for(&self, stream: &Stream) -> Result<&'a Code> {
        let module = &self.function.module;
        if stream.context != module.context {
            return Err(Error::InvalidHandle(
                "the function and the stream are in different contexts",
            ));
        }
        for reference in &module.references {
            reference.publish(stream.device)?;
        }
        self.function.code(self.variant())
    }

    /// The fastest code that is right for this block and these arguments.
    fn variant(&self) -> Variant {
        let properties = &self.properties;
        let is_own = |&ArgumentPointer { param, offset }: &ArgumentPointer| {
            let argument = self.argument(param as usize);
            let place = argument.wrapping_byte_add(offset as usize).cast::<u64>();
            // SAFETY: The arguments cover the parameters, and the compiler names bytes within one.
            is_in_memory_of(properties.device, unsafe { place.read_unaligned() })
        };
        Variant {
            blocks: properties.blocks(self.shape.block.iter().product()),
            any_memory: !properties.compiled.atomic_pointers().iter().all(is_own),
        }
    }

    fn dispatch(
        &self,
        Code { hip, compiled, .. }: &Code,
        stream: &Stream,
        context: &Context,
        runtime: &DeviceRuntime,
    ) -> Result {
        runtime.before_launch(compiled.services(), context)?;
        let resources = compiled.resources();
        if resources.dynamic_stack {
            context.reserve_stack(resources.scratch_bytes as usize)?;
        }
        let [x, y, z] = self.shape.block;
        let shape = Shape {
            block: [x * compiled.lanes_per_thread(), y, z],
            ..self.shape
        };
        if shape.cooperative || compiled.takes_grid_workspace() {
            // SAFETY: As below.
            return unsafe { cooperative::launch(self, hip, stream, shape) };
        }
        // SAFETY: The arguments cover the parameters, and the stream is in the function's context.
        Ok(unsafe { hip.launch(&stream.hip, shape, self.arguments) }?)
    }
}
