//! `zluda check`: tells in advance which kernels will run, and what else a program needs.

mod json;
mod kernels;
mod libraries;
mod report;
mod text;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, anyhow, bail};

use crate::{
    folder,
    input::{InputFile, TargetArgument, link_label},
};
use libraries::Needs;
use report::{ModuleReport, Summary};

#[derive(clap::Args)]
pub struct Arguments {
    /// Programs, libraries, folders, PTX, fat binaries, objects or archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Link the files into one module
    #[arg(long)]
    link: bool,
    /// Also check the kernels of the libraries that the files are linked with, but for NVIDIA's
    #[arg(long, conflicts_with = "link")]
    follow: bool,
    #[command(flatten)]
    target: TargetArgument,
    /// Check only this kernel; may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// Stop before LLVM: far quicker, but blind to the GPU's limits
    #[arg(long)]
    front_end: bool,
    /// Write the report as JSON
    #[arg(long)]
    json: bool,
}

/// A path of the command line, and the files that it stands for.
struct Input<'a> {
    path: &'a Path,
    is_folder: bool,
    files: Vec<PathBuf>,
}

impl<'a> Input<'a> {
    fn new(path: &'a Path) -> Self {
        let is_folder = path.is_dir();
        let files = match is_folder {
            true => folder::candidates(path),
            false => vec![path.to_owned()],
        };
        Self {
            path,
            is_folder,
            files,
        }
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let mut check = Check {
        arguments,
        out,
        modules: Vec::new(),
    };
    let needs = match arguments.link {
        true => check.linked()?,
        false => check.apart()?,
    };
    check.finish(&needs)
}

struct Check<'a, W> {
    arguments: &'a Arguments,
    out: W,
    modules: Vec<ModuleReport>,
}

impl<W: Write> Check<'_, W> {
    fn linked(&mut self) -> Result<Needs> {
        let paths = &self.arguments.paths;
        self.file(&link_label(paths), InputFile::link(paths))?;
        Ok(Needs::default())
    }

    fn apart(&mut self) -> Result<Needs> {
        let inputs = Vec::from_iter(self.arguments.paths.iter().map(|it| Input::new(it)));
        let mut needs = Needs::of(inputs.iter().flat_map(|input| &input.files));
        let followed = match self.arguments.follow {
            true => std::mem::take(&mut needs.unchecked),
            false => Vec::new(),
        };
        for input in &inputs {
            // A program may well have all its kernels in its libraries.
            self.input(input, !followed.is_empty())?;
        }
        for path in &followed {
            self.file(path, InputFile::read(path))?;
        }
        Ok(needs)
    }

    fn input(&mut self, input: &Input, may_lack_code: bool) -> Result<()> {
        let modules_before = self.modules.len();
        for path in &input.files {
            match InputFile::read(path) {
                Ok(file) if input.is_folder && !folder::holds_cuda_code(path, file.bytes()) => {}
                Ok(file) if may_lack_code && file.is_without_modules() => {}
                file => self.file(path, file)?,
            }
        }
        if self.modules.len() == modules_before && !may_lack_code {
            let error = anyhow!("{} holds no CUDA code", input.path.display());
            self.file(input.path, Err(error))?;
        }
        Ok(())
    }

    /// Text is written file by file, since a whole installation can take hours.
    fn file(&mut self, path: &Path, file: Result<InputFile>) -> Result<()> {
        for module in kernels::check_file(path, file, self.arguments) {
            if !self.arguments.json {
                text::module(&mut self.out, &module)?;
            }
            self.modules.push(module);
        }
        Ok(())
    }

    fn finish(mut self, needs: &Needs) -> Result<ExitCode> {
        let summary = Summary::of(&self.modules);
        let kernels = || self.modules.iter().flat_map(|module| &module.kernels);
        let mut wanted = self.arguments.kernels.iter();
        if let Some(name) = wanted.find(|name| !kernels().any(|it| it.name == **name))
            && summary.failed_modules == 0
        {
            bail!("no module has `{name}`");
        }
        if self.arguments.json {
            json::write(self.out, self.arguments, &self.modules, needs, &summary)?;
        } else {
            text::needs(&mut self.out, needs)?;
            text::summary(&mut self.out, &summary, self.arguments)?;
        }
        Ok(match summary.passed() {
            true => ExitCode::SUCCESS,
            false => ExitCode::FAILURE,
        })
    }
}
