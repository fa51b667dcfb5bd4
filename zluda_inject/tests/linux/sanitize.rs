//! `--sanitize`, with a shell in the driver's place.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::Installation;

/// A race in a kernel whose name would clear a terminal.
fn race() -> Value {
    json!({
        "kind": "race", "count": 2, "message": "a race", "block": [0, 0, 0], "access": null,
        "kernel": {"name": "k\u{1b}[2J\"", "symbol": "k"},
        "object": {"space": "shared", "address": "0x10", "bytes": 4},
        "events": [{
            "action": "write", "thread": [1, 0, 0], "ptx": null,
            "stack": [{"function": null, "file": "a.cu", "line": 7, "column": null}],
        }],
    })
}

/// Runs a program of so many processes, each of which finds the race five times.
fn run(installation: &Installation, options: &[&str], processes: usize, last: &str) -> Output {
    let finding = json!({"finding": {"key": 1, "finding": race()}});
    let repeat = json!({"repeat": {"key": 1, "count": 3}});
    let entries = format!("\"process\"\n\"kernel\"\n{finding}\n{repeat}\n");
    fs::write(installation.path("entries"), entries.repeat(processes)).unwrap();
    let script = format!("cat entries >> \"$ZLUDA_SANITIZE\"; {last}");
    let mut launcher = installation.launcher(&["--sanitize"]);
    launcher.args(options).args(["sh", "-c", &script]);
    launcher.env("ZLUDA_DEVICE", "hip").output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn the_findings_of_all_processes_are_folded_and_fail_the_run() {
    let installation = Installation::new();
    let output = run(&installation, &["--json=found.json"], 2, "");
    assert_eq!(output.status.code(), Some(1));
    let summary = "zluda_with: the sanitizer found 1 problem in 2 kernels of 2 processes
  race, 10 times, under a.cu:7 in k\\u{1b}[2J\"\n";
    assert!(text(&output.stderr).ends_with(summary), "{output:?}");

    let mut race = race();
    race["count"] = 10.into();
    let written = fs::read(installation.path("found.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&written).unwrap(),
        json!({"version": 1, "processes": 2, "kernels": 2, "findings": [race]})
    );
}

#[test]
fn a_clean_run_selects_the_software_gpu_says_so_and_succeeds() {
    let script =
        "echo '\"process\"' >> \"$ZLUDA_SANITIZE\"; echo $ZLUDA_DEVICE $ZLUDA_SANITIZE_IGNORE";
    let output = run(
        &Installation::new(),
        &["--json", "--ignore=leak,race"],
        0,
        script,
    );
    assert_eq!(output.status.code(), Some(0));
    assert_eq!(
        text(&output.stdout),
        "sim leak,race\n\n{\"version\":1,\"processes\":1,\"kernels\":0,\"findings\":[]}\n"
    );
    assert_eq!(
        text(&output.stderr),
        "zluda_with: --sanitize runs the program on the software GPU
zluda_with: the sanitizer found nothing in 0 kernels of 1 process\n"
    );
}

#[test]
fn the_programs_own_failure_keeps_its_status() {
    let installation = Installation::new();
    for (last, status) in [("exit 7", 7), ("kill -KILL $$", 128 + 9)] {
        let output = run(&installation, &[], 1, last);
        assert_eq!(output.status.code(), Some(status));
        assert!(text(&output.stderr).contains("found 1 problem"));
    }
}

#[test]
fn a_program_without_our_driver_is_not_called_clean() {
    let output = run(&Installation::new(), &[], 0, "");
    assert!(text(&output.stderr).contains("nothing was checked"));
}

#[test]
fn a_journal_that_is_lost_or_cut_short_fails_the_run() {
    let installation = Installation::new();
    for damage in ["rm", "printf '{\"rep' >>"] {
        let output = run(
            &installation,
            &[],
            0,
            &format!("{damage} \"$ZLUDA_SANITIZE\""),
        );
        assert_eq!(output.status.code(), Some(125));
        assert!(text(&output.stderr).contains("findings are lost"));
    }
}

#[test]
fn bad_options_are_refused_before_the_program_starts() {
    let installation = Installation::new();
    for (option, status) in [("--json=missing/found.json", 125), ("--ignore=all", 2)] {
        let output = run(&installation, &[option], 0, "echo started");
        assert_eq!(
            (output.status.code(), text(&output.stdout)),
            (Some(status), "")
        );
    }
}

#[test]
fn a_request_to_end_reaches_the_program_and_the_summary_follows() {
    let installation = Installation::new();
    let script = "echo '\"process\"' >> \"$ZLUDA_SANITIZE\"; echo ready; exec sleep 600";
    let mut launcher = installation.launcher(&["--sanitize", "sh", "-c", script]);
    let launcher = launcher.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = launcher.spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    stdout.read_line(&mut String::new()).unwrap();
    let kill = format!("kill -TERM {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );

    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(128 + 15));
    assert!(text(&output.stderr).contains("found nothing"));
}

#[test]
fn nohup_and_a_full_stderr_change_nothing() {
    let installation = Installation::new();
    let mut nohup = Command::new("nohup");
    nohup.arg(installation.path("bin/zluda_with"));
    nohup.args([
        "--sanitize",
        "--json",
        "sh",
        "-c",
        "kill -HUP $$; printf alive",
    ]);
    let full = fs::File::create("/dev/full").unwrap();
    let output = nohup.stdin(Stdio::null()).stderr(full).output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(text(&output.stdout).starts_with("alive\n{"), "{output:?}");
}
