//! Loads our driver library and asks it what any CUDA program could.

use std::{
    ffi::{CStr, c_char, c_int, c_uint},
    path::Path,
    ptr::null_mut,
};

use anyhow::{Context, Result, ensure};
use cuda_sys::{
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CUDA_SUCCESS, CUdevice, CUdevice_attribute, CUresult,
};
use libloading::Library;

pub struct Driver {
    /// Never unloaded, as the driver may have started threads.
    library: &'static Library,
}

pub struct Device {
    pub name: String,
    pub memory_bytes: usize,
    pub multiprocessors: c_int,
    pub compute_capability: (c_int, c_int),
}

/// Calls an entry point, given each argument with its C type. Leaves the function on an error.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $type:ty),*)) => {
        let name = stringify!($name);
        // SAFETY: each use states the signature in `cuda.h`, and passes pointers to live locals.
        let result = unsafe {
            let function = $driver.library.get::<unsafe extern "C" fn($($type),*) -> CUresult>(name);
            function?($($argument),*)
        };
        ensure!(result == CUDA_SUCCESS, "{name} failed with {result}");
    };
}

impl Driver {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: this is our own library, whose initialisers ask nothing of the caller.
        let library = unsafe { Library::new(path) }.context("cannot load the driver")?;
        Ok(Self {
            library: Box::leak(Box::new(library)),
        })
    }

    pub fn version(&self) -> Result<c_int> {
        let mut version = 0;
        call!(self, cuDriverGetVersion(&mut version => *mut c_int));
        Ok(version)
    }

    pub fn devices(&self) -> Result<Vec<Device>> {
        call!(self, cuInit(0 => c_uint));
        let mut count = 0;
        call!(self, cuDeviceGetCount(&mut count => *mut c_int));
        (0..count).map(|ordinal| self.device(ordinal)).collect()
    }

    /// The reason for the latest failure.
    pub fn last_error(&self) -> Option<String> {
        Some(self.error_log().ok()?.lines().last()?.to_owned())
    }

    fn error_log(&self) -> Result<String> {
        let mut log = vec![0_u8; 25_600];
        let (text, mut size) = (log.as_mut_ptr().cast(), log.len());
        call!(self, cuLogsDumpToMemory(
            null_mut() => *mut c_uint, text => *mut c_char, &mut size => *mut usize, 0 => c_uint
        ));
        Ok(CStr::from_bytes_until_nul(&log)?.to_string_lossy().into())
    }

    fn device(&self, ordinal: c_int) -> Result<Device> {
        let (mut device, mut memory_bytes, mut name) = (0, 0, [0_u8; 256]);
        let (text, capacity) = (name.as_mut_ptr().cast(), name.len() as c_int);
        call!(self, cuDeviceGet(&mut device => *mut CUdevice, ordinal => c_int));
        call!(self, cuDeviceGetName(text => *mut c_char, capacity => c_int, device => CUdevice));
        call!(self, cuDeviceTotalMem_v2(&mut memory_bytes => *mut usize, device => CUdevice));
        Ok(Device {
            name: CStr::from_bytes_until_nul(&name)?.to_string_lossy().into(),
            memory_bytes,
            multiprocessors: self.attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            compute_capability: (
                self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
        })
    }

    fn attribute(&self, device: CUdevice, attribute: CUdevice_attribute) -> Result<c_int> {
        let mut value = 0;
        call!(self, cuDeviceGetAttribute(
            &mut value => *mut c_int, attribute => CUdevice_attribute, device => CUdevice
        ));
        Ok(value)
    }
}
