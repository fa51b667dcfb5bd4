//! HIP's objects in safe Rust: devices, allocations, streams, events, modules and launches.

mod allocation;
mod copy;
mod device;
mod error;
mod event;
mod handles;
mod launch;
mod module;
mod queue;
mod stream;

use std::sync::{LazyLock, OnceLock};

use hip_sys::{hipError_t, sim::Counters};
use parking_lot::Mutex;

pub use device::Device;
pub use error::{Error, Result, report};
pub use event::Event;
pub use launch::{Arguments, Shape};
pub use module::{Function, Module};
pub use queue::run_callback;
pub use stream::{PRIORITIES, Stream};

use crate::{memory::AddressSpace, settings};
use handles::Handles;

/// The state of the whole process. It is never dropped, so it answers during exit handlers.
pub struct Runtime {
    pub devices: Vec<Device>,
    pub streams: Handles<Stream>,
    pub events: Handles<Event>,
    pub modules: Handles<Module>,
    pub functions: Handles<Function>,
    pub counters: Mutex<Counters>,
    space: AddressSpace,
    registrations: allocation::Registrations,
    /// The first fault of any kernel. As in HIP 7, nothing works after it.
    fault: OnceLock<hipError_t>,
}

impl Runtime {
    pub fn get() -> Result<&'static Self> {
        static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(Runtime::new);
        RUNTIME.as_ref().map_err(Error::clone)
    }

    fn new() -> Result<Self> {
        let names = settings::get().devices.split(',').map(str::trim);
        Ok(Self {
            devices: names
                .enumerate()
                .map(|(ordinal, name)| Device::new(ordinal, name))
                .collect::<Result<_>>()?,
            streams: Handles::default(),
            events: Handles::default(),
            modules: Handles::default(),
            functions: Handles::default(),
            counters: Mutex::default(),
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
        self.fault.get_or_init(|| report(error));
    }
}
