//! A device's primary context, which all the libraries in a process share by counting references.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::ReentrantMutex;

use super::context::Context;
use super::device::Device;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct PrimaryContext {
    context: OnceLock<Arc<Context>>,
    references: AtomicUsize,
    /// Keeps a retain from overlapping the last release. It is the one lock that stays held while
    /// storage destructors run, and it is reentrant because they may call us.
    transition: ReentrantMutex<()>,
}

impl PrimaryContext {
    pub(super) fn is_retained(&self) -> bool {
        self.references.load(Ordering::Acquire) > 0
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
        let _transition = self.primary.transition.lock();
        self.primary.references.fetch_add(1, Ordering::AcqRel);
        self.primary_context().activate();
        Ok(self.primary_context())
    }

    pub fn release_primary_context(&'static self) -> Result {
        let _transition = self.primary.transition.lock();
        let references = &self.primary.references;
        let before = references
            .fetch_update(Ordering::AcqRel, Ordering::Acquire, |n| n.checked_sub(1))
            .map_err(|_| Error::InvalidContext("the primary context is not retained"))?;
        if before == 1 {
            self.primary_context().reset();
        }
        Ok(())
    }

    /// Empties the primary context, but leaves the references to it.
    pub fn reset_primary_context(&'static self) {
        let _transition = self.primary.transition.lock();
        self.primary_context().reset();
    }
}
