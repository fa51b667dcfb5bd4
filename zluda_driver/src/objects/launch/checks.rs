//! What CUDA promises to check in a launch, and HIP does not.

use super::Arguments;
use crate::error::{Error, Result, require};
use crate::hip::{self, Shape};
use crate::objects::code::properties::Properties;
use crate::objects::device::{MAX_BLOCK, MAX_GRID};

#[inline(always)]
pub fn check_shape(properties: &Properties, shape: Shape) -> Result {
    let Shape { grid, block, .. } = shape;
    let within = |size: [u32; 3], max: [u32; 3]| (0..3).all(|i| (1..=max[i]).contains(&size[i]));
    require(within(grid, MAX_GRID), "the grid is empty or too large")?;
    require(within(block, MAX_BLOCK), "the block is empty or too large")?;
    require(
        block.iter().product::<u32>() <= properties.max_threads(),
        match properties.compiled.lanes_per_thread() {
            1 => "the block has more threads than the kernel allows",
            _ => {
                "the block has more threads than the kernel allows: its warps may wait for each \
                 other, so on this GPU that is at most 512"
            }
        },
    )?;
    require(
        properties.declaration.required_block.unwrap_or(block) == block,
        "the kernel requires another block size",
    )?;
    require(
        shape.dynamic_shared_bytes <= properties.max_dynamic_shared_bytes(),
        "the kernel cannot have that much dynamic shared memory",
    )?;
    // AMD's dispatch packet counts lanes, in 32 bits. Only x can overflow that.
    let lanes = block[0] * properties.compiled.lanes_per_thread();
    if grid[0].checked_mul(lanes).is_none() {
        return Err(Error::unsupported("a grid of 2^32 or more lanes in x"));
    }
    Ok(())
}

/// # Safety
///
/// As for [`super::Launch::new`].
pub unsafe fn check_arguments<'a>(
    kernel: &zluda_jit::Kernel,
    arguments: Arguments,
) -> Result<hip::Arguments<'a>> {
    let parameters = &kernel.params;
    if parameters.is_empty() {
        return Ok(hip::Arguments::Separate(&[]));
    }
    match arguments {
        Arguments::None => Err(Error::InvalidValue("the kernel needs arguments")),
        Arguments::Separate(array) => {
            // SAFETY: The array has an element for each parameter.
            let pointers = unsafe { std::slice::from_raw_parts(array, parameters.len()) };
            require(!pointers.iter().any(|p| p.is_null()), "an argument is null")?;
            Ok(hip::Arguments::Separate(pointers))
        }
        Arguments::Packed { start, size } => {
            let needed = kernel.param_bytes as usize;
            require(size >= needed, "the argument buffer is too short")?;
            Ok(hip::Arguments::Packed {
                start,
                size: needed,
            })
        }
    }
}
