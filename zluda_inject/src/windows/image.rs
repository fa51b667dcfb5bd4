//! What the headers of a program or DLL say. Windows' own errors do not name the file at fault.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::ptr;

use object::pe::{IMAGE_FILE_MACHINE_AMD64, ImageDosHeader, ImageNtHeaders64};
use object::read::pe::ImageNtHeaders;
use object::{FileKind, LittleEndian, ReadCache};
use windows_sys::Win32::Storage::FileSystem::SearchPathW;
use zluda_win32::{from_wide_call, to_wide};

pub fn is_64_bit_dll(path: &Path) -> bool {
    let check = || {
        let file = File::open(path).ok()?;
        let len = file.metadata().ok()?.len();
        let file = &ReadCache::new(file);
        let mut offset = ImageDosHeader::parse(file).ok()?.nt_headers_offset().into();
        let (headers, _) = ImageNtHeaders64::parse(file, &mut offset).ok()?;
        let sections = headers.sections(file, offset).ok()?;
        let machine = headers.file_header.machine.get(LittleEndian);
        Some(machine == IMAGE_FILE_MACHINE_AMD64 && sections.max_section_file_offset() <= len)
    };
    check() == Some(true)
}

pub fn is_32_bit_program(name: &OsStr) -> bool {
    let (name, extension) = (to_wide(name), to_wide(".exe"));
    // SAFETY: Both strings end in NUL, and the buffer comes with its length.
    let path = from_wide_call(|text, len| unsafe {
        SearchPathW(
            ptr::null(),
            name.as_ptr(),
            extension.as_ptr(),
            len,
            text,
            ptr::null_mut(),
        )
    });
    path.and_then(File::open)
        .is_ok_and(|file| matches!(FileKind::parse(&ReadCache::new(file)), Ok(FileKind::Pe32)))
}
