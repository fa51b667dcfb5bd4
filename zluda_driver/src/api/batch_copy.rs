//! Batches of copies, and single copies with a batch's attributes.

use super::batch::{require_own_stream, spread};
use super::prelude::*;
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
    let region = |operand: &CUmemcpy3DOperand| match operand.type_ {
        CU_MEMCPY_OPERAND_TYPE_POINTER => {
            // SAFETY: The type says which member is set.
            let place = unsafe { operand.op.ptr };
            let fit = |given: usize, needed| {
                require(
                    given == 0 || given >= needed,
                    "the box is larger than its rows or layers",
                )
                .map(|()| given.max(needed))
            };
            Ok(Region::anywhere(place.ptr).pitched(
                fit(place.rowLength, width)?,
                fit(place.layerHeight, height)?,
            ))
        }
        CU_MEMCPY_OPERAND_TYPE_ARRAY => Err(Error::unsupported("copying an array")),
        _ => Err(Error::InvalidValue("unknown operand type")),
    };
    let extent = Extent {
        width,
        height,
        depth,
    };
    // SAFETY: The caller vouches for the pageable memory.
    let copy = unsafe { Memcpy::new(region(&copy.dst)?, region(&copy.src)?, extent) }?;
    Ok(Request { copy, order })
}

/// The one flag, like the hints of location, only tunes performance.
fn check_order(order: CUmemcpySrcAccessOrder, flags: c_uint) -> Result<CUmemcpySrcAccessOrder> {
    require_flags(flags, CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE.0)?;
    let known = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM.0..=CU_MEMCPY_SRC_ACCESS_ORDER_ANY.0;
    require(known.contains(&order.0), "unknown access order").map(|()| order)
}
