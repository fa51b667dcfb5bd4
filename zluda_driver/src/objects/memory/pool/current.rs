//! The default and the current pool of each class of memory.

use std::sync::Arc;

use parking_lot::RwLock;

use super::{Class, Pool, Sharing};
use crate::error::{Result, require};

static CHOICES: RwLock<Vec<Choice>> = RwLock::new(Vec::new());

#[derive(Clone)]
struct Choice {
    default: Arc<Pool>,
    current: Arc<Pool>,
}

impl Class {
    pub fn default_pool(self) -> Result<Arc<Pool>> {
        Ok(self.choice()?.default)
    }

    pub fn current_pool(self) -> Result<Arc<Pool>> {
        Ok(self.choice()?.current)
    }

    pub fn set_current_pool(self, pool: Arc<Pool>) -> Result {
        require(
            pool.class == self,
            "the pool is of another location or type",
        )?;
        pool.require_own()?;
        self.choice()?;
        for choice in CHOICES
            .write()
            .iter_mut()
            .filter(|choice| choice.default.class == self)
        {
            choice.current = pool.clone();
        }
        Ok(())
    }

    fn choice(self) -> Result<Choice> {
        let find = |choices: &[Choice]| {
            choices
                .iter()
                .find(|choice| choice.default.class == self)
                .cloned()
        };
        if let Some(choice) = find(&CHOICES.read()) {
            return Ok(choice);
        }
        let mut choices = CHOICES.write();
        if let Some(choice) = find(&choices) {
            return Ok(choice);
        }
        let default = Pool::create(self, 0, Sharing::Private)?;
        let choice = Choice {
            current: default.clone(),
            default,
        };
        choices.push(choice.clone());
        Ok(choice)
    }
}

impl Pool {
    /// Makes the handle stale. The pool's memory is released as it becomes free.
    pub fn destroy(self: Arc<Self>) -> Result {
        let mut choices = CHOICES.write();
        let is_default = choices
            .iter()
            .any(|choice| choice.default.handle == self.handle);
        require(!is_default, "a default pool cannot be destroyed")?;
        self.handle.remove()?;
        for choice in choices
            .iter_mut()
            .filter(|choice| choice.current.handle == self.handle)
        {
            choice.current = choice.default.clone();
        }
        drop(choices);
        self.set_release_threshold(0);
        Ok(())
    }
}
