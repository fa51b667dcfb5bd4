//! Cooperative launches, whose blocks all run at once and can wait for each other.
//!
//! CUDA's headers build the grid's barrier on a word of a workspace. A kernel that asks for its
//! address takes that as a last argument, which is null in an ordinary launch.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::Launch;
use crate::error::{Error, Result};
use crate::hip::{self, Pattern, Shape};
use crate::objects::code::properties::Properties;
use crate::objects::device::Device;
use crate::objects::memory::Scratch;
use crate::objects::stream::Stream;

/// Its size, which nothing reads, and the barrier.
const WORKSPACE_BYTES: usize = 8;

pub fn check_support(device: &Device) -> Result {
    match device.properties.cooperativeLaunch {
        0 => Err(Error::unsupported("a cooperative launch on this HIP")),
        _ => Ok(()),
    }
}

pub(in crate::objects) fn check_residency(properties: &Properties, shape: Shape) -> Result {
    check_support(properties.device)?;
    let hip = &properties.device.properties;
    let threads = shape.block.iter().product();
    let each = properties.resident_blocks(threads, shape.dynamic_shared_bytes as usize)?;
    let blocks: u64 = shape.grid.map(u64::from).iter().product();
    match blocks <= u64::from(each) * hip.multiProcessorCount as u64 {
        true => Ok(()),
        false => Err(Error::GridNotResident),
    }
}

/// Launches with a pointer to each argument, which is all that HIP's cooperative launch takes.
///
/// # Safety
///
/// The code must be the function's, and the stream in its context.
#[inline(never)]
pub(super) unsafe fn launch(
    launch: &Launch,
    code: &hip::Kernel,
    stream: &Stream,
    shape: Shape,
) -> Result {
    let properties = &launch.properties;
    let indices = 0..properties.declaration.params.len();
    let mut pointers: SmallVec<[*mut c_void; 32]> = indices.map(|at| launch.argument(at)).collect();
    let mut workspace = 0;
    if properties.compiled.takes_grid_workspace() {
        if shape.cooperative {
            workspace = fresh_workspace(stream)?;
        }
        pointers.push((&raw mut workspace).cast());
    }
    // SAFETY: The caller vouches for the program's arguments, and ours is a local.
    Ok(unsafe { code.launch(&stream.hip, shape, hip::Arguments::Separate(&pointers)) }?)
}

/// A stream runs one kernel at a time, so it needs one workspace.
fn fresh_workspace(stream: &Stream) -> Result<u64> {
    let allocate = || Scratch::new(stream.device, WORKSPACE_BYTES);
    let address = stream.grid_workspace.get_or_try_init(allocate)?.address();
    // SAFETY: The memory lives as long as the stream, and its release waits for the device.
    unsafe { stream.hip.fill(address, Pattern::U8(0), WORKSPACE_BYTES) }?;
    Ok(address)
}
