//! The installation, the test programs, and what those print.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// Has spaces, and letters of which no code page but UTF-8 has all.
pub const ODD_NAME: &str = "Größe и 大小";

/// A library that we replace, and what the programs print when they use it.
pub struct Library {
    pub argument: &'static str,
    pub stem: &'static str,
    pub with_ours: &'static str,
    pub with_decoy: &'static str,
}

pub const CUDA: Library = Library {
    argument: "cuda",
    stem: "nvcuda",
    with_ours: "0 1 4 9 16 25",
    with_decoy: "cuInit gives 777",
};

pub const NVML: Library = Library {
    argument: "nvml",
    stem: "nvml",
    with_ours: "1 device",
    with_decoy: "nvmlInit_v2 gives 777",
};

impl Library {
    /// Asserts that a command line gets the decoy by itself, and ours through the launcher.
    pub fn is_redirected_in(&self, program: &Path, arguments: &[&str]) {
        let alone = stdout(command(program).args(arguments));
        assert_eq!(alone, self.with_decoy, "{arguments:?}");
        let launched = stdout(launcher(program).args(arguments));
        assert_eq!(launched, self.with_ours, "{arguments:?}");
    }
}

pub fn path_in(variable: &str) -> PathBuf {
    env::var_os(variable)
        .expect("these tests run through `cargo xtask compat windows`")
        .into()
}

pub fn installation() -> PathBuf {
    path_in("ZLUDA_TEST_INSTALLATION")
}

pub fn program(name: &str) -> PathBuf {
    path_in("ZLUDA_TEST_PROGRAMS").join(name)
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("ZLUDA_DEVICE", "sim");
    command
        .env_remove("ZLUDA_SIM_DEVICES")
        .env_remove("ZLUDA_LOG");
    command
}

pub fn launcher(program: impl AsRef<OsStr>) -> Command {
    launcher_in(&installation(), program)
}

pub fn launcher_in(installation: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut launcher = command(installation.join("zluda_with.exe"));
    launcher.arg("--").arg(program);
    launcher
}

/// `probe.exe`, through the launcher.
pub fn probe(arguments: &[&str]) -> Command {
    let mut probe = launcher(program("probe.exe"));
    probe.args(arguments);
    probe
}

/// What a command prints, which must be nothing on stderr.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A new folder whose name starts with `prefix`, with copies of these test programs.
pub fn folder_with(prefix: &str, programs: &[&str]) -> TempDir {
    let folder = TempDir::with_prefix(prefix).unwrap();
    for name in programs {
        fs::copy(program(name), folder.path().join(name)).unwrap();
    }
    folder
}

/// A second installation of links, which lacks the files `left_out`. Links to DLLs that other tests
/// use cannot be deleted, so it lies in the first installation, which each build makes anew.
pub fn linked_installation(prefix: &str, left_out: &[&str]) -> TempDir {
    let folder = TempDir::with_prefix_in(prefix, installation()).unwrap();
    for file in fs::read_dir(installation()).unwrap().flatten() {
        if file.path().is_file() && !left_out.iter().any(|name| file.file_name() == *name) {
            fs::hard_link(file.path(), folder.path().join(file.file_name())).unwrap();
        }
    }
    folder
}
