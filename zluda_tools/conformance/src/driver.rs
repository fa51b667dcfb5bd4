//! The few calls of the driver API that a case needs.

use std::{
    ffi::{CStr, CString, c_char, c_int, c_uint, c_void},
    ptr::{null_mut, without_provenance_mut},
};

use cuda_sys::*;
use libloading::Library;

use crate::{Failure, case::Shape};

type Result<T = ()> = std::result::Result<T, Failure>;

/// Calls an entry point, given each argument with its C type.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        let function = stringify!($name);
        // SAFETY: A `Context` has a CUDA driver. Each use states the signature in `cuda.h`, and passes
        // handles that are alive and pointers to as much memory as it names.
        let code = unsafe {
            let entry = $driver.get::<unsafe extern "C" fn($($type),*) -> CUresult>(function);
            entry.map(|entry| entry($($argument),*))
        };
        code.map_err(Failure::from).and_then(|code| match code {
            CUDA_SUCCESS => Ok(()),
            code => Err(Failure::Call { function, code }),
        })
    }};
}

/// It is current on its thread until it is dropped, and owns all that is made in it.
pub struct Context<'d> {
    driver: &'d Library,
    raw: CUcontext,
}

pub struct Module<'c>(&'c Library, CUmodule);
pub struct Function<'c>(&'c Library, CUfunction);

impl<'d> Context<'d> {
    /// # Safety
    ///
    /// `driver` must be a CUDA driver.
    pub unsafe fn new(driver: &'d Library, ordinal: c_int) -> Result<Self> {
        let (mut device, mut raw) = (0, null_mut());
        call!(driver, cuInit(0 => c_uint))?;
        call!(driver, cuDeviceGet(&mut device => *mut CUdevice, ordinal => c_int))?;
        call!(driver, cuCtxCreate_v2(&mut raw => *mut CUcontext, 0 => c_uint, device => CUdevice))?;
        Ok(Self { driver, raw })
    }

    pub fn load(&self, text: &str) -> Result<Module<'_>> {
        let (text, mut module, mut log) = (c_string(text)?, null_mut(), [0_u8; 4096]);
        let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), without_provenance_mut(log.len())];
        let loaded = call!(self.driver, cuModuleLoadDataEx(
            &mut module => *mut CUmodule, text.as_ptr() => *const c_char, 2 => c_uint,
            keys.as_mut_ptr() => *mut CUjit_option, values.as_mut_ptr() => *mut *mut c_void
        ));
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default();
        loaded.map_err(|error| Failure::Load(format!("{error}\n{}", log.to_string_lossy())))?;
        Ok(Module(self.driver, module))
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<CUdeviceptr> {
        let (mut address, size) = (0, bytes.len());
        call!(self.driver, cuMemAlloc_v2(&mut address => *mut CUdeviceptr, size => usize))?;
        call!(self.driver, cuMemcpyHtoD_v2(
            address => CUdeviceptr, bytes.as_ptr() => *const u8, size => usize
        ))?;
        Ok(address)
    }

    pub fn download(&self, address: CUdeviceptr, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        call!(self.driver, cuMemcpyDtoH_v2(
            bytes.as_mut_ptr() => *mut u8, address => CUdeviceptr, size => usize
        ))?;
        Ok(bytes)
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // After a fault this fails too, and the fault has been reported.
        let _ = call!(self.driver, cuCtxDestroy_v2(self.raw => CUcontext));
    }
}

impl<'c> Module<'c> {
    pub fn function(&self, name: &str) -> Result<Function<'c>> {
        let (name, mut function) = (c_string(name)?, null_mut());
        call!(self.0, cuModuleGetFunction(
            &mut function => *mut CUfunction, self.1 => CUmodule, name.as_ptr() => *const c_char
        ))?;
        Ok(Function(self.0, function))
    }
}

impl Function<'_> {
    /// Launches the kernel, and waits for it.
    pub fn run(&self, shape: Shape, arguments: &[Vec<u8>]) -> Result {
        let (given, wanted) = (
            Vec::from_iter(arguments.iter().map(Vec::len)),
            self.parameter_sizes(),
        );
        if given != wanted {
            let mismatch = format!("the arguments have {given:?} bytes, not {wanted:?}");
            return Err(Failure::Malformed(mismatch));
        }
        let mut pointers = Vec::from_iter(arguments.iter().map(|bytes| bytes.as_ptr()));
        let Shape {
            grid,
            block,
            shared_bytes,
        } = shape;
        call!(self.0, cuLaunchKernel(
            self.1 => CUfunction,
            grid[0] => c_uint, grid[1] => c_uint, grid[2] => c_uint,
            block[0] => c_uint, block[1] => c_uint, block[2] => c_uint,
            shared_bytes => c_uint, null_mut() => CUstream,
            pointers.as_mut_ptr() => *mut *const u8, null_mut() => *mut *mut c_void
        ))?;
        call!(self.0, cuCtxSynchronize())
    }

    fn parameter_sizes(&self) -> Vec<usize> {
        let size_of = |index| {
            let mut size = 0;
            let found = call!(self.0, cuFuncGetParamInfo(
                self.1 => CUfunction, index => usize, &mut 0 => *mut usize, &mut size => *mut usize
            ));
            found.ok().map(|()| size)
        };
        (0..).map_while(size_of).collect()
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Failure::Malformed(error.to_string()))
}
