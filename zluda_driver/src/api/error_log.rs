//! The log of errors.

use std::ptr::without_provenance_mut;

use super::prelude::*;
use crate::report::error_log::{self, Excerpt};

const TRUNCATED: &str = "Earlier messages were left out\n";

pub unsafe fn cuLogsRegisterCallback(
    _: Anytime,
    callback: CUlogsCallback,
    data: *mut c_void,
    handle: Option<Out<CUlogsCallbackHandle>>,
) -> Result {
    let callback = callback.ok_or(Error::InvalidValue("the callback is null"))?;
    let data = data as usize;
    let number = error_log::subscribe(move |message| {
        let mut text = [message.as_bytes(), &[0]].concat();
        // SAFETY: The program's function takes its own data, and a string of this length.
        unsafe {
            callback(
                data as *mut c_void,
                CU_LOG_LEVEL_ERROR,
                text.as_mut_ptr().cast(),
                message.len(),
            )
        };
    });
    handle.map_or(Ok(()), |handle| {
        handle.finish(without_provenance_mut(number))
    })
}

pub fn cuLogsUnregisterCallback(_: Anytime, handle: CUlogsCallbackHandle) -> Result {
    require(
        error_log::unsubscribe(handle.addr()),
        "not a registered callback",
    )
}

pub fn cuLogsCurrent(_: Anytime, position: Out<CUlogIterator>, flags: c_uint) -> Result {
    require_flags(flags, 0)?;
    position.finish(error_log::end())
}

pub unsafe fn cuLogsDumpToFile(
    _: Anytime,
    position: *mut CUlogIterator,
    path: &CStr,
    flags: c_uint,
) -> Result {
    let path = zluda_files::path_from_c(path);
    // SAFETY: The position is null or valid.
    dump(unsafe { position.as_mut() }, flags, usize::MAX, |text| {
        zluda_files::write(&path, text).or(Err(Error::InvalidValue("the file cannot be written")))
    })
}

pub unsafe fn cuLogsDumpToMemory(
    _: Anytime,
    position: *mut CUlogIterator,
    buffer: Out<c_char>,
    size: *mut usize,
    flags: c_uint,
) -> Result {
    // SAFETY: The pointers are null or valid, and the buffer has the size that is given.
    unsafe {
        let size = size
            .as_mut()
            .ok_or(Error::InvalidValue("the size is null"))?;
        let capacity = std::mem::take(size);
        dump(
            position.as_mut(),
            flags,
            capacity.saturating_sub(1),
            |text| {
                *size = buffer.set_text(text, capacity);
                Ok(())
            },
        )
    }
}

/// Delivers the newest entries from `position` on that fit in `room` bytes, and moves past them.
fn dump(
    position: Option<&mut u32>,
    flags: c_uint,
    room: usize,
    deliver: impl FnOnce(&str) -> Result,
) -> Result {
    require_flags(flags, 0)?;
    let Excerpt {
        entries,
        truncated,
        end,
    } = error_log::since(position.as_deref().copied().unwrap_or(0));
    let mut texts = (0..entries.len().max(1)).map(|skipped| {
        let notice = if truncated || skipped > 0 {
            TRUNCATED
        } else {
            ""
        };
        notice.to_owned() + &entries[skipped..].concat()
    });
    let text = texts.find(|text| text.len() <= room);
    deliver(&text.ok_or(Error::InvalidValue("the buffer is too small for a message"))?)?;
    if let Some(position) = position {
        *position = end;
    }
    Ok(())
}
