//! Builds for Windows, and runs cargo's tests of the launcher and the libraries under Wine.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Options, Report};
use crate::install::nvidia::LICENCE_NOTICE;
use crate::install::pinned::{Pinned, Registry};
use crate::process::Run;
use crate::windows::cross::{self, Cross};
use crate::windows::programs;
use crate::windows::wine::{self, Wine};
use crate::workspace;

const TIME_LIMIT: Duration = Duration::from_secs(3600);

const RUNTIME: Pinned = Pinned {
    name: "cudart-windows",
    registry: Registry::PyPiForWindows,
    packages: &["nvidia-cuda-runtime-cu12==12.9.79"],
    notice: Some(LICENCE_NOTICE),
};

struct Suite {
    name: &'static str,
    /// Cargo's name for the test program.
    test: &'static str,
    /// What the software GPU behaves as.
    runtime: &'static str,
    is_quick: bool,
}

const SUITES: [Suite; 6] = [
    Suite::quick("launcher", "windows"),
    Suite::quick("ptx", "ptx"),
    Suite::full("driver", "driver"),
    Suite {
        runtime: "windows",
        ..Suite::quick("driver as on HIP for Windows", "driver")
    },
    Suite::full("nvml", "nvml"),
    Suite::full("tracer", "dump"),
];

impl Suite {
    const fn quick(name: &'static str, test: &'static str) -> Self {
        Self {
            name,
            test,
            runtime: "hip7",
            is_quick: true,
        }
    }

    const fn full(name: &'static str, test: &'static str) -> Self {
        Self {
            is_quick: false,
            ..Self::quick(name, test)
        }
    }

    fn case(&self) -> String {
        format!("windows {}", self.name)
    }
}

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let is_wanted = |it: &&Suite| (it.is_quick || !options.quick) && report.wants(&it.case());
    let suites = Vec::from_iter(SUITES.iter().filter(is_wanted));
    if suites.is_empty() {
        return Ok(());
    }
    let runtime = RUNTIME.install()?;
    let runtime = runtime.join("nvidia/cuda_runtime/bin/cudart64_12.dll");
    let cross = Cross::install(options.profile)?;
    let installation = cross.build_with_tests(suites.iter().map(|suite| suite.test))?;
    let programs = programs::build()?;
    let wine = Wine::start(&programs)?;
    for library in ["nvcuda.dll", "nvml.dll"] {
        fs::copy(
            programs.join("decoy.dll"),
            wine.system_folder().join(library),
        )?;
    }

    let logs = workspace::output_folder("compat/windows")?;
    for suite in suites {
        let mut test = cross.cargo("test");
        test.args(["--workspace", "--exclude=xtask", "--test", suite.test]);
        wine.configure(test.env(cross::RUNNER, "wine"));
        test.env("ZLUDA_SIM_RUNTIME", suite.runtime);
        test.env("ZLUDA_TEST_INSTALLATION", wine::path(&installation));
        test.env("ZLUDA_TEST_PROGRAMS", wine::path(&programs));
        test.env("ZLUDA_TEST_RUNTIME", wine::path(&runtime));
        let log = logs.join(suite.name.replace(' ', "-"));
        report.case(&suite.case(), || {
            let status = test.status_logged(&log, TIME_LIMIT)?;
            let output = log.with_added_extension("stdout");
            let printed = String::from_utf8_lossy(&fs::read(&output)?).into_owned();
            let failed = printed.lines().filter(|line| line.contains("FAILED"));
            let failed = Vec::from_iter(failed).join("\n");
            let status = status.with_context(|| format!("it hangs; see {}", output.display()))?;
            ensure!(status.success(), "{failed}\nsee {}", output.display());
            ensure!(!printed.contains("ok. 0 passed"), "no test ran");
            Ok(())
        });
    }
    Ok(())
}
