//! `zluda compile`: the driver's compiler, run ahead of time.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use llvm_zluda::OptLevel;
use zluda_jit::{Emit, Module, Request, pass_names};

use crate::input::{InputFile, InputModule, STANDARD_STREAM, TargetArgument};

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, a fat binary, or a program, library, object or archive; `-` is standard input.
    /// Several files are linked
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    target: TargetArgument,
    /// Where to write; text goes to standard output unless this is given
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "hsaco")]
    #[arg(default_value_if("after", clap::builder::ArgPredicate::IsPresent, "ir"))]
    emit: Form,
    /// Compile only this kernel, and what it reaches; may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// How much to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value = "3")]
    level: Level,
    /// Print our IR as this pass leaves it
    #[arg(long, value_name = "PASS", value_parser = pass_names(OptLevel::Full))]
    after: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// A code object that HIP can load
    Hsaco,
    /// AMDGPU assembly
    Asm,
    /// LLVM IR, after LLVM's optimisation
    Llvm,
    /// Our own IR, after our passes
    Ir,
    /// The linker's output, which the driver loads on any GPU
    Linked,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// Only what is needed to generate code
    #[value(name = "0")]
    None,
    /// As the driver does
    #[value(name = "3")]
    Full,
}

impl Arguments {
    /// `None` if nothing is to be compiled.
    fn emit(&self) -> Result<Option<Emit<'_>>> {
        let after = self.after.as_deref();
        ensure!(
            after.is_none() || self.emit == Form::Ir,
            "--after goes only with `--emit ir`"
        );
        ensure!(
            self.kernels.is_empty() || self.emit != Form::Linked,
            "--kernel does not go with `--emit linked`"
        );
        Ok(Some(match self.emit {
            Form::Hsaco => Emit::CodeObject,
            Form::Asm => Emit::Assembly,
            Form::Llvm => Emit::LlvmIr,
            Form::Ir => Emit::Ir { after },
            Form::Linked => return Ok(None),
        }))
    }

    fn level(&self) -> OptLevel {
        match self.level {
            Level::None => OptLevel::None,
            Level::Full => OptLevel::Full,
        }
    }

    /// `None` is standard output.
    fn output_file(&self) -> Result<Option<&Path>> {
        let Some(output) = self.output.as_deref() else {
            ensure!(
                !matches!(self.emit, Form::Hsaco | Form::Linked),
                "name a file for binary output with -o, or ask for text with --emit"
            );
            return Ok(None);
        };
        let existing = fs::canonicalize(output).ok();
        let mut inputs = self.inputs.iter().map(fs::canonicalize);
        ensure!(
            existing.is_none() || inputs.all(|input| existing != input.ok()),
            "the output would overwrite the input"
        );
        Ok((output != STANDARD_STREAM).then_some(output))
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (emit, output_file) = (arguments.emit()?, arguments.output_file()?);
    let file = match &arguments.inputs[..] {
        [only] if emit.is_some() => InputFile::read(only)?,
        inputs => InputFile::link(inputs)?,
    };
    let compiled = match emit {
        Some(emit) => {
            let (module, kernels) = select(&file.modules()?, &arguments.kernels)?;
            module.compile_offline(&Request {
                kernels: &kernels,
                target: arguments.target.target,
                level: arguments.level(),
                emit,
            })?
        }
        None => file.into_bytes(),
    };
    match output_file {
        Some(path) => {
            fs::write(path, compiled).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(out.write_all(&compiled).and_then(|()| out.flush())?),
    }
}

/// The module to compile, and which of its kernels.
fn select(modules: &[InputModule], names: &[String]) -> Result<(Module, Vec<usize>)> {
    if names.is_empty() {
        let [only] = modules else {
            bail!(
                "the file holds {} modules: choose one by naming a kernel with --kernel \
                 (`zluda check` lists them)",
                modules.len()
            );
        };
        let module = only.load()?;
        let all = (0..module.kernels().len()).collect();
        return Ok((module, all));
    }

    let mut first_failure = None;
    for module in modules {
        match module.load() {
            Ok(module) => {
                if let Some(kernels) = find_kernels(&module, names) {
                    return Ok((module, kernels));
                }
            }
            Err(error) => first_failure = first_failure.or(Some(error)),
        }
    }
    // A module that does not load may well be the one that was meant.
    if let Some(error) = first_failure {
        return Err(error.into());
    }
    bail!(
        "no module has `{}` (`zluda check` lists the kernels' names)",
        names.join("` and `")
    )
}

/// The indices of the kernels, if the module has them all.
fn find_kernels(module: &Module, names: &[String]) -> Option<Vec<usize>> {
    let index_of = |name: &String| module.kernels().iter().position(|it| it.name == *name);
    let mut indices = names.iter().map(index_of).collect::<Option<Vec<_>>>()?;
    indices.sort_unstable();
    indices.dedup();
    Some(indices)
}
