//! `zluda precompile`: fills the cache, so that a program's first run waits for no compiler.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use llvm_zluda::Target;
use rayon::prelude::*;
use zluda_discovery::DeviceChoice;
use zluda_jit::{Checking, Module, Precompiled, cache::Cache};

use crate::{
    cache, folder,
    input::{InputFile, InputModule},
};

const BAR: &str = "{wide_bar} {pos}/{len} kernels, {elapsed} spent, about {eta} left";

#[derive(clap::Args)]
pub struct Arguments {
    /// Programs, libraries, folders, PTX or fat binaries
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A GPU to compile for; may be repeated [default: this machine's]
    #[arg(long = "target", value_name = "GPU", value_parser = Target::find)]
    targets: Vec<&'static Target>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let (cache, disabled) = cache::find()?;
    ensure!(
        !disabled,
        "CUDA_CACHE_DISABLE is set, so there is no cache to fill"
    );
    cache.prepare().with_context(|| cache::unusable(&cache))?;
    let mut targets = match &arguments.targets[..] {
        [] => own_targets()?,
        chosen => chosen.to_vec(),
    };
    targets.sort_by_key(|target| target.name);
    targets.dedup();

    // The files are read twice, since a whole installation may not fit in memory.
    let survey = Survey::of(&arguments.paths)?;
    let bar = ProgressBar::new((survey.kernels * targets.len()) as u64);
    let job = Job {
        cache: &cache,
        targets: &targets,
        bar: bar.with_style(ProgressStyle::with_template(BAR)?),
    };
    let files = survey.files.par_iter().map(|path| job.file(path));
    let outcomes = files.collect::<Result<Vec<_>>>();
    job.bar.finish_and_clear();
    let outcomes: Vec<_> = outcomes?.into_iter().flatten().collect();

    let count = |wanted: fn(&Outcome) -> bool| outcomes.iter().filter(|it| wanted(it)).count();
    let failed = count(|it| matches!(it, Outcome::Failed));
    let names = Vec::from_iter(targets.iter().map(|target| target.name)).join(", ");
    writeln!(
        out,
        "Kernels for {names}: {} compiled, {} already in the cache, {failed} failed",
        count(|it| matches!(it, Outcome::Compiled(_))),
        count(|it| matches!(it, Outcome::Found(_))),
    )?;
    if survey.unloadable > 0 {
        writeln!(out, "Modules that do not load: {}", survey.unloadable)?;
    }
    let evicted = count(Outcome::is_evicted);
    ensure!(
        evicted == 0,
        "the cache is too small, and has lost {evicted} of them: raise CUDA_CACHE_MAXSIZE"
    );
    if failed + survey.unloadable > 0 {
        writeln!(out, "`zluda check` says why")?;
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Those of the AMD GPUs, or else those of the software GPU.
fn own_targets() -> Result<Vec<&'static Target>> {
    let choice = DeviceChoice::from_environment()?;
    if !matches!(choice, DeviceChoice::Sim) {
        match zluda_discovery::discover(DeviceChoice::Hip) {
            Ok(machine) => return Ok(machine.gpus.iter().map(|gpu| gpu.target).collect()),
            Err(error) if matches!(choice, DeviceChoice::Hip) => bail!(error),
            Err(_) => {}
        }
    }
    let devices = env::var("ZLUDA_SIM_DEVICES")
        .ok()
        .filter(|it| !it.is_empty());
    let names = devices.as_deref().unwrap_or(Target::DEFAULT).split(',');
    let targets = names.map(|name| Target::find(name.trim()));
    targets
        .collect::<Result<_, _>>()
        .context("ZLUDA_SIM_DEVICES")
}

/// The work to be done.
#[derive(Default)]
struct Survey {
    files: Vec<PathBuf>,
    kernels: usize,
    unloadable: usize,
}

impl Survey {
    fn of(paths: &[PathBuf]) -> Result<Self> {
        let mut survey = Self::default();
        for path in paths {
            if !path.is_dir() {
                ensure!(path.is_file(), "{} is no file or folder", path.display());
                survey.add(path, &InputFile::read(path)?.modules()?);
                continue;
            }
            let before = (survey.files.len(), survey.unloadable);
            for path in folder::candidates(path) {
                if survey.add_if_cuda(&path).is_err() {
                    survey.unloadable += 1;
                }
            }
            let has_code = (survey.files.len(), survey.unloadable) != before;
            ensure!(has_code, "{} holds no CUDA code", path.display());
        }
        Ok(survey)
    }

    fn add_if_cuda(&mut self, path: &Path) -> Result<()> {
        let file = InputFile::read(path)?;
        if folder::holds_cuda_code(path, file.bytes()) {
            self.add(path, &file.modules()?);
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, modules: &[InputModule]) {
        let kernels = |module| load(module).map(|loaded| loaded.kernels().len());
        let counts: Vec<_> = modules.par_iter().map(kernels).collect();
        self.kernels += counts.iter().flatten().sum::<usize>();
        self.unloadable += counts.iter().filter(|count| count.is_none()).count();
        self.files.push(path.to_owned());
    }
}

fn load(module: &InputModule) -> Option<Module> {
    module.load_checking(Checking::AsUsed).ok()
}

/// A path is that of the kernel's entry.
enum Outcome {
    Compiled(PathBuf),
    Found(PathBuf),
    Failed,
}

impl Outcome {
    fn is_evicted(&self) -> bool {
        matches!(self, Self::Compiled(entry) | Self::Found(entry) if !entry.exists())
    }
}

struct Job<'a> {
    cache: &'a Cache,
    targets: &'a [&'static Target],
    bar: ProgressBar,
}

impl Job<'_> {
    fn file(&self, path: &Path) -> Result<Vec<Outcome>> {
        let file = InputFile::read(path)?;
        let modules = file.modules()?.into_par_iter().filter_map(|it| load(&it));
        let outcomes = modules.map(|module| self.module(&module));
        Ok(outcomes
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    fn module(&self, module: &Module) -> Result<Vec<Outcome>> {
        let kernels = 0..module.kernels().len();
        let tasks = kernels.flat_map(|kernel| self.targets.iter().map(move |&it| (kernel, it)));
        // One at a time, since kernels differ a thousandfold in cost.
        let tasks = Vec::from_iter(tasks).into_par_iter().with_max_len(1);
        tasks
            .map(|(kernel, target)| self.kernel(module, kernel, target))
            .collect()
    }

    fn kernel(&self, module: &Module, kernel: usize, target: &'static Target) -> Result<Outcome> {
        let result = module.precompile(kernel, target, self.cache);
        self.bar.inc(1);
        match result {
            Ok(Precompiled::Stored(entry)) => Ok(Outcome::Compiled(entry)),
            Ok(Precompiled::Found(entry)) => Ok(Outcome::Found(entry)),
            Ok(Precompiled::NotStored(error)) => Err(error).context(cache::unusable(self.cache)),
            Err(_) => Ok(Outcome::Failed),
        }
    }
}
