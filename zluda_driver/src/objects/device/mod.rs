//! A GPU, as CUDA programs see it.

pub mod attributes;

use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_sys::{CUdevice, CUuuid};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
pub use zluda_discovery::COMPUTE_CAPABILITY;
use zluda_target::Target;

use crate::error::{Error, Result};
use crate::hip;
use crate::objects::context::primary::PrimaryContext;

pub const WARP_SIZE: u32 = 32;
pub const MAX_THREADS_PER_BLOCK: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// HIP aligns every allocation to this, and we align pitches to it.
pub const ALIGNMENT: usize = 256;

pub struct Device {
    /// The position in `Driver::devices`. HIP's ordinal may differ.
    pub index: usize,
    pub hip: hip::Device,
    pub properties: hip::Properties,
    pub target: &'static Target,
    pub has_virtual_memory: bool,
    pub primary: PrimaryContext,
    /// HIP's stack limit, which is device-wide and so only grows.
    stack_bytes: AtomicUsize,
    stack_growth: Mutex<()>,
    own_stream: OnceCell<hip::Stream>,
}

impl Device {
    pub(in crate::objects) fn new(index: usize, gpu: hip::Gpu) -> Self {
        let (name, target) = (gpu.properties.name(), gpu.target);
        log::info!("device {index} is {name} ({})", target.name);
        Self {
            index,
            hip: gpu.device,
            properties: gpu.properties,
            target,
            has_virtual_memory: gpu.device.has_virtual_memory(),
            primary: PrimaryContext::default(),
            stack_bytes: AtomicUsize::new(0),
            stack_growth: Mutex::new(()),
            own_stream: OnceCell::new(),
        }
    }

    pub fn ordinal(&self) -> CUdevice {
        self.index as CUdevice
    }

    pub fn uuid(&self) -> CUuuid {
        let bytes = self.properties.uuid.bytes;
        CUuuid { bytes }
    }

    /// The PCI domain, bus and device.
    pub fn pci_address(&self) -> [i32; 3] {
        self.properties.pci_address()
    }

    /// The shared memory that one block can have, static and dynamic together.
    pub fn shared_bytes(&self) -> u32 {
        self.target.lds_bytes
    }

    /// For the driver's own work, which must wait for none of the program's. Each priority has its
    /// own hardware queues, and HIP's least is below any that a program can ask for.
    pub(in crate::objects) fn own_stream(&self) -> Result<&hip::Stream> {
        let create = || hip::Stream::new(self.hip, false, self.hip.stream_priorities()?.0);
        Ok(self.own_stream.get_or_try_init(create)?)
    }

    /// Stores a value for all later launches.
    ///
    /// # Safety
    ///
    /// `address` must be device memory with room for the value.
    pub(in crate::objects) unsafe fn write<T: ?Sized>(&self, address: u64, value: &T) -> Result {
        let stream = self.own_stream()?;
        let from = std::ptr::from_ref(value).expose_provenance() as u64;
        // SAFETY: The caller vouches for the room, and `value` outlives the wait.
        unsafe { stream.copy(address, from, size_of_val(value)) }?;
        Ok(stream.synchronize()?)
    }

    /// Gives each thread of later launches at least this much stack.
    pub fn reserve_stack(&self, needed: usize) -> Result {
        if needed <= self.stack_bytes.load(Ordering::Acquire) {
            return Ok(());
        }
        if let Some(allowed) = self.hip.silent_stack_cap().filter(|&cap| needed > cap) {
            return Err(Error::StackTooLarge { needed, allowed });
        }
        let _growing = self.stack_growth.lock();
        if needed > self.stack_bytes.load(Ordering::Acquire) {
            self.hip.set_stack_size(needed)?;
            self.stack_bytes.store(needed, Ordering::Release);
        }
        Ok(())
    }
}
