//! Drives the built library through HIP, with kernels that clang compiles.

use std::{
    env,
    ffi::{CString, c_void},
    fs,
    marker::PhantomData,
    path::{Path, PathBuf},
    process::Command,
    ptr,
    sync::LazyLock,
};

use bytemuck::Pod;
use hip_sys::{Hip, hipError_t, hipFunction_t, hipMemcpyKind, hipModule_t, hipStream_t};

/// Calls a HIP function, and gives its code.
macro_rules! hip {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_unsafe)]
        // SAFETY: the tests pass what HIP documents, or what the software GPU checks.
        let code = unsafe { $crate::support::HIP.$name($($argument),*) };
        code
    }};
}

/// Calls a HIP function that must succeed.
macro_rules! ok {
    ($($call:tt)*) => {
        assert_eq!(hip!($($call)*), hip_sys::hipError_t::hipSuccess, stringify!($($call)*))
    };
}

pub fn library_path() -> PathBuf {
    env::current_exe()
        .unwrap()
        .with_file_name(libloading::library_filename("zluda_sim"))
}

// SAFETY: it is our own library.
pub static HIP: LazyLock<Hip> = LazyLock::new(|| unsafe { Hip::new(library_path()) }.unwrap());

/// Runs clang on `source`, a path within the crate, and gives what it wrote.
pub fn clang(source: &str, flags: &[&str]) -> tempfile::TempPath {
    let output = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let status = Command::new(Path::new(llvm_zluda::LLVM_BIN_DIR).join("clang"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(source.ends_with(".c").then_some("-std=gnu23"))
        .args(["-ffp-contract=off", "-fwrapv", "-fno-math-errno", source])
        .arg(processor().replace("gfx", "-DPROCESSOR=0x"))
        .args(flags)
        .arg("-o")
        .arg(&output)
        .status()
        .expect("clang is installed beside LLVM");
    assert!(status.success(), "clang failed on {source}");
    output
}

/// The processor of the first device.
pub fn processor() -> String {
    let devices = env::var("ZLUDA_SIM_DEVICES").unwrap_or_else(|_| "gfx1100".into());
    devices.split([',', ':']).next().unwrap().to_owned()
}

/// A code object for the first device, linked by lld, with nothing added to clang's defaults.
pub fn compile_plain(source: &str, flags: &[&str]) -> Vec<u8> {
    let processor = format!("-mcpu={}", processor());
    let target = [
        "--target=amdgcn-amd-amdhsa",
        &processor,
        "-mcode-object-version=5",
        "-nogpulib",
    ];
    fs::read(clang(source, &[&target, flags].concat())).unwrap()
}

/// A code object that asks for neither HIP's hostcall buffer nor its heap, as unoptimised code would.
pub fn compile(source: &str, flags: &[&str]) -> Vec<u8> {
    let no_services = ["amdgpu-no-hostcall-ptr", "amdgpu-no-heap-ptr"]
        .map(|name| ["-Xclang", "-default-function-attr", "-Xclang", name]);
    compile_plain(source, &[no_services.as_flattened(), flags].concat())
}

#[derive(Clone, Copy)]
pub struct Module(pub hipModule_t);

// SAFETY: a handle means the same on every thread.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    /// Compiles and loads `tests/kernels/{name}.c`.
    pub fn of(name: &str) -> Self {
        Self::load(compile(&format!("tests/kernels/{name}.c"), &["-O2"]))
    }

    pub fn load(image: Vec<u8>) -> Self {
        let mut module = ptr::null_mut();
        ok!(hipModuleLoadData(&mut module, image.leak().as_ptr().cast()));
        Self(module)
    }

    /// A launch of one wave, with no arguments yet.
    pub fn kernel(self, name: &str) -> Launch {
        let (mut function, name) = (ptr::null_mut(), CString::new(name).unwrap());
        ok!(hipModuleGetFunction(&mut function, self.0, name.as_ptr()));
        Launch {
            function,
            grid: [1; 3],
            block: [32, 1, 1],
            lds: 0,
            stream: ptr::null_mut(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Launch {
    pub function: hipFunction_t,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub lds: u32,
    pub stream: hipStream_t,
}

impl Launch {
    pub fn shaped(self, blocks: u32, threads: u32) -> Self {
        Self {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            ..self
        }
    }

    pub fn submit_raw(self, parameters: *mut *mut c_void, extra: *mut *mut c_void) -> hipError_t {
        let Self {
            function,
            grid: [x, y, z],
            block: [bx, by, bz],
            lds,
            stream,
        } = self;
        hip!(hipModuleLaunchKernel(
            function, x, y, z, bx, by, bz, lds, stream, parameters, extra
        ))
    }

    /// A narrower parameter takes the low bytes of its argument.
    pub fn submit(self, arguments: &[u64]) -> hipError_t {
        let pointer = |argument: &u64| ptr::from_ref(argument).cast_mut().cast();
        let mut pointers: Vec<*mut c_void> = arguments.iter().map(pointer).collect();
        self.submit_raw(pointers.as_mut_ptr(), ptr::null_mut())
    }

    pub fn run(self, arguments: &[u64]) {
        assert_eq!(self.submit(arguments), hipError_t::hipSuccess);
        ok!(hipStreamSynchronize(self.stream));
    }
}

/// Device memory.
pub struct Array<T> {
    pub pointer: *mut c_void,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    pub fn new(values: &[T]) -> Self {
        let (mut pointer, bytes) = (ptr::null_mut(), size_of_val(values));
        ok!(hipMalloc(&mut pointer, bytes));
        ok!(hipMemcpy(
            pointer,
            values.as_ptr().cast(),
            bytes,
            hipMemcpyKind::hipMemcpyDefault
        ));
        Self {
            pointer,
            len: values.len(),
            element: PhantomData,
        }
    }

    pub fn zeroed(len: usize) -> Self {
        Self::new(&vec![T::zeroed(); len])
    }

    pub fn address(&self) -> u64 {
        self.pointer.addr() as u64
    }

    pub fn read(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len];
        let (to, bytes) = (values.as_mut_ptr().cast(), size_of_val(values.as_slice()));
        ok!(hipMemcpy(
            to,
            self.pointer,
            bytes,
            hipMemcpyKind::hipMemcpyDefault
        ));
        values
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // It fails after a fault, which some tests provoke.
        let _ = hip!(hipFree(self.pointer));
    }
}
