//! A context: the owner of a program's streams, events, modules and memory on one device.

mod order;
mod peer;
pub mod primary;
mod remains;
pub mod storage;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use arc_swap::ArcSwap;
use cuda_sys::*;
use parking_lot::Mutex;

use self::order::ContextOrder;
use self::remains::Remains;
use self::storage::ContextStorage;
use crate::error::{Error, Result, require, require_flags};
use crate::objects::code::library::Library;
use crate::objects::device::Device;
use crate::objects::device_runtime::DeviceRuntime;
use crate::objects::driver::Driver;
use crate::objects::handle::{Borrowed, Handle, Object, object};
use crate::objects::stream::Stream;
use crate::objects::{texture, thread, unique_id};

const DEFAULT_STACK_BYTES: usize = 1024;
const MAX_STACK_BYTES: usize = 512 * 1024;

pub struct Context {
    pub handle: Handle<Self>,
    pub id: u64,
    pub device: &'static Device,
    pub is_primary: bool,
    pub legacy_stream: Arc<Stream>,
    pub storage: ContextStorage,
    pub textures: texture::Table,
    pub hints: Mutex<Hints>,
    pub(in crate::objects) runtime: ArcSwap<DeviceRuntime>,
    /// The default streams of threads that have ended, for new threads to take over.
    pub(in crate::objects) spare_streams: Mutex<Vec<Handle<Stream>>>,
    pub(in crate::objects) order: ContextOrder,
    /// The contexts whose memory this one has been given access to.
    pub(in crate::objects) peers: Mutex<Vec<Handle<Self>>>,
    /// The references that `cuCtxAttach` added.
    attachments: AtomicUsize,
    /// False only in a primary context that is not in use.
    active: AtomicBool,
    stack_bytes: AtomicUsize,
}

object!(Context, CUctx_st, Error::InvalidContext("not a context"));

/// Settings that a program can change and read back.
#[derive(Clone, Copy)]
pub struct Hints {
    flags: u32,
    pub cache: CUfunc_cache,
    pub printf_bytes: usize,
    pub heap_bytes: usize,
    pub l2_fetch_bytes: usize,
}

impl Hints {
    const DEFAULT: Self = Self {
        flags: 0,
        cache: CU_FUNC_CACHE_PREFER_NONE,
        printf_bytes: 1 << 20,
        heap_bytes: 8 << 20,
        l2_fetch_bytes: 64,
    };
}

impl Context {
    /// Creates a context and pushes it on the calling thread's stack.
    pub fn create(device: &'static Device, flags: u32) -> Result<Arc<Self>> {
        check_flags(flags)?;
        device.hip.check_health()?;
        let context = Self::register(device, false);
        context.set_flags(flags)?;
        context.activate();
        thread::push_context(context.handle);
        Ok(context)
    }

    pub(in crate::objects) fn register(device: &'static Device, is_primary: bool) -> Arc<Self> {
        Self::registry().insert(|handle| Self {
            handle,
            id: unique_id(),
            device,
            is_primary,
            legacy_stream: Stream::legacy(handle, device),
            storage: ContextStorage::default(),
            textures: texture::Table::default(),
            hints: Mutex::new(Hints::DEFAULT),
            runtime: ArcSwap::default(),
            spare_streams: Mutex::default(),
            order: ContextOrder::default(),
            peers: Mutex::default(),
            attachments: AtomicUsize::new(0),
            active: AtomicBool::new(false),
            stack_bytes: AtomicUsize::new(DEFAULT_STACK_BYTES),
        })
    }

    /// The calling thread's context, which may be a primary one that is not active.
    #[inline(always)]
    pub fn bound() -> Result<Borrowed<Self>> {
        Driver::get()?;
        let Some(handle) = thread::current_context() else {
            return Err(Error::InvalidContext("no context is current"));
        };
        handle.borrow().map_err(|_| Error::ContextDestroyed)
    }

    /// The calling thread's context, ready for work.
    #[inline(always)]
    pub fn current() -> Result<Borrowed<Self>> {
        let context = Self::bound()?;
        context.check_usable()?;
        Ok(context)
    }

    pub fn check_usable(&self) -> Result {
        if !self.is_active() {
            // After a reset, those who still retain a primary context may go on using it.
            if !(self.is_primary && self.device.primary.is_retained()) {
                return Err(Error::ContextDestroyed);
            }
            self.activate();
        }
        self.check_fault()?;
        Ok(self.device.hip.check_health()?)
    }

    pub fn is_active(&self) -> bool {
        self.active.load(Ordering::Acquire)
    }

    pub(in crate::objects) fn activate(&self) {
        if !self.active.swap(true, Ordering::AcqRel) {
            Library::registry()
                .iter()
                .for_each(|library| library.preload(self));
        }
    }

    pub fn destroy(&self) -> Result {
        if self.is_primary {
            return Err(Error::InvalidContext(
                "a primary context is released, not destroyed",
            ));
        }
        // The destructors may still use the context.
        self.storage.take().run_destructors(self.handle);
        self.reset().release();
        self.handle.remove()?;
        if thread::current_context() == Some(self.handle) {
            thread::pop_context();
        }
        Ok(())
    }

    pub fn attach(&self) {
        self.attachments.fetch_add(1, Ordering::AcqRel);
    }

    /// Undoes an `attach`, or else the context's creation.
    pub fn detach(&self) -> Result {
        let fewer = |count: usize| count.checked_sub(1);
        match self
            .attachments
            .try_update(Ordering::AcqRel, Ordering::Acquire, fewer)
        {
            Ok(_) => Ok(()),
            Err(_) => self.destroy(),
        }
    }

    /// Makes the context as new and inactive. Nothing waits until the remains are released.
    pub(in crate::objects) fn reset(&self) -> Remains {
        self.active.store(false, Ordering::Release);
        self.spare_streams.lock().clear();
        self.forget_peers();
        self.stack_bytes
            .store(DEFAULT_STACK_BYTES, Ordering::Relaxed);
        *self.hints.lock() = Hints::DEFAULT;
        Remains::take_from(self)
    }

    /// HIP cannot wait for less than the device, which includes the work of other contexts.
    pub fn synchronize(&self) -> Result {
        self.check_usable()?;
        self.after_wait(self.device.hip.synchronize())
    }

    pub fn flags(&self) -> u32 {
        self.hints.lock().flags
    }

    pub fn set_flags(&self, flags: u32) -> Result {
        check_flags(flags)?;
        self.hints.lock().flags = flags;
        Ok(())
    }

    /// The stack of a thread that recurses or calls through pointers, beyond its kernel's frame.
    pub fn stack_bytes(&self) -> usize {
        self.stack_bytes.load(Ordering::Relaxed)
    }

    pub fn set_stack_bytes(&self, bytes: usize) -> Result {
        let allowed = self.device.hip.silent_stack_cap();
        require(
            bytes <= allowed.unwrap_or(MAX_STACK_BYTES),
            "the stack is too large",
        )?;
        self.stack_bytes.store(bytes, Ordering::Relaxed);
        Ok(())
    }
}

fn check_flags(flags: u32) -> Result {
    require_flags(flags, CU_CTX_FLAGS_MASK.0)?;
    let policies = (flags & CU_CTX_SCHED_MASK.0).count_ones();
    require(policies <= 1, "more than one scheduling policy")
}
