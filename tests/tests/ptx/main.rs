//! Runs every file in `tests/ptx` through the driver. [`case`] describes their format.

mod case;
mod number;

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use libtest_mimic::{Arguments, Failed, Trial};
use zluda_tests::{Argument, Buffer, Context, Module, api::CUDA_ERROR_NOT_SUPPORTED};

use case::{Case, Launch, Step};

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("ptx");
    let mut trials = Vec::new();
    for path in files(&root)? {
        let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
        trials.push(Trial::test(name.display().to_string(), move || {
            check(&path)
        }));
    }
    assert!(!trials.is_empty(), "{} holds no cases", root.display());
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let case = Case::parse(&text)?;
    let context = Context::new()?;
    let module = context.load(&text)?;
    for step in &case.steps {
        match step {
            Step::Launch(launch) => {
                run(&context, &module, launch).map_err(|failure| {
                    format!(
                        "line {}: {}",
                        launch.line,
                        failure.message().unwrap_or_default()
                    )
                })?;
            }
            Step::Refused(kernel) => match module.function(kernel) {
                Err(error) if error.code == CUDA_ERROR_NOT_SUPPORTED => {}
                Err(error) => return Err(error.into()),
                Ok(_) => return Err(format!("`{kernel}` was not refused").into()),
            },
        }
    }
    Ok(())
}

fn run(context: &Context, module: &Module, launch: &Launch) -> Result<(), Failed> {
    let upload = |argument: &case::Argument| match argument.by_value {
        true => Ok(None),
        false => context.upload(&argument.initial).map(Some),
    };
    let buffers: Vec<Option<Buffer>> = launch
        .arguments
        .iter()
        .map(upload)
        .collect::<Result<_, _>>()?;
    let pairs = || launch.arguments.iter().zip(&buffers);
    let arguments = pairs().map(|(argument, buffer)| match buffer {
        Some(buffer) => buffer as &dyn Argument,
        None => &argument.initial,
    });

    module
        .function(&launch.kernel)?
        .launch(launch.shape, &arguments.collect::<Vec<_>>())?;
    context.synchronize()?;
    for (index, (argument, buffer)) in pairs().enumerate() {
        if let Some(buffer) = buffer {
            number::compare(&argument.expected, &buffer.download()?)
                .map_err(|difference| format!("argument {index}: {difference}"))?;
        }
    }
    Ok(())
}
