//! The memory that kernels `malloc` from. They manage it themselves.

use zluda_jit::runtime;

use crate::error::{Error, Result};
use crate::hip::{self, Memory, Pattern};

pub struct Heap {
    pub description: runtime::Heap,
    /// The granules, then their bitmaps. It is the device's, where no atomic is lost.
    _memory: Memory,
}

impl Heap {
    /// The heap is ready once `stream` has run.
    pub fn new(device: hip::Device, bytes: usize, stream: &hip::Stream) -> Result<Self> {
        let granules = (bytes as u64).div_ceil(runtime::Heap::GRANULE).max(1);
        let bitmap_bytes = runtime::Heap::bitmap_bytes(granules);
        let data_bytes = granules.checked_mul(runtime::Heap::GRANULE);
        let total = data_bytes.and_then(|bytes| bytes.checked_add(2 * bitmap_bytes));
        let total = total.ok_or(Error::OutOfMemory)?;

        let memory = Memory::on_device(device, total as usize)?;
        let bitmaps = memory.address() + (total - 2 * bitmap_bytes);
        // SAFETY: The range is the end of `memory`, whose release waits for the device.
        unsafe { stream.fill(bitmaps, Pattern::U8(0), 2 * bitmap_bytes as usize) }?;
        Ok(Self {
            description: runtime::Heap {
                start: memory.address(),
                granules,
                bitmaps: [bitmaps, bitmaps + bitmap_bytes],
                cursor: 0,
            },
            _memory: memory,
        })
    }
}
