//! Occupancy. Its one flag is about a cache mode that the device does not have.

use super::prelude::*;
use crate::objects::code::function::Function;

fn unsigned(value: c_int) -> Result<u32> {
    u32::try_from(value).map_err(|_| Error::InvalidValue("a size is negative"))
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    _: &Driver,
    blocks: Out<c_int>,
    function: Arc<Function>,
    threads: c_int,
    shared_bytes: usize,
) -> Result {
    let properties = function.properties()?;
    blocks.finish(properties.resident_blocks(unsigned(threads)?, shared_bytes)? as c_int)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    driver: &Driver,
    blocks: Out<c_int>,
    function: Arc<Function>,
    threads: c_int,
    shared_bytes: usize,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE.0)?;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(driver, blocks, function, threads, shared_bytes)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSize(
    _: &Driver,
    grid: Out<c_int>,
    block: Out<c_int>,
    function: Arc<Function>,
    shared_bytes_for: CUoccupancyB2DSize,
    shared_bytes: usize,
    limit: c_int,
) -> Result {
    let limit = match unsigned(limit)? {
        0 => u32::MAX,
        limit => limit,
    };
    let (blocks, threads) = function.properties()?.best_block_size(limit, |threads| {
        // SAFETY: The program's function takes any block size.
        shared_bytes_for.map_or(shared_bytes, |size| unsafe { size(threads as c_int) })
    })?;
    grid.set(blocks as c_int);
    block.finish(threads as c_int)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    driver: &Driver,
    grid: Out<c_int>,
    block: Out<c_int>,
    function: Arc<Function>,
    bytes_for: CUoccupancyB2DSize,
    bytes: usize,
    limit: c_int,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE.0)?;
    // SAFETY: The two functions have the same contract.
    unsafe {
        cuOccupancyMaxPotentialBlockSize(driver, grid, block, function, bytes_for, bytes, limit)
    }
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    _: &Driver,
    shared_bytes: Out<usize>,
    function: Arc<Function>,
    blocks: c_int,
    threads: c_int,
) -> Result {
    let properties = function.properties()?;
    shared_bytes.finish(properties.dynamic_shared_bytes_for(unsigned(blocks)?, unsigned(threads)?)?)
}
