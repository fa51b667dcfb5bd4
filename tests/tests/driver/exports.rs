//! The library's face to the dynamic loader.

mod zluda {
    use std::collections::BTreeSet;

    use crate::support::*;

    #[test]
    fn the_exported_symbols_are_exactly_the_entry_points() {
        let exported = os::exported_names(&library_path());
        let exported: BTreeSet<_> = exported.iter().map(String::as_str).collect();
        let expected: BTreeSet<_> = ENTRY_POINTS.iter().map(|entry| entry.symbol).collect();

        let difference: Vec<_> = exported.symmetric_difference(&expected).collect();
        assert!(difference.is_empty(), "{difference:?}");
        for from_each_header in [
            "cuInit",
            "cuProfilerStart",
            "cuGLGetDevices_v2",
            "cuEGLStreamConsumerConnect",
            "cuVDPAUGetDevice",
        ] {
            assert!(exported.contains(from_each_header));
        }
    }

    /// On Windows a library has no name but its file's.
    #[cfg(target_os = "linux")]
    #[test]
    fn once_loaded_the_library_answers_to_nvidias_name() {
        let ours = address_of("cuInit");
        let flags = libc::RTLD_NOW | libc::RTLD_NOLOAD;
        let by_name = code!(libc::dlopen(c"libcuda.so.1".as_ptr(), flags));
        assert!(!by_name.is_null());
        assert_eq!(code!(libc::dlsym(by_name, c"cuInit".as_ptr())), ours);
    }

    #[test]
    fn a_missing_function_is_refused_and_named_once() {
        let stderr = isolated(&[], || {
            gives!(cuGLInit(), CUDA_ERROR_NOT_SUPPORTED);
            gives!(cuGLInit(), CUDA_ERROR_NOT_SUPPORTED);
            Ok(())
        });
        assert_eq!(stderr.matches("cuGLInit").count(), 1, "{stderr}");
    }
}
