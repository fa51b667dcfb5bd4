//! Kernel launches.

use std::ptr::{NonNull, null_mut};

use super::prelude::*;
use crate::hip::Shape;
use crate::objects::code::function::Function;
use crate::objects::launch::cooperative;
use crate::objects::launch::{Arguments, Launch};
use crate::objects::stream::BorrowedStream;

pub unsafe fn cuLaunchKernel(
    driver: &Driver,
    function: CUfunction,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    dynamic_shared_bytes: c_uint,
    stream: BorrowedStream,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        dynamic_shared_bytes,
        cooperative: false,
    };
    // SAFETY: The program's arguments are those that its kernel takes.
    unsafe { launch(driver, function, shape, &stream, parameters, extra) }
}

pub unsafe fn cuLaunchCooperativeKernel(
    driver: &Driver,
    function: CUfunction,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    dynamic_shared_bytes: c_uint,
    stream: BorrowedStream,
    parameters: *mut *mut c_void,
) -> Result {
    cooperative::check_support(stream.device)?;
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        dynamic_shared_bytes,
        cooperative: true,
    };
    // SAFETY: The program's arguments are those that its kernel takes.
    unsafe { launch(driver, function, shape, &stream, parameters, null_mut()) }
}

pub unsafe fn cuLaunchKernelEx(
    (driver, default_stream): (&Driver, DefaultStream),
    config: &CUlaunchConfig,
    function: CUfunction,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    // SAFETY: The configuration has this many attributes.
    let attributes = unsafe { ffi::slice(config.attrs, config.numAttrs) }?;
    attributes.iter().try_for_each(check_attribute)?;
    let shape = Shape {
        grid: [config.gridDimX, config.gridDimY, config.gridDimZ],
        block: [config.blockDimX, config.blockDimY, config.blockDimZ],
        dynamic_shared_bytes: config.sharedMemBytes,
        cooperative: attributes.iter().any(is_cooperative),
    };
    let stream = Stream::resolve(config.hStream, default_stream)?;
    // SAFETY: The program's arguments are those that its kernel takes.
    unsafe { launch(driver, function, shape, &stream, parameters, extra) }
}

/// # Safety
///
/// As for [`arguments`] and [`Launch::new`].
#[inline(always)]
unsafe fn launch(
    driver: &Driver,
    function: CUfunction,
    shape: Shape,
    stream: &Stream,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let function = Function::resolve(function, || Ok(stream.context))?;
    // SAFETY: The caller vouches for the arguments.
    unsafe { Launch::new(&function, shape, arguments(parameters, extra)?) }?.submit(driver, stream)
}

fn is_cooperative(attribute: &CUlaunchAttribute) -> bool {
    // SAFETY: The identifier says which member is set.
    attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && unsafe { attribute.value.cooperative } != 0
}

/// Accepts the attributes that our launches satisfy.
fn check_attribute(attribute: &CUlaunchAttribute) -> Result {
    let value = &attribute.value;
    let satisfied = match attribute.id {
        CU_LAUNCH_ATTRIBUTE_IGNORE
        | CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
        | CU_LAUNCH_ATTRIBUTE_COOPERATIVE
        | CU_LAUNCH_ATTRIBUTE_PRIORITY
        | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
        | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
        | CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
        | CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION => true,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            // SAFETY: The identifier says which member is set.
            let sides = unsafe { value.clusterDim };
            [sides.x, sides.y, sides.z] == [1; 3]
        }
        _ => false,
    };
    satisfied
        .then_some(())
        .ok_or_else(|| Error::unsupported(format!("the launch attribute {}", attribute.id.0)))
}

/// # Safety
///
/// `extra` must be null, or a list of keys and values that ends with `CU_LAUNCH_PARAM_END`.
pub(super) unsafe fn arguments(
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<Arguments> {
    let (mut start, mut size) = (None, None);
    let mut entry = extra;
    // SAFETY: Each key before the end has a value, and the size's value points to a `size_t`.
    unsafe {
        while let Some(&key) = entry.as_ref().filter(|&&key| key != CU_LAUNCH_PARAM_END) {
            let value = entry.add(1).read();
            match key {
                _ if key == CU_LAUNCH_PARAM_BUFFER_POINTER => start = NonNull::new(value),
                _ if key == CU_LAUNCH_PARAM_BUFFER_SIZE => {
                    size = NonNull::new(value).map(|size| size.cast().read_unaligned());
                }
                _ => return Err(Error::InvalidValue("unknown key in `extra`")),
            }
            entry = entry.add(2);
        }
    }
    match (parameters.is_null(), start.zip(size)) {
        (true, None) => Ok(Arguments::None),
        (true, Some((start, size))) => Ok(Arguments::Packed {
            start: start.as_ptr(),
            size,
        }),
        (false, None) => Ok(Arguments::Separate(parameters)),
        (false, Some(_)) => Err(Error::InvalidValue("the arguments are given both ways")),
    }
}
