//! Windows' two kinds of text: wide (UTF-16), and narrow (in the process's code page).

use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::{io, ptr};

use windows_sys::Win32::Foundation::MAX_PATH;
use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar, WideCharToMultiByte};

/// With a NUL at the end.
pub fn to_wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Calls a function that fills a buffer and gives the text's length, with a buffer that suffices.
pub fn from_wide_call(mut call: impl FnMut(*mut u16, u32) -> u32) -> io::Result<OsString> {
    let mut capacity = MAX_PATH;
    loop {
        let mut text = vec![0; capacity as usize];
        match call(text.as_mut_ptr(), capacity) {
            0 => return Err(io::Error::last_os_error()),
            len if len < capacity => return Ok(OsString::from_wide(&text[..len as usize])),
            // Some functions give the size that they need, and others the size that they had.
            len => capacity = len.saturating_mul(2),
        }
    }
}

/// Reads text as the C library and the functions that end in `A` do.
pub fn from_narrow(text: &CStr) -> OsString {
    // No code page has more units than bytes.
    let mut wide = vec![0; text.count_bytes() + 1];
    let capacity = wide.len().try_into().unwrap_or(0);
    // SAFETY: The text ends in NUL, and the buffer comes with its length.
    let len = unsafe {
        MultiByteToWideChar(
            CP_ACP,
            0,
            text.as_ptr().cast(),
            -1,
            wide.as_mut_ptr(),
            capacity,
        )
    };
    wide.truncate((len as usize).saturating_sub(1));
    OsString::from_wide(&wide)
}

/// `None` if the code page lacks one of the characters.
pub fn to_narrow(text: &OsStr) -> Option<CString> {
    const MOST_BYTES_FOR_A_UNIT: usize = 4;
    let wide = to_wide(text);
    let mut narrow = vec![0; wide.len() * MOST_BYTES_FOR_A_UNIT];
    // SAFETY: The text ends in NUL, and the buffer comes with its length.
    unsafe {
        WideCharToMultiByte(
            CP_ACP,
            0,
            wide.as_ptr(),
            -1,
            narrow.as_mut_ptr(),
            narrow.len().try_into().ok()?,
            ptr::null(),
            ptr::null_mut(),
        )
    };
    // Windows puts a similar character or a `?` for one that is missing.
    let narrow = CStr::from_bytes_until_nul(&narrow).ok()?;
    (from_narrow(narrow) == text).then(|| narrow.to_owned())
}
