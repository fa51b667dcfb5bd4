//! The private memory of one wave's lanes.

use super::Buffer;

pub struct Scratch {
    pub(super) buffer: Buffer,
    /// For each lane.
    pub(super) bytes: u32,
    pub(super) stride: u32,
}

impl Scratch {
    /// Deeper stack stays untouched, and so costs no memory.
    const GARBAGE_BYTES: u32 = 4096;

    pub fn new(lanes: usize, bytes: u32) -> Option<Self> {
        // An odd number of cache lines keeps the lanes out of each other's cache sets.
        let stride = if bytes == 0 {
            0
        } else {
            bytes.next_multiple_of(64) | 64
        };
        let mut buffer = Buffer::zeroed(stride as usize * lanes, Buffer::ACCESS_ALIGNMENT)?;
        for lane in buffer.bytes_mut().chunks_mut(stride.max(1) as usize) {
            Buffer::fill_with_garbage(&mut lane[..bytes.min(Self::GARBAGE_BYTES) as usize]);
        }
        Some(Self {
            buffer,
            bytes,
            stride,
        })
    }
}
