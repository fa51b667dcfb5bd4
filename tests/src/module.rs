//! Loading PTX and launching its kernels.

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::ptr::{null_mut, without_provenance_mut};

use crate::api::*;
use crate::{Buffer, Check, Context, Error, Result, output};

/// A module, which lasts as long as its context.
pub struct Module<'context>(pub CUmodule, PhantomData<&'context Context>);

pub struct Function<'context>(pub CUfunction, PhantomData<&'context Context>);

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Shape {
    pub fn linear(blocks: u32, threads: u32) -> Self {
        Self {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            shared_bytes: 0,
        }
    }
}

/// A kernel argument: a number, a buffer's address, or the bytes of a structure.
pub trait Argument {
    fn bytes(&self) -> &[u8];
}

macro_rules! number_arguments {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            fn bytes(&self) -> &[u8] {
                bytemuck::bytes_of(self)
            }
        }
    )*};
}

number_arguments!(u8, u16, u32, u64, i32, i64, f32, f64);

impl Argument for Buffer<'_> {
    fn bytes(&self) -> &[u8] {
        self.address.bytes()
    }
}

impl Argument for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }
}

impl Context {
    /// Loads PTX text or a fat binary. An error carries the JIT's log.
    pub fn load(&self, image: impl AsRef<[u8]>) -> Result<Module<'_>> {
        self.load_at_level(image, 4)
    }

    /// As [`Self::load`], with a `CU_JIT_OPTIMIZATION_LEVEL`. Its default is the highest, 4.
    pub fn load_at_level(&self, image: impl AsRef<[u8]>, level: usize) -> Result<Module<'_>> {
        let image = [image.as_ref(), &[0]].concat();
        let mut log = vec![0_u8; 16 * 1024];
        let mut keys = [
            CU_JIT_ERROR_LOG_BUFFER,
            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CU_JIT_OPTIMIZATION_LEVEL,
        ];
        let mut values = [
            log.as_mut_ptr().cast(),
            without_provenance_mut(log.len()),
            without_provenance_mut(level),
        ];
        let (keys, values) = (keys.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: The image ends with a NUL, and the options describe `log`.
        output(|module| unsafe {
            cuModuleLoadDataEx(module, image.as_ptr().cast(), 3, keys, values)
        })
        .map(|module| Module(module, PhantomData))
        .map_err(|error| {
            let log = CStr::from_bytes_until_nul(&log).expect("the log ends with a NUL");
            let log = log.to_string_lossy().into_owned();
            Error { log, ..error }
        })
    }
}

/// Loads an image as a library, which belongs to no context.
pub fn new_library(image: impl AsRef<[u8]>) -> Result<CUlibrary> {
    let image = [image.as_ref(), &[0]].concat();
    let (image, none) = (image.as_ptr().cast(), null_mut());
    // SAFETY: The image ends with a NUL, and there are no options.
    output(|library| unsafe {
        cuLibraryLoadData(library, image, null_mut(), none, 0, null_mut(), none, 0)
    })
}

pub fn library_from_file(path: &CStr) -> Result<CUlibrary> {
    let (path, none) = (path.as_ptr(), null_mut());
    // SAFETY: The path is a C string, and there are no options.
    output(|library| unsafe {
        cuLibraryLoadFromFile(library, path, null_mut(), none, 0, null_mut(), none, 0)
    })
}

impl<'context> Module<'context> {
    /// Compiles a kernel. If that fails, the reason is on stderr.
    pub fn function(&self, name: &str) -> Result<Function<'context>> {
        let name = CString::new(name).expect("a name has no NUL");
        // SAFETY: The module is alive, and the name is a C string.
        output(|function| unsafe { cuModuleGetFunction(function, self.0, name.as_ptr()) })
            .map(|function| Function(function, PhantomData))
    }
}

impl Function<'_> {
    /// Starts the kernel in the legacy stream.
    ///
    /// # Panics
    ///
    /// If the arguments do not have the sizes of the kernel's parameters.
    pub fn launch(&self, shape: Shape, arguments: &[&dyn Argument]) -> Result {
        let sizes: Vec<_> = arguments.iter().map(|a| a.bytes().len()).collect();
        assert_eq!(sizes, self.parameter_sizes(), "the arguments' sizes");
        let pointer = |argument: &&dyn Argument| argument.bytes().as_ptr() as *mut c_void;
        let mut pointers: Vec<_> = arguments.iter().map(pointer).collect();
        let Shape { grid, block, .. } = shape;
        // SAFETY: The function is alive, and the arguments have the right sizes.
        unsafe {
            cuLaunchKernel(
                self.0,
                grid[0],
                grid[1],
                grid[2],
                block[0],
                block[1],
                block[2],
                shape.shared_bytes,
                null_mut(),
                pointers.as_mut_ptr(),
                null_mut(),
            )
        }
        .check()
    }

    fn parameter_sizes(&self) -> Vec<usize> {
        // SAFETY: The function is alive, and the pointers are to locals.
        let size =
            |index| output(|size| unsafe { cuFuncGetParamInfo(self.0, index, &mut 0, size) });
        (0..).map_while(|index| size(index).ok()).collect()
    }
}
