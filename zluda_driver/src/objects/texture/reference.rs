//! Texture and surface references: descriptors in a module's variables, set up call by call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_sys::*;
use parking_lot::Mutex;
use zluda_jit::texture::{Descriptor, Usage};

use super::format::Element;
use super::resource::Resource;
use super::table::Definition;
use crate::error::{Error, Result};
use crate::objects::context::Context;
use crate::objects::device::Device;
use crate::objects::handle::{Handle, Object, object};

pub struct Reference {
    pub handle: Handle<Self>,
    pub context: Handle<Context>,
    pub usage: Usage,
    /// Of its variable. One from `cuTexRefCreate` has none, and no kernel can name it.
    pub address: Option<u64>,
    settings: Mutex<Settings>,
    /// Whether the variable lags behind the settings.
    changed: AtomicBool,
}

object!(
    Reference,
    CUtexref_st,
    Error::InvalidValue("not a texture or surface reference")
);

#[derive(Clone, Copy)]
pub struct Settings {
    pub resource: Option<Resource>,
    /// For linear memory. An array's own format overrides it.
    pub element: Element,
    pub sampler: CUDA_TEXTURE_DESC,
}

impl Reference {
    pub fn create(context: &Context, usage: Usage, address: Option<u64>) -> Arc<Self> {
        Self::registry().insert(|handle| Self {
            handle,
            context: context.handle,
            usage,
            address,
            settings: Mutex::new(Settings {
                resource: None,
                element: Element {
                    format: CU_AD_FORMAT_FLOAT,
                    channels: 1,
                },
                sampler: CUDA_TEXTURE_DESC::default(),
            }),
            changed: AtomicBool::new(false),
        })
    }

    pub fn settings(&self) -> Settings {
        *self.settings.lock()
    }

    /// Keeps a change only if it succeeds.
    pub fn update(&self, change: impl FnOnce(&mut Settings) -> Result) -> Result {
        let mut current = self.settings.lock();
        let mut settings = *current;
        change(&mut settings)?;
        super::check_sampler(&settings.sampler)?;
        *current = settings;
        self.changed.store(true, Ordering::Release);
        Ok(())
    }

    /// Brings the variable up to date before a launch. Earlier launches end first, so each keeps the
    /// settings of its own time.
    pub(in crate::objects) fn publish(&self, device: &Device) -> Result {
        let Some(address) = self
            .address
            .filter(|_| self.changed.load(Ordering::Acquire))
        else {
            return Ok(());
        };
        device.hip.drain()?;
        let settings = self.settings.lock();
        if self.changed.load(Ordering::Acquire) {
            let descriptor = self.descriptor(&settings)?;
            // SAFETY: The variable of a reference holds a descriptor.
            unsafe { device.write(address, &descriptor) }?;
            self.changed.store(false, Ordering::Release);
        }
        Ok(())
    }

    fn descriptor(&self, settings: &Settings) -> Result<Descriptor> {
        // The module's other kernels must still run when the memory has been freed.
        let Some(mut resource) = settings.resource.filter(|resource| resource.exists()) else {
            return Ok(Descriptor {
                usage: self.usage,
                ..Descriptor::default()
            });
        };
        if let Resource::Linear { element, .. } = &mut resource {
            *element = settings.element;
        }
        let sampler = (self.usage == Usage::Texture).then_some(settings.sampler);
        Definition {
            resource,
            sampler,
            view: None,
        }
        .descriptor()
    }
}
