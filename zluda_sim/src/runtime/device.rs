//! A device, and each thread's choice of one.

use std::{
    cell::Cell,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed},
    },
};

use hip_sys::hipError_t;
use llvm_zluda::{Disassembler, LoadError, Target};
use parking_lot::Mutex;

use super::{Error, Result, Runtime, stream::Timeline};
use crate::{
    memory::{Accessor, Devices},
    processor::Processor,
};

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub struct Device {
    pub ordinal: usize,
    /// The place in `ZLUDA_SIM_DEVICES`, which is the same however many devices are visible.
    pub slot: usize,
    pub processor: Processor,
    disassembler: OnceLock<std::result::Result<Arc<Mutex<Disassembler>>, LoadError>>,
    stack_limit: AtomicU32,
    allocated: AtomicUsize,
    peers: Mutex<Devices>,
    pub(super) timeline: Mutex<Timeline>,
}

impl Device {
    /// The host backs only the pages that are touched.
    pub const MEMORY_BYTES: usize = 8 << 30;

    pub(super) fn new(ordinal: usize, slot: usize, name: &str) -> Result<Self> {
        let Some(processor) = Processor::named(name) else {
            let known: Vec<_> = Target::all().map(|target| target.name).collect();
            let reason = format!(
                "ZLUDA_SIM_DEVICES names `{name}`, but there is only {}",
                known.join(", ")
            );
            return Err(Error::explained(hipError_t::hipErrorNoDevice, reason));
        };
        Ok(Self {
            ordinal,
            slot,
            peers: Mutex::default(),
            processor,
            disassembler: OnceLock::new(),
            stack_limit: AtomicU32::new(1024),
            allocated: AtomicUsize::new(0),
            timeline: Mutex::default(),
        })
    }

    pub(super) fn disassembler(&self) -> Result<Arc<Mutex<Disassembler>>> {
        let new = || Disassembler::new(&self.processor).map(|it| Arc::new(Mutex::new(it)));
        let disassembler = self.disassembler.get_or_init(new).clone();
        disassembler
            .map_err(|error| Error::explained(hipError_t::hipErrorSharedObjectInitFailed, error))
    }

    pub fn stack_limit(&self) -> u32 {
        self.stack_limit.load(Relaxed)
    }

    pub fn set_stack_limit(&self, bytes: usize) -> Result<()> {
        let bytes = u32::try_from(bytes)
            .ok()
            .filter(|&bytes| bytes <= self.processor.scratch_bytes);
        self.stack_limit
            .store(bytes.ok_or(Error::INVALID_VALUE)?, Relaxed);
        Ok(())
    }

    pub fn free_bytes(&self) -> usize {
        Self::MEMORY_BYTES - self.allocated.load(Relaxed)
    }

    pub(super) fn charge(&self, bytes: usize) -> Result<()> {
        let add = |used: usize| {
            used.checked_add(bytes)
                .filter(|&used| used <= Self::MEMORY_BYTES)
        };
        self.allocated
            .try_update(Relaxed, Relaxed, add)
            .map(drop)
            .map_err(|_| Error::OUT_OF_MEMORY)
    }

    pub(super) fn refund(&self, bytes: usize) {
        self.allocated.fetch_sub(bytes, Relaxed);
    }

    pub fn accessor(&self) -> Accessor {
        Accessor {
            ordinal: self.ordinal,
            peers: *self.peers.lock(),
        }
    }

    /// Lets this device's later kernels reach the memory of `peer`.
    pub fn enable_peer(&self, peer: &Self) -> Result<()> {
        let mut peers = self.peers.lock();
        if peer.ordinal == self.ordinal {
            return Err(hipError_t::hipErrorInvalidDevice.into());
        }
        if peers.contains(peer.ordinal) {
            return Err(hipError_t::hipErrorPeerAccessAlreadyEnabled.into());
        }
        peers.set(peer.ordinal, true);
        Ok(())
    }

    pub fn make_current(&self) {
        CURRENT.set(self.ordinal);
    }
}

impl Runtime {
    pub fn device(&self, ordinal: i32) -> Result<&Device> {
        let device = usize::try_from(ordinal)
            .ok()
            .and_then(|ordinal| self.devices.get(ordinal));
        Ok(device.ok_or(hipError_t::hipErrorInvalidDevice)?)
    }

    pub fn current_device(&self) -> &Device {
        &self.devices[CURRENT.get()]
    }
}
