//! Giving a pool's free blocks back to HIP, which makes the caller wait for the whole device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Block, MemoryKind, Pool, State};
use crate::error::Result;
use crate::hip;
use crate::objects::driver::Driver;
use crate::objects::handle::Object;

/// The pools that keep more than their threshold, destroyed ones too.
static WITH_SURPLUS: Mutex<Vec<Arc<Pool>>> = Mutex::new(Vec::new());
/// Spares a synchronisation the lock.
static ANY_SURPLUS: AtomicBool = AtomicBool::new(false);

/// Trims the pools to their thresholds, after the program has waited for a stream, an event or a
/// context. While other work runs that would mean waiting for it too, so a later call does it.
pub fn release_surplus() {
    if !ANY_SURPLUS.load(Ordering::Relaxed) {
        return;
    }
    let mut listed = WITH_SURPLUS.lock();
    ANY_SURPLUS.store(false, Ordering::Relaxed);
    let pools = std::mem::take(&mut *listed);
    drop(listed);
    for pool in pools {
        if pool.can_release_at_once() {
            let threshold = pool.state.lock().release_threshold;
            pool.trim_to(threshold);
        }
        let mut state = pool.state.lock();
        state.has_surplus = false;
        pool.note_surplus(&mut state);
    }
}

/// Runs `allocate`, and if memory is short, again after releasing all that the pools keep.
pub(in crate::objects::memory) fn reclaiming<T>(
    allocate: impl Fn() -> Result<T, hip::Error>,
) -> Result<T> {
    match allocate() {
        Err(error) if error.is_out_of_memory() => {
            let listed = WITH_SURPLUS.lock().clone();
            Pool::registry()
                .iter()
                .chain(listed)
                .for_each(|pool| pool.release_all());
            Ok(allocate()?)
        }
        result => Ok(result?),
    }
}

impl Pool {
    pub(super) fn note_surplus(self: &Arc<Self>, state: &mut State) {
        let surplus = state
            .reserved
            .current
            .saturating_sub(state.release_threshold);
        let smallest = state
            .blocks
            .first_key_value()
            .map(|((capacity, _), _)| *capacity);
        if !state.has_surplus && smallest.is_some_and(|capacity| capacity <= surplus) {
            state.has_surplus = true;
            let mut listed = WITH_SURPLUS.lock();
            listed.push(self.clone());
            ANY_SURPLUS.store(true, Ordering::Relaxed);
        }
    }

    fn can_release_at_once(&self) -> bool {
        match self.class.kind() {
            MemoryKind::Device => self.device.is_idle(),
            _ => Driver::get()
                .is_ok_and(|driver| driver.devices.iter().all(|device| device.is_idle())),
        }
    }

    /// Releases unused blocks, as long as `keep` bytes stay reserved.
    pub fn trim_to(&self, keep: usize) {
        drop(self.extract(keep, Block::is_unused));
    }

    /// Waits for every free block, and releases it.
    pub(super) fn release_all(&self) {
        for block in self.extract(0, |_| true) {
            if let Some(freed) = &block.freed {
                // After a fault nothing runs any more, so it is as safe to go on.
                let _ = freed.event.synchronize();
            }
        }
    }

    fn extract(&self, keep: usize, chosen: impl Fn(&Block) -> bool) -> Vec<Block> {
        let State {
            blocks, reserved, ..
        } = &mut *self.state.lock();
        let extracted = blocks.extract_if(.., |&(capacity, _), block| {
            let goes = reserved.current - capacity >= keep && chosen(block);
            reserved.current -= if goes { capacity } else { 0 };
            goes
        });
        extracted.map(|(_, block)| block).collect()
    }
}
