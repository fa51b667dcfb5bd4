//! Device memory with known contents.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::api::*;
use crate::{Check, Context, Result, output};

/// An allocation, which lasts as long as its context.
pub struct Buffer<'context> {
    pub address: CUdeviceptr,
    pub size: usize,
    context: PhantomData<&'context Context>,
}

impl Context {
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<'_>> {
        let size = size_of_val(values);
        // SAFETY: The pointers are to a local and to `size` bytes.
        unsafe {
            let address = output(|address| cuMemAlloc_v2(address, size))?;
            cuMemcpyHtoD_v2(address, values.as_ptr().cast(), size).check()?;
            Ok(Buffer {
                address,
                size,
                context: PhantomData,
            })
        }
    }
}

impl Buffer<'_> {
    /// The contents, once the work in the legacy stream is done.
    pub fn download<T: Pod>(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.size / size_of::<T>()];
        let size = size_of_val(&values[..]);
        // SAFETY: The vector has `size` bytes, and any bytes are valid in it.
        unsafe { cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), self.address, size) }.check()?;
        Ok(values)
    }
}
