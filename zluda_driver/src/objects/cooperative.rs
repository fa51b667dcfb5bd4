//! Cooperative launches, whose blocks all run at once and can wait for each other.
//!
//! CUDA's headers build the grid's barrier on a word of a workspace. A kernel that asks for its
//! address takes that as a last argument, which is null in an ordinary launch.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::device::Device;
use super::function::Function;
use super::memory::Scratch;
use super::profile::Profile;
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::hip::{self, Pattern, Shape};

/// Its size, which nothing reads, and the barrier.
const WORKSPACE_BYTES: usize = 8;

pub fn check_support(device: &Device) -> Result {
    match device.properties.cooperativeLaunch {
        0 => Err(Error::unsupported("a cooperative launch on this HIP")),
        _ => Ok(()),
    }
}

pub(super) fn check_residency(profile: &Profile, shape: Shape) -> Result {
    check_support(profile.device)?;
    let hip = &profile.device.properties;
    let threads = shape.block.iter().product();
    let each = profile.resident_blocks(threads, shape.dynamic_shared_bytes as usize)?;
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
/// The arguments must cover the function's parameters, and the stream be in its context.
pub(super) unsafe fn launch(
    function: &Function,
    code: &hip::Kernel,
    stream: &Stream,
    shape: Shape,
    arguments: hip::Arguments,
) -> Result {
    let profile = function.profile()?;
    let mut pointers: SmallVec<[*mut c_void; 32]> = match arguments {
        hip::Arguments::Separate(pointers) => pointers.into(),
        hip::Arguments::Packed { start, .. } => {
            let params = profile.declaration.params.iter();
            params
                .map(|param| start.wrapping_byte_add(param.offset as usize))
                .collect()
        }
    };
    let mut workspace = 0;
    if profile.compiled.takes_grid_workspace() {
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
