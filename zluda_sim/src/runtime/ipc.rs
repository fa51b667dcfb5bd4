//! Device memory and events that several processes share.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use hip_sys::hipError_t;

use super::{Error, Result, Runtime, Stream};
use crate::memory::{Kind, Region, SharedName, SharedPages};

/// As in HIP, this many records of one event can be pending.
const SIGNALS: usize = 32;

impl Runtime {
    /// The first export moves the allocation into shared pages, once all devices are idle.
    pub fn export(&self, address: u64) -> Result<SharedName> {
        let find = || {
            let region = self.space.find(address);
            region
                .filter(|region| {
                    region.address == address && matches!(region.kind, Kind::Device { .. })
                })
                .ok_or(Error::INVALID_VALUE)
        };
        if let Some(name) = find()?.shared_name() {
            return Ok(name);
        }
        self.wait_for_all_devices()?;
        // Any lock would do that keeps two exports of one allocation apart.
        let _exporting = self.reservations.lock();
        let region = find()?;
        if let Some(name) = region.shared_name() {
            return Ok(name);
        }
        let shared = SharedPages::create(region.len as usize).ok_or(Error::OUT_OF_MEMORY)?;
        let from = region
            .locate(address, region.len)
            .ok_or(Error::INVALID_VALUE)?;
        // SAFETY: both hold `len` bytes, and no work is running.
        unsafe { shared.pages.start().copy_from(from, shared.pages.len()) };
        let name = shared.name;
        self.space
            .insert(Region::shared(address, shared, region.kind));
        Ok(name)
    }

    pub fn import(&self, name: SharedName) -> Result<u64> {
        let shared = open(name, hipError_t::hipErrorInvalidDevicePointer)?;
        let address = self
            .space
            .reserve(shared.pages.len() as u64)
            .ok_or(Error::OUT_OF_MEMORY)?;
        let ordinal = self.current_device().ordinal;
        self.space
            .insert(Region::shared(address, shared, Kind::Imported { ordinal }));
        Ok(address)
    }
}

fn open(name: SharedName, failure: hipError_t) -> Result<SharedPages> {
    if name[0] == u64::from(std::process::id()) {
        return Err(hipError_t::hipErrorInvalidContext.into());
    }
    Ok(SharedPages::open(name).ok_or(failure)?)
}

/// The records of an event, numbered from 1, whichever process made them.
pub struct SharedEvent(SharedPages);

#[repr(C)]
struct Records {
    latest: AtomicU64,
    /// The number of the last record that has passed, for each remainder.
    passed: [AtomicU64; SIGNALS],
}

impl SharedEvent {
    pub fn create() -> Result<Self> {
        SharedPages::create(size_of::<Records>())
            .map(Self)
            .ok_or(Error::OUT_OF_MEMORY)
    }

    pub fn open(name: SharedName) -> Result<Self> {
        let shared = open(name, hipError_t::hipErrorInvalidValue)?;
        (shared.pages.len() == size_of::<Records>())
            .then_some(Self(shared))
            .ok_or(Error::INVALID_VALUE)
    }

    pub fn name(&self) -> SharedName {
        self.0.name
    }

    fn records(&self) -> &Records {
        // SAFETY: the pages have this size, and any bytes are valid atomics.
        unsafe { &*self.0.pages.start().cast() }
    }

    fn signal(&self, number: u64) -> &AtomicU64 {
        &self.records().passed[number as usize % SIGNALS]
    }

    pub fn record(self: &Arc<Self>, stream: &Stream) -> Result<()> {
        let number = self.records().latest.fetch_add(1, SeqCst) + 1;
        self.wait_for(number.saturating_sub(SIGNALS as u64))?;
        let event = self.clone();
        stream.submit(move || {
            event.signal(number).store(number, SeqCst);
            Ok(())
        })?;
        Ok(())
    }

    pub fn query(&self) -> Result<()> {
        let number = self.records().latest.load(SeqCst);
        let passed = self.signal(number).load(SeqCst) >= number;
        Ok(passed.then_some(()).ok_or(hipError_t::hipErrorNotReady)?)
    }

    pub fn synchronize(&self) -> Result<()> {
        self.wait_for(self.records().latest.load(SeqCst))
    }

    fn wait_for(&self, number: u64) -> Result<()> {
        while self.signal(number).load(SeqCst) < number {
            Runtime::get()?.check_health()?;
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}
