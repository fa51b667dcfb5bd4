//! Runs a test in a process of its own.

use std::env;
use std::ffi::OsStr;
use std::process::{self, Command};

use crate::Result;

const IN_CHILD: &str = "ZLUDA_TEST_IN_CHILD";
/// The child's exit code, which a run that matched no test would not give.
const BODY_PASSED: i32 = 42;
/// What a user's shell may have set, and a test chooses for itself.
const CLEARED: &[&str] = &["ZLUDA_LOG", "CUDA_MODULE_LOADING", "CUDA_LAUNCH_BLOCKING"];

/// Runs `body` in a new process with `variables` set, and returns what that wrote to stderr.
///
/// This is for a test that needs a fresh driver, faults, holds up the device or reads messages. The
/// child runs the calling test again as far as this call, so a test can make only one.
///
/// # Panics
///
/// If `body` fails, or the process does not exit cleanly after it.
pub fn isolated(variables: &[(&str, &dyn AsRef<OsStr>)], body: impl FnOnce() -> Result) -> String {
    if is_isolated() {
        body().expect("the test's body succeeds");
        process::exit(BODY_PASSED);
    }
    let thread = std::thread::current();
    let test = thread.name().expect("a test's thread has the test's name");
    let mut child = Command::new(env::current_exe().expect("the program has a path"));
    for variable in CLEARED {
        child.env_remove(variable);
    }
    let output = child
        .args([test, "--exact", "--nocapture", "--include-ignored"])
        .env(IN_CHILD, "1")
        .envs(variables.iter().map(|(name, value)| (name, value.as_ref())))
        .output()
        .expect("the test program can start itself");
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(
        output.status.code() == Some(BODY_PASSED),
        "the test's process ended with {}:\n{stderr}",
        output.status
    );
    stderr
}

/// Whether this is the process that [`isolated`] started.
pub fn is_isolated() -> bool {
    env::var_os(IN_CHILD).is_some()
}
