//! A C program and a C driver, for what needs a process that misbehaves or a driver that is not ours.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Dump, parse, tracer};

struct Run {
    dump: Dump,
    stdout: String,
    stderr: String,
}

/// The program's working folder is the dump's too.
fn run(action: &str, variables: &[(&str, &str)]) -> Run {
    let folder = TempDir::new().unwrap();
    symlink(tracer(), folder.path().join("libcuda.so.1")).unwrap();
    fs::write(folder.path().join("driver.c"), include_str!("driver.c")).unwrap();
    fs::write(folder.path().join("program.c"), include_str!("program.c")).unwrap();
    for arguments in [
        "driver.c -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver.so",
        "program.c libcuda.so.1 -o program",
    ] {
        let built = Command::new("cc")
            .args(arguments.split(' '))
            .current_dir(&folder)
            .status();
        assert!(built.unwrap().success());
    }
    let mut program = Command::new(folder.path().join("program"));
    program
        .arg(action)
        .current_dir(&folder)
        .env("LD_LIBRARY_PATH", folder.path());
    program
        .env("ZLUDA_DUMP_DIR", ".")
        .env("ZLUDA_DUMP_DRIVER", "./driver.so");
    let output = program.envs(variables.iter().copied()).output().unwrap();
    assert_eq!(output.status.success(), action != "crash", "{output:?}");
    Run {
        dump: Dump(folder),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The arguments of `cuInit` in each log, by which the program marks its steps.
fn steps(dump: &Dump) -> Vec<Vec<u64>> {
    let flags = |line: &Value| line["args"]["Flags"].as_u64();
    let mut steps = Vec::from_iter(
        dump.logs()
            .iter()
            .map(|log| parse(log).iter().filter_map(flags).collect::<Vec<_>>()),
    );
    steps.sort();
    steps
}

#[test]
fn the_log_shows_the_call_in_which_the_process_was_killed() {
    let lines = run("crash", &[]).dump.lines();
    let calls = lines[1..]
        .iter()
        .map(|line| json!([line["call"], line["result"]]));
    assert_eq!(
        Value::from_iter(calls),
        json!([
            ["cuInit", "CUDA_ERROR_INVALID_VALUE"],
            ["cuCtxSynchronize", null]
        ])
    );
}

#[test]
fn calls_from_exit_handlers_are_logged() {
    let Run {
        dump,
        stdout,
        stderr,
    } = run("nothing", &[]);
    assert_eq!([stdout, stderr], ["1", ""]);
    assert_eq!(steps(&dump), [[1, 3]]);
    assert!(dump.logs()[0].ends_with("}\n"));
}

#[test]
fn a_forked_child_and_a_new_program_have_logs_of_their_own() {
    let dump = run("fork", &[]).dump;
    assert_eq!(steps(&dump), [[1, 3], [2, 3]]);
    for log in dump.logs().iter().map(|log| parse(log)) {
        assert_eq!(log[1]["thread"], log[0]["pid"]);
    }
    assert_eq!(steps(&run("exec", &[]).dump), [&[1][..], &[1, 3]]);
}

#[test]
fn a_function_that_the_driver_lacks_is_not_supported() {
    assert_eq!(run("lacking", &[]).stdout, "1 801");
}

#[test]
fn a_look_up_is_traced_only_if_the_signature_is_certain() {
    let Run { dump, stdout, .. } = run("look-up", &[]);
    assert_eq!(stdout, "1 99000 2");
    let is_noted = |call: &Value| call["note"].is_string();
    assert!(
        dump.calls("cuGetProcAddress")
            .iter()
            .map(is_noted)
            .eq([true, false, false])
    );
    assert_eq!(
        dump.call("cuDriverGetVersion")["out"],
        json!({"driverVersion": 99000})
    );
    assert_eq!(steps(&dump), [[1, 2, 3]]);
}

#[test]
fn a_full_disk_gives_one_warning_and_the_program_goes_on() {
    let Run {
        dump,
        stdout,
        stderr,
    } = run("fill-disk", &[]);
    assert_eq!(stdout, "1 10000");
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(stderr.contains("the dump will be incomplete"), "{stderr}");
    assert!((99_000..=100_000).contains(&dump.logs()[0].len()));
    assert!(dump.lines().last().unwrap()["call"] == "cuInit");
}

#[test]
fn without_a_folder_calls_are_only_forwarded() {
    for (folder, warnings) in [("", 0), ("program/inside", 1)] {
        let Run {
            dump,
            stdout,
            stderr,
        } = run("nothing", &[("ZLUDA_DUMP_DIR", folder)]);
        assert_eq!(
            (&*stdout, stderr.lines().count()),
            ("1", warnings),
            "{stderr}"
        );
        assert!(dump.logs().is_empty());
    }
}

#[test]
fn a_driver_that_cannot_be_used_is_named_once() {
    for (driver, reason) in [
        ("./absent.so", "cannot load the driver ./absent.so"),
        ("libc.so.6", "is no CUDA driver"),
        ("libcuda.so.1", "is the tracer itself"),
    ] {
        let Run { stdout, stderr, .. } = run("nothing", &[("ZLUDA_DUMP_DRIVER", driver)]);
        // CUDA_ERROR_SHARED_OBJECT_INIT_FAILED.
        assert_eq!(stdout, "303");
        assert!(
            stderr.contains(reason) && stderr.lines().count() == 1,
            "{stderr}"
        );
    }
}
