//! Runs a test in a process of its own, for what is read once or cannot be undone.

use std::{
    env,
    process::{self, Command},
    thread,
};

const MARKER: &str = "ZLUDA_SIM_TEST_ISOLATED";
/// The child's exit code, which a run that matched no test would not give.
const PASSED: i32 = 42;

/// Runs `body` in a new process, which must pass and print all of `messages`. Gives its stderr.
///
/// The child runs the calling test as far as its first such call, so all must have one body.
pub fn isolated(variables: &[(&str, &str)], messages: &[&str], body: impl FnOnce()) -> String {
    let (code, stderr) = run(variables, body);
    assert_eq!(code, Some(PASSED), "{stderr}");
    for message in messages {
        assert!(stderr.contains(message), "`{message}` is not in:\n{stderr}");
    }
    stderr
}

/// As [`isolated`], but the process must print `message` and end by a signal.
pub fn aborts(variables: &[(&str, &str)], message: &str, body: impl FnOnce()) {
    let (code, stderr) = run(variables, body);
    assert_eq!(code, None, "{stderr}");
    assert!(stderr.contains(message), "`{message}` is not in:\n{stderr}");
}

fn run(variables: &[(&str, &str)], body: impl FnOnce()) -> (Option<i32>, String) {
    if env::var_os(MARKER).is_some() {
        body();
        process::exit(PASSED);
    }
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env(MARKER, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    (output.status.code(), stderr)
}
