//! Device memory that several processes share.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Allocation, MemoryKind, Owner, Pointer, Source};
use crate::error::{Error, Result, require};
use crate::hip::{self, IpcHandle};
use crate::objects::context::Context;

static IMPORTS: Mutex<Vec<Import>> = Mutex::new(Vec::new());

struct Import {
    handle: IpcHandle,
    /// It is gone if its context is.
    allocation: Weak<Allocation>,
    opened: usize,
}

impl Allocation {
    pub fn can_be_exported(&self) -> bool {
        self.kind == MemoryKind::Device && !self.is_internal && matches!(self.source, Source::Plain)
    }
}

/// The handle of the whole allocation around `address`.
pub fn export(address: u64) -> Result<IpcHandle> {
    let allocation = Pointer::get(address)?.allocation;
    require(
        allocation.can_be_exported(),
        "the memory is not from cuMemAlloc",
    )?;
    Ok(allocation.memory.export()?)
}

pub fn open(context: &Context, handle: IpcHandle) -> Result<u64> {
    let mut imports = IMPORTS.lock();
    imports.retain(|import| import.allocation.strong_count() != 0);
    // HIP has one address for a handle in the whole process, and an address has one owner.
    if let Some(import) = imports.iter_mut().find(|import| import.handle == handle)
        && let Some(allocation) = import.allocation.upgrade()
    {
        let is_ours = allocation.context == Some(context.handle);
        import.opened += usize::from(is_ours);
        drop(imports);
        return is_ours
            .then(|| allocation.address())
            .ok_or(Error::AlreadyOpened);
    }
    import(&mut imports, context.into(), handle, |_| {
        Source::OtherProcess
    })
}

/// For memory that is freed, not closed. `source` gets its size.
pub(super) fn open_once(
    owner: Owner,
    handle: IpcHandle,
    source: impl FnOnce(usize) -> Source,
) -> Result<u64> {
    let mut imports = IMPORTS.lock();
    imports.retain(|import| import.allocation.strong_count() != 0);
    if imports.iter().any(|import| import.handle == handle) {
        return Err(Error::AlreadyOpened);
    }
    import(&mut imports, owner, handle, source)
}

fn import(
    imports: &mut Vec<Import>,
    owner: Owner,
    handle: IpcHandle,
    source: impl FnOnce(usize) -> Source,
) -> Result<u64> {
    let (memory, size) = hip::Memory::import(owner.device.hip, handle)?;
    let allocation =
        Allocation::insert(owner, MemoryKind::Device, size, memory.into(), source(size));
    imports.push(Import {
        handle,
        allocation: Arc::downgrade(&allocation),
        opened: 1,
    });
    Ok(allocation.address())
}

pub fn close(address: u64) -> Result {
    const NOT_OPEN: Error = Error::InvalidValue("no memory of another process starts there");
    let pointer = Pointer::find(address).filter(|pointer| pointer.offset == 0);
    let allocation = pointer.ok_or(NOT_OPEN)?.allocation;
    if !matches!(allocation.source, Source::OtherProcess) {
        return Err(NOT_OPEN);
    }
    let mut imports = IMPORTS.lock();
    let position = imports
        .iter()
        .position(|import| import.allocation.as_ptr() == Arc::as_ptr(&allocation));
    let position = position.ok_or(NOT_OPEN)?;
    imports[position].opened -= 1;
    if imports[position].opened != 0 {
        return Ok(());
    }
    imports.swap_remove(position);
    // Out of the map first, since HIP may give the same address to the next `open`.
    allocation.claim()?;
    drop(imports);
    Ok(allocation.device.hip.drain()?)
}
