//! Batches of copies, and single copies with a batch's attributes.

use super::batch::{require_own_stream, spread};
use super::prelude::*;
use crate::objects::texture::Array;
use crate::objects::transfer::{Extent, Memcpy, Region};

struct Request {
    copy: Option<Memcpy>,
    order: CUmemcpySrcAccessOrder,
}

pub unsafe fn cuMemcpyBatchAsync(
    _: &Driver,
    targets: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    starts: *mut usize,
    attribute_count: usize,
    failed: Option<Out<usize>>,
    stream: Arc<Stream>,
) -> Result {
    failed.as_ref().inspect(|out| out.set(usize::MAX));
    require_own_stream(&stream)?;
    // SAFETY: The arrays have their lengths, and the program vouches for its pageable memory.
    unsafe {
        let places = ffi::slice(targets, count)?
            .iter()
            .zip(ffi::slice(sources, count)?);
        let details = ffi::slice(sizes, count)?.iter().zip(spread(
            attributes,
            starts,
            attribute_count,
            count,
        )?);
        let requests = places
            .zip(details)
            .map(|((&to, &from), (&size, attributes))| linear(to, from, size, attributes));
        submit(&stream, requests, failed)
    }
}

pub unsafe fn cuMemcpyBatchAsync_v2(
    driver: &Driver,
    targets: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    starts: *mut usize,
    attribute_count: usize,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe {
        cuMemcpyBatchAsync(
            driver,
            targets,
            sources,
            sizes,
            count,
            attributes,
            starts,
            attribute_count,
            None,
            stream,
        )
    }
}

pub unsafe fn cuMemcpyWithAttributesAsync(
    _: &Driver,
    to: CUdeviceptr,
    from: CUdeviceptr,
    size: usize,
    attributes: &CUmemcpyAttributes,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    submit(
        &stream,
        [unsafe { linear(to, from, size, attributes) }],
        None,
    )
}

pub unsafe fn cuMemcpy3DBatchAsync(
    _: &Driver,
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    failed: Option<Out<usize>>,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    failed.as_ref().inspect(|out| out.set(usize::MAX));
    require_own_stream(&stream)?;
    require(count != 0 && flags == 0, "the batch is empty, or has flags")?;
    // SAFETY: There are `count` copies, and the program vouches for its pageable memory.
    unsafe {
        submit(
            &stream,
            ffi::slice(copies, count)?.iter().map(|copy| cuboid(copy)),
            failed,
        )
    }
}

pub unsafe fn cuMemcpy3DBatchAsync_v2(
    driver: &Driver,
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe { cuMemcpy3DBatchAsync(driver, count, copies, None, flags, stream) }
}

pub unsafe fn cuMemcpy3DWithAttributesAsync(
    _: &Driver,
    copy: &CUDA_MEMCPY3D_BATCH_OP,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    require(flags == 0, "unknown flags")?;
    // SAFETY: The program vouches for its pageable memory.
    submit(&stream, [unsafe { cuboid(copy) }], None)
}

/// Checks all the copies before it submits any.
fn submit(
    stream: &Stream,
    requests: impl IntoIterator<Item = Result<Request>>,
    failed: Option<Out<usize>>,
) -> Result {
    let blame = |index| failed.as_ref().map_or((), |out| out.set(index));
    let requests = requests
        .into_iter()
        .enumerate()
        .map(|(index, request)| request.inspect_err(|_| blame(index)));
    let mut host_waits = false;
    for Request { copy, order } in requests.collect::<Result<Vec<_>>>()? {
        let Some(copy) = copy else { continue };
        host_waits |= order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
        stream.submit(&Operation::Copy(copy))?;
    }
    if host_waits {
        stream.forbid_capture()?;
        stream.synchronize()?;
    }
    Ok(())
}

unsafe fn linear(
    to: CUdeviceptr,
    from: CUdeviceptr,
    size: usize,
    attributes: &CUmemcpyAttributes,
) -> Result<Request> {
    let order = check_order(attributes.srcAccessOrder, attributes.flags)?;
    // SAFETY: The caller vouches for the pageable memory.
    let copy = unsafe {
        Memcpy::new(
            Region::anywhere(to),
            Region::anywhere(from),
            Extent::linear(size),
        )
    }?;
    Ok(Request { copy, order })
}

unsafe fn cuboid(copy: &CUDA_MEMCPY3D_BATCH_OP) -> Result<Request> {
    let order = check_order(copy.srcAccessOrder, copy.flags)?;
    let CUextent3D {
        width,
        height,
        depth,
    } = copy.extent;
    require(![width, height, depth].contains(&0), "the box is empty")?;
    let (to, from) = (Operand::parse(&copy.dst)?, Operand::parse(&copy.src)?);
    let element = match (to.element_bytes(), from.element_bytes()) {
        (Some(to), Some(from)) if to != from => {
            return Err(Error::InvalidValue("the arrays' texels differ in size"));
        }
        (to, from) => to.or(from).unwrap_or(1),
    };
    let extent = Extent {
        width: width.saturating_mul(element),
        height,
        depth,
    };
    let (to, from) = (to.region(extent, element)?, from.region(extent, element)?);
    // SAFETY: The caller vouches for the pageable memory.
    let copy = unsafe { Memcpy::new(to, from, extent) }?;
    Ok(Request { copy, order })
}

/// One side of a box's copy. Lengths along a row count elements, which an array makes texels.
enum Operand {
    Pointer {
        address: u64,
        row: usize,
        rows: usize,
    },
    Array(Arc<Array>, CUoffset3D),
}

impl Operand {
    fn parse(raw: &CUmemcpy3DOperand) -> Result<Self> {
        // SAFETY: The type says which member is set.
        unsafe {
            match raw.type_ {
                CU_MEMCPY_OPERAND_TYPE_POINTER => Ok(Self::Pointer {
                    address: raw.op.ptr.ptr,
                    row: raw.op.ptr.rowLength,
                    rows: raw.op.ptr.layerHeight,
                }),
                CU_MEMCPY_OPERAND_TYPE_ARRAY => {
                    let array = Handle::from_raw(raw.op.array.array).get()?;
                    Ok(Self::Array(array, raw.op.array.offset))
                }
                _ => Err(Error::InvalidValue("unknown operand type")),
            }
        }
    }

    fn element_bytes(&self) -> Option<usize> {
        match self {
            Self::Pointer { .. } => None,
            Self::Array(array, _) => Some(array.texel_bytes()),
        }
    }

    fn region(&self, extent: Extent, element: usize) -> Result<Region> {
        let fit = |given: usize, needed| {
            let fits = given == 0 || given >= needed;
            require(fits, "the box is larger than its rows or layers").map(|()| given.max(needed))
        };
        match *self {
            Self::Pointer { address, row, rows } => {
                let pitch = fit(row.saturating_mul(element), extent.width)?;
                Ok(Region::anywhere(address).pitched(pitch, fit(rows, extent.height)?))
            }
            Self::Array(ref array, CUoffset3D { x, y, z }) => {
                array.region([x.saturating_mul(element), y, z], extent)
            }
        }
    }
}

/// The one flag, like the hints of location, only tunes performance.
fn check_order(order: CUmemcpySrcAccessOrder, flags: c_uint) -> Result<CUmemcpySrcAccessOrder> {
    require_flags(flags, CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE.0)?;
    let known = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM.0..=CU_MEMCPY_SRC_ACCESS_ORDER_ANY.0;
    require(known.contains(&order.0), "unknown access order").map(|()| order)
}
