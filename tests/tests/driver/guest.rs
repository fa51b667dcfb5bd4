//! The driver in processes that are unusual, and were not built with it in mind.

use std::thread;

use crate::support::*;

/// Loads, compiles and runs a kernel in a new context.
fn work() -> Result {
    let _context = Context::new()?;
    let word = allocate(4);
    store(word, 7).check()?;
    assert_eq!(read_u32(word), 7);
    Ok(())
}

#[test]
fn a_caller_needs_little_stack() {
    isolated(&[], || {
        let thread = thread::Builder::new().stack_size(128 << 10).spawn(work);
        thread.unwrap().join().unwrap()
    });
}

/// Windows runs destructors under its loader's lock, where no thread can start.
#[cfg(target_os = "linux")]
#[test]
fn the_destructor_of_a_thread_local_can_do_work() {
    struct WorksWhenDropped;
    impl Drop for WorksWhenDropped {
        fn drop(&mut self) {
            let _context = Context::new().unwrap();
            ok!(cuMemsetD32_v2_ptds(allocate(4), 3, 1));
            work().unwrap();
            eprintln!("worked");
        }
    }
    thread_local!(static LAST: WorksWhenDropped = const { WorksWhenDropped });

    let stderr = isolated(&[], || {
        let thread = thread::spawn(|| {
            // Destructors run in the reverse order, so this one comes after the driver's.
            LAST.with(|_| ());
            let _context = Context::new()?;
            ok!(cuStreamSynchronize(CU_STREAM_PER_THREAD));
            work()
        });
        thread.join().unwrap()
    });
    assert!(stderr.contains("worked"), "{stderr}");
}

#[test]
fn the_library_can_be_closed_and_opened_again() {
    isolated(&[], || {
        for _ in 0..3 {
            let library = code!(libloading::Library::new(library_path())).unwrap();
            let init = code!(library.get::<extern "C" fn(u32) -> CUresult>("cuInit")).unwrap();
            ok!(init(0));
            library.close().unwrap();
        }
        work()
    });
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_callers_floating_point_mode_changes_no_result_and_stays() {
    use std::arch::asm;

    /// Rounds up, flushes denormals and traps on all but inexact results.
    const MODE: u32 = 0x4000 | 0x8040 | 0x1000;
    const FLAGS: u32 = 0x3f;
    const CONSTANTS: &str = "
        .visible .entry constants(.param .u64 out) {
            .reg .u64 %out;
            ld.param.u64 %out, [out];
            st.global.f32 [%out], 0.7;
            st.global.f32 [%out+4], 1e-40;
            st.global.f64 [%out+8], 1.0 / 3.0;
            st.global.f32 [%out+16], 1e300;
            ret;
        }";
    isolated(&[], || {
        let mut mode = 0_u32;
        code!(asm!("ldmxcsr [{}]", in(reg) &MODE));
        let context = Context::new()?;
        let out = context.upload(&[0_u32; 5])?;
        let module = context.load(format!("{HEADER}{CONSTANTS}"))?;
        let kernel = module.function("constants")?;
        kernel.launch(Shape::linear(1, 1), &[&out])?;
        let expected = [0x3f33_3333, 71_362, 0x5555_5555, 0x3fd5_5555, 0x7f80_0000];
        assert_eq!(out.download::<u32>()?, expected);
        code!(asm!("stmxcsr [{}]", in(reg) &mut mode));
        assert_eq!(mode & !FLAGS, MODE);
        Ok(())
    });
}

#[test]
fn no_home_folder_is_needed() {
    isolated(&[("CUDA_CACHE_DISABLE", &"0")], || {
        for name in ["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "CUDA_CACHE_PATH"] {
            code!(std::env::remove_var(name));
        }
        work()
    });
}

#[cfg(target_os = "linux")]
mod zluda {
    use std::path::Path;
    use std::{env, fs};

    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

    use super::*;

    #[test]
    fn another_llvm_in_the_process_is_no_obstacle() {
        isolated(&[], || {
            let path = Path::new(llvm_zluda::LLVM_BIN_DIR).with_file_name("lib/libLLVM.so");
            let _llvm = code!(Library::open(Some(&path), RTLD_NOW | RTLD_GLOBAL)).unwrap();
            work()
        });
    }

    #[test]
    fn a_limit_on_the_size_of_files_ends_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let journal = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let launches = folder.path().join("launches");
        let variables = [
            ("CUDA_CACHE_DISABLE", &"0" as _),
            ("CUDA_CACHE_PATH", &folder.path() as _),
            ("ZLUDA_KEEP_CODE", &folder.path() as _),
            ("ZLUDA_LAUNCH_LOG", &launches as _),
            ("ZLUDA_SANITIZE", &journal as _),
        ];
        let stderr = isolated(&variables, || {
            let nothing = libc::rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            };
            assert_eq!(code!(libc::setrlimit(libc::RLIMIT_FSIZE, &nothing)), 0);
            work()?;

            let _context = Context::new()?;
            let folder = env::var("ZLUDA_KEEP_CODE").unwrap();
            let path = CString::new(folder + "/graph.dot").unwrap();
            let graph = get!(|graph| cuGraphCreate(graph, 0));
            assert_ne!(
                code!(cuGraphDebugDotPrint(graph, path.as_ptr(), 0)),
                CUDA_SUCCESS
            );
            // The software GPU shares memory through a file, but a real one may well succeed.
            let _ = output(|handle| code!(cuIpcGetMemHandle(handle, allocate(4))));
            Ok(())
        });
        assert!(stderr.contains("launch log: File too large"), "{stderr}");
    }

    #[test]
    fn no_library_comes_from_the_current_folder() {
        let (name, folder) = ("./libcuda.so", library_path().with_file_name(""));
        let variables = [(os::HIP_ROOT, &"." as _), ("ZLUDA_LOG", &"debug" as _)];
        let stderr = isolated(&variables, || {
            // The loader remembers a relative path, which then leads to the decoys.
            env::set_current_dir(folder).unwrap();
            let _driver = code!(Library::new(name)).unwrap();
            let decoys = tempfile::tempdir().unwrap();
            env::set_current_dir(&decoys).unwrap();
            fs::create_dir("lib").unwrap();
            for decoy in [
                name,
                "libzluda_sim.so",
                "libamdhip64.so.7",
                "lib/libamdhip64.so.7",
            ] {
                fs::write(decoy, "no library").unwrap();
            }
            work()
        });
        assert!(!stderr.contains("file too short"), "{stderr}");
    }
}
