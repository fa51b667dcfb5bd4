//! What a context owned, between the moment its handles go stale and the release of its resources.
//!
//! Taking the objects is quick and can be done under a lock. Releasing them waits for the device and
//! runs the program's code, and must not be.

use std::sync::Arc;

use super::Context;
use super::order::ContextOrder;
use super::storage::ContextStorage;
use crate::objects::code::function::Function;
use crate::objects::code::library::Library;
use crate::objects::code::module::Module;
use crate::objects::device::Device;
use crate::objects::device_runtime::DeviceRuntime;
use crate::objects::event::Event;
use crate::objects::graph::capture;
use crate::objects::handle::{Handle, Object};
use crate::objects::memory::Allocation;
use crate::objects::stream::Stream;
use crate::objects::texture::{self, Array, Mipmap, Reference};

#[must_use]
pub(in crate::objects) struct Remains {
    context: Handle<Context>,
    device: &'static Device,
    storage: ContextStorage,
    // These are dropped in this order, each before what it may refer to.
    _functions: Vec<Arc<Function>>,
    _modules: Vec<Arc<Module>>,
    _references: Vec<Arc<Reference>>,
    _textures: texture::Table,
    _mipmaps: Vec<Arc<Mipmap>>,
    _arrays: Vec<Arc<Array>>,
    _events: Vec<Arc<Event>>,
    _streams: Vec<Arc<Stream>>,
    _order: ContextOrder,
    _allocations: Vec<Arc<Allocation>>,
    runtime: Arc<DeviceRuntime>,
}

impl Remains {
    pub fn take_from(owner: &Context) -> Self {
        let context = owner.handle;
        Library::forget_context(context);
        capture::forget_context(context);
        Self {
            context,
            device: owner.device,
            storage: owner.storage.take(),
            _functions: Function::registry().remove_where(|f| f.module.context == context),
            _modules: Module::registry().remove_where(|module| module.context == context),
            _references: Reference::registry().remove_where(|found| found.context == context),
            _textures: owner.textures.take(),
            _mipmaps: Mipmap::registry().remove_where(|mipmap| mipmap.context == context),
            _arrays: Array::registry().remove_where(|array| array.context == context),
            _events: Event::registry().remove_where(|event| event.context == context),
            _streams: Stream::registry().remove_where(|stream| stream.context == context),
            _order: owner.order.take(),
            _allocations: Allocation::unmap_all(context),
            runtime: owner.runtime.swap(Arc::default()),
        }
    }

    pub fn release(self) {
        self.storage.run_destructors(self.context);
        // After a fault nothing runs any more, so it is as safe to go on.
        let _ = self.device.hip.drain();
        self.runtime.flush();
    }
}
