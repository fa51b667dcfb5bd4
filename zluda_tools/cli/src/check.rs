//! `zluda check`: takes every kernel the way the driver would, short of loading it.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, bail};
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
    /// Check only this kernel; may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// Stop before LLVM: far quicker, but blind to the GPU's limits
    #[arg(long)]
    front_end: bool,
}

struct KernelOutcome {
    name: String,
    result: Result<(), zluda_jit::Error>,
}

type ModuleOutcome = Result<Vec<KernelOutcome>, zluda_jit::Error>;

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let mut report = Report::new(out);
    for (path, file) in inputs(arguments) {
        match file.and_then(|file| check_file(&file, arguments)) {
            Ok(modules) => {
                for (label, outcome) in &modules {
                    report.module(label, outcome)?;
                }
            }
            Err(error) => report.unusable(path.display(), format!("{error:#}"))?,
        }
    }
    if let Some(name) = arguments
        .kernels
        .iter()
        .find(|name| !report.seen.contains(*name))
        && report.unusable == 0
    {
        bail!("no module has `{name}`");
    }
    Ok(report.finish(arguments)?)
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

fn check_file(file: &InputFile, arguments: &Arguments) -> Result<Vec<(String, ModuleOutcome)>> {
    let modules = file.modules()?.into_par_iter();
    Ok(modules
        .map(|module| (module.label.clone(), check_module(&module, arguments)))
        .collect())
}

fn check_module(module: &InputModule, arguments: &Arguments) -> ModuleOutcome {
    let module = module.load()?;
    // Nothing runs, so any addresses will do.
    let addresses = vec![0; module.variables().len()];
    let check = |index| match arguments.front_end {
        true => module.check(index),
        false => module
            .compile(index, arguments.target.target)?
            .link(&addresses, Some(0))
            .map(drop),
    };
    let is_wanted = |name| arguments.kernels.is_empty() || arguments.kernels.contains(name);
    let kernels = module.kernels().par_iter().enumerate();
    let kernels = kernels.filter(|(_, kernel)| is_wanted(&kernel.name));
    let outcomes = kernels.map(|(index, kernel)| KernelOutcome {
        name: kernel.name.clone(),
        result: check(index),
    });
    Ok(outcomes.collect())
}

/// Prints outcomes and counts them.
struct Report<W> {
    out: W,
    seen: Vec<String>,
    compiled: usize,
    /// Files and modules whose kernels could not even be listed.
    unusable: usize,
}

impl<W: Write> Report<W> {
    fn new(out: W) -> Self {
        Self {
            out,
            seen: Vec::new(),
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
            self.seen.push(name.clone());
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

    fn finish(mut self, arguments: &Arguments) -> io::Result<ExitCode> {
        let (compiled, kernels) = (self.compiled, self.seen.len());
        write!(self.out, "{compiled} of {kernels} kernels ")?;
        match arguments.front_end {
            true => write!(self.out, "pass the front end")?,
            false => write!(self.out, "compile for {}", arguments.target.target.name)?,
        }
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
