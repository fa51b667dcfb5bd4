//! Linear, 2D and 3D copies.

use super::prelude::*;
use crate::objects::texture::Array;
use crate::objects::transfer::{Extent, Mode, Region};

/// Defines the synchronous and the asynchronous form of a linear copy.
macro_rules! linear_copy {
    ($synchronous:ident, $asynchronous:ident, $to:ty as $to_region:path, $from:ty as $from_region:path) => {
        pub unsafe fn $synchronous(
            stream: Arc<Stream>,
            to: $to,
            from: $from,
            size: usize,
        ) -> Result {
            let (to, from) = ($to_region(to as u64), $from_region(from as u64));
            // SAFETY: The program vouches for its pageable memory.
            unsafe { stream.copy(to, from, Extent::linear(size), Mode::Synchronous) }
        }

        pub unsafe fn $asynchronous(
            _: &Driver,
            to: $to,
            from: $from,
            size: usize,
            stream: Arc<Stream>,
        ) -> Result {
            let (to, from) = ($to_region(to as u64), $from_region(from as u64));
            // SAFETY: The program vouches for its pageable memory.
            unsafe { stream.copy(to, from, Extent::linear(size), Mode::Asynchronous) }
        }
    };
}

linear_copy! { cuMemcpy, cuMemcpyAsync, u64 as Region::anywhere, u64 as Region::anywhere }
linear_copy! { cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, u64 as Region::device, *const c_void as Region::anywhere }
linear_copy! { cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, *mut c_void as Region::anywhere, u64 as Region::device }
linear_copy! { cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, u64 as Region::device, u64 as Region::device }

pub unsafe fn cuMemcpy2D_v2(stream: Arc<Stream>, copy: &CUDA_MEMCPY2D) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    unsafe { copy_box(&stream, &one_slice(copy), Mode::Synchronous) }
}

pub use cuMemcpy2D_v2 as cuMemcpy2DUnaligned_v2;

pub unsafe fn cuMemcpy2DAsync_v2(_: &Driver, copy: &CUDA_MEMCPY2D, stream: Arc<Stream>) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    unsafe { copy_box(&stream, &one_slice(copy), Mode::Asynchronous) }
}

pub unsafe fn cuMemcpy3D_v2(stream: Arc<Stream>, copy: &CUDA_MEMCPY3D) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    unsafe { copy_box(&stream, copy, Mode::Synchronous) }
}

pub unsafe fn cuMemcpy3DAsync_v2(_: &Driver, copy: &CUDA_MEMCPY3D, stream: Arc<Stream>) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    unsafe { copy_box(&stream, copy, Mode::Asynchronous) }
}

fn one_slice(copy: &CUDA_MEMCPY2D) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        srcXInBytes: copy.srcXInBytes,
        srcY: copy.srcY,
        srcMemoryType: copy.srcMemoryType,
        srcHost: copy.srcHost,
        srcDevice: copy.srcDevice,
        srcArray: copy.srcArray,
        srcPitch: copy.srcPitch,
        dstXInBytes: copy.dstXInBytes,
        dstY: copy.dstY,
        dstMemoryType: copy.dstMemoryType,
        dstHost: copy.dstHost,
        dstDevice: copy.dstDevice,
        dstArray: copy.dstArray,
        dstPitch: copy.dstPitch,
        WidthInBytes: copy.WidthInBytes,
        Height: copy.Height,
        Depth: 1,
        ..Default::default()
    }
}

pub(super) unsafe fn copy_box(stream: &Stream, copy: &CUDA_MEMCPY3D, mode: Mode) -> Result {
    let (to, from, extent) = regions(copy)?;
    // SAFETY: The caller vouches for the pageable memory.
    unsafe { stream.copy(to, from, extent, mode) }
}

/// A copy's destination, source and size.
pub(super) fn regions(copy: &CUDA_MEMCPY3D) -> Result<(Region, Region, Extent)> {
    let extent = Extent {
        width: copy.WidthInBytes,
        height: copy.Height,
        depth: copy.Depth,
    };
    let from = Place {
        kind: copy.srcMemoryType,
        host: copy.srcHost,
        device: copy.srcDevice,
        array: copy.srcArray,
        pitch: copy.srcPitch,
        rows: copy.srcHeight,
        start: [copy.srcXInBytes, copy.srcY, copy.srcZ],
    };
    let to = Place {
        kind: copy.dstMemoryType,
        host: copy.dstHost,
        device: copy.dstDevice,
        array: copy.dstArray,
        pitch: copy.dstPitch,
        rows: copy.dstHeight,
        start: [copy.dstXInBytes, copy.dstY, copy.dstZ],
    };
    let (from, to) = (from.region(extent)?, to.region(extent)?);
    Ok((to, from, extent))
}

/// One side of a `CUDA_MEMCPY3D`.
struct Place {
    kind: CUmemorytype,
    host: *const c_void,
    device: CUdeviceptr,
    array: CUarray,
    pitch: usize,
    rows: usize,
    start: [usize; 3],
}

impl Place {
    fn region(&self, extent: Extent) -> Result<Region> {
        let whole = match self.kind {
            CU_MEMORYTYPE_HOST => Region::anywhere(self.host as u64),
            CU_MEMORYTYPE_DEVICE => Region::device(self.device),
            CU_MEMORYTYPE_UNIFIED => Region::anywhere(self.device),
            CU_MEMORYTYPE_ARRAY => {
                return Handle::<Array>::from_raw(self.array)
                    .get()?
                    .region(self.start, extent);
            }
            _ => return Err(Error::InvalidValue("unknown memory type")),
        };
        let [x, y, z] = self.start;
        whole.pitched(self.pitch, self.rows).offset(x, y, z)
    }
}
