//! A temporary folder with sample files, in which commands are run.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use tempfile::TempDir;

pub const ZLUDA: &str = env!("CARGO_BIN_EXE_zluda");
pub const GOOD: &str = include_str!("good.ptx");
pub const MIXED: &str = include_str!("mixed.ptx");
/// The fault is in line 5.
const MALFORMED: &str =
    ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\nret ret ret;\n}\n";

const PTX_ENTRY: u8 = 1;
const CUBIN_ENTRY: u8 = 2;

pub struct Workplace(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workplace {
    pub fn new() -> Self {
        // On the file system of the build, so that its products can be hard-linked.
        let this = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        this.write("good.ptx", GOOD);
        this.write("mixed.ptx", MIXED);
        this.write("malformed.ptx", MALFORMED);
        this.write("good.fatbin", container(PTX_ENTRY, GOOD));
        this.write("no_ptx.fatbin", container(CUBIN_ENTRY, "SASS"));
        this
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Builds `program`, with a module for each text where nvcc would put it.
    pub fn build_program(&self, modules: &[&str]) {
        let containers = modules.iter().flat_map(|text| container(PTX_ENTRY, text));
        let bytes: String = containers.map(|byte| format!("{byte},")).collect();
        let source = format!(
            "__attribute__((section(\".nv_fatbin\"))) const char modules[] = {{{bytes} 0}};
             int main(void) {{ return 0; }}"
        );
        self.write("program.c", source);
        Outcome::of(&mut self.command("cc", "program.c -o program")).succeeded();
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    pub fn zluda(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(ZLUDA, arguments))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        Self {
            status: status.code(),
            stdout: String::from_utf8_lossy(&stdout).into_owned(),
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
        }
    }

    /// Gives the standard output.
    #[track_caller]
    pub fn succeeded(self) -> String {
        self.ended_with(0).stdout
    }

    #[track_caller]
    pub fn ended_with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }
}

/// Asserts that `text` holds all the `parts`, in this order.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => panic!("`{part}` is missing or out of order in:\n{text}"),
        }
    }
}

/// A fat binary with one uncompressed entry for sm_80.
fn container(kind: u8, payload: &str) -> Vec<u8> {
    let stored_size = (payload.len() + 1).next_multiple_of(8);
    let mut entry = vec![0; 64 + stored_size];
    (entry[0], entry[4], entry[28]) = (kind, 64, 80);
    entry[8..16].copy_from_slice(&stored_size.to_le_bytes());
    entry[64..][..payload.len()].copy_from_slice(payload.as_bytes());
    let header = [0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0];
    [&header[..], &entry.len().to_le_bytes(), &entry].concat()
}
