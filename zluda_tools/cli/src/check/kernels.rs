//! Takes every kernel the way the driver would, short of loading it.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use zluda_jit::{ErrorKind, Module};

use super::{
    Arguments,
    report::{KernelReport, ModuleReport, Outcome, Status},
};
use crate::input::{InputFile, InputModule};

/// A file without modules is reported as one that fails.
pub fn check_file(path: &Path, file: Result<InputFile>, options: &Arguments) -> Vec<ModuleReport> {
    let path = path.display().to_string();
    let modules = file.and_then(|file| {
        let modules = file.modules()?.into_par_iter();
        Ok(modules
            .map(|it| check_module(&path, &it, options))
            .collect())
    });
    modules.unwrap_or_else(|error| {
        vec![ModuleReport {
            file: path.clone(),
            name: path,
            outcome: Outcome {
                status: Status::Failed,
                reason: Some(format!("{error:#}")),
            },
            kernels: Vec::new(),
        }]
    })
}

fn check_module(file: &str, module: &InputModule, options: &Arguments) -> ModuleReport {
    let (outcome, kernels) = match module.load() {
        Ok(loaded) => (Status::Ok.into(), check_kernels(&loaded, options)),
        Err(error) if error.kind() == ErrorKind::NoPtx => (error.into(), lost(module, options)),
        Err(error) => (error.into(), Vec::new()),
    };
    ModuleReport {
        file: file.to_owned(),
        name: module.label.clone(),
        outcome,
        kernels,
    }
}

fn check_kernels(module: &Module, options: &Arguments) -> Vec<KernelReport> {
    // Nothing runs, so any addresses will do.
    let addresses = vec![0; module.variables().len()];
    let target = options.target.target;
    let check = |index| match options.front_end {
        true => module.check(index, target),
        false => module.compile(index, target).and_then(|compiled| {
            compiled.link(&addresses, Some(0))?;
            Ok(compiled.lanes_per_thread())
        }),
    };
    let kernels = module.kernels().par_iter().enumerate();
    let kernels = kernels.filter(|(_, kernel)| is_wanted(&kernel.name, options));
    let reports = kernels.map(|(index, kernel)| KernelReport {
        name: kernel.name.clone(),
        outcome: check(index).map_or_else(Outcome::from, passed),
    });
    reports.collect()
}

fn passed(lanes_per_thread: u32) -> Outcome {
    let limit = "its warps may wait for each other, so on this GPU a block can have 512 threads";
    Outcome {
        status: Status::Ok,
        reason: (lanes_per_thread > 1).then(|| limit.to_owned()),
    }
}

/// The kernels of a module that lacks PTX.
fn lost(module: &InputModule, options: &Arguments) -> Vec<KernelReport> {
    let names = module.image.machine_code_kernels().into_iter();
    let names = names.filter(|name| is_wanted(name, options));
    let reports = names.map(|name| KernelReport {
        name,
        outcome: Status::NoPtx.into(),
    });
    reports.collect()
}

fn is_wanted(name: &String, options: &Arguments) -> bool {
    options.kernels.is_empty() || options.kernels.contains(name)
}
