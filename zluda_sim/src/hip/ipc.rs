//! Handles that carry memory and events to other processes.

use std::{
    ffi::{c_char, c_void},
    ptr,
};

use hip_sys::*;

use super::{Out, answer, call, handle};
use crate::{
    memory::{Kind, SharedName},
    runtime::{Error, Event, SharedEvent},
};

fn pack([process, descriptor, inode]: SharedName) -> [c_char; 64] {
    bytemuck::cast([process, descriptor, inode, 0, 0, 0, 0, 0])
}

fn unpack(bytes: [c_char; 64]) -> SharedName {
    let [process, descriptor, inode, ..]: [u64; 8] = bytemuck::cast(bytes);
    [process, descriptor, inode]
}

#[unsafe(no_mangle)]
extern "C" fn hipIpcGetMemHandle(out: Out<hipIpcMemHandle_t>, pointer: *mut c_void) -> hipError_t {
    answer(out, |runtime| {
        let reserved = pack(runtime.export(pointer.addr() as u64)?);
        Ok(hipIpcMemHandle_t { reserved })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipIpcOpenMemHandle(
    pointer: Out<*mut c_void>,
    exported: hipIpcMemHandle_t,
    flags: u32,
) -> hipError_t {
    answer(pointer, |runtime| {
        let name = unpack(exported.reserved);
        if flags != hipIpcMemLazyEnablePeerAccess || name == SharedName::default() {
            return Err(Error::INVALID_VALUE);
        }
        Ok(ptr::without_provenance_mut(runtime.import(name)? as usize))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipIpcCloseMemHandle(pointer: *mut c_void) -> hipError_t {
    call(|runtime| {
        runtime.free(pointer.addr() as u64, |kind| {
            matches!(kind, Kind::Imported { .. })
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipIpcGetEventHandle(out: Out<hipIpcEventHandle_t>, event: hipEvent_t) -> hipError_t {
    answer(out, |runtime| {
        let event = runtime.events.get(event.addr())?;
        let shared = event
            .shared
            .as_ref()
            .ok_or(hipError_t::hipErrorInvalidConfiguration)?;
        Ok(hipIpcEventHandle_t {
            reserved: pack(shared.name()),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipIpcOpenEventHandle(
    event: Out<hipEvent_t>,
    exported: hipIpcEventHandle_t,
) -> hipError_t {
    answer(event, |runtime| {
        let shared = SharedEvent::open(unpack(exported.reserved))?;
        let event = Event::interprocess(runtime.current_device(), shared);
        Ok(handle(runtime.events.insert(event.into())))
    })
}
