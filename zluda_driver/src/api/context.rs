//! Creating contexts, making them current, and their flags and limits.

use super::prelude::*;
use crate::objects::event::Event;
use crate::objects::memory::pool::release_surplus;
use crate::objects::thread;

/// The version of the API that gave contexts 64-bit addresses.
const CONTEXT_API_VERSION: c_uint = 3020;

pub fn cuCtxCreate_v2(
    _: &Driver,
    context: Out<CUcontext>,
    flags: c_uint,
    device: &'static Device,
) -> Result {
    context.finish(Context::create(device, flags)?.handle.raw())
}

pub fn cuCtxCreate_v3(
    driver: &Driver,
    context: Out<CUcontext>,
    affinities: *mut CUexecAffinityParam,
    count: c_int,
    flags: c_uint,
    device: &'static Device,
) -> Result {
    require(count >= 0, "the count is negative")?;
    if count > 0 && !affinities.is_null() {
        return Err(Error::UnsupportedAffinity);
    }
    cuCtxCreate_v2(driver, context, flags, device)
}

pub unsafe fn cuCtxCreate_v4(
    driver: &Driver,
    context: Out<CUcontext>,
    parameters: *mut CUctxCreateParams,
    flags: c_uint,
    device: &'static Device,
) -> Result {
    // SAFETY: The pointer is null or valid.
    let parameters = unsafe { parameters.as_ref() }.copied().unwrap_or_default();
    if !parameters.cigParams.is_null() {
        return Err(Error::unsupported("a context inside a graphics API"));
    }
    let (affinities, count) = (
        parameters.execAffinityParams,
        parameters.numExecAffinityParams,
    );
    cuCtxCreate_v3(driver, context, affinities, count, flags, device)
}

pub fn cuCtxDestroy_v2(_: &Driver, context: Handle<Context>) -> Result {
    require(!context.raw().is_null(), "the context is null")?;
    context.get()?.destroy()
}

pub fn cuCtxAttach(Bound(context): Bound, out: Out<CUcontext>, flags: c_uint) -> Result {
    require_flags(flags, 0)?;
    context.attach();
    out.finish(context.handle.raw())
}

pub fn cuCtxDetach(Bound(current): Bound, context: Handle<Context>) -> Result {
    if context != current.handle {
        return Err(Error::InvalidContext("the context is not current"));
    }
    current.detach()
}

pub fn cuCtxPushCurrent_v2(_: &Driver, context: Handle<Context>) -> Result {
    require(!context.raw().is_null(), "the context is null")?;
    thread::push_context(context.get()?.handle);
    Ok(())
}

pub fn cuCtxPopCurrent_v2(_: &Driver, context: Option<Out<CUcontext>>) -> Result {
    let popped = thread::pop_context().ok_or(Error::InvalidContext("no context is current"))?;
    context.map_or(Ok(()), |context| context.finish(popped.raw()))
}

pub use cuCtxDestroy_v2 as cuCtxDestroy;
pub use cuCtxPopCurrent_v2 as cuCtxPopCurrent;
pub use cuCtxPushCurrent_v2 as cuCtxPushCurrent;

pub fn cuCtxSetCurrent(_: &Driver, context: Handle<Context>) -> Result {
    let context = (!context.raw().is_null()).then(|| context.get());
    let context = context.transpose()?;
    thread::pop_context();
    context.inspect(|context| thread::push_context(context.handle));
    Ok(())
}

pub fn cuCtxGetCurrent(_: &Driver, context: Out<CUcontext>) -> Result {
    context.finish(thread::current_context().map_or(std::ptr::null_mut(), Handle::raw))
}

pub fn cuCtxGetDevice(Bound(context): Bound, device: Out<CUdevice>) -> Result {
    device.finish(context.device.ordinal())
}

pub fn cuCtxGetDevice_v2(_: &Driver, device: Out<CUdevice>, context: OrCurrent) -> Result {
    device.finish(context.0.device.ordinal())
}

pub fn cuCtxGetId(_: &Driver, context: OrCurrent, id: Out<u64>) -> Result {
    id.finish(context.0.id)
}

pub fn cuCtxGetApiVersion(_: &Driver, _: OrCurrent, version: Out<c_uint>) -> Result {
    version.finish(CONTEXT_API_VERSION)
}

pub fn cuCtxSynchronize(context: Arc<Context>) -> Result {
    context.forbid_capture()?;
    context.synchronize().map(|()| release_surplus())
}

pub fn cuCtxSynchronize_v2(_: &Driver, context: OrCurrent) -> Result {
    cuCtxSynchronize(context.0)
}

