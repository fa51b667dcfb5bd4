//! Launching a kernel, with the checks that CUDA promises and HIP does not make.
//!
//! Once a function has run, and unless there is output to print, this path allocates nothing,
//! takes no lock and writes to no memory that another thread reads. A kernel with native atomics
//! also has its pointers looked up, which reads the map of allocations after that has changed.

use std::ffi::c_void;

use zluda_jit::{ArgumentPointer, Variant};

use super::context::Context;
use super::cooperative;
use super::device::{MAX_BLOCK, MAX_GRID};
use super::driver::Driver;
use super::function::Function;
use super::handle::Borrowed;
use super::memory::is_in_memory_of;
use super::profile::Profile;
use super::stream::{Operation, Stream};
use crate::error::{Error, Result, require};
use crate::hip::{self, Shape};
use crate::profiler::Profiler;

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
    pub(super) function: Borrowed<Function>,
    pub(super) shape: Shape,
    pub(super) arguments: hip::Arguments<'a>,
}

impl Launch<'_> {
    /// # Safety
    ///
    /// Separate arguments must be as many as the kernel's parameters, and each as large. A packed
    /// buffer must have the size that it claims. Either must outlive the result.
    pub unsafe fn new(
        function: Borrowed<Function>,
        shape: Shape,
        arguments: Arguments,
    ) -> Result<Self> {
        let profile = function.profile()?;
        check_shape(&profile, shape)?;
        if shape.cooperative {
            cooperative::check_residency(&profile, shape)?;
        }
        // SAFETY: The caller vouches for the arguments.
        let arguments = unsafe { check_arguments(&profile.declaration.params, arguments) }?;
        Ok(Self {
            function,
            shape,
            arguments,
        })
    }

    pub fn submit(self, stream: &Stream) -> Result {
        stream.submit(&Operation::Launch(self))?;
        if Driver::get()?.settings.launch_blocking {
            stream.synchronize()?;
        }
        Ok(())
    }

    /// The fastest code that is right for this block and these arguments.
    fn variant(&self) -> Result<Variant> {
        let profile = self.function.profile()?;
        let is_own = |&ArgumentPointer { param, offset }: &ArgumentPointer| {
            let argument = match self.arguments {
                hip::Arguments::Separate(pointers) => pointers[param as usize],
                hip::Arguments::Packed { start, .. } => start
                    .wrapping_byte_add(profile.declaration.params[param as usize].offset as usize),
            };
            let place = argument.wrapping_byte_add(offset as usize).cast::<u64>();
            // SAFETY: The arguments cover the parameters, and the compiler names bytes within one.
            is_in_memory_of(profile.device, unsafe { place.read_unaligned() })
        };
        Ok(Variant {
            blocks: profile.blocks(self.shape.block.iter().product()),
            any_memory: !profile.compiled.atomic_pointers().iter().all(is_own),
        })
    }

    /// `context` is the stream's.
    pub(super) fn run(&self, stream: &Stream, context: &Context) -> Result {
        let function = &self.function;
        if stream.context != function.module.context {
            return Err(Error::InvalidHandle(
                "the function and the stream are in different contexts",
            ));
        }
        for reference in &function.module.references {
            reference.publish(stream.device)?;
        }
        let variant = self.variant()?;
        let (compiled, code) = (function.compiled(variant)?, function.code(variant)?);
        context.before_launch(compiled.services())?;
        let resources = compiled.resources();
        if resources.dynamic_stack {
            context.reserve_stack(resources.scratch_bytes as usize)?;
        }
        let mut shape = self.shape;
        shape.block[0] *= compiled.lanes_per_thread();
        if shape.cooperative || compiled.takes_grid_workspace() {
            // SAFETY: As below.
            return unsafe { cooperative::launch(function, code, stream, shape, self.arguments) };
        }
        // SAFETY: The arguments cover the parameters, and the stream is in the function's context.
        Ok(unsafe { code.launch(&stream.hip, shape, self.arguments) }?)
    }

    /// As [`Self::run`], for a kernel that is not the driver's own: the profile and the log get it.
    pub(super) fn run_for_program(&self, stream: &Stream, context: &Context) -> Result {
        match Profiler::active() {
            None => self.run(stream, context)?,
            Some(profiler) => {
                let variant = self.variant()?;
                self.function.code(variant)?;
                let place = (stream.device.hip, &stream.hip, stream.id);
                let kernel = self.function.compiled(variant)?;
                profiler.measure(kernel, place, || self.run(stream, context))?;
            }
        }
        if let Some(log) = &Driver::get()?.launch_log {
            log.add(self.function.profile()?.compiled.symbol());
        }
        Ok(())
    }
}

fn check_shape(profile: &Profile, shape: Shape) -> Result {
    let Shape { grid, block, .. } = shape;
    let within = |size: [u32; 3], max: [u32; 3]| (0..3).all(|i| (1..=max[i]).contains(&size[i]));
    require(within(grid, MAX_GRID), "the grid is empty or too large")?;
    require(within(block, MAX_BLOCK), "the block is empty or too large")?;
    require(
        block.iter().product::<u32>() <= profile.max_threads(),
        match profile.compiled.lanes_per_thread() {
            1 => "the block has more threads than the kernel allows",
            _ => {
                "the block has more threads than the kernel allows: its warps may wait for each \
                 other, so on this GPU that is at most 512"
            }
        },
    )?;
    require(
        profile.declaration.required_block.unwrap_or(block) == block,
        "the kernel requires another block size",
    )?;
    require(
        shape.dynamic_shared_bytes <= profile.max_dynamic_shared_bytes(),
        "the kernel cannot have that much dynamic shared memory",
    )?;
    // AMD's dispatch packet counts lanes, in 32 bits. Only x can overflow that.
    let lanes = block[0] * profile.compiled.lanes_per_thread();
    if grid[0].checked_mul(lanes).is_none() {
        return Err(Error::unsupported("a grid of 2^32 or more lanes in x"));
    }
    Ok(())
}

/// # Safety
///
/// As for [`Launch::new`].
unsafe fn check_arguments<'a>(
    parameters: &[zluda_jit::Param],
    arguments: Arguments,
) -> Result<hip::Arguments<'a>> {
    let Some(last) = parameters.last() else {
        return Ok(hip::Arguments::Separate(&[]));
    };
    match arguments {
        Arguments::None => Err(Error::InvalidValue("the kernel needs arguments")),
        Arguments::Separate(array) => {
            // SAFETY: The array has an element for each parameter.
            let pointers = unsafe { std::slice::from_raw_parts(array, parameters.len()) };
            require(!pointers.iter().any(|p| p.is_null()), "an argument is null")?;
            Ok(hip::Arguments::Separate(pointers))
        }
        Arguments::Packed { start, size } => {
            let needed = last.offset as usize + last.size as usize;
            require(size >= needed, "the argument buffer is too short")?;
            Ok(hip::Arguments::Packed {
                start,
                size: needed,
            })
        }
    }
}
