//! The log of errors. It belongs to the whole process, so each test has one of its own.

use crate::support::*;

fn fail() {
    gives!(cuDeviceGet(&mut 0, 1000), CUDA_ERROR_INVALID_DEVICE);
}

fn dump(position: &mut CUlogIterator, mut size: usize) -> Result<String> {
    let mut buffer = vec![0x55; size];
    code!(cuLogsDumpToMemory(
        position,
        buffer.as_mut_ptr(),
        &mut size,
        0
    ))
    .check()?;
    let dumped = text(buffer.as_ptr());
    assert_eq!(dumped.len(), size);
    Ok(dumped)
}

#[test]
fn a_dump_has_the_errors_since_the_last_one() {
    isolated(&[], || {
        ok!(cuInit(0));
        fail();
        let mut position = get!(|position| cuLogsCurrent(position, 0));
        assert_eq!(dump(&mut position, 25_600)?, "");
        fail();
        fail();
        let start = position;
        let both = dump(&mut position, 25_600)?;
        assert_eq!(both.lines().count(), 2);
        assert_eq!(dump(&mut position, 25_600)?, "");

        let file = tempfile::NamedTempFile::new().unwrap();
        let path = CString::new(file.path().to_str().unwrap()).unwrap();
        ok!(cuLogsDumpToFile(&mut { start }, path.as_ptr(), 0));
        assert_eq!(std::fs::read_to_string(file.path()).unwrap(), both);

        assert_eq!(
            dump(&mut { start }, 4).unwrap_err().code,
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuLogsDumpToFile(null_mut(), null(), 0),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(cuLogsCurrent(null_mut(), 0), CUDA_ERROR_INVALID_VALUE);
        Ok(())
    });
}

#[cfg(unix)]
#[test]
fn the_names_of_a_dump_and_of_a_graph_s_picture_need_not_be_utf_8() {
    use std::os::unix::ffi::OsStrExt;

    isolated(&[], || {
        let _context = Context::new()?;
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
        let path = CString::new(file.as_os_str().as_bytes()).unwrap();
        let written = || std::fs::read_to_string(&file).unwrap();

        let start = get!(|position| cuLogsCurrent(position, 0));
        fail();
        ok!(cuLogsDumpToFile(&mut { start }, path.as_ptr(), 0));
        assert_eq!(written().lines().count(), 1);

        let graph = get!(|graph| cuGraphCreate(graph, 0));
        ok!(cuGraphDebugDotPrint(graph, path.as_ptr(), 0));
        assert!(written().starts_with("digraph"));
        Ok(())
    });
}

#[test]
fn a_small_buffer_gets_the_newest_errors_under_a_notice() {
    isolated(&[], || {
        ok!(cuInit(0));
        (0..300).for_each(|_| fail());
        let start = get!(|position| cuLogsCurrent(position, 0));
        gives!(cuDeviceGetCount(null_mut()), CUDA_ERROR_INVALID_VALUE);
        let newest = dump(&mut { start }, 25_600)?;

        let some = dump(&mut 0, 1000)?;
        let lines: Vec<_> = some.lines().collect();
        assert!(
            some.ends_with(&newest) && lines.len() > 3 && lines[0] != lines[1],
            "{some}"
        );
        Ok(())
    });
}

#[test]
fn a_callback_hears_errors_until_it_is_removed() {
    extern "C" fn count(calls: *mut c_void, _: CUlogLevel, message: *mut c_char, length: usize) {
        assert_eq!(text(message).len(), length);
        *code!(&mut *calls.cast::<u32>()) += 1;
    }
    isolated(&[], || {
        ok!(cuInit(0));
        let mut calls = 0_u32;
        let handle =
            get!(|handle| cuLogsRegisterCallback(Some(count), (&raw mut calls).cast(), handle));
        fail();
        ok!(cuLogsUnregisterCallback(handle));
        gives!(cuLogsUnregisterCallback(handle), CUDA_ERROR_INVALID_VALUE);
        gives!(
            cuLogsRegisterCallback(None, null_mut(), null_mut()),
            CUDA_ERROR_INVALID_VALUE
        );
        assert_eq!(calls, 1);
        Ok(())
    });
}
