//! A device's primary context, which all the libraries in a process share by counting references.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Context;
use crate::error::{Error, Result};
use crate::objects::device::Device;

#[derive(Default)]
pub struct PrimaryContext {
    context: OnceLock<Arc<Context>>,
    /// Locked during a reset, so that a retain comes wholly before or after it.
    references: Mutex<usize>,
}

impl PrimaryContext {
    pub(in crate::objects) fn is_retained(&self) -> bool {
        *self.references.lock() > 0
    }
}

impl Device {
    /// The primary context, without retaining it. Its handle is the same for the whole process.
    pub fn primary_context(&'static self) -> &'static Arc<Context> {
        let register = || Context::register(self, true);
        self.primary.context.get_or_init(register)
    }

    pub fn retain_primary_context(&'static self) -> Result<&'static Context> {
        self.hip.check_health()?;
        *self.primary.references.lock() += 1;
        self.primary_context().activate();
        Ok(self.primary_context())
    }

    pub fn release_primary_context(&'static self) -> Result {
        let context = self.primary_context();
        // The destructors may still use the context, so they run before its last reference goes.
        let references = self.primary.references.lock();
        let storage = (*references == 1).then(|| context.storage.take());
        drop(references);
        storage.unwrap_or_default().run_destructors(context.handle);

        let mut references = self.primary.references.lock();
        *references = references
            .checked_sub(1)
            .ok_or(Error::InvalidContext("the primary context is not retained"))?;
        if *references == 0 {
            let remains = context.reset();
            drop(references);
            remains.release();
        }
        Ok(())
    }

    /// Empties the primary context, but leaves the references to it.
    pub fn reset_primary_context(&'static self) {
        let context = self.primary_context();
        context.storage.take().run_destructors(context.handle);
        let references = self.primary.references.lock();
        let remains = context.reset();
        drop(references);
        remains.release();
    }
}
