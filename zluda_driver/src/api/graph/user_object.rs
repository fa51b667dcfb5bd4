//! User objects.

use crate::api::prelude::*;
use crate::objects::graph::{Graph, UserObject};

pub unsafe fn cuUserObjectCreate(
    _: &Driver,
    object: Out<CUuserObject>,
    data: *mut c_void,
    destroy: CUhostFn,
    count: c_uint,
    flags: c_uint,
) -> Result {
    require(
        flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC.0,
        "the one flag is required",
    )?;
    let destroy = destroy.ok_or(Error::InvalidValue("the destructor is null"))?;
    // SAFETY: The program asked for this call, on any thread.
    object.finish(unsafe { UserObject::create((destroy, data as usize), count) }?.raw())
}

pub fn cuUserObjectRetain(_: &Driver, object: Arc<UserObject>, count: c_uint) -> Result {
    object.retain(count)
}

pub fn cuUserObjectRelease(_: &Driver, object: Arc<UserObject>, count: c_uint) -> Result {
    object.release(count)
}

pub fn cuGraphRetainUserObject(
    _: &Driver,
    graph: Arc<Graph>,
    object: Arc<UserObject>,
    count: c_uint,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_GRAPH_USER_OBJECT_MOVE.0)?;
    graph.retain(&object, count, flags != 0)
}

pub fn cuGraphReleaseUserObject(
    _: &Driver,
    graph: Arc<Graph>,
    object: Arc<UserObject>,
    count: c_uint,
) -> Result {
    graph.release(&object, count)
}
