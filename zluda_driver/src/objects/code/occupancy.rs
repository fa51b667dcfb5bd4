//! How many blocks of a kernel a multiprocessor holds at once.
//!
//! Programs size a cooperative launch by this number, and HIP refuses one above its own, lower
//! estimate. So that is the answer for a kernel that synchronises its grid.

use zluda_jit::Blocks;

use super::properties::Properties;
use crate::error::{Result, require};
use crate::objects::device::WARP_SIZE;

impl Properties<'_> {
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
        let lanes = threads * self.compiled.lanes_per_thread();
        let by_waves =
            self.waves_per_simd(threads) * limits.simds / lanes.div_ceil(target.wave_size);

        let shared_bytes = self.static_shared_bytes() + dynamic_shared_bytes as u32;
        let by_shared = self.shared_bytes_to_divide().checked_div(shared_bytes);
        Ok(by_waves
            .min(by_shared.unwrap_or(u32::MAX))
            .min(limits.workgroups))
    }

    fn waves_per_simd(&self, threads: u32) -> u32 {
        let (target, resources) = (self.device.target, self.compiled.resources());
        let limits = &target.multiprocessor;
        let vgprs = match self.blocks(threads) {
            Blocks::Any => resources.vgprs,
            // It exists because the kernel wants more registers, and is not compiled for a query.
            small => small.vgpr_limit(self.compiled, target),
        };
        let vgprs = vgprs.max(1).next_multiple_of(limits.vgpr_granule);
        let waves = (limits.vgprs_per_simd / vgprs).min(limits.waves_per_simd);
        if !self.compiled.takes_grid_workspace() {
            return waves;
        }
        // HIP's limits. Before RDNA, which has 32 lanes, waves also share 800 scalar registers.
        waves.min(match target.wave_size {
            32 => 16,
            _ => (800 / resources.sgprs.max(1).next_multiple_of(16)).min(8),
        })
    }

    /// HIP counts only what one block can have, which on RDNA is half.
    fn shared_bytes_to_divide(&self) -> u32 {
        match self.compiled.takes_grid_workspace() {
            true => self.device.target.lds_bytes,
            false => self.device.target.multiprocessor.lds_bytes,
        }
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
        let share = self.shared_bytes_to_divide() / blocks;
        let spare = share - self.static_shared_bytes();
        Ok(spare.min(self.max_dynamic_shared_bytes()) as usize)
    }
}