pub fn cuCtxRecordEvent(_: &Driver, context: OrCurrent, event: Arc<Event>) -> Result {
    context.0.record(event)
}

pub fn cuCtxWaitEvent(_: &Driver, context: OrCurrent, event: Arc<Event>) -> Result {
    context.0.wait_for(event)
}

pub fn cuCtxGetFlags(Bound(context): Bound, flags: Out<c_uint>) -> Result {
    flags.finish(context.flags())
}

pub fn cuCtxSetFlags(Bound(context): Bound, flags: c_uint) -> Result {
    context.set_flags(flags)
}

pub fn cuCtxGetLimit(context: Arc<Context>, value: Out<usize>, limit: CUlimit) -> Result {
    let hints = *context.hints.lock();
    value.finish(match limit {
        CU_LIMIT_STACK_SIZE => context.stack_bytes(),
        CU_LIMIT_PRINTF_FIFO_SIZE => hints.printf_bytes,
        CU_LIMIT_MALLOC_HEAP_SIZE => hints.heap_bytes,
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => hints.l2_fetch_bytes,
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => 0,
        // No context shares its device with a graphics queue.
        CU_LIMIT_CIG_ENABLED => 0,
        _ => return Err(no_such_limit(limit)),
    })
}

pub fn cuCtxSetLimit(context: Arc<Context>, limit: CUlimit, value: usize) -> Result {
    match limit {
        CU_LIMIT_STACK_SIZE => context.set_stack_bytes(value)?,
        CU_LIMIT_PRINTF_FIFO_SIZE => {
            let in_use = context.runtime().has_output_buffer();
            require(!in_use, "a kernel that prints has been launched")?;
            context.hints.lock().printf_bytes = value;
        }
        CU_LIMIT_MALLOC_HEAP_SIZE => {
            let in_use = context.runtime().has_heap();
            require(!in_use, "a kernel that uses the heap has been launched")?;
            context.hints.lock().heap_bytes = value;
        }
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => {
            require(value <= 128, "the granularity is above 128 bytes")?;
            context.hints.lock().l2_fetch_bytes = value;
        }
        // The size is clamped to what the device has, which is none.
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => {}
        _ => return Err(no_such_limit(limit)),
    }
    Ok(())
}

fn no_such_limit(limit: CUlimit) -> Error {
    match limit.0 < CU_LIMIT_MAX.0 {
        true => Error::UnsupportedLimit,
        false => Error::InvalidValue("unknown limit"),
    }
}

/// No line of the cache ever persists.
pub fn cuCtxResetPersistingL2Cache(_: Arc<Context>) -> Result {
    Ok(())
}

pub fn cuCtxGetExecAffinity(
    _: Arc<Context>,
    _: Out<CUexecAffinityParam>,
    kind: CUexecAffinityType,
) -> Result {
    require(kind.0 < CU_EXEC_AFFINITY_TYPE_MAX.0, "unknown affinity")?;
    Err(Error::UnsupportedAffinity)
}

pub fn cuCtxGetCacheConfig(context: Arc<Context>, config: Out<CUfunc_cache>) -> Result {
    config.finish(context.hints.lock().cache)
}

pub fn cuCtxSetCacheConfig(context: Arc<Context>, config: CUfunc_cache) -> Result {
    check_cache_config(config)?;
    context.hints.lock().cache = config;
    Ok(())
}

pub(super) fn check_cache_config(config: CUfunc_cache) -> Result {
    let known = config.0 <= CU_FUNC_CACHE_PREFER_EQUAL.0;
    require(known, "unknown cache configuration")
}

pub fn cuCtxGetSharedMemConfig(_: Arc<Context>, config: Out<CUsharedconfig>) -> Result {
    config.finish(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

/// The bank size is fixed, and `cuda.h` says that this then does nothing.
pub fn cuCtxSetSharedMemConfig(_: Arc<Context>, config: CUsharedconfig) -> Result {
    check_bank_config(config)
}

pub(super) fn check_bank_config(config: CUsharedconfig) -> Result {
    let known = config.0 <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE.0;
    require(known, "unknown bank size")
}

pub fn cuCtxGetStreamPriorityRange(
    context: Arc<Context>,
    least: Option<Out<c_int>>,
    greatest: Option<Out<c_int>>,
) -> Result {
    let range = Stream::priority_range(context.device)?;
    least.inspect(|out| out.set(range.0));
    greatest.inspect(|out| out.set(range.1));
    Ok(())
}
