//! What the driver does only on Windows.

use std::fs;
use std::process::Output;

use crate::support::*;

#[test]
fn a_start_loads_neither_llvm_nor_a_gpus_runtime() {
    let is_loaded = |name| stdout(&mut probe(&["is-loaded", name]));
    assert_eq!(is_loaded("nvcuda.dll"), "yes");
    assert_eq!(is_loaded("zluda_llvm.dll"), "no");
    assert_eq!(is_loaded("zluda_sim.dll"), "no");
}

#[test]
fn a_dll_can_release_its_context_while_the_process_ends() {
    let mut loads = launcher(program("loads.exe"));
    loads.args(["cuda", "LoadLibraryW", "late_release.dll"]);
    assert_eq!(stdout(&mut loads), "0 0");
}

/// Runs a program that lies among our files, without the launcher.
fn beside_our_files(left_out: &[&str]) -> Output {
    let folder = linked_installation("beside", left_out);
    let imports = folder.path().join("imports.exe");
    fs::copy(program("imports.exe"), &imports).unwrap();
    command(imports).arg("cuda").output().unwrap()
}

#[test]
fn a_program_beside_our_files_needs_no_launcher() {
    assert_eq!(beside_our_files(&[]).stdout, CUDA.with_ours.as_bytes());
}

#[test]
fn a_missing_llvm_is_an_error_that_names_it() {
    let output = beside_our_files(&["zluda_llvm.dll"]);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        stderr.contains("cannot load LLVM") && stderr.contains("zluda_llvm.dll"),
        "{stderr}"
    );
}

#[test]
fn the_cache_is_in_the_users_local_application_data() {
    let data = folder_with(ODD_NAME, &[]);
    let log = || {
        let mut imports = launcher(program("imports.exe"));
        imports.arg("cuda").env("ZLUDA_LOG", "debug");
        imports
            .env("LOCALAPPDATA", data.path())
            .env_remove("CUDA_CACHE_PATH");
        let output = imports.output().unwrap();
        assert_eq!(output.stdout, CUDA.with_ours.as_bytes());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(log().contains("compiling the kernel squares"));
    assert!(data.path().join("zluda").is_dir());
    assert!(log().contains("found the kernel squares in the cache"));
}

#[test]
fn nvidias_runtime_starts_and_uses_memory() {
    let mut runtime = launcher(program("runtime.exe"));
    let printed = stdout(runtime.arg(path_in("ZLUDA_TEST_RUNTIME")));
    assert_eq!(printed, "Software GPU (gfx1100): 5a5a5a5a");
}

#[test]
fn the_hybrid_runtime_is_loaded_by_its_two_names_only() {
    let folder = folder_with("hybrid", &["hybrid.exe"]);
    let load = |name| {
        fs::copy(program("decoy.dll"), folder.path().join(name)).unwrap();
        stdout(launcher(folder.path().join("hybrid.exe")).arg(name))
    };
    // 1 is CUDA_ERROR_INVALID_VALUE.
    for name in ["nvcudart_hybrid64.dll", "nvcudart_hybrid64a.dll"] {
        assert_eq!(load(name), "load 0, its function, release 0, other token 1");
    }
    assert_eq!(load("other.dll"), "load 1");
}

#[test]
fn a_missing_hybrid_runtime_is_named() {
    let output = launcher(program("hybrid.exe"))
        .arg("nvcudart_hybrid64.dll")
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    // CUDA_ERROR_FILE_NOT_FOUND.
    assert_eq!(output.stdout, b"load 301");
    assert!(
        stderr.contains("needs NVIDIA's nvcudart_hybrid64.dll"),
        "{stderr}"
    );
}

#[test]
fn zluda_info_finds_the_driver_beside_it() {
    let printed = stdout(command(installation().join("zluda.exe")).arg("info"));
    assert!(
        printed.contains("nvcuda.dll") && printed.contains("Device 0"),
        "{printed}"
    );
}
