//! HIP's objects in safe Rust: devices, allocations, streams, events, modules and launches.

mod allocation;
mod arguments;
mod copy;
mod device;
mod error;
mod event;
mod handles;
mod ipc;
mod launch;
mod module;
mod profile;
mod queue;
mod reporting;
mod stream;
mod virtual_memory;

use std::sync::{LazyLock, OnceLock};

use hip_sys::{
    hipError_t,
    sim::{Counters, Observer},
};
use parking_lot::Mutex;

pub use arguments::Arguments;
pub use copy::Rows;
pub use device::Device;
pub use error::{Error, Result, report};
pub use event::Event;
pub use ipc::SharedEvent;
pub use launch::Shape;
pub use module::{Function, Module};
pub use profile::Profile;
pub use queue::run_callback;
pub use stream::{PRIORITIES, Stream};
pub use virtual_memory::Physical;

use crate::{
    memory::{AddressSpace, Devices},
    settings,
};
use handles::Handles;

/// The state of the whole process. It is never dropped, so it answers during exit handlers.
pub struct Runtime {
    pub profile: &'static Profile,
    pub devices: Vec<Device>,
    pub streams: Handles<Stream>,
    pub events: Handles<Event>,
    pub modules: Handles<Module>,
    pub functions: Handles<Function>,
    pub physical: Handles<Physical>,
    pub counters: Mutex<Counters>,
    observer: Mutex<Option<Observer>>,
    space: AddressSpace,
    registrations: allocation::Registrations,
    reservations: virtual_memory::Reservations,
    /// The first fault of any kernel. As in HIP 7, nothing works after it.
    fault: OnceLock<hipError_t>,
}

impl Runtime {
    pub fn get() -> Result<&'static Self> {
        static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(Runtime::new);
        RUNTIME.as_ref().map_err(Error::clone)
    }

    fn new() -> Result<Self> {
        let names: Vec<_> = settings::get().devices.split(',').map(str::trim).collect();
        let slots = visible_slots(names.len().min(Devices::CAPACITY));
        if slots.is_empty() {
            return Err(hipError_t::hipErrorNoDevice.into());
        }
        Ok(Self {
            profile: Profile::chosen()?,
            devices: slots
                .into_iter()
                .enumerate()
                .map(|(ordinal, slot)| Device::new(ordinal, slot, names[slot]))
                .collect::<Result<_>>()?,
            physical: Handles::default(),
            reservations: Mutex::default(),
            streams: Handles::default(),
            events: Handles::default(),
            modules: Handles::default(),
            functions: Handles::default(),
            counters: Mutex::default(),
            observer: Mutex::default(),
            space: AddressSpace::default(),
            registrations: Mutex::default(),
            fault: OnceLock::new(),
        })
    }

    pub fn check_health(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |&code| Err(code.into()))
    }

    /// Records a failure of queued work, which has no caller to return to.
    fn fail(&self, error: Error) {
        self.fault
            .get_or_init(|| report(self.profile.survive(error)));
    }
}

/// As in HIP, the list ends at the first entry that is no index, and repeats are skipped.
fn visible_slots(count: usize) -> Vec<usize> {
    let Some(list) = &settings::get().visible_devices else {
        return (0..count).collect();
    };
    let mut slots = Vec::new();
    for slot in list
        .split(',')
        .map_while(|entry| entry.parse().ok().filter(|&slot| slot < count))
    {
        if !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    slots
}
