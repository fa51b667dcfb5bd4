//! Device, pinned, managed and registered memory.

use std::{collections::BTreeMap, sync::Arc};

use hip_sys::hipError_t;
use parking_lot::Mutex;

use super::{Error, Result, Runtime, Stream};
use crate::memory::{Buffer, Kind, Region, Watch};

const HOST_ALIGNMENT: usize = 4096;

/// Registered memory, by its host address.
pub type Registrations = Mutex<BTreeMap<u64, Arc<Region>>>;

impl Runtime {
    /// Allocates on the current device. The host cannot dereference the address.
    pub fn allocate_device(&self, bytes: usize) -> Result<u64> {
        let device = self.current_device();
        device.charge(bytes)?;
        let storage = Buffer::zeroed(bytes, Buffer::ACCESS_ALIGNMENT);
        let Some((address, storage)) = self.space.reserve(bytes as u64).zip(storage) else {
            device.refund(bytes);
            return Err(Error::OUT_OF_MEMORY);
        };
        self.space.insert(Region::new(
            address,
            storage,
            Kind::Device {
                ordinal: device.ordinal,
            },
        ));
        Ok(address)
    }

    /// Allocates memory that has one address for host and devices.
    pub fn allocate_shared(&self, bytes: usize, kind: Kind) -> Result<u64> {
        let storage = Buffer::zeroed(bytes, HOST_ALIGNMENT).ok_or(Error::OUT_OF_MEMORY)?;
        let address = storage.start().addr() as u64;
        self.space.insert(Region::new(address, storage, kind));
        Ok(address)
    }

    /// Frees the allocation that starts at `address`, if it is of a kind that the caller `frees`.
    pub fn free(&self, address: u64, frees: impl Fn(Kind) -> bool) -> Result<()> {
        let region = self
            .space
            .find(address)
            .filter(|region| region.address == address && frees(region.kind));
        let region = region.ok_or(Error::INVALID_VALUE)?;
        let owner = match region.kind {
            Kind::Device { ordinal } => Some(&self.devices[ordinal]),
            _ => None,
        };
        match owner {
            Some(device) => self.wait(device.end())?,
            None => self.wait_for_all_devices()?,
        }
        self.space.remove(address).ok_or(Error::INVALID_VALUE)?;
        if let Some(device) = owner {
            device.refund(region.len as usize);
        }
        Ok(())
    }

    /// Maps host memory at a device address that differs from its own, as HIP may.
    ///
    /// # Safety
    /// The memory must stay valid until it is unregistered.
    pub unsafe fn register(&self, host: *mut u8, bytes: u64) -> Result<()> {
        let start = host.addr() as u64;
        let end = start.checked_add(bytes).ok_or(Error::INVALID_VALUE)?;
        let mut registrations = self.registrations.lock();
        let last = registrations.range(..end).next_back();
        if last.is_some_and(|(other, region)| other + region.len > start)
            || self.space.find(start).is_some()
        {
            return Err(hipError_t::hipErrorHostMemoryAlreadyRegistered.into());
        }
        // Both addresses keep the same place in their page, and so the same alignment.
        let in_page = start % HOST_ALIGNMENT as u64;
        let address = self
            .space
            .reserve(in_page.saturating_add(bytes))
            .ok_or(Error::OUT_OF_MEMORY)?
            + in_page;
        // SAFETY: the caller's promise, and `unregister` waits for all work that could access it.
        let region = unsafe { Region::registered(address, host, bytes) };
        registrations.insert(start, self.space.insert(region));
        Ok(())
    }

    pub fn unregister(&self, host: u64) -> Result<()> {
        self.wait_for_all_devices()?;
        let region = self.registrations.lock().remove(&host);
        self.space.remove(
            region
                .ok_or(hipError_t::hipErrorHostMemoryNotRegistered)?
                .address,
        );
        Ok(())
    }

    /// As [`Checks::watch`](hip_sys::sim::Checks::watch).
    pub fn watch(&self, address: u64, bytes: u64, stream: Option<&Stream>) -> Result<()> {
        let region = self.space.find(address);
        let region = region.filter(|it| it.address == address && bytes <= it.len);
        let region = region.ok_or(Error::INVALID_VALUE)?;
        if region.watch.get().is_none() {
            let is_private =
                matches!(region.kind, Kind::Device { .. }) && region.shared_name().is_none();
            let watch = Watch::new(is_private.then_some(region.len));
            let watch = watch.ok_or(Error::OUT_OF_MEMORY)?;
            watch.renew(region.len);
            region.watch.get_or_init(|| watch);
        }
        let apply = move || {
            region.watch.get().inspect(|watch| match bytes {
                0 => watch.free(),
                _ => watch.renew(bytes),
            });
            Ok(())
        };
        match stream {
            Some(stream) => stream.submit(apply).map(drop),
            None => apply(),
        }
    }

    pub fn region_of(&self, address: u64) -> Option<Arc<Region>> {
        self.space.find(address)
    }

    /// The region that devices know a host address by, and the address that they use.
    pub fn mapping_of(&self, host: u64) -> Option<(Arc<Region>, u64)> {
        if let Some(region) = self.space.find(host) {
            return (region.host_address() == region.address).then_some((region, host));
        }
        let registrations = self.registrations.lock();
        let (start, region) = registrations.range(..=host).next_back()?;
        (host - start < region.len).then(|| (region.clone(), region.address + (host - start)))
    }

    pub(super) fn wait_for_all_devices(&self) -> Result<()> {
        self.wait(self.devices.iter().flat_map(|device| device.end()))
    }
}
