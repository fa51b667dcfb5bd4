//! `zluda check`: takes every kernel the way the driver would, short of loading it.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use llvm_zluda::Target;
use rayon::prelude::*;

use crate::input::{InputFile, InputModule, TargetArgument, link_label};

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, fat binaries, programs, libraries, objects or archives
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Link the files into one module
    #[arg(long)]
    link: bool,
    #[command(flatten)]
    target: TargetArgument,
}

struct KernelOutcome {
    name: String,
    result: Result<(), zluda_jit::Error>,
}

type ModuleOutcome = Result<Vec<KernelOutcome>, zluda_jit::Error>;

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let target = arguments.target.target;
    let mut report = Report::new(out);
    for (path, file) in inputs(arguments) {
        match file.and_then(|file| check_file(&file, target)) {
            Ok(modules) => {
                for (label, outcome) in &modules {
                    report.module(label, outcome)?;
                }
            }
            Err(error) => report.unusable(path.display(), format!("{error:#}"))?,
        }
    }
    Ok(report.finish(target)?)
}

/// Reads each file only when its turn comes.
fn inputs(
    Arguments { files, link, .. }: &Arguments,
) -> impl Iterator<Item = (PathBuf, Result<InputFile>)> {
    let groups = files.chunks(if *link { files.len() } else { 1 });
    groups.map(move |group| match group {
        [path] if !link => (path.clone(), InputFile::read(path)),
        _ => (link_label(group), InputFile::link(group)),
    })
}

fn check_file(file: &InputFile, target: &'static Target) -> Result<Vec<(String, ModuleOutcome)>> {
    let modules = file.modules()?.into_par_iter();
    Ok(modules
        .map(|module| (module.label.clone(), check_module(&module, target)))
        .collect())
}

fn check_module(module: &InputModule, target: &'static Target) -> ModuleOutcome {
    let module = module.load()?;
    // Nothing runs, so any addresses will do.
    let addresses = vec![0; module.variables().len()];
    let kernels = module.kernels().par_iter().enumerate();
    let outcomes = kernels.map(|(index, kernel)| KernelOutcome {
        name: kernel.name.clone(),
        result: module
            .compile(index, target)
            .and_then(|compiled| compiled.link(&addresses, Some(0)))
            .map(drop),
    });
    Ok(outcomes.collect())
}

/// Prints outcomes and counts them.
struct Report<W> {
    out: W,
    kernels: usize,
    compiled: usize,
    /// Files and modules whose kernels could not even be listed.
    unusable: usize,
}

impl<W: Write> Report<W> {
    fn new(out: W) -> Self {
        Self {
            out,
            kernels: 0,
            compiled: 0,
            unusable: 0,
        }
    }

    fn module(&mut self, label: &str, outcome: &ModuleOutcome) -> io::Result<()> {
        let kernels = match outcome {
            Ok(kernels) => kernels,
            Err(error) => return self.unusable(label, error),
        };
        writeln!(self.out, "{label}")?;
        for KernelOutcome { name, result } in kernels {
            self.kernels += 1;
            match result {
                Ok(()) => {
                    self.compiled += 1;
                    writeln!(self.out, "  ok      {name}")?;
                }
                Err(error) => {
                    writeln!(self.out, "  FAILED  {name}")?;
                    self.reason(error)?;
                }
            }
        }
        Ok(())
    }

    fn unusable(&mut self, label: impl Display, error: impl Display) -> io::Result<()> {
        self.unusable += 1;
        writeln!(self.out, "{label}\n  FAILED  to load")?;
        self.reason(error)
    }

    fn reason(&mut self, error: impl Display) -> io::Result<()> {
        let text = error.to_string();
        text.lines()
            .try_for_each(|line| writeln!(self.out, "          {line}"))
    }

    fn finish(mut self, target: &Target) -> io::Result<ExitCode> {
        let (compiled, kernels) = (self.compiled, self.kernels);
        write!(
            self.out,
            "{compiled} of {kernels} kernels compile for {}",
            target.name
        )?;
        match self.unusable {
            0 => writeln!(self.out)?,
            1 => writeln!(self.out, "; 1 module does not load")?,
            count => writeln!(self.out, "; {count} modules do not load")?,
        }
        Ok(if compiled == kernels && self.unusable == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}
