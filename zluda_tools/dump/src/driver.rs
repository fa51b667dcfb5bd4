//! The real driver, which `ZLUDA_DUMP_DRIVER` names. By default it is ours.

use std::env;
use std::error::Error as _;
use std::ffi::c_void;
use std::path::PathBuf;
use std::sync::LazyLock;

use cuda_sys::{CUDA_ERROR_NOT_SUPPORTED, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUresult};
use libloading::Library;

use crate::entry::{self, EntryPoint};
use crate::{os, warn};

/// Calls the driver unseen by the log, given each argument with its C type. Gives whether the driver
/// has the function, and it succeeded.
macro_rules! ask {
    ($driver:expr, $symbol:expr, $($argument:expr => $type:ty),*) => {
        $driver.export($symbol).is_some_and(|function| {
            type Signature = unsafe extern "C" fn($($type),*) -> cuda_sys::CUresult;
            function.cast::<Signature>()($($argument),*) == cuda_sys::CUDA_SUCCESS
        })
    };
}
pub(crate) use ask;

pub struct Driver {
    pub path: PathBuf,
    library: Library,
}

/// The address of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address(pub *mut c_void);

// SAFETY: Code belongs to no thread.
unsafe impl Send for Address {}
// SAFETY: As above.
unsafe impl Sync for Address {}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot find the driver to trace; name it in ZLUDA_DUMP_DRIVER")]
    NotFound,
    #[error("cannot load the driver {0}: {1}")]
    Unloadable(PathBuf, String),
    #[error("{0} is no CUDA driver, as it has no cuInit")]
    NotADriver(PathBuf),
    #[error("{0} is the tracer itself; ZLUDA_DUMP_DRIVER must give the real driver's whole path")]
    Circular(PathBuf),
}

impl Driver {
    /// It is loaded at the first call, and never unloaded.
    pub fn get() -> Option<&'static Self> {
        static DRIVER: LazyLock<Option<Driver>> =
            LazyLock::new(|| Driver::load().inspect_err(|error| warn(error)).ok());
        DRIVER.as_ref()
    }

    fn load() -> Result<Self, Error> {
        let ours = zluda_discovery::own_path().and_then(|own| os::our_driver(&own));
        let chosen = env::var_os("ZLUDA_DUMP_DRIVER").filter(|path| !path.is_empty());
        let path = chosen.map(PathBuf::from).or(ours).ok_or(Error::NotFound)?;
        // SAFETY: The user has named this file as the driver, so we trust its initialisers.
        let library = unsafe { os::open_driver(&path) }.map_err(|error| {
            Error::Unloadable(path.clone(), error.source().unwrap_or(&error).to_string())
        })?;
        let driver = Self { path, library };
        match driver.export("cuInit") {
            None => Err(Error::NotADriver(driver.path)),
            Some(init) if entry::is_our_init(init) => Err(Error::Circular(driver.path)),
            Some(_) => Ok(driver),
        }
    }

    pub fn export(&self, symbol: &str) -> Option<Address> {
        // SAFETY: Any symbol can be read as an address.
        let address = unsafe { self.library.get::<*mut c_void>(symbol) };
        address.ok().map(|address| Address(*address))
    }

    /// The function behind one of ours, or what a call must return for want of it.
    pub fn function(entry: &EntryPoint) -> Result<Address, CUresult> {
        if let Some(&known) = entry.real.get() {
            return Ok(known);
        }
        let driver = Self::get().ok_or(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)?;
        let found = driver
            .export(entry.symbol)
            .ok_or(CUDA_ERROR_NOT_SUPPORTED)?;
        Ok(*entry.real.get_or_init(|| found))
    }
}

impl Address {
    /// # Safety
    ///
    /// `Function` must be the type of a pointer to this function.
    pub unsafe fn cast<Function: Copy>(self) -> Function {
        // SAFETY: The caller's promise.
        unsafe { std::mem::transmute_copy(&self.0) }
    }
}
