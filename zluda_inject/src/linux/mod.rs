//! On Linux the dynamic loader does the work: we set its variables and become the program.

mod child;
mod rpath;

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub use child::wait_for;

use crate::dump::Dump;
use crate::error::Error;
use crate::keep_ptx;

const DRIVER: &str = "libcuda.so.1";
/// In `lib`, this holds links to the tracer under the driver's names.
const TRACER_FOLDER: &str = "dump";
const KEEP_PTX: &str = "libzluda_keep_ptx.so";

/// A variable that holds a list of paths. The loader knows no way to escape a separator.
struct PathList {
    variable: &'static str,
    separators: &'static [char],
}

const LIBRARY_PATH: PathList = PathList {
    variable: "LD_LIBRARY_PATH",
    separators: &[':', ';'],
};

const PRELOAD: PathList = PathList {
    variable: "LD_PRELOAD",
    separators: &[':', ' '],
};

const AUDIT: PathList = PathList {
    variable: "LD_AUDIT",
    separators: &[':'],
};

const TUNABLES: PathList = PathList {
    variable: "GLIBC_TUNABLES",
    separators: &[':'],
};

/// With an auditor, glibc sizes static thread-local storage before it has seen the program's
/// libraries, so jemalloc and its like must fit in the reserve. That comes out of each thread's
/// stack, and a larger one would leave no room in the smallest.
const STATIC_TLS_RESERVE: &str = "glibc.rtld.optional_static_tls=8192";

/// Returns only on failure. The program takes over our process, with its id, streams and signals.
pub fn run(
    program: &OsStr,
    arguments: &[OsString],
    dump: Option<&Dump>,
) -> Result<ExitCode, Error> {
    let libraries = library_folder()?;
    let mut driver = driver_in(&libraries)?;
    let mut command = Command::new(program);
    // Another vendor's driver comes with its own NVML.
    if dump.is_none_or(|dump| dump.other_driver.is_none()) {
        LIBRARY_PATH.prepend(&libraries, &mut command)?;
    }
    if let Some(dump) = dump {
        command.envs(dump.variables(&driver));
        let folder = libraries.join(TRACER_FOLDER);
        driver = driver_in(&folder)?;
        LIBRARY_PATH.prepend(&folder, &mut command)?;
    }
    // An RPATH comes before LD_LIBRARY_PATH, and only a library that is already loaded beats it.
    // Preloading is kept for that case, as it puts the driver into every descendant process.
    if rpath::holds(program, DRIVER) {
        PRELOAD.prepend(&driver, &mut command)?;
    }
    command.envs(keep_ptx::variables());
    let auditor = libraries.join(KEEP_PTX);
    // The loader would load it once for each mention, and has room for few.
    if keep_ptx::is_wanted() && auditor.is_file() && !AUDIT.holds(&auditor) {
        AUDIT.prepend(&auditor, &mut command)?;
        // Of two values, glibc takes the later, which is the user's.
        TUNABLES.prepend(STATIC_TLS_RESERVE.as_ref(), &mut command)?;
    }
    Err(Error::Start(program.into(), command.args(arguments).exec()))
}

fn driver_in(folder: &Path) -> Result<PathBuf, Error> {
    let driver = folder.join(DRIVER);
    match driver.is_file() {
        true => Ok(driver),
        false => Err(Error::MissingLibrary(driver)),
    }
}

/// The `lib` beside our `bin`, or our own folder in it if others share it. Links
/// to this program are followed.
fn library_folder() -> Result<PathBuf, Error> {
    let mut folder = env::current_exe().map_err(Error::OwnPath)?;
    folder.pop();
    folder.pop();
    let own = folder.join("lib/zluda");
    Ok(if own.is_dir() {
        own
    } else {
        folder.join("lib")
    })
}

impl PathList {
    fn holds(&self, path: &Path) -> bool {
        env::var_os(self.variable).is_some_and(|list| env::split_paths(&list).any(|it| it == path))
    }

    fn prepend(&self, path: &Path, command: &mut Command) -> Result<(), Error> {
        let text = path.to_string_lossy();
        if let Some(&separator) = self.separators.iter().find(|&&it| text.contains(it)) {
            return Err(Error::Separator {
                variable: self.variable,
                path: path.to_owned(),
                separator,
            });
        }
        let mut list = path.as_os_str().to_owned();
        let rest = match command.get_envs().find(|(name, _)| *name == self.variable) {
            Some((_, value)) => value.map(OsStr::to_owned),
            None => env::var_os(self.variable),
        };
        // An empty entry would mean the working folder.
        if let Some(rest) = rest.filter(|rest| !rest.is_empty()) {
            list.push(":");
            list.push(rest);
        }
        command.env(self.variable, list);
        Ok(())
    }
}
