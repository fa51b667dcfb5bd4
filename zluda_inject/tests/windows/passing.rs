//! What passes through the launcher unchanged.

use std::io::{Read, Write};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::support::*;

#[test]
fn the_command_line_is_the_text_that_was_typed() {
    let typed = format!(
        "\"{}\" command-line  \"a b\" \"\" c\\\\\"d e\" \\\" -- --help %PATH% {ODD_NAME} \"open",
        program("probe.exe").display()
    );
    for before in ["", "--", " \t\"--\" "] {
        let mut launcher = command(installation().join("zluda_with.exe"));
        assert_eq!(stdout(launcher.raw_arg(before).raw_arg(&typed)), typed);
    }
}

#[test]
fn the_program_is_searched_for_as_windows_does() {
    let mut launcher = launcher("probe");
    launcher.env("PATH", program("")).arg("command-line");
    assert_eq!(stdout(&mut launcher), "probe command-line");
}

#[test]
fn the_standard_streams() {
    let bytes = Vec::from_iter(0..=255);
    let mut copy = probe(&["copy"]);
    let copy = copy.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut copy = copy.stderr(Stdio::piped()).spawn().unwrap();
    copy.stdin.take().unwrap().write_all(&bytes).unwrap();
    let output = copy.wait_with_output().unwrap();
    assert_eq!((output.stdout, output.stderr), (bytes, b"to stderr".into()));
}

#[test]
fn the_working_folder() {
    let folder = folder_with(ODD_NAME, &[]);
    let printed = stdout(probe(&["folder"]).current_dir(&folder));
    assert_eq!(printed, folder.path().to_str().unwrap());
}

#[test]
fn the_environment() {
    let printed = stdout(probe(&["variable", "SIZE"]).env("SIZE", ODD_NAME));
    assert_eq!(printed, ODD_NAME);
}

#[test]
fn clients_are_asked_to_keep_ptx_unless_that_is_switched_off() {
    let variable = || probe(&["variable", "CUPY_COMPILE_WITH_PTX"]);
    assert_eq!(stdout(&mut variable()), "1");
    assert_eq!(stdout(variable().env("ZLUDA_KEEP_PTX", "0")), "");
}

#[test]
fn all_bits_of_the_exit_code() {
    for code in [0, 1, 259, 0x1234_5678, 0xc000_0005_u32] {
        let status = probe(&["exit", &code.to_string()]).status().unwrap();
        assert_eq!(status.code(), Some(code.cast_signed()));
    }
}

/// In a console of its own, so that the event does not reach the tests.
fn interrupted(command: &mut Command) -> (Option<i32>, String) {
    let output = command.creation_flags(CREATE_NO_WINDOW).output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn a_program_can_handle_ctrl_c() {
    let outcome = interrupted(&mut probe(&["handle-ctrl-c"]));
    assert_eq!(outcome, (Some(7), "cleaned up".into()));
}

#[test]
fn ctrl_c_ends_a_program_as_it_does_without_us() {
    const NOT_INTERRUPTED: Option<i32> = Some(102);
    let alone = interrupted(command(program("probe.exe")).arg("ctrl-c"));
    assert_ne!(alone.0, NOT_INTERRUPTED);
    assert_eq!(interrupted(&mut probe(&["ctrl-c"])), alone);
}

#[test]
fn killing_the_launcher_ends_the_program() {
    let mut launcher = probe(&["wait"]);
    let mut launcher = launcher
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (_input, mut output) = (launcher.stdin.take(), launcher.stdout.take().unwrap());
    output.read_exact(&mut [0]).unwrap();
    launcher.kill().unwrap();
    launcher.wait().unwrap();
    // The pipe ends only when the program has, which would otherwise wait for its input.
    assert_eq!(output.read(&mut [0]).unwrap(), 0);
}
