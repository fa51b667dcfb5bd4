//! The processes that the program starts are redirected too, and no others.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::support::*;

/// A command line for one of the test programs.
fn line(name: &str, arguments: &str) -> String {
    format!("\"{}\" {arguments}", program(name).display())
}

#[test]
fn a_child_however_it_is_started() {
    let child = line("imports.exe", CUDA.argument);
    for way in [
        "CreateProcessA",
        "CreateProcessW",
        "CreateProcessAsUserW",
        "system",
        "suspended",
        "own-environment",
    ] {
        CUDA.is_redirected_in(&program("probe.exe"), &[way, &child]);
    }
}

#[test]
fn a_grandchild() {
    let grandchild = line("imports.exe", CUDA.argument).replace('"', "\\\"");
    let child = line("probe.exe", &format!("CreateProcessW \"{grandchild}\""));
    CUDA.is_redirected_in(&program("probe.exe"), &["CreateProcessW", &child]);
}

#[test]
fn a_batch_file() {
    let folder = folder_with("batch", &["imports.exe"]);
    let script = folder.path().join("run.bat");
    std::fs::write(&script, "@\"%~dp0imports.exe\" %1\r\n").unwrap();
    assert_eq!(stdout(launcher(script).arg(CUDA.argument)), CUDA.with_ours);
}

#[test]
fn a_launcher_inside_the_launcher() {
    let mut nested = launcher(installation().join("zluda_with.exe"));
    nested.arg(program("imports.exe")).arg(CUDA.argument);
    assert_eq!(stdout(&mut nested), CUDA.with_ours);
}

#[test]
fn a_child_that_cannot_start_gives_the_systems_error() {
    // ERROR_FILE_NOT_FOUND.
    assert_eq!(
        stdout(&mut probe(&["CreateProcessW", "absent.exe"])),
        "error 2"
    );
}

#[test]
fn a_child_can_outlive_the_launcher() {
    let mut parent = probe(&["detach", &line("probe.exe", "copy")]);
    let parent = parent.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut parent = parent.stderr(Stdio::null()).spawn().unwrap();
    let mut input = parent.stdin.take().unwrap();
    assert!(parent.wait().unwrap().success());

    input.write_all(b"still here").unwrap();
    drop(input);
    assert_eq!(parent.wait_with_output().unwrap().stdout, b"still here");
}

#[test]
fn a_process_that_starts_meanwhile_is_untouched() {
    let mut waiting = probe(&["wait"]);
    let waiting = waiting.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut waiting = waiting.stderr(Stdio::null()).spawn().unwrap();
    waiting
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0])
        .unwrap();

    let other = stdout(command(program("imports.exe")).arg(CUDA.argument));
    assert_eq!(other, CUDA.with_decoy);
    assert!(waiting.wait().unwrap().success());
}
