//! Runs a native code object through HIP, with no part of our driver.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use hip_sys::{Hip, hipError_t, hipFunction_t, hipMemcpyKind, hipModule_t};
use zluda_tests::Shape;

use crate::bench::Loaded;
use crate::case::{Argument, Case};

fn check(code: hipError_t) -> Result<()> {
    ensure!(code == hipError_t::hipSuccess, "HIP failed with {code:?}");
    Ok(())
}

pub struct Native {
    hip: &'static Hip,
    /// HIP reads it for as long as the module is loaded.
    image: Vec<u8>,
    module: hipModule_t,
    function: hipFunction_t,
    arguments: Vec<Vec<u8>>,
    buffers: Vec<(*mut c_void, usize)>,
}

impl Native {
    pub fn load(hip: &'static Hip, image: Vec<u8>, case: &Case) -> Result<Self> {
        let name = CString::new(&*case.name)?;
        let mut this = Self {
            hip,
            image,
            module: null_mut(),
            function: null_mut(),
            arguments: Vec::new(),
            buffers: Vec::new(),
        };
        // SAFETY: The image is a code object that outlives the module.
        unsafe {
            check(hip.hipModuleLoadData(&mut this.module, this.image.as_ptr().cast()))?;
            check(hip.hipModuleGetFunction(&mut this.function, this.module, name.as_ptr()))?;
        }
        for argument in &case.arguments {
            let bytes = match argument {
                Argument::Number(bytes) => bytes.clone(),
                Argument::Buffer { before, .. } => this.upload(&before.bytes)?.to_le_bytes().into(),
            };
            this.arguments.push(bytes);
        }
        Ok(this)
    }

    fn upload(&mut self, bytes: &[u8]) -> Result<usize> {
        let (mut buffer, size) = (null_mut(), bytes.len());
        // SAFETY: Both sides of the copy have that size.
        unsafe {
            check(self.hip.hipMalloc(&mut buffer, size))?;
            self.buffers.push((buffer, size));
            self.copy(buffer, bytes.as_ptr().cast(), size)?;
        }
        Ok(buffer.addr())
    }

    unsafe fn copy(&self, to: *mut c_void, from: *const c_void, size: usize) -> Result<()> {
        let direction = hipMemcpyKind::hipMemcpyDefault;
        // SAFETY: The caller vouches for the sizes.
        check(unsafe { self.hip.hipMemcpy(to, from, size, direction) })
    }
}

impl Loaded for Native {
    fn run(&self, Shape { grid, block, .. }: Shape) -> Result<()> {
        let pointer = |bytes: &Vec<u8>| bytes.as_ptr().cast_mut().cast();
        let mut pointers: Vec<_> = self.arguments.iter().map(pointer).collect();
        let (hip, function, arguments) = (self.hip, self.function, pointers.as_mut_ptr());
        let ([x, y, z], [width, height, depth]) = (grid, block);
        // SAFETY: The same arguments have passed the driver's check of their sizes.
        unsafe {
            let (stream, extra) = (null_mut(), null_mut());
            check(hip.hipModuleLaunchKernel(
                function, x, y, z, width, height, depth, 0, stream, arguments, extra,
            ))?;
            check(hip.hipDeviceSynchronize())
        }
    }

    fn buffers(&self) -> Result<Vec<Vec<u8>>> {
        let download = |&(buffer, size): &(*mut c_void, usize)| {
            let mut bytes = vec![0; size];
            // SAFETY: Both sides have that size.
            unsafe { self.copy(bytes.as_mut_ptr().cast(), buffer, size) }?;
            Ok(bytes)
        };
        self.buffers.iter().map(download).collect()
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: These are ours, and no kernel is running. A failure has been reported before.
        unsafe {
            for &(buffer, _) in &self.buffers {
                let _ = self.hip.hipFree(buffer);
            }
            if !self.module.is_null() {
                let _ = self.hip.hipModuleUnload(self.module);
            }
        }
    }
}
