//! Before and during `cuInit`: versions, error texts, the choice of a device, and the log.

use crate::support::*;

#[test]
fn calls_fail_until_initialisation() {
    isolated(&[], || {
        assert!(get!(|version| cuDriverGetVersion(version)) >= 13000);
        gives!(cuDeviceGetCount(&mut 0), CUDA_ERROR_NOT_INITIALIZED);
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_NOT_INITIALIZED);
        gives!(cuCtxGetCurrent(&mut null_mut()), CUDA_ERROR_NOT_INITIALIZED);
        gives!(cuInit(1), CUDA_ERROR_INVALID_VALUE);
        ok!(cuInit(0));
        ok!(cuInit(0));
        assert!(get!(|count| cuDeviceGetCount(count)) >= 1);
        Ok(())
    });
}

#[test]
fn every_result_code_has_a_name_and_a_description() {
    assert_eq!(
        text(get!(|name| cuGetErrorName(CUresult(218), name))),
        "CUDA_ERROR_INVALID_PTX"
    );
    for &(code, expected) in RESULT_NAMES {
        assert_eq!(
            text(get!(|name| cuGetErrorName(code, name))),
            text(expected.as_ptr())
        );
        assert_ne!(
            text(get!(|description| cuGetErrorString(code, description))),
            ""
        );
    }
}

#[test]
fn an_unknown_result_code_gives_a_null_text() {
    for function in [cuGetErrorName, cuGetErrorString] {
        let mut text = c"stale".as_ptr();
        gives!(
            function(CUresult(12345), &mut text),
            CUDA_ERROR_INVALID_VALUE
        );
        assert!(text.is_null());
    }
}

mod zluda {
    use std::path::Path;

    use super::*;

    fn init() -> Result {
        code!(cuInit(0)).check()
    }

    /// Runs `body` with `library` installed as HIP `version`.
    fn with_rocm(library: &Path, version: u32, device: &str, body: fn() -> Result) -> String {
        // The child of a test has its parent's folder, and would not clean up one of its own.
        let rocm = (!is_isolated()).then(|| {
            let rocm = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            os::install_as_hip(library, version, rocm.path());
            rocm
        });
        let path = rocm.as_ref().map_or(Path::new(""), |rocm| rocm.path());
        isolated(&[(os::HIP_ROOT, &path), ("ZLUDA_DEVICE", &device)], body)
    }

    #[test]
    fn hip_6_is_found_under_rocm_path_and_used_in_silence() {
        assert_eq!(with_rocm(&software_gpu::path(), 6, "auto", init), "");
    }

    #[test]
    fn hip_7_is_found_under_rocm_path_and_used_in_silence() {
        assert_eq!(with_rocm(&software_gpu::path(), 7, "hip", init), "");
    }

    /// On a machine with an AMD GPU, this variable hides it from HIP.
    const NO_AMD_GPU: (&str, &dyn AsRef<std::ffi::OsStr>) = ("ROCR_VISIBLE_DEVICES", &"");

    #[test]
    fn without_an_amd_gpu_one_line_announces_the_software_gpu() {
        let stderr = isolated(&[("ZLUDA_DEVICE", &"auto"), NO_AMD_GPU], init);
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        assert!(
            stderr.starts_with("zluda: using the software GPU, because HIP"),
            "{stderr}"
        );
    }

    #[test]
    fn without_an_amd_gpu_asking_for_hip_finds_no_device() {
        let stderr = isolated(&[("ZLUDA_DEVICE", &"hip"), NO_AMD_GPU], || {
            gives!(cuInit(0), CUDA_ERROR_NO_DEVICE);
            gives!(cuDeviceGetCount(&mut 0), CUDA_ERROR_NOT_INITIALIZED);
            Ok(())
        });
        assert!(stderr.contains("CUDA_ERROR_NO_DEVICE: HIP"), "{stderr}");
    }

    #[test]
    fn asking_for_the_software_gpu_is_silent() {
        assert_eq!(isolated(&[("ZLUDA_DEVICE", &"sim")], init), "");
    }

    #[test]
    fn an_unknown_device_setting_is_refused_with_the_choices() {
        let stderr = isolated(&[("ZLUDA_DEVICE", &"cpu")], || {
            gives!(cuInit(0), CUDA_ERROR_INVALID_VALUE);
            Ok(())
        });
        assert!(
            stderr.contains("`cpu`") && stderr.contains("auto, hip or sim"),
            "{stderr}"
        );
    }

    #[test]
    fn the_debug_log_gives_the_reason_for_a_refusal() {
        let stderr = isolated(&[("ZLUDA_LOG", &"debug")], || {
            let _context = Context::new()?;
            gives!(cuMemAlloc_v2(&mut 0, 0), CUDA_ERROR_INVALID_VALUE);
            Ok(())
        });
        let line = "zluda: cuMemAlloc_v2: CUDA_ERROR_INVALID_VALUE: the size is zero\n";
        assert!(stderr.contains(line), "{stderr}");
    }

    #[test]
    fn the_log_can_be_switched_off() {
        let stderr = isolated(&[("ZLUDA_LOG", &"off")], || {
            gives!(cuGLInit(), CUDA_ERROR_NOT_SUPPORTED);
            init()
        });
        assert_eq!(stderr, "");
    }
}

#[cfg(unix)]
#[test]
fn a_child_that_is_forked_after_cuinit_is_refused_and_the_parent_goes_on() {
    isolated(&[], || {
        let _context = Context::new()?;
        let memory = allocate(4);
        // SAFETY: The child makes a few calls that take no lock, and ends without unwinding.
        let status = unsafe {
            let child = libc::fork();
            if child == 0 {
                let codes = [
                    code!(cuMemsetD32_v2(memory, 1, 1)),
                    code!(cuCtxSynchronize()),
                    code!(cuInit(0)),
                ];
                libc::_exit((codes != [CUDA_ERROR_NOT_INITIALIZED; 3]).into());
            }
            let mut status = -1;
            libc::waitpid(child, &mut status, 0);
            status
        };
        assert_eq!(status, 0);
        ok!(cuMemsetD32_v2(memory, 2, 1));
        assert_eq!(read_u32(memory), 2);
        Ok(())
    });
}
