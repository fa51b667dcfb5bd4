//! The table through which the runtime keeps its own state in a context.

use super::Word;
use crate::api::prelude::*;
use crate::objects::context::storage::Destructor;

/// This table does not start with its size.
pub(super) static TABLE: [Word; 4] = [
    slot!(store(context: CUcontext, key: *mut c_void, value: *mut c_void, destructor: Destructor)),
    slot!(forget(context: CUcontext, key: *mut c_void)),
    slot!(fetch(value: *mut *mut c_void, context: CUcontext, key: *mut c_void)),
    Word::NULL,
];

unsafe fn store(
    _: Anytime,
    context: OrCurrent,
    key: *mut c_void,
    value: *mut c_void,
    destructor: Destructor,
) -> Result {
    // SAFETY: The runtime removes its entry before the destructor becomes invalid.
    unsafe { context.0.storage.insert(key, value, destructor) };
    Ok(())
}

fn forget(_: Anytime, context: OrCurrent, key: *mut c_void) -> Result {
    context.0.storage.remove(key);
    Ok(())
}

fn fetch(_: Anytime, value: Out<*mut c_void>, context: OrCurrent, key: *mut c_void) -> Result {
    let found = context.0.storage.get(key);
    value.finish(found.ok_or(Error::InvalidHandle("nothing is stored under that key"))?)
}
