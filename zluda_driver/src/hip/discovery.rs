//! Finds the HIP library to use: AMD's runtime, or the software GPU.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use hip_sys::{Hip, hipError_t};
use llvm_zluda::{Target, UnknownTarget};

use super::device::Properties;
use super::runtime::Runtime;
use super::{Device, Error, visibility};
use crate::os;
use crate::settings::DeviceChoice;

/// HIP 6.0 refuses a hidden kernel argument that LLVM emits.
const OLDEST_HIP: (i32, i32) = (6, 1);

/// A device that we can generate code for.
pub struct Gpu {
    pub device: Device,
    pub properties: Properties,
    pub target: &'static Target,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error("HIP 6.1 or later is not installed (set ROCM_PATH if it is)")]
    NotInstalled,
    #[error("{} cannot be loaded: {reason}", path.display())]
    Unloadable { path: PathBuf, reason: String },
    #[error("HIP {0}.{1} is too old, since 6.1 or later is needed")]
    TooOld(i32, i32),
    #[error("HIP finds no AMD GPU")]
    NoGpu,
    #[error("CUDA_VISIBLE_DEVICES names no device")]
    NoneVisible,
    #[error("HIP cannot start: {0}")]
    Start(Error),
    #[error(transparent)]
    UnsupportedGpu(#[from] UnknownTarget),
    #[error("the software GPU, {0}, is not in the driver's folder")]
    NoSoftwareGpu(String),
    #[error("{0}, and {1}")]
    Neither(Box<Self>, Box<Self>),
}

impl From<Error> for DiscoveryError {
    fn from(error: Error) -> Self {
        match error.code {
            hipError_t::hipErrorNoDevice => Self::NoGpu,
            _ => Self::Start(error),
        }
    }
}

type Result<T> = std::result::Result<T, DiscoveryError>;

/// The usable and visible GPUs, of which there is at least one.
pub fn discover(choice: DeviceChoice) -> Result<Vec<Gpu>> {
    let gpus = visibility::visible(|| usable_gpus(choice))?;
    if gpus.is_empty() {
        return Err(DiscoveryError::NoneVisible);
    }
    Ok(gpus)
}

fn usable_gpus(choice: DeviceChoice) -> Result<Vec<Gpu>> {
    match choice {
        DeviceChoice::Hip => amd_gpus(),
        DeviceChoice::Sim => software_gpus(),
        DeviceChoice::Auto => amd_gpus().or_else(|reason| match software_gpus() {
            Ok(gpus) => {
                log::warn!("using the software GPU, because {reason}");
                Ok(gpus)
            }
            Err(error) => Err(DiscoveryError::Neither(reason.into(), error.into())),
        }),
    }
}

fn amd_gpus() -> Result<Vec<Gpu>> {
    let mut first_problem = None;
    for path in os::hip_libraries() {
        match load(&path) {
            // Two running copies of HIP would fight over the GPU, so the first one decides.
            Ok(runtime) => return gpus(runtime),
            Err(DiscoveryError::NotInstalled) => {}
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(first_problem.unwrap_or(DiscoveryError::NotInstalled))
}

fn software_gpus() -> Result<Vec<Gpu>> {
    let name = libloading::library_filename("zluda_sim");
    // The driver may have been loaded through a link in another folder.
    let path = os::own_path()
        .into_iter()
        .flat_map(|own| [own.canonicalize().ok(), Some(own)])
        .filter_map(|own| Some(own?.with_file_name(&name)))
        .find(|path| path.exists())
        .ok_or_else(|| DiscoveryError::NoSoftwareGpu(name.display().to_string()))?;
    gpus(load(&path)?)
}

fn load(path: &Path) -> Result<&'static Runtime> {
    let unloadable = |error: libloading::Error| DiscoveryError::Unloadable {
        path: path.to_owned(),
        reason: error.source().unwrap_or(&error).to_string(),
    };
    // SAFETY: The user installed this file as HIP, so we trust its initialisers.
    let library = unsafe { libloading::Library::new(path) }.map_err(|error| {
        let problem = unloadable(error);
        log::debug!("{problem}");
        if path.is_absolute() && path.exists() {
            problem
        } else {
            DiscoveryError::NotInstalled
        }
    })?;
    // SAFETY: The functions that `Hip` names have the same signatures in HIP 6 and 7.
    let runtime = Runtime::adopt(unsafe { Hip::from_library(library) }.map_err(unloadable)?);
    let (major, minor) = runtime.version();
    if (major, minor) < OLDEST_HIP {
        return Err(DiscoveryError::TooOld(major, minor));
    }
    log::info!("loaded HIP {major}.{minor} from {}", path.display());
    Ok(runtime)
}

fn gpus(runtime: &'static Runtime) -> Result<Vec<Gpu>> {
    let mut gpus = Vec::new();
    let mut unsupported = Vec::new();
    for ordinal in 0..runtime.start()? {
        let device = Device::new(runtime, ordinal);
        let properties = device.properties()?;
        match Target::find(&properties.architecture()) {
            Ok(target) => gpus.push(Gpu {
                device,
                properties,
                target,
            }),
            Err(unknown) => unsupported.push(unknown),
        }
    }
    if gpus.is_empty() {
        return Err(unsupported.pop().map_or(DiscoveryError::NoGpu, Into::into));
    }
    for unknown in unsupported {
        log::warn!("leaving out a device, because {unknown}");
    }
    Ok(gpus)
}
