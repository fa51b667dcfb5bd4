//! User objects: a program's resources, which last while it, a graph or a launch refers to them.

use std::ffi::c_void;
use std::sync::{Arc, LazyLock, Weak, mpsc};

use cuda_sys::*;
use parking_lot::Mutex;

use super::Graph;
use crate::error::{Error, Result, require};
use crate::objects::handle::{Handle, Object, object};
use crate::objects::thread;

type Destructor = (unsafe extern "C" fn(*mut c_void), usize);

/// Destructors run on a thread of their own, so the program may hold any lock when it releases.
static DESTRUCTORS: LazyLock<mpsc::Sender<Destructor>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel::<Destructor>();
    let serve = move || {
        for (destroy, data) in receiver {
            // SAFETY: The program asked for this call, on any thread.
            thread::run_host_function(|| unsafe { destroy(data as *mut c_void) });
        }
    };
    let builder = std::thread::Builder::new().name("zluda-destroy".into());
    if let Err(error) = builder.spawn(serve) {
        log::error!("user objects will not be destroyed: {error}");
    }
    sender
});

pub struct UserObject {
    resource: Weak<Resource>,
    /// The program's own references, if it has any.
    held: Mutex<Option<(Arc<Resource>, u64)>>,
}

object!(
    UserObject,
    CUuserObject_st,
    Error::InvalidValue("not a user object")
);

/// Dropping it ends the user object.
pub(super) struct Resource {
    handle: Handle<UserObject>,
    destructor: Destructor,
}

impl Drop for Resource {
    fn drop(&mut self) {
        drop(self.handle.remove());
        // A thread that did not start has been reported.
        let _ = DESTRUCTORS.send(self.destructor);
    }
}

const TOO_MANY: Error = Error::InvalidValue("there are not that many references");

fn check_count(count: u32) -> Result<u64> {
    let valid = count != 0 && i32::try_from(count).is_ok();
    require(valid, "the count is zero or too large").map(|()| count.into())
}

impl UserObject {
    /// # Safety
    ///
    /// The destructor must be safe to call once with its data, on any thread.
    pub unsafe fn create(destructor: Destructor, count: u32) -> Result<Handle<Self>> {
        let count = check_count(count)?;
        let mut created = Err(Self::INVALID);
        Self::registry().insert(|handle| {
            created = Ok(handle);
            let resource = Arc::new(Resource { handle, destructor });
            Self {
                resource: Arc::downgrade(&resource),
                held: Mutex::new(Some((resource, count))),
            }
        });
        created
    }

    fn resource(&self) -> Result<Arc<Resource>> {
        self.resource.upgrade().ok_or(Self::INVALID)
    }

    pub fn retain(&self, count: u32) -> Result {
        let (count, resource) = (check_count(count)?, self.resource()?);
        self.held.lock().get_or_insert((resource, 0)).1 += count;
        Ok(())
    }

    pub fn release(&self, count: u32) -> Result {
        // This reference outlasts the lock.
        let (count, _resource) = (check_count(count)?, self.resource()?);
        let mut held = self.held.lock();
        let (_, references) = held.as_mut().ok_or(TOO_MANY)?;
        *references = references.checked_sub(count).ok_or(TOO_MANY)?;
        held.take_if(|(_, references)| *references == 0);
        Ok(())
    }
}

impl Graph {
    /// With `moved`, the references are the program's and not new ones.
    pub fn retain(&self, object: &UserObject, count: u32, moved: bool) -> Result {
        let (added, resource) = (check_count(count)?, object.resource()?);
        if moved {
            object.release(count)?;
        }
        let resources = &mut self.state.lock().resources;
        match resources.iter_mut().find(|r| Arc::ptr_eq(&r.0, &resource)) {
            Some((_, references)) => *references += added,
            None => resources.push((resource, added)),
        }
        Ok(())
    }

    pub fn release(&self, object: &UserObject, count: u32) -> Result {
        // This reference outlasts the lock.
        let (count, resource) = (check_count(count)?, object.resource()?);
        let mut state = self.state.lock();
        let mut resources = state.resources.iter_mut();
        let found = resources.find(|r| Arc::ptr_eq(&r.0, &resource));
        let (_, references) = found.ok_or(TOO_MANY)?;
        *references = references.checked_sub(count).ok_or(TOO_MANY)?;
        state.resources.retain(|(_, references)| *references != 0);
        Ok(())
    }
}
