//! Installs the product in each documented way, and runs a program that nvcc built with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::nvcc::Program;
use super::{Options, Report};
use crate::install::nvidia::{CUDA_13, Runtime};
use crate::install::system;
use crate::package::Packages;
use crate::process::Run;
use crate::workspace;

/// Each name of a library must lead to the same code.
const SAME_LIBRARIES: &str = "
from ctypes import *
def address(library, name): return cast(CDLL(library)[name], c_void_p).value
assert address('libcuda.so', 'cuInit') == address('libcuda.so.1', 'cuInit')
assert address('libnvml.so', 'nvmlInit_v2') == address('libnvidia-ml.so.1', 'nvmlInit_v2')
";

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    system::packages(&["python3-venv", "git", "mount"])?;
    let source = workspace::root().join("tests/nvcc/vector_add.cu");
    let program = Program::read(source)?.build(&CUDA_13.install()?, Runtime::Static)?;
    let folder = workspace::clean_output_folder("compat/packages")?;
    let packages = Packages::build(options.profile, &folder)?;

    report.case("packages tarball", || {
        let home = tempfile::tempdir()?;
        let mut tar = Command::new("tar");
        tar.args(["--strip-components=1", "-xf"])
            .arg(&packages.tarball);
        tar.current_dir(&home).run()?;
        check(home.path(), &program)
    });
    report.case("packages wheel", || {
        let home = tempfile::tempdir()?;
        pip_install(home.path(), &packages.wheel)?;
        check(home.path(), &program)
    });
    if !options.quick {
        // pip builds the last commit in a clone, which it then deletes.
        report.case("packages git", || {
            let home = tempfile::tempdir()?;
            let url = format!("git+file://{}", workspace::root().display());
            pip_install(home.path(), &PathBuf::from(url))?;
            check(home.path(), &program)
        });
    }
    Ok(())
}

fn pip_install(environment: &Path, package: &Path) -> Result<()> {
    let mut python = Command::new("python3");
    python.args(["-m", "venv"]).arg(environment).run()?;
    let mut pip = Command::new(environment.join("bin/pip"));
    pip.args(["install", "--no-cache-dir"]).arg(package);
    pip.env_remove("CARGO_TARGET_DIR").read().map(drop)
}

/// To this command, the checkout is an empty folder.
fn without_checkout(program: &Path) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c"]);
    command.arg(r#"mount --types tmpfs none "$0" && exec "$@""#);
    command.arg(workspace::root()).arg(program);
    command
}

fn check(prefix: &Path, program: &Path) -> Result<()> {
    let copy = prefix.join("program");
    fs::copy(program, &copy)?;
    let program = copy.as_path();
    let command = |name| {
        let mut command = without_checkout(&prefix.join("bin").join(name));
        command.env_clear().current_dir("/");
        command.env("PATH", "/usr/bin:/bin").env("HOME", prefix);
        command
    };
    let printed = command("zluda_with").arg(program).read()?;
    ensure!(printed.ends_with("PASS\n"), "no PASS in:\n{printed}");
    let (mut traced, dump) = (command("zluda_with"), prefix.join("dump"));
    traced.arg("--dump").args([&dump, program]).read()?;
    let calls = command("zluda").arg("trace").arg(dump).read()?;
    ensure!(calls.contains("cuLaunchKernel"), "no launch was traced");
    let mut python = command("zluda_with");
    python.args(["python3", "-c", SAME_LIBRARIES]).read()?;
    command("zluda").arg("check").arg(program).read()?;

    let mut info = command("zluda");
    let info = String::from_utf8(info.arg("info").output()?.stdout)?;
    let libraries = prefix.join("lib").display().to_string();
    ensure!(info.contains(&libraries), "another driver in:\n{info}");

    let share = prefix.join("share");
    let crates = fs::read_to_string(share.join("doc/zluda/third-party/crates.txt"))?;
    ensure!(crates.contains("inkwell"), "a licence is missing");
    let completion = fs::read_to_string(share.join("bash-completion/completions/zluda"))?;
    ensure!(completion.contains("precompile"), "a completion is missing");
    Ok(())
}
