//! `--dump` and `--profile`, from the launcher to the files and the table.

use std::fs;
use std::path::Path;
use std::process::Command;

use zluda_win32::system_folder;

use crate::support::*;

fn launcher_with(options: &[&dyn AsRef<Path>], program_name: &str) -> Command {
    let mut launcher = command(installation().join("zluda_with.exe"));
    launcher.args(options.iter().map(|option| option.as_ref()));
    launcher.arg("--").arg(program(program_name));
    launcher
}

/// What `zluda trace` shows of a program that prints `expected`.
fn calls_of(name: &str, arguments: &[&str], expected: &str) -> String {
    let folder = folder_with(ODD_NAME, &[]);
    let mut launcher = launcher_with(&[&"--dump", &folder.path()], name);
    assert_eq!(stdout(launcher.args(arguments)), expected);
    stdout(
        command(installation().join("zluda.exe"))
            .arg("trace")
            .arg(folder.path()),
    )
}

#[test]
fn every_way_to_the_driver_is_traced() {
    let in_system = system_folder().unwrap().join("nvcuda.dll");
    let child = format!("\"{}\" cuda", program("imports.exe").display());
    for (name, arguments) in [
        ("imports.exe", &["cuda"][..]),
        ("delay_loads.exe", &["cuda"]),
        (
            "loads.exe",
            &["cuda", "LoadLibraryW", in_system.to_str().unwrap()],
        ),
        ("probe.exe", &["CreateProcessW", &child]),
    ] {
        let calls = calls_of(name, arguments, CUDA.with_ours);
        for part in [
            "cuMemAlloc_v2(bytesize=24) = CUDA_SUCCESS",
            "kernel=squares",
        ] {
            assert!(calls.contains(part), "{name}: {calls}");
        }
    }
}

#[test]
fn nvidias_runtime_is_traced() {
    let runtime = path_in("ZLUDA_TEST_RUNTIME");
    let printed = "Software GPU (gfx1100): 5a5a5a5a";
    let calls = calls_of("runtime.exe", &[runtime.to_str().unwrap()], printed);
    assert!(calls.contains("cuMemAlloc_v2("), "{calls}");
}

#[test]
fn the_module_is_saved_and_the_log_is_trimmed() {
    let folder = folder_with("dump", &[]);
    stdout(launcher_with(&[&"--dump", &folder.path()], "imports.exe").arg("cuda"));
    let only = |folder: &Path, extension| {
        let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let files =
            Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == extension)));
        assert_eq!(files.len(), 1, "{files:?}");
        fs::read_to_string(&files[0]).unwrap()
    };
    let modules = folder.path().join("modules");
    assert!(only(folder.path(), "jsonl").ends_with("}\n"));
    assert!(only(&modules, "ptx").contains(".entry squares"));
    assert!(only(&modules, "txt").contains("ok      squares"));
}

#[test]
fn another_driver_of_the_same_name_is_traced() {
    let (folder, decoy) = (
        folder_with("dump", &[]),
        system_folder().unwrap().join("nvcuda.dll"),
    );
    let mut launcher = launcher_with(
        &[&"--dump", &folder.path(), &"--driver", &decoy],
        "imports.exe",
    );
    assert_eq!(stdout(launcher.arg("cuda")), CUDA.with_decoy);
    let calls = stdout(
        command(installation().join("zluda.exe"))
            .arg("trace")
            .arg(folder.path()),
    );
    assert!(calls.contains("cuInit(Flags=0) = 777"), "{calls}");
}

#[test]
fn a_child_without_the_variables_runs_untraced() {
    let child = format!("\"{}\" cuda", program("imports.exe").display());
    let folder = folder_with("dump", &[]);
    let mut launcher = launcher_with(&[&"--dump", &folder.path()], "probe.exe");
    assert_eq!(
        stdout(launcher.args(["own-environment", &child])),
        CUDA.with_ours
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_profile_is_printed_at_exit() {
    let output = launcher_with(&[&"--profile"], "imports.exe")
        .arg("cuda")
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.stdout, CUDA.with_ours.as_bytes());
    let row = stderr.lines().find(|line| line.ends_with("squares"));
    assert!(
        row.is_some_and(|row| row.trim_start().starts_with("1 ")),
        "{stderr}"
    );
    assert!(!stderr.contains("have no time"), "{stderr}");
}
