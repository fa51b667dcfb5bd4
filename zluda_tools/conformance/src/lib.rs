//! Runs a conformance case through any CUDA driver, for our tests and for `zluda selftest`.
//!
//! A case is a PTX module that states its own results. [`case`] describes the format.

pub mod case;
mod driver;
pub mod number;

use cuda_sys::{CUDA_ERROR_NOT_SUPPORTED, CUresult};
use libloading::Library;

use case::{Case, Launch, Step};
use driver::{Context, Module};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the case is malformed: {0}")]
    Malformed(String),
    #[error(transparent)]
    MissingFunction(#[from] libloading::Error),
    #[error("{function} failed with {code}")]
    Call {
        function: &'static str,
        code: CUresult,
    },
    #[error("the module does not load: {0}")]
    Load(String),
    #[error("`{0}` was not refused")]
    NotRefused(String),
    #[error("argument {index}: {difference}")]
    Wrong { index: usize, difference: String },
    #[error("line {line}: {cause}")]
    Launch { line: usize, cause: Box<Self> },
}

/// Runs the case `text` in a new context on the device that has this ordinal.
///
/// # Safety
///
/// `driver` must be a CUDA driver.
pub unsafe fn check(driver: &Library, device: i32, text: &str) -> Result<(), Failure> {
    let case = Case::parse(text).map_err(Failure::Malformed)?;
    // SAFETY: The contract is the same.
    let context = unsafe { Context::new(driver, device) }?;
    let module = context.load(text)?;
    case.steps.iter().try_for_each(|step| match step {
        Step::Launch(launch) => run(&context, &module, launch).map_err(|cause| Failure::Launch {
            line: launch.line,
            cause: cause.into(),
        }),
        Step::Refused(kernel) => match module.function(kernel) {
            Err(Failure::Call { code, .. }) if code == CUDA_ERROR_NOT_SUPPORTED => Ok(()),
            Err(other) => Err(other),
            Ok(_) => Err(Failure::NotRefused(kernel.clone())),
        },
    })
}

fn run(context: &Context, module: &Module, launch: &Launch) -> Result<(), Failure> {
    let (mut values, mut buffers) = (Vec::new(), Vec::new());
    for (index, argument) in launch.arguments.iter().enumerate() {
        if argument.by_value {
            values.push(argument.initial.clone());
        } else {
            let address = context.upload(&argument.initial)?;
            values.push(address.to_le_bytes().to_vec());
            buffers.push((index, argument, address));
        }
    }
    module
        .function(&launch.kernel)?
        .run(launch.shape, &values)?;
    for (index, argument, address) in buffers {
        let found = context.download(address, argument.initial.len())?;
        number::compare(&argument.expected, &found)
            .map_err(|difference| Failure::Wrong { index, difference })?;
    }
    Ok(())
}
