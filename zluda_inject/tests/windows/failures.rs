//! Bad input gives one line and an exit code, and leaves no process behind.

use std::fs;
use std::path::Path;
use std::process::Command;

use object::LittleEndian;
use object::pe::IMAGE_DIRECTORY_ENTRY_IMPORT;
use object::read::pe::PeFile64;
use windows_sys::Win32::Foundation::{CloseHandle, FALSE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::*;
use zluda_win32::to_wide;

use crate::support::*;

/// Gives the exit code of a launcher that must print one line with these words, and nothing else.
fn refusal(launcher: &mut Command, words: &[&str]) -> i32 {
    let output = launcher.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        stderr.starts_with("zluda_with: ") && stderr.lines().count() == 1,
        "{stderr}"
    );
    assert!(words.iter().all(|word| stderr.contains(word)), "{stderr}");
    assert_eq!(output.stdout, b"");
    output.status.code().unwrap()
}

fn is_running(program: &Path) -> bool {
    let name = to_wide(program.file_name().unwrap());
    let mut entry = PROCESSENTRY32W {
        dwSize: size_of::<PROCESSENTRY32W>() as u32,
        ..Default::default()
    };
    // SAFETY: The entry has its size, and the handle is closed once.
    unsafe {
        let processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        let mut more = Process32FirstW(processes, &mut entry);
        while more != FALSE && !entry.szExeFile.starts_with(&name) {
            more = Process32NextW(processes, &mut entry);
        }
        CloseHandle(processes);
        more != FALSE
    }
}

#[test]
fn a_missing_program() {
    assert_eq!(
        refusal(&mut launcher("absent.exe"), &["cannot run absent.exe"]),
        127
    );
}

#[test]
fn a_file_that_is_no_program() {
    let dll = program("decoy.dll");
    assert_eq!(
        refusal(&mut launcher(dll), &["cannot run", "decoy.dll"]),
        126
    );
}

#[test]
fn a_32_bit_program() {
    let program = program("32_bit.exe");
    assert_eq!(
        refusal(
            &mut launcher(&program),
            &["32_bit.exe: it is a 32-bit program"]
        ),
        126
    );
    assert!(!is_running(&program));
}

#[test]
fn a_missing_or_damaged_dll_of_ours() {
    for name in [
        "nvcuda.dll",
        "nvml.dll",
        "zluda_redirect.dll",
        "zluda_llvm.dll",
    ] {
        let installation = linked_installation("broken", &[name]);
        let mut launcher = launcher_in(installation.path(), program("probe.exe"));
        let dll = installation.path().join(name);
        assert_eq!(refusal(&mut launcher, &[name, "is missing"]), 125);

        let whole = fs::read(program("decoy.dll")).unwrap();
        let for_32_bits = fs::read(program("32_bit.exe")).unwrap();
        for damaged in [b"text", &whole[..whole.len() / 2], &for_32_bits] {
            fs::write(&dll, damaged).unwrap();
            assert_eq!(refusal(&mut launcher, &[name, "is no DLL"]), 125);
        }
    }
}

#[test]
fn a_dll_of_ours_that_fails_to_start() {
    let installation = linked_installation("failing", &["zluda_redirect.dll"]);
    let dll = installation.path().join("zluda_redirect.dll");
    fs::copy(program("failing.dll"), dll).unwrap();
    let mut launcher = launcher_in(installation.path(), program("probe.exe"));
    assert_ne!(refusal(&mut launcher, &["probe.exe", "failed to start"]), 0);
}

/// Windows creates this program's process, but its import table lies outside its memory.
#[test]
fn a_process_that_cannot_be_injected_into() {
    let mut bytes = fs::read(program("probe.exe")).unwrap();
    let file = PeFile64::parse(&*bytes).unwrap();
    let imports = file.data_directory(IMAGE_DIRECTORY_ENTRY_IMPORT).unwrap();
    assert_ne!(imports.virtual_address.get(LittleEndian), 0);
    let field = (&raw const imports.virtual_address).addr() - bytes.as_ptr().addr();
    bytes[field..][..4].copy_from_slice(&0x7000_0000_u32.to_le_bytes());
    let folder = folder_with("injection", &[]);
    let program = folder.path().join("uninjectable.exe");
    fs::write(&program, bytes).unwrap();

    let words = ["uninjectable.exe", "our DLLs cannot be added"];
    assert_eq!(refusal(&mut launcher(&program), &words), 125);
    assert!(!is_running(&program));
    assert!(is_running(&std::env::current_exe().unwrap()));
}
