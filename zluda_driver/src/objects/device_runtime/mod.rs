//! The host's half of `printf`, `assert`, `malloc` and traps. [`zluda_jit::runtime`] has the contract.
//!
//! Each context has one. It allocates each part when a kernel first needs it, so that most programs
//! pay nothing and the limits can be set until then.

mod assertion;
mod fault;
mod format;
mod heap;
mod record;
mod ring;
mod stack;

pub use fault::Fault;

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use arc_swap::Guard;
use once_cell::sync::OnceCell;
use zluda_jit::runtime::{Block, Services};

use self::{fault::FaultRecord, heap::Heap, ring::Ring};
use super::context::Context;
use super::device::Device;
use crate::diagnosis::Sanitizer;
use crate::error::{Error, Result};
use crate::hip::{self, Memory};
use crate::os;
use crate::report::profiler::Profiler;

/// Room for the messages of about a thousand threads.
const ASSERTION_BYTES: usize = 256 << 10;

/// Whether any context has had a fault. Until then, no call needs to look at its own.
static HAS_SEEN_FAULT: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub struct DeviceRuntime {
    shared: OnceCell<Shared>,
    /// Set by the first wait that finds it, and then the answer to every call.
    fault: OnceLock<Fault>,
}

/// The memory that kernels see.
struct Shared {
    block: DeviceBlock,
    fault_record: FaultRecord,
    assertions: OnceCell<Ring>,
    output: OnceCell<Ring>,
    heap: OnceCell<Heap>,
}

/// A [`Block`] in device memory.
struct DeviceBlock {
    memory: Memory,
    device: &'static Device,
}

impl DeviceRuntime {
    /// The address to link kernels against.
    pub fn block_address(&self, context: &Context) -> Result<u64> {
        Ok(self.shared(context)?.block.memory.address())
    }

    pub(super) fn before_launch(&self, services: Option<Services>, context: &Context) -> Result {
        // Waiting lets the rest of the kernel's assertions be heard.
        if self.recorded_fault().is_some() {
            return context.synchronize();
        }
        self.flush();
        services.map_or(Ok(()), |services| self.provide(services, context))
    }

    /// Sets up what a kernel uses, before it is launched.
    fn provide(&self, services: Services, context: &Context) -> Result {
        let (shared, device) = (self.shared(context)?, context.device.hip);
        let block = &shared.block;
        let open = |field, bytes| -> Result<Ring> {
            let ring = Ring::new(device, bytes)?;
            block.write(field, &ring.channel())?;
            Ok(ring)
        };
        if services.assertions {
            let field = offset_of!(Block, assertions);
            shared
                .assertions
                .get_or_try_init(|| open(field, ASSERTION_BYTES))?;
        }
        if services.output {
            let bytes = || context.hints.lock().printf_bytes;
            shared
                .output
                .get_or_try_init(|| open(offset_of!(Block, output), bytes()))?;
        }
        if services.heap {
            shared.heap.get_or_try_init(|| -> Result<Heap> {
                let bytes = context.hints.lock().heap_bytes;
                let heap = Heap::new(device, bytes, block.device.own_stream()?)?;
                block.write(offset_of!(Block, heap), &heap.description)?;
                Ok(heap)
            })?;
        }
        Ok(())
    }

    fn shared(&self, context: &Context) -> Result<&Shared> {
        self.shared.get_or_try_init(|| {
            let device = context.device.hip;
            let fault_record = FaultRecord::new(device)?;
            let block = DeviceBlock {
                memory: Memory::on_device(device, size_of::<Block>())?,
                device: context.device,
            };
            let contents = Block {
                fault_record: fault_record.device_address(),
                ..Block::default()
            };
            block.write(0, &contents)?;
            Ok(Shared {
                block,
                fault_record,
                assertions: Default::default(),
                output: Default::default(),
                heap: Default::default(),
            })
        })
    }

    pub fn has_output_buffer(&self) -> bool {
        self.shared
            .get()
            .is_some_and(|shared| shared.output.get().is_some())
    }

    pub fn has_heap(&self) -> bool {
        self.shared
            .get()
            .is_some_and(|shared| shared.heap.get().is_some())
    }

    /// Prints what kernels have sent so far.
    pub fn flush(&self) {
        let Some(shared) = self.shared.get() else {
            return;
        };
        if let Some(ring) = shared.output.get().filter(|ring| ring.has_news()) {
            let mut stdout = os::Stdout::lock();
            if ring.drain(|record| format::print(record, &mut stdout)) {
                log::warn!("some printf output was lost: raise CU_LIMIT_PRINTF_FIFO_SIZE");
            }
        }
        if let Some(ring) = shared.assertions.get().filter(|ring| ring.has_news())
            && ring.drain(assertion::print)
        {
            log::warn!("more assertions failed than can be shown");
        }
    }

    /// The fault that a kernel has recorded. Some of its threads may still be running.
    fn recorded_fault(&self) -> Option<Fault> {
        self.shared.get()?.fault_record.read()
    }

    /// Fails once a wait has found a fault.
    pub fn check(&self) -> Result {
        match self.fault.get() {
            None => Ok(()),
            Some(&fault) => Err(Error::Fault(fault)),
        }
    }

    /// Prints what kernels have sent, and fails if one has faulted.
    pub fn collect(&self) -> Result {
        // In this order, a fault is never reported before its message.
        let recorded = self.recorded_fault();
        self.flush();
        if let Some(fault) = recorded {
            HAS_SEEN_FAULT.store(true, Ordering::Release);
            if self.fault.set(fault).is_ok() {
                fault.log();
                Sanitizer::get().inspect(|sanitizer| sanitizer.note_fault());
            }
        }
        self.check()
    }
}

impl DeviceBlock {
    /// Kernels may be running, but none that uses these bytes.
    fn write<T: Copy>(&self, offset: usize, value: &T) -> Result {
        assert!(offset + size_of::<T>() <= size_of::<Block>());
        let address = self.memory.address() + offset as u64;
        // SAFETY: The range is within the block.
        unsafe { self.device.write(address, value) }
    }
}

impl Context {
    pub fn runtime(&self) -> Guard<Arc<DeviceRuntime>> {
        self.runtime.load()
    }

    /// Fails once a wait has found a fault.
    pub(super) fn check_fault(&self) -> Result {
        match HAS_SEEN_FAULT.load(Ordering::Acquire) {
            true => self.runtime().check(),
            false => Ok(()),
        }
    }

    /// Ends a wait for the device. A recorded fault goes before HIP's, which may follow from it.
    pub(super) fn after_wait(&self, waited: Result<(), hip::Error>) -> Result {
        Profiler::active().inspect(|profiler| profiler.collect());
        self.runtime().collect()?;
        Ok(waited?)
    }

    /// As [`Self::after_wait`], given whether the work is done.
    pub(super) fn after_query(&self, done: Result<bool, hip::Error>) -> Result {
        match done {
            Ok(false) => self.check_fault().and(Err(Error::NotReady)),
            _ => self.after_wait(done.map(drop)),
        }
    }
}
