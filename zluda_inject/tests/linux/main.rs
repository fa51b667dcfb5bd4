//! Runs `zluda_with` from an installation whose driver only says who it is.

#![cfg(target_os = "linux")]

mod dump;
mod keep_ptx;
mod sanitize;

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::{ffi::OsStrExt, fs::symlink, process::ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const SIGPIPE: i32 = 13;

struct Installation(TempDir);

impl Installation {
    fn new() -> Self {
        Self::named("installation")
    }

    fn named(prefix: &str) -> Self {
        let this = Self(TempDir::with_prefix_in(prefix, env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::create_dir(this.path("bin")).unwrap();
        // A copy could still be open for writing in a child that another test has just forked.
        fs::hard_link(
            env!("CARGO_BIN_EXE_zluda_with"),
            this.path("bin/zluda_with"),
        )
        .unwrap();
        this.add_driver("lib", "ours");
        this
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn compile(&self, source: &str, flags: &[&str]) {
        fs::write(self.path("source.c"), source).unwrap();
        let mut cc = Command::new("cc");
        stdout(cc.current_dir(&self.0).arg("source.c").args(flags));
    }

    fn add_driver(&self, folder: &str, identity: &str) {
        fs::create_dir(self.path(folder)).unwrap();
        let source = format!("const char *identity(void) {{ return \"{identity}\"; }}");
        let library = format!("{folder}/libcuda.so.1");
        self.compile(
            &source,
            &[
                "-shared",
                "-fPIC",
                "-Wl,-soname,libcuda.so.1",
                "-o",
                &library,
            ],
        );
    }

    /// Builds `app`, which prints the identity of its driver and is linked against another than ours.
    fn add_app(&self, linker_flags: &str) {
        self.add_driver("vendor", "theirs");
        let source = "int puts(const char *); const char *identity(void);
                      int main(void) { puts(identity()); }";
        self.compile(source, &["vendor/libcuda.so.1", linker_flags, "-o", "app"]);
    }

    fn launcher(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.path("bin/zluda_with"));
        command.current_dir(&self.0).args(arguments);
        command
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("LD_PRELOAD")
            .env_remove("LD_AUDIT");
        command
    }
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .unwrap()
        .trim_end()
        .to_owned()
}

#[track_caller]
fn assert_fails(command: &mut Command, code: i32, message: &str) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains(message),
        "{output:?}"
    );
}

#[test]
fn the_program_and_its_children_load_our_driver() {
    let installation = Installation::named("with space é");
    installation.add_app("-Wl,--enable-new-dtags,-rpath,$ORIGIN/vendor");
    assert_eq!(stdout(&mut installation.launcher(&["./app"])), "ours");
    assert_eq!(
        stdout(&mut installation.launcher(&["sh", "-c", "./app; true"])),
        "ours"
    );
}

#[test]
fn our_driver_wins_over_an_rpath() {
    let installation = Installation::new();
    installation.add_app("-Wl,--disable-new-dtags,-rpath,/nowhere:/.${ORIGIN}/vendor");
    let mut alone = Command::new(installation.path("app"));
    assert_eq!(
        stdout(alone.env("LD_LIBRARY_PATH", installation.path("lib"))),
        "theirs"
    );
    assert_eq!(stdout(&mut installation.launcher(&["./app"])), "ours");
    assert_eq!(
        stdout(
            installation
                .launcher(&["app"])
                .env("PATH", installation.path(""))
        ),
        "ours"
    );
}

#[test]
fn a_name_in_a_refusal_is_escaped() {
    let installation = Installation::new();
    let mut launcher = installation.launcher(&["a\x1b[2J\n\u{202e}b"]);
    assert_fails(&mut launcher, 127, r"cannot run a\u{1b}[2J\n\u{202e}b: ");
}

#[test]
fn arguments_pass_unchanged() {
    let installation = Installation::new();
    for start in [&["printf"][..], &["--", "printf"]] {
        let mut command = installation.launcher(start);
        command.args(["[%s]", "--help", "--", "", "a \"b\"", "-V"]);
        let output = command.arg(OsStr::from_bytes(b"\xff")).output().unwrap();
        assert_eq!(output.stdout, b"[--help][--][][a \"b\"][-V][\xff]");
    }
    assert_eq!(
        stdout(&mut installation.launcher(&["echo", "--", "--version"])),
        "-- --version"
    );
}

#[test]
fn the_exit_status_is_the_programs() {
    let installation = Installation::new();
    let status = |script| {
        installation
            .launcher(&["sh", "-c", script])
            .status()
            .unwrap()
    };
    assert_eq!(status("exit 42").code(), Some(42));
    // Rust ignores this signal, and the program must not inherit that.
    assert_eq!(status("kill -PIPE $$").signal(), Some(SIGPIPE));
}

#[test]
fn signals_reach_the_program() {
    let installation = Installation::new();
    let script = "trap 'exit 7' TERM; echo ready; read line";
    let mut command = installation.launcher(&["sh", "-c", script]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    stdout(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn the_users_library_path_is_kept_after_ours() {
    let installation = Installation::new();
    let lib = installation.path("lib").display().to_string();
    let show = || installation.launcher(&["sh", "-c", "echo $LD_LIBRARY_PATH$LD_PRELOAD"]);
    assert_eq!(stdout(&mut show()), lib);
    assert_eq!(stdout(show().env("LD_LIBRARY_PATH", "")), lib);
    assert_eq!(
        stdout(show().env("LD_LIBRARY_PATH", "/a:/b")),
        format!("{lib}:/a:/b")
    );
}

#[test]
fn a_link_to_the_launcher_finds_the_libraries() {
    let installation = Installation::new();
    let link = installation.path("link");
    symlink("bin/zluda_with", &link).unwrap();
    let path = stdout(
        Command::new(link)
            .env_remove("LD_LIBRARY_PATH")
            .args(["printenv", "LD_LIBRARY_PATH"]),
    );
    assert_eq!(Path::new(&path), installation.path("lib"));
}

#[test]
fn a_program_that_cannot_run_is_named() {
    let installation = Installation::new();
    assert_fails(
        &mut installation.launcher(&["./absent"]),
        127,
        "cannot run ./absent",
    );
    assert_fails(
        &mut installation.launcher(&["./source.c"]),
        126,
        "cannot run ./source.c",
    );
}

#[test]
fn a_broken_installation_is_explained() {
    let installation = Installation::new();
    fs::remove_file(installation.path("lib/libcuda.so.1")).unwrap();
    assert_fails(
        &mut installation.launcher(&["true"]),
        125,
        "lib/libcuda.so.1 is missing",
    );

    let installation = Installation::named("with:colon");
    assert_fails(
        &mut installation.launcher(&["true"]),
        125,
        "LD_LIBRARY_PATH cannot hold",
    );
}

#[test]
fn help_and_version() {
    let installation = Installation::new();
    let version = concat!("zluda_with ", env!("CARGO_PKG_VERSION"));
    assert_eq!(stdout(&mut installation.launcher(&["--version"])), version);
    assert!(stdout(&mut installation.launcher(&["--help"])).contains("Usage: zluda_with"));
    assert_fails(&mut installation.launcher(&[]), 2, "Usage: zluda_with");
    assert_fails(
        &mut installation.launcher(&["--unknown", "true"]),
        2,
        "--unknown",
    );
}

#[test]
fn completions_need_no_program() {
    let mut launcher = Command::new(env!("CARGO_BIN_EXE_zluda_with"));
    assert!(stdout(launcher.args(["--completions", "bash"])).contains("--profile"));
}
