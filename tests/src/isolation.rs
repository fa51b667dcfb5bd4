//! Runs a test in a process of its own.

use std::env;
use std::ffi::OsStr;
use std::process::Command;

use crate::{Result, os};

const IN_CHILD: &str = "ZLUDA_TEST_IN_CHILD";
/// The child's exit code, which a run that matched no test would not give.
const BODY_PASSED: i32 = 42;
const ILLEGAL_ACCESS_NEXT: &str = "the test now makes an illegal access";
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
        os::exit(BODY_PASSED);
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
    let runtime_aborts =
        env::var("ZLUDA_SIM_RUNTIME").is_ok_and(|it| it == "hip6" || it == "windows");
    let passed = match stderr.split_once(ILLEGAL_ACCESS_NEXT) {
        Some((_, after)) if runtime_aborts => {
            os::was_aborted(output.status) && after.contains("  in block (")
        }
        _ => output.status.code() == Some(BODY_PASSED),
    };
    assert!(
        passed,
        "the test's process ended with {}:\n{stderr}",
        output.status
    );
    stderr
}

/// Says that the next kernel of an [`isolated`] test faults. Under a runtime that aborts on a
/// fault, the process must then abort, with the fault's report.
pub fn expect_illegal_access() {
    eprintln!("{ILLEGAL_ACCESS_NEXT}");
}

/// Whether this is the process that [`isolated`] started.
pub fn is_isolated() -> bool {
    env::var_os(IN_CHILD).is_some()
}
