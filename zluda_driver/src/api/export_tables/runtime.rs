//! The tables that the runtime needs in order to start.

use std::sync::atomic::AtomicU32;

use super::{Word, sized_table};
use crate::api::cuModuleLoadData;
use crate::api::prelude::*;

pub(super) static RUNTIME: [Word; 13] = sized_table(&[
    (
        1,
        slot!(cuModuleLoadData(module: *mut CUmodule, wrapper: *const c_void)),
    ),
    (
        2,
        slot!(peek_primary_context(context: *mut CUcontext, device: CUdevice)),
    ),
    (
        6,
        slot!(load_wrapper(module: *mut CUmodule, wrapper: *const c_void, a: usize, b: usize, c: u32)),
    ),
    (7, slot!(nothing_to_do())),
    (
        8,
        slot!(load_container(container: *const c_void, module: *mut CUmodule, a: usize, b: usize, c: u32)),
    ),
    // NVIDIA's driver loads its compilers here. Ours is linked in.
    (12, slot!(nothing_to_do())),
]);

pub(super) static CALLBACK_HOOKS: [Word; 7] = sized_table(&[
    (
        2,
        slot!(api_hooks(array: *mut *const AtomicU32, count: *mut usize)),
    ),
    (
        6,
        slot!(domain_hooks(array: *mut *const AtomicU32, count: *mut usize)),
    ),
]);

pub(super) static CONTEXT_CHECK: [Word; 4] = sized_table(&[
    (
        2,
        slot!(check_context(context: CUcontext, verdict: *mut u32)),
    ),
    // This returns a number, which must be zero, as success is.
    (3, slot!(nothing_to_do())),
]);

fn nothing_to_do(_: Anytime) -> Result {
    Ok(())
}

/// Gives a device's primary context without retaining it.
fn peek_primary_context(_: &Driver, context: Out<CUcontext>, device: &'static Device) -> Result {
    context.finish(device.primary_context().handle.raw())
}

/// Nobody knows what the last three parameters mean.
unsafe fn load_wrapper(
    context: Arc<Context>,
    module: Out<CUmodule>,
    wrapper: *const c_void,
    a: usize,
    b: usize,
    c: u32,
) -> Result {
    if (a, b, c) != (0, 0, 0) {
        return Err(Error::unsupported("loading with private options"));
    }
    // SAFETY: The pointer is to an image.
    unsafe { cuModuleLoadData(context, module, wrapper) }
}

unsafe fn load_container(
    context: Arc<Context>,
    container: *const c_void,
    module: Out<CUmodule>,
    a: usize,
    b: usize,
    c: u32,
) -> Result {
    // SAFETY: The pointer is to an image, whose first bytes tell its format.
    unsafe { load_wrapper(context, module, container, a, b, c) }
}

fn check_context(_: Anytime, _: CUcontext, verdict: Out<u32>) -> Result {
    verdict.finish(0)
}

// The runtime reads these switches to learn whether a tool wants callbacks. None does.

fn api_hooks(_: Anytime, array: Out<*const AtomicU32>, count: Out<usize>) -> Result {
    static SWITCHES: [AtomicU32; 1024] = [const { AtomicU32::new(0) }; _];
    array.set(SWITCHES.as_ptr());
    count.finish(SWITCHES.len())
}

fn domain_hooks(_: Anytime, array: Out<*const AtomicU32>, count: Out<usize>) -> Result {
    static SWITCHES: [AtomicU32; 14] = [const { AtomicU32::new(0) }; _];
    array.set(SWITCHES.as_ptr());
    count.finish(SWITCHES.len())
}
