//! The ring in pinned memory through which threads send records to the host.

use std::mem::offset_of;
use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use parking_lot::Mutex;
use zluda_jit::runtime::{Channel, RingHeader};

use super::record::Record;
use crate::error::{Error, Result};
use crate::hip::{self, Memory};

const WORD: usize = size_of::<u64>();
const HEADER_WORDS: usize = size_of::<RingHeader>() / WORD;
const CONSUMED: usize = offset_of!(RingHeader, consumed) / WORD;
const OVERFLOWED: usize = offset_of!(RingHeader, overflowed) / WORD;

/// Words that the host and running kernels both see. They start as zeros.
pub struct PinnedWords {
    memory: Memory,
    count: usize,
}

impl PinnedWords {
    pub fn new(device: hip::Device, count: usize) -> Result<Self> {
        let bytes = count.checked_mul(WORD).ok_or(Error::OutOfMemory)?;
        let memory = Memory::pinned(device, bytes)?;
        // SAFETY: The allocation has this size, and nothing else knows it yet.
        unsafe { (memory.address() as *mut u8).write_bytes(0, bytes) };
        Ok(Self { memory, count })
    }

    pub fn device_address(&self) -> u64 {
        self.memory.device_address()
    }

    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: The memory is aligned, initialised and ours, and the host uses it only this way.
        unsafe { std::slice::from_raw_parts(self.memory.address() as *const _, self.count) }
    }
}

pub struct Ring {
    memory: PinnedWords,
    /// Makes readers take turns, and holds the record being read.
    reading: Mutex<Vec<u8>>,
}

impl Ring {
    pub fn new(device: hip::Device, bytes: usize) -> Result<Self> {
        let capacity = bytes.div_ceil(WORD).max(1);
        Ok(Self {
            memory: PinnedWords::new(device, HEADER_WORDS + capacity)?,
            reading: Mutex::default(),
        })
    }

    pub fn channel(&self) -> Channel {
        Channel {
            ring: self.memory.device_address(),
            capacity: self.capacity(),
            reserved: 0,
        }
    }

    fn capacity(&self) -> u64 {
        (self.memory.count - HEADER_WORDS) as u64
    }

    fn word(&self, position: u64) -> &AtomicU64 {
        &self.memory.words()[HEADER_WORDS + (position % self.capacity()) as usize]
    }

    /// Whether [`Self::drain`] would find anything, or has yet to finish in another thread.
    pub fn has_news(&self) -> bool {
        let header = self.memory.words();
        self.word(header[CONSUMED].load(Acquire)).load(Acquire) != 0
            || header[OVERFLOWED].load(Acquire) != 0
            || self.reading.is_locked()
    }

    /// Hands over the records up to the first unfinished one. Returns whether any found no room.
    pub fn drain(&self, mut take: impl FnMut(Record) -> Option<()>) -> bool {
        let (mut bytes, header) = (self.reading.lock(), self.memory.words());
        let mut start = header[CONSUMED].load(Relaxed);
        // One lap holds all that was there when we came, and a kernel may print without end.
        let lap_end = start.saturating_add(self.capacity());
        while start < lap_end {
            // A stray store of a kernel's may have left anything here.
            let length = self.word(start).load(Acquire).min(self.capacity());
            if length == 0 {
                break;
            }
            bytes.clear();
            for word in (0..length).map(|index| self.word(start.wrapping_add(index))) {
                bytes.extend(word.load(Relaxed).to_le_bytes());
                word.store(0, Relaxed);
            }
            start = start.saturating_add(length);
            header[CONSUMED].store(start, Release);
            if take(Record::new(&bytes[WORD..])).is_none() {
                log::debug!("a message from a kernel was cut short");
            }
        }
        header[OVERFLOWED].swap(0, Relaxed) != 0
    }
}
