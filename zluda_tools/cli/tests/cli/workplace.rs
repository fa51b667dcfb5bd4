//! A temporary folder with sample files, in which commands are run.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use object::{Object, ObjectSection, ObjectSymbol};
use tempfile::TempDir;

pub const ZLUDA: &str = env!("CARGO_BIN_EXE_zluda");
pub const GOOD: &str = include_str!("good.ptx");
pub const MIXED: &str = include_str!("mixed.ptx");
pub const MAIN: &str = "int main(void) { return 0; }";
/// The fault is in line 5.
const MALFORMED: &str =
    ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\nret ret ret;\n}\n";

pub const PTX_ENTRY: u8 = 1;
pub const CUBIN_ENTRY: u8 = 2;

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
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Builds `program`, with a module for each text where nvcc would put it.
    pub fn build_program(&self, modules: &[&str]) {
        let containers = modules.iter().map(|text| container(PTX_ENTRY, text));
        let code = embedding(&Vec::from_iter(containers));
        self.build(&format!("{code} {MAIN}"), "-o program");
    }

    pub fn build(&self, source: &str, options: &str) {
        self.write("source.c", source);
        Outcome::of(&mut self.command("cc", &format!("source.c {options}"))).succeeded();
    }

    /// A cubin for sm_80 without PTX: an object of the host's, marked as `ptxas` marks its own.
    pub fn cubin(&self, kernels: &[&str]) -> Vec<u8> {
        let functions = kernels.iter().chain(&["not_a_kernel"]);
        let source: String = functions
            .map(|it| format!("void {it}(void) {{}}"))
            .collect();
        self.build(&source, "-c -o host.o");
        let host = fs::read(self.path("host.o")).unwrap();
        let file = object::File::parse(&*host).unwrap();
        let table = file.section_by_name(".symtab").unwrap();
        let (table, _) = table.file_range().unwrap();

        let mut cubin = host.clone();
        let (machine, flags, symbol_size, other) = (18, 48, 24, 5);
        (cubin[machine], cubin[flags]) = (190, 80);
        for kernel in kernels {
            let index = file.symbol_by_name(kernel).unwrap().index().0;
            cubin[table as usize + index * symbol_size + other] = 0x10;
        }
        cubin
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

    /// The report of `zluda check --json`, which must end with `status`.
    pub fn json(&self, arguments: &str, status: i32) -> serde_json::Value {
        let outcome = self.zluda(&format!("check --json {arguments}"));
        serde_json::from_str(&outcome.ended_with(status).stdout).unwrap()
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

/// C that puts fat binaries where nvcc would.
pub fn embedding(containers: &[Vec<u8>]) -> String {
    let bytes = containers.iter().flatten();
    let bytes: String = bytes.map(|byte| format!("{byte},")).collect();
    format!("__attribute__((section(\".nv_fatbin\"))) const char modules[] = {{{bytes} 0}};")
}

/// A fat binary with one uncompressed entry for sm_80.
pub fn container(kind: u8, payload: impl AsRef<[u8]>) -> Vec<u8> {
    let payload = payload.as_ref();
    let stored_size = (payload.len() + 1).next_multiple_of(8);
    let mut entry = vec![0; 64 + stored_size];
    (entry[0], entry[4], entry[28]) = (kind, 64, 80);
    entry[8..16].copy_from_slice(&stored_size.to_le_bytes());
    entry[64..][..payload.len()].copy_from_slice(payload);
    let header = [0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0];
    [&header[..], &entry.len().to_le_bytes(), &entry].concat()
}
