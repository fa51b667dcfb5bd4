//! What a client's suite consists of, and one run of it from start to verdict.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::journal::Journal;
use super::known::Known;
use super::verdict::Verdict;
use super::{Options, Report, supervisor};
use crate::dist::Dist;
use crate::install::pinned::{Pinned, Registry};
use crate::process::announce;
use crate::workspace;

const PYTEST: Pinned = Pinned {
    name: "pytest",
    registry: Registry::PyPi,
    packages: &[
        "pytest==9.2.0",
        "iniconfig==2.3.1",
        "packaging==26.4",
        "pluggy==1.7.0",
        "pygments==2.21.1",
    ],
    notice: None,
};

pub struct Suite {
    /// Names the suite's folders in `tests/clients` and `target/compat`.
    pub name: &'static str,
    /// Folders for `PYTHONPATH`. The first counts as installed packages do.
    pub packages: Vec<PathBuf>,
    /// The folder that the tests' names are relative to.
    pub root: PathBuf,
    /// Further arguments for pytest, which runs in `root` and without them takes all tests there.
    pub arguments: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    /// For each test, and for collecting them.
    pub time_limit: Duration,
    /// How many tests `--quick` runs. They must take under five minutes.
    pub quick_tests: usize,
    /// The percentage of the tests that must pass.
    pub target: u32,
    /// Whether a run in which no kernel reached our driver has failed.
    pub launches_kernels: bool,
}

impl Suite {
    /// The tests in `tests/clients/NAME`, all of which must pass.
    pub fn new(name: &'static str, packages: Vec<PathBuf>) -> Self {
        Self {
            name,
            packages,
            root: Self::sources(name),
            arguments: Vec::new(),
            variables: Vec::new(),
            time_limit: Duration::from_secs(300),
            quick_tests: 20,
            target: 100,
            launches_kernels: true,
        }
    }

    pub fn sources(name: &str) -> PathBuf {
        workspace::root().join("tests/clients").join(name)
    }

    /// Where a suite keeps what it builds and logs. Its tests find that in `SUITE_OUTPUT`.
    pub fn output(name: &str) -> Result<PathBuf> {
        workspace::output_folder(Path::new("compat").join(name))
    }

    pub fn run(&self, options: &Options, report: &mut Report) -> Result<()> {
        let start = Instant::now();
        let known = Known::read(&Self::sources(self.name).join("known-failures.toml"))?;
        let dist = Dist::build(options.profile)?;
        let extent = if options.quick { "quick" } else { "whole" };
        let logs = workspace::output_folder(Self::output(self.name)?.join(extent))?;
        let only = options.only.as_deref();

        let mut journal = Journal::open(logs.join("journal"))?;
        let rerun = &options.rerun;
        let anew = rerun.restart || journal.is_complete();
        journal.forget(|test, result| match only {
            Some(text) if !test.contains(text) => false,
            _ if rerun.failed => known.judge(test, result).is_unexpected(),
            Some(_) => true,
            None => anew,
        })?;

        announce(format!("{}: logs are in {}", self.name, logs.display()));
        let mut pytest = self.pytest(&dist, &logs)?;
        pytest.arg("--journal").arg(journal.path());
        pytest.args(only.map(|text| format!("--only={text}")));
        if options.quick {
            pytest.arg(format!("--sample={}", self.quick_tests));
        }
        let limit = self.time_limit * rerun.patience;
        supervisor::run(&mut pytest, &mut journal, &logs.join("pytest.log"), limit)?;

        let verdict = Verdict::new(&journal, &known, only.unwrap_or_default());
        println!("{verdict}");
        let is_whole = !options.quick && only.is_none();
        report.end_case(self.name, start, || verdict.check(self, is_whole));
        Ok(())
    }

    fn pytest(&self, dist: &Dist, logs: &Path) -> Result<Command> {
        let mut pytest = dist.launcher()?;
        self.add_plain_pytest(&mut pytest)?;
        pytest.args(["-pjournal", "--no-summary"]);
        pytest.env("ZLUDA_LAUNCH_LOG", logs.join("launches"));
        Ok(pytest)
    }

    /// Makes a launcher run all the tests in one process, with no journal.
    pub fn add_plain_pytest(&self, pytest: &mut Command) -> Result<()> {
        let ours = [PYTEST.install()?, Self::sources("harness")];
        pytest.args(["python3", "-P", "-m", "pytest", "-pno:cacheprovider"]);
        pytest.args(["--continue-on-collection-errors", "--tb=short"]);
        pytest.args(["--rootdir", "."]).current_dir(&self.root);
        let packages = env::join_paths(self.packages.iter().chain(&ours))?;
        pytest.env("PYTHONPATH", packages);
        pytest.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        pytest.env("PYTHONPYCACHEPREFIX", Self::output("bytecode")?);
        // With a prefix and nothing in it, each process would compile even the standard library.
        pytest.env_remove("PYTHONDONTWRITEBYTECODE");
        pytest.env("CUDA_CACHE_PATH", Self::output("kernels")?.join("cache"));
        pytest.env("SUITE_OUTPUT", Self::output(self.name)?);
        pytest.args(&self.arguments).envs(self.variables.clone());
        Ok(())
    }
}
