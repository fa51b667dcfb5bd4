//! A context's texture and surface objects. Each is the address of its descriptor on the device.

use std::mem;

use cuda_sys::{CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use zluda_jit::texture::{Descriptor, Usage};

use super::resource::Resource;
use super::sampler;
use crate::error::{Error, Result};
use crate::hip;
use crate::objects::device::Device;

const SLOTS_PER_BLOCK: usize = 256;
/// Reusing slots takes a wait for the device, so it is done for this many at a time.
const RETIRED_LIMIT: usize = 4096;

/// An object as the program described it.
#[derive(Clone, Copy)]
pub struct Definition {
    pub resource: Resource,
    /// A surface has none.
    pub sampler: Option<CUDA_TEXTURE_DESC>,
    pub view: Option<CUDA_RESOURCE_VIEW_DESC>,
}

impl Definition {
    fn usage(&self) -> Usage {
        match self.sampler {
            Some(_) => Usage::Texture,
            None => Usage::Surface,
        }
    }

    pub(super) fn descriptor(&self) -> Result<Descriptor> {
        match &self.sampler {
            Some(settings) => sampler::texture(self.resource, settings, self.view.as_ref()),
            None => sampler::surface(self.resource),
        }
    }
}

#[derive(Default)]
pub struct Table(Mutex<Slots>);

#[derive(Default)]
struct Slots {
    live: FxHashMap<u64, Definition>,
    vacant: Vec<u64>,
    /// Destroyed, though a kernel in flight may still read them.
    retired: Vec<u64>,
    blocks: Vec<hip::Memory>,
}

const NO_SUCH_OBJECT: Error = Error::InvalidValue("no such texture or surface in this context");

impl Table {
    pub fn create(&self, device: &Device, definition: Definition) -> Result<u64> {
        definition.resource.require_usable_on(device)?;
        let descriptor = definition.descriptor()?;
        let address = self.claim(device)?;
        // SAFETY: The address is that of a slot.
        if let Err(error) = unsafe { device.write(address, &descriptor) } {
            self.0.lock().vacant.push(address);
            return Err(error);
        }
        self.0.lock().live.insert(address, definition);
        Ok(address)
    }

    pub fn get(&self, object: u64, usage: Usage) -> Result<Definition> {
        let found = self.0.lock().live.get(&object).copied();
        found
            .filter(|found| found.usage() == usage)
            .ok_or(NO_SUCH_OBJECT)
    }

    pub fn destroy(&self, object: u64, usage: Usage) -> Result {
        self.get(object, usage)?;
        let mut slots = self.0.lock();
        slots.live.remove(&object).ok_or(NO_SUCH_OBJECT)?;
        slots.retired.push(object);
        Ok(())
    }

    /// Leaves the table empty, and hands its memory over.
    pub(in crate::objects) fn take(&self) -> Self {
        Self(Mutex::new(mem::take(&mut self.0.lock())))
    }

    fn claim(&self, device: &Device) -> Result<u64> {
        loop {
            let mut slots = self.0.lock();
            if let Some(address) = slots.vacant.pop() {
                return Ok(address);
            }
            if slots.retired.len() >= RETIRED_LIMIT {
                let retired = mem::take(&mut slots.retired);
                drop(slots);
                device.hip.drain()?;
                self.0.lock().vacant.extend(retired);
            } else {
                let bytes = SLOTS_PER_BLOCK * size_of::<Descriptor>();
                let block = hip::Memory::on_device(device.hip, bytes)?;
                let addresses = block.address()..block.address() + bytes as u64;
                slots
                    .vacant
                    .extend(addresses.step_by(size_of::<Descriptor>()));
                slots.blocks.push(block);
            }
        }
    }
}
