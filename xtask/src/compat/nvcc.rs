//! Builds the programs in `tests/nvcc` with NVIDIA's compilers and runs them on our library.
//!
//! A program passes if it exits with 0 and prints `PASS` last. In its source, a line `// nvcc: FLAGS`
//! adds compiler flags, and a line `// stderr: TEXT` requires that text on its stderr. A line
//! `// with: FILES` names its other source files, which stand in a subfolder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Options, Report};
use crate::dist::Dist;
use crate::install::nvidia::{CUDA_12, CUDA_13, Runtime, Toolkit};
use crate::process::{Printed, Run};
use crate::{rebuild, workspace};

const TIME_LIMIT: Duration = Duration::from_secs(120);

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    for_each_program("nvcc", options, report, |program, dist, executable| {
        program
            .check(&mut dist.command(executable)?, executable)
            .map(drop)
    })
}

/// Makes a case of `check` for each executable that the options choose.
pub(super) fn for_each_program(
    suite: &str,
    options: &Options,
    report: &mut Report,
    check: impl Fn(&Program, &Dist, &Path) -> Result<()>,
) -> Result<()> {
    let (releases, runtimes): (&[_], &[_]) = match options.quick {
        true => (&[&CUDA_13], &[Runtime::Static]),
        false => (&[&CUDA_13, &CUDA_12], &[Runtime::Static, Runtime::Shared]),
    };
    let dist = Dist::build(options.profile)?;
    for release in releases {
        let toolkit = release.install()?;
        for source in workspace::files("tests/nvcc", "cu")? {
            let program = Program::read(source)?;
            for &runtime in runtimes {
                let name = format!(
                    "{suite} {} {} {}",
                    release.version,
                    runtime.name(),
                    program.name
                );
                report.case(&name, || {
                    check(&program, &dist, &program.build(&toolkit, runtime)?)
                });
            }
        }
    }
    Ok(())
}

pub struct Program {
    pub name: String,
    source: PathBuf,
    text: String,
}

impl Program {
    pub fn read(source: PathBuf) -> Result<Self> {
        Ok(Self {
            name: source.file_stem().unwrap_or_default().display().to_string(),
            text: fs::read_to_string(&source)?,
            source,
        })
    }

    /// Gives the executable's path.
    pub fn build(&self, toolkit: &Toolkit, runtime: Runtime) -> Result<PathBuf> {
        let folder = workspace::output_folder(format!("compat/nvcc/{}", toolkit.release.version))?;
        let executable = folder.join(format!("{}-{}", self.name, runtime.name()));
        let mut sources = vec![self.source.clone()];
        let others = self.annotations("// with:").flat_map(str::split_whitespace);
        sources.extend(others.map(|file| self.source.with_file_name(file)));
        let mut inputs = workspace::files("tests/nvcc", "h")?;
        inputs.push(toolkit.tool("nvcc"));
        if let Some(subfolder) = sources.get(1).and_then(|source| source.parent()) {
            for entry in fs::read_dir(subfolder)? {
                inputs.push(entry?.path());
            }
        }

        let mut objects = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let object = folder.join(format!("{}.{index}.o", self.name));
            let flags = self.annotations("// nvcc:").flat_map(str::split_whitespace);
            let inputs = Vec::from_iter(inputs.iter().chain([source]).map(PathBuf::as_path));
            rebuild::make(
                &object,
                &inputs,
                toolkit.nvcc().args(flags).arg("-c").arg(source),
            )?;
            objects.push(object);
        }
        let mut libraries = None;
        // nvcc would do this step by itself, but not with `-cudart none`.
        if self
            .annotations("// nvcc:")
            .any(|flags| flags.contains("-rdc=true"))
        {
            let linked = folder.join(format!("{}.device.o", self.name));
            let mut linker = toolkit.linker(Runtime::Static);
            let inputs = Vec::from_iter(objects.iter().map(PathBuf::as_path));
            rebuild::make(&linked, &inputs, linker.arg("-dlink").args(&objects))?;
            objects.push(linked);
            libraries = Some("-lcudadevrt");
        }
        let objects = Vec::from_iter(objects.iter().map(PathBuf::as_path));
        rebuild::make(
            &executable,
            &objects,
            toolkit.linker(runtime).args(&objects).args(libraries),
        )?;
        Ok(executable)
    }

    /// Runs a command that starts the program. Its output stays beside `log`.
    pub(super) fn check(&self, command: &mut Command, log: &Path) -> Result<Printed> {
        let printed = command.run_logged(log, TIME_LIMIT)?;
        self.check_output(&printed.stdout, &printed.stderr)?;
        Ok(printed)
    }

    pub(super) fn check_output(&self, stdout: &str, stderr: &str) -> Result<()> {
        ensure!(
            stdout.lines().last() == Some("PASS"),
            "no PASS in:\n{stdout}"
        );
        for text in self.annotations("// stderr:") {
            ensure!(stderr.contains(text), "no `{text}` on stderr:\n{stderr}");
        }
        Ok(())
    }

    fn annotations(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let lines = self.text.lines();
        lines.filter_map(move |line| Some(line.strip_prefix(prefix)?.trim()))
    }
}
