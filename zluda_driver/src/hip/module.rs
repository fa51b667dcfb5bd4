//! A code object that HIP has loaded, and the launch of its kernel.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use hip_sys::*;

use super::{Device, Raw, Result, Stream};

pub struct Kernel {
    function: Raw<ihipModuleSymbol_t>,
    _module: Module,
}

struct Module {
    device: Device,
    raw: Raw<ihipModule_t>,
    /// HIP keeps our pointer and makes no copy.
    _code_object: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Whether all the blocks must run at once. The arguments must then be separate.
    pub cooperative: bool,
}

#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// A pointer to each argument.
    Separate(&'a [*mut c_void]),
    /// All the arguments at their offsets.
    Packed { start: *mut c_void, size: usize },
}

impl Kernel {
    /// Loads a linked code object from our compiler.
    pub fn load(device: Device, code_object: Vec<u8>, symbol: &CStr) -> Result<Self> {
        let (mut raw, image) = (null_mut(), code_object.as_ptr().cast());
        // SAFETY: The image is a whole ELF file, and lives as long as the module.
        unsafe { call!(device, hipModuleLoadData(&mut raw, image)) }?;
        let module = Module {
            device,
            raw: Raw(raw),
            _code_object: code_object,
        };
        let (mut function, name) = (null_mut(), symbol.as_ptr());
        // SAFETY: The module is alive, and the name is a C string.
        unsafe { call!(device, hipModuleGetFunction(&mut function, raw, name)) }?;
        Ok(Self {
            function: Raw(function),
            _module: module,
        })
    }

    /// What the software GPU calls it in a report.
    pub fn handle(&self) -> hipFunction_t {
        self.function.0
    }

    /// # Safety
    ///
    /// `arguments` must be readable and cover every parameter, since HIP 6 checks no size. `stream`
    /// must be on the kernel's device.
    #[inline(always)]
    pub unsafe fn launch(&self, stream: &Stream, shape: Shape, arguments: Arguments) -> Result {
        let (mut packed_size, mut list);
        let (separate, extra) = match arguments {
            // HIP 7 refuses a buffer for a kernel without parameters.
            Arguments::Separate([]) | Arguments::Packed { size: 0, .. } => (null_mut(), null_mut()),
            Arguments::Separate(pointers) => (pointers.as_ptr().cast_mut(), null_mut()),
            Arguments::Packed { start, size } => {
                packed_size = size;
                // HIP takes these in no other order.
                list = [
                    HIP_LAUNCH_PARAM_BUFFER_POINTER,
                    start,
                    HIP_LAUNCH_PARAM_BUFFER_SIZE,
                    (&raw mut packed_size).cast(),
                    HIP_LAUNCH_PARAM_END,
                ];
                (null_mut(), list.as_mut_ptr())
            }
        };
        let Shape { grid, block, .. } = shape;
        if shape.cooperative {
            let (function, shared_bytes) = (self.function.0, shape.dynamic_shared_bytes);
            let ([gx, gy, gz], [bx, by, bz]) = (grid, block);
            // SAFETY: As below.
            return unsafe {
                call!(
                    stream.device,
                    hipModuleLaunchCooperativeKernel(
                        function,
                        gx,
                        gy,
                        gz,
                        bx,
                        by,
                        bz,
                        shared_bytes,
                        stream.raw.0,
                        separate
                    )
                )
            };
        }
        // SAFETY: The handles are alive, and HIP copies the arguments before it returns.
        unsafe {
            call!(
                stream.device,
                hipModuleLaunchKernel(
                    self.function.0,
                    grid[0],
                    grid[1],
                    grid[2],
                    block[0],
                    block[1],
                    block[2],
                    shape.dynamic_shared_bytes,
                    stream.raw.0,
                    separate,
                    extra,
                )
            )
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: This is the last use of the handle, and its owner has drained the device.
        unsafe { release!(self.device, hipModuleUnload(self.raw.0)) }
    }
}
