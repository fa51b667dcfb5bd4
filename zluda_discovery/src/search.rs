//! Finds the HIP library to use: AMD's runtime, or the software GPU.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use hip_sys::{Hip, hipDeviceProp_tR0600, hipError_t};
use zluda_target::{Target, UnknownTarget};

use crate::{DeviceChoice, Properties, os, visibility};

/// HIP 6.0 refuses a hidden kernel argument that LLVM emits.
const OLDEST_HIP: (i32, i32) = (6, 1);

/// A HIP library that has started, and its usable GPUs.
pub struct Machine {
    pub hip: &'static Hip,
    /// HIP's major and minor version.
    pub version: (i32, i32),
    pub is_software: bool,
    /// Never empty.
    pub gpus: Vec<Gpu>,
}

/// A device that we can generate code for.
pub struct Gpu {
    /// HIP's number for it.
    pub ordinal: i32,
    pub properties: Properties,
    pub target: &'static Target,
}

impl Gpu {
    /// HIP knows the APUs that share a processor's name with a card, and the table all others.
    pub fn is_integrated(&self) -> bool {
        self.properties.integrated != 0 || self.target.is_integrated
    }
}

/// One place where HIP was looked for.
pub struct Attempt {
    /// A bare name is for the dynamic loader to find.
    pub path: PathBuf,
    /// The version that is there.
    pub outcome: Result<(i32, i32)>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error("HIP 6.1 or later is not installed (set {} if it is)", os::HIP_ROOT)]
    NotInstalled,
    #[error("{} cannot be loaded: {reason}", path.display())]
    Unloadable { path: PathBuf, reason: String },
    #[error("HIP {0}.{1} is too old, since 6.1 or later is needed")]
    TooOld(i32, i32),
    #[error("HIP finds no AMD GPU")]
    NoGpu,
    #[error("CUDA_VISIBLE_DEVICES names no device")]
    NoneVisible,
    #[error("HIP cannot start: {function} failed with error {code}")]
    Start { function: &'static str, code: u32 },
    #[error(transparent)]
    UnsupportedGpu(#[from] UnknownTarget),
    #[error("the software GPU, {0}, is not in the driver's folder")]
    NoSoftwareGpu(String),
    #[error("{0}, and {1}")]
    Neither(Box<Self>, Box<Self>),
}

type Result<T> = std::result::Result<T, DiscoveryError>;

/// Starts HIP, or finds it started, with no regard to `CUDA_VISIBLE_DEVICES`.
pub fn discover(choice: DeviceChoice) -> Result<Machine> {
    visibility::showing_all(|| usable_gpus(choice))
}

/// As [`discover`] for AMD's runtime alone, with all the places that were tried.
pub fn survey_hip() -> (Vec<Attempt>, Result<Machine>) {
    let mut attempts = Vec::new();
    let found = visibility::showing_all(|| search_for_hip(&mut attempts));
    (attempts, found)
}

fn usable_gpus(choice: DeviceChoice) -> Result<Machine> {
    let amd_gpus = || search_for_hip(&mut Vec::new());
    match choice {
        DeviceChoice::Hip => amd_gpus(),
        DeviceChoice::Sim => software_gpus(),
        DeviceChoice::Auto => amd_gpus().or_else(|reason| match software_gpus() {
            Ok(machine) => {
                log::warn!("using the software GPU, because {reason}");
                Ok(machine)
            }
            Err(error) => Err(DiscoveryError::Neither(reason.into(), error.into())),
        }),
    }
}

fn search_for_hip(attempts: &mut Vec<Attempt>) -> Result<Machine> {
    let mut first_problem = None;
    for path in os::hip_libraries() {
        let loaded = load(&path);
        let outcome = loaded.clone().and_then(version);
        attempts.push(Attempt { path, outcome });
        match loaded {
            // Two running copies of HIP would fight over the GPU, so the first one decides.
            Ok(hip) => return start(hip, false),
            Err(DiscoveryError::NotInstalled) => {}
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(first_problem.unwrap_or(DiscoveryError::NotInstalled))
}

fn software_gpus() -> Result<Machine> {
    let name = libloading::library_filename("zluda_sim");
    // This library may have been loaded through a link in another folder.
    let path = os::own_path()
        .into_iter()
        .flat_map(|own| [own.canonicalize().ok(), Some(own)])
        .filter_map(|own| Some(own?.with_file_name(&name)))
        .find(|path| path.exists())
        .ok_or_else(|| DiscoveryError::NoSoftwareGpu(name.display().to_string()))?;
    start(load(&path)?, true)
}

fn load(path: &Path) -> Result<&'static Hip> {
    let reason = |error: &libloading::Error| error.source().unwrap_or(error).to_string();
    let unloadable = |error| DiscoveryError::Unloadable {
        path: path.to_owned(),
        reason: reason(&error),
    };
    // SAFETY: The user installed this file as HIP, so we trust its initialisers.
    let library = unsafe { os::open_library(path) }.map_err(|error| {
        let is_there = match path.is_absolute() {
            true => path.exists(),
            // The loader first names the file that it misses, which may be one that HIP needs.
            false => !reason(&error).starts_with(&*path.to_string_lossy()),
        };
        let problem = unloadable(error);
        log::debug!("{problem}");
        if is_there {
            problem
        } else {
            DiscoveryError::NotInstalled
        }
    })?;
    // SAFETY: The functions that `Hip` names have the same signatures in HIP 6 and 7.
    let hip = unsafe { Hip::from_library(library) }.map_err(unloadable)?;
    // HIP starts threads, so unloading it is never safe.
    let hip = &*Box::leak(Box::new(hip));
    let (major, minor) = version(hip)?;
    if (major, minor) < OLDEST_HIP {
        return Err(DiscoveryError::TooOld(major, minor));
    }
    log::info!("loaded HIP {major}.{minor} from {}", path.display());
    Ok(hip)
}

/// The major and minor version. A HIP that has no device may say that instead.
fn version(hip: &Hip) -> Result<(i32, i32)> {
    let mut version = 0;
    // SAFETY: The pointer is to a local.
    let code = unsafe { hip.hipRuntimeGetVersion(&mut version) };
    check("hipRuntimeGetVersion", code)?;
    Ok((version / 10_000_000, version / 100_000 % 100))
}

fn start(hip: &'static Hip, is_software: bool) -> Result<Machine> {
    let mut count = 0;
    // SAFETY: The only pointer is to a local.
    unsafe {
        check("hipInit", hip.hipInit(0))?;
        check("hipGetDeviceCount", hip.hipGetDeviceCount(&mut count))?;
    }
    let mut gpus = Vec::new();
    let mut unsupported = Vec::new();
    for ordinal in 0..count {
        let properties = properties(hip, ordinal)?;
        match Target::find(&properties.architecture()) {
            Ok(target) => gpus.push(Gpu {
                ordinal,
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
    Ok(Machine {
        hip,
        version: version(hip)?,
        is_software,
        gpus,
    })
}

fn properties(hip: &Hip, ordinal: i32) -> Result<Properties> {
    let mut raw = Box::<hipDeviceProp_tR0600>::default();
    // SAFETY: This revision of the structure has one layout in every HIP.
    let code = unsafe { hip.hipGetDevicePropertiesR0600(&mut *raw, ordinal) };
    check("hipGetDevicePropertiesR0600", code)?;
    Ok(Properties(raw))
}

fn check(function: &'static str, code: hipError_t) -> Result<()> {
    match code {
        hipError_t::hipSuccess => Ok(()),
        hipError_t::hipErrorNoDevice => Err(DiscoveryError::NoGpu),
        hipError_t(code) => Err(DiscoveryError::Start { function, code }),
    }
}
