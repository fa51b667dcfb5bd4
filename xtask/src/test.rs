//! `cargo xtask test`: every check that needs nothing from NVIDIA or AMD.

use anyhow::Result;

use crate::install::pinned::{self, Pinned, Registry};
use crate::install::system;
use crate::process::{Run, announce};
use crate::windows;
use crate::workspace::{self, cargo};

const STEPS: [&[&str]; 3] = [
    &["fmt", "--all", "--check"],
    &[
        "clippy",
        "--workspace",
        "--all-targets",
        "--",
        "-D",
        "warnings",
    ],
    &["test", "--workspace", "--no-fail-fast"],
];

/// What the software GPU can behave as, beside its default.
const OTHER_RUNTIMES: [&str; 2] = ["hip6", "windows"];

const PYTHON_LINTERS: Pinned = Pinned {
    name: "python-linters",
    registry: Registry::PyPi,
    packages: &[
        "ruff==0.17.8",
        "mypy==2.5.0",
        "ast_serialize==0.13.1",
        "librt==0.17.0",
        "mypy_extensions==1.2.0",
        "pathspec==1.1.1",
        "typing_extensions==4.16.0",
    ],
    notice: None,
};

/// `pyproject.toml` has their settings.
const PYTHON_STEPS: [&[&str]; 3] = [
    &["ruff", "format", "--check"],
    &["ruff", "check"],
    &["mypy"],
];

pub fn run() -> Result<()> {
    system::for_testing()?;
    lint_python()?;
    for step in STEPS {
        announce(format!("cargo {}", step.join(" ")));
        cargo(step).run()?;
    }
    crate::fuzz::lint()?;
    windows::lint::run()?;
    for runtime in OTHER_RUNTIMES {
        announce(format!(
            "The driver's tests with ZLUDA_SIM_RUNTIME={runtime}"
        ));
        let mut tests = cargo(&["test", "--workspace", "--test", "driver"]);
        tests.env("ZLUDA_SIM_RUNTIME", runtime).run()?;
    }
    crate::families::run()?;
    announce("All checks passed");
    Ok(())
}

fn lint_python() -> Result<()> {
    let linters = PYTHON_LINTERS.install()?;
    for step in PYTHON_STEPS {
        announce(step.join(" "));
        let mut python = pinned::python(&linters);
        python
            .current_dir(workspace::root())
            .arg("-m")
            .args(step)
            .run()?;
    }
    Ok(())
}
