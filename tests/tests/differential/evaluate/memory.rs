//! The evaluator's memory. An access outside its region or off its alignment panics.

use std::collections::BTreeMap;

use super::Thread;
use crate::program::{Place, Program, Region, Scope};

pub struct Memory<'p> {
    regions: &'p [Region],
    /// By region, block and thread, of which those that share a copy count as 0.
    copies: BTreeMap<(usize, u32, u32), Vec<u8>>,
}

pub struct Element<'m>(&'m mut [u8]);

impl<'p> Memory<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            regions: &program.regions,
            copies: BTreeMap::new(),
        }
    }

    pub fn element(&mut self, thread: &Thread, place: &Place, index: usize) -> Element<'_> {
        let address = thread.read(&place.base).wrapping_add_signed(place.offset);
        let number = (address >> Region::ADDRESS_SHIFT) as usize - 1;
        let size = place.element.bits as usize / 8;
        let start = (address - Region::address(number)) as usize + index * size;
        assert!(start.is_multiple_of(size), "an access is misaligned");
        let region = &self.regions[number];
        let key = match region.scope {
            Scope::Grid => (number, 0, 0),
            Scope::Block => (number, thread.block, 0),
            Scope::Thread => (number, thread.block, thread.index),
        };
        let copy = self.copies.entry(key);
        Element(&mut copy.or_insert_with(|| region.bytes.clone())[start..][..size])
    }

    pub fn into_buffer(mut self) -> Vec<u8> {
        let buffer = self.copies.remove(&(Region::BUFFER, 0, 0));
        buffer.unwrap_or_else(|| self.regions[Region::BUFFER].bytes.clone())
    }
}

impl Element<'_> {
    pub fn get(&self) -> u64 {
        let mut bytes = [0; 8];
        bytes[..self.0.len()].copy_from_slice(self.0);
        u64::from_le_bytes(bytes)
    }

    pub fn set(&mut self, bits: u64) {
        self.0.copy_from_slice(&bits.to_le_bytes()[..self.0.len()]);
    }
}
