//! `--dump` and `--profile`: what the program loads and is told.

use std::fs;

use crate::{Installation, assert_fails, stdout};

fn with_tracer() -> Installation {
    let installation = Installation::new();
    installation.add_driver("lib/dump", "tracer");
    installation
}

#[test]
fn the_program_loads_the_tracer_even_over_an_rpath() {
    for tags in ["--enable-new-dtags", "--disable-new-dtags"] {
        let installation = with_tracer();
        installation.add_app(&format!("-Wl,{tags},-rpath,$ORIGIN/vendor"));
        let identity = |arguments| stdout(&mut installation.launcher(arguments));
        assert_eq!(identity(&["--dump", "out", "./app"]), "tracer");
        assert_eq!(identity(&["./app"]), "ours");
    }
}

#[test]
fn the_tracer_is_given_whole_paths() {
    let installation = with_tracer();
    installation.add_driver("vendor", "theirs");
    let path = |name| installation.path(name).display().to_string();
    let variables = |options: &[&str]| {
        let mut launcher = installation.launcher(options);
        stdout(launcher.args([
            "printenv",
            "ZLUDA_DUMP_DIR",
            "ZLUDA_DUMP_DRIVER",
            "LD_LIBRARY_PATH",
        ]))
    };
    let both = format!("{}:{}", path("lib/dump"), path("lib"));
    assert_eq!(
        variables(&["--dump", "new/folder"]),
        [path("new/folder"), path("lib/libcuda.so.1"), both].join("\n")
    );
    assert_eq!(fs::read_dir(path("new/folder")).unwrap().count(), 0);
    assert_eq!(
        variables(&["--dump", "out", "--driver", "vendor/libcuda.so.1"]),
        [path("out"), path("vendor/libcuda.so.1"), path("lib/dump")].join("\n")
    );
}

#[test]
fn what_cannot_be_dumped_is_refused_before_the_program_starts() {
    let installation = with_tracer();
    fs::write(installation.path("file"), "").unwrap();
    let refuses = |options: &[&str], status, message| {
        assert_fails(
            installation.launcher(options).args(["touch", "ran"]),
            status,
            message,
        );
        assert!(!installation.path("ran").exists());
    };
    // Not even root can make a file in `/proc`.
    for folder in ["file", "file/inside", "/proc"] {
        refuses(&["--dump", folder], 125, "cannot write to the dump folder");
    }
    refuses(&["--dump", "file/\x1b[2J"], 125, r"file/\u{1b}[2J");
    for driver in ["missing.so", "lib"] {
        refuses(&["--dump", "out", "--driver", driver], 125, "as the driver");
    }
    refuses(&["--driver", "file"], 2, "--dump");
    refuses(
        &["--dump", "out", "--driver", "file", "--profile"],
        2,
        "--profile",
    );
    fs::remove_dir_all(installation.path("lib/dump")).unwrap();
    refuses(&["--dump", "out"], 125, "dump/libcuda.so.1 is missing");
}

#[test]
fn the_driver_is_asked_for_a_profile() {
    let installation = Installation::new();
    let mut launcher = installation.launcher(&["--profile", "printenv", "ZLUDA_PROFILE"]);
    assert_eq!(stdout(&mut launcher), "1");
}
