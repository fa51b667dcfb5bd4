//! What the tests share: short forms of a call, a module, and ways to hold a stream up.

pub use std::ffi::{CStr, CString, c_char, c_void};
pub use std::ptr::{null, null_mut};
use std::sync::mpsc;
use std::time::Duration;

pub use zluda_tests::api::*;
pub use zluda_tests::software_gpu::counters;
pub use zluda_tests::*;

/// The result code of a call. Tests pass pointers that are null or valid, and any handle.
macro_rules! code {
    ($call:expr) => {{
        #[allow(unused_unsafe, clippy::undocumented_unsafe_blocks)]
        let code = unsafe { $call };
        code
    }};
}

/// Asserts that a call gives `$expected`.
macro_rules! gives {
    ($call:expr, $expected:expr) => {{
        let code: CUresult = code!($call);
        assert!(code == $expected, "{} gave {code}", stringify!($call));
    }};
}

macro_rules! ok {
    ($call:expr) => {
        gives!($call, CUDA_SUCCESS)
    };
}

/// What a call that must succeed stores through `$out`.
macro_rules! get {
    (|$out:ident| $call:expr) => {{
        let mut value = code!(std::mem::zeroed());
        let $out = &raw mut value;
        ok!($call);
        value
    }};
}

pub const KERNELS: &str = concat!(include_str!("kernels.ptx"), "\0");
pub const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A module in which `tensor` needs hardware that we lack, at line 7, and `plain` does not.
pub const HALF_SUPPORTED: &str = "\
.version 8.0
.target sm_90a
.address_size 64
.visible .entry plain() { ret; }
.visible .entry tensor()
{
    wgmma.fence.sync.aligned;
    ret;
}
\0";

pub fn kernels(context: &Context) -> Result<Module<'_>> {
    context.load(KERNELS.trim_end_matches('\0'))
}

pub fn load_library(ptx: &str) -> CUlibrary {
    ok!(cuInit(0));
    new_library(ptx).unwrap()
}

pub fn text(text: *const c_char) -> String {
    code!(CStr::from_ptr(text)).to_string_lossy().into_owned()
}

pub fn attribute(attribute: CUdevice_attribute) -> i32 {
    ok!(cuInit(0));
    get!(|value| cuDeviceGetAttribute(value, attribute, 0))
}

pub fn read_u32(address: CUdeviceptr) -> u32 {
    let mut value = 0_u32;
    ok!(cuMemcpyDtoH_v2((&raw mut value).cast(), address, 4));
    value
}

/// Launches one thread of a kernel that has no parameters.
pub fn launch_one(function: CUfunction) -> CUresult {
    let no = null_mut();
    code!(cuLaunchKernel(
        function,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        null_mut(),
        no,
        no
    ))
}

pub fn on_host(stream: CUstream, function: impl FnOnce() + Send + 'static) {
    extern "C" fn run(function: *mut c_void) {
        code!(Box::from_raw(function.cast::<Box<dyn FnOnce()>>()))();
    }
    let function: Box<Box<dyn FnOnce()>> = Box::new(Box::new(function));
    ok!(cuLaunchHostFunc(
        stream,
        Some(run),
        Box::into_raw(function).cast()
    ));
}

/// Makes a stream slow, so that whatever fails to wait for it overtakes it.
pub fn delay(stream: CUstream) {
    on_host(stream, || std::thread::sleep(Duration::from_millis(50)));
}

/// Holds a stream up until it is dropped. That holds up other tests too, so use [`isolated`].
pub struct Gate {
    _open_when_dropped: mpsc::Sender<()>,
}

pub fn gate(stream: CUstream) -> Gate {
    let (sender, receiver) = mpsc::channel();
    on_host(stream, move || {
        if receiver.recv_timeout(Duration::from_secs(60)) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("deadlock: the test waits for the stream that it holds up");
            std::process::abort();
        }
    });
    Gate {
        _open_when_dropped: sender,
    }
}

pub fn stream(flags: CUstream_flags) -> CUstream {
    get!(|stream| cuStreamCreate(stream, flags.0))
}

pub fn event() -> CUevent {
    get!(|event| cuEventCreate(event, CU_EVENT_DISABLE_TIMING.0))
}

pub fn allocate(size: usize) -> CUdeviceptr {
    get!(|address| cuMemAlloc_v2(address, size))
}

/// Has a kernel in the current context store `value`, and gives the result of waiting for it.
pub fn store(address: CUdeviceptr, value: u32) -> CUresult {
    let module = get!(|module| cuModuleLoadData(module, KERNELS.as_ptr().cast()));
    let function = get!(|function| cuModuleGetFunction(function, module, c"store".as_ptr()));
    let mut arguments = [
        (&raw const value).cast_mut().cast(),
        (&raw const address).cast_mut().cast(),
    ];
    ok!(cuLaunchKernel(
        function,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        null_mut(),
        arguments.as_mut_ptr(),
        null_mut()
    ));
    code!(cuCtxSynchronize())
}

/// Runs `body` in a process with two software GPUs, given a context on each. The first is current.
pub fn on_two_devices(body: impl FnOnce([CUcontext; 2])) -> String {
    let devices = [
        ("ZLUDA_DEVICE", &"sim" as _),
        ("ZLUDA_SIM_DEVICES", &"gfx1100,gfx1100" as _),
    ];
    isolated(&devices, || {
        ok!(cuInit(0));
        let [second, first] =
            [1, 0].map(|device| get!(|context| cuDevicePrimaryCtxRetain(context, device)));
        ok!(cuCtxSetCurrent(first));
        body([first, second]);
        Ok(())
    })
}

pub fn within<T>(context: CUcontext, work: impl FnOnce() -> T) -> T {
    ok!(cuCtxPushCurrent_v2(context));
    let result = work();
    ok!(cuCtxPopCurrent_v2(null_mut()));
    result
}

pub fn location(type_: CUmemLocationType, id: i32) -> CUmemLocation {
    let mut location = CUmemLocation {
        type_,
        ..Default::default()
    };
    location.__bindgen_anon_1.id = id;
    location
}

pub fn on_device(ordinal: CUdevice) -> CUmemLocation {
    location(CU_MEM_LOCATION_TYPE_DEVICE, ordinal)
}

pub fn pointer_attribute<T: Default>(attribute: CUpointer_attribute, address: CUdeviceptr) -> T {
    let mut value = T::default();
    ok!(cuPointerGetAttribute(
        (&raw mut value).cast(),
        attribute,
        address
    ));
    value
}

pub fn free_memory() -> usize {
    get!(|free| cuMemGetInfo_v2(free, &mut 0))
}
