//! How many blocks of a kernel a multiprocessor holds at once.

use super::device::WARP_SIZE;
use super::profile::Profile;
use crate::error::{Result, require};

impl Profile<'_> {
    /// Zero for a block that cannot be launched.
    pub fn resident_blocks(&self, threads: u32, dynamic_shared_bytes: usize) -> Result<u32> {
        require(threads > 0, "the block is empty")?;
        if threads > self.max_threads()
            || dynamic_shared_bytes > self.max_dynamic_shared_bytes() as usize
        {
            return Ok(0);
        }
        let target = self.device.target;
        let limits = &target.multiprocessor;

        let vgprs = self.compiled.resources().vgprs.max(1);
        let waves_per_simd = (limits.vgprs_per_simd / vgprs.next_multiple_of(limits.vgpr_granule))
            .min(limits.waves_per_simd);
        let by_waves = waves_per_simd * limits.simds / threads.div_ceil(target.wave_size);

        let shared_bytes = self.static_shared_bytes() + dynamic_shared_bytes as u32;
        let by_shared = limits.lds_bytes.checked_div(shared_bytes);
        Ok(by_waves
            .min(by_shared.unwrap_or(u32::MAX))
            .min(limits.workgroups))
    }

    /// The largest block size, up to `limit`, that keeps most threads resident, after the number of
    /// such blocks that fills the device. Both are zero if no block fits.
    pub fn best_block_size(
        &self,
        limit: u32,
        mut dynamic_shared_bytes: impl FnMut(u32) -> usize,
    ) -> Result<(u32, u32)> {
        let limit = limit.min(self.max_threads());
        let (mut best_blocks, mut best_threads) = (0, 0);
        for warps in (1..=limit.div_ceil(WARP_SIZE)).rev() {
            let threads = limit.min(warps * WARP_SIZE);
            let blocks = self.resident_blocks(threads, dynamic_shared_bytes(threads))?;
            if blocks * threads > best_blocks * best_threads {
                (best_blocks, best_threads) = (blocks, threads);
            }
        }
        let multiprocessors = self.device.properties.multiProcessorCount.cast_unsigned();
        Ok((best_blocks * multiprocessors, best_threads))
    }

    /// The most dynamic shared memory that still lets `blocks` blocks be resident.
    pub fn dynamic_shared_bytes_for(&self, blocks: u32, threads: u32) -> Result<usize> {
        let possible = 1..=self.resident_blocks(threads, 0)?;
        require(possible.contains(&blocks), "that many blocks never fit")?;
        let share = self.device.target.multiprocessor.lds_bytes / blocks;
        let spare = share - self.static_shared_bytes();
        Ok(spare.min(self.max_dynamic_shared_bytes()) as usize)
    }
}
