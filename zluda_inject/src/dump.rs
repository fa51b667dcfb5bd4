//! `--dump`: what the tracer must be told, checked before the program starts.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::{io, process};

use crate::error::Error;

#[derive(clap::Args)]
#[group(id = "dumping")]
pub struct Options {
    /// Log each call to the driver in this folder, and save each module's PTX there
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// With --dump, trace this driver library, such as NVIDIA's, and not ours
    #[arg(
        long,
        value_name = "FILE",
        requires = "dump",
        conflicts_with = "profile"
    )]
    driver: Option<PathBuf>,
}

/// The paths are absolute, since the program may change its working folder.
pub struct Dump {
    folder: PathBuf,
    pub other_driver: Option<PathBuf>,
}

impl Options {
    pub fn prepare(&self) -> Result<Option<Dump>, Error> {
        let Some(folder) = &self.dump else {
            return Ok(None);
        };
        let driver = |path| readable_file(path).map_err(|it| Error::OtherDriver(path.into(), it));
        Ok(Some(Dump {
            other_driver: self.driver.as_deref().map(driver).transpose()?,
            folder: writable_folder(folder).map_err(|it| Error::DumpFolder(folder.into(), it))?,
        }))
    }
}

impl Dump {
    /// What to add to the program's environment, given our driver's path.
    pub fn variables<'a>(&'a self, ours: &'a Path) -> [(&'static str, &'a Path); 2] {
        let driver = self.other_driver.as_deref().unwrap_or(ours);
        [
            ("ZLUDA_DUMP_DIR", &self.folder),
            ("ZLUDA_DUMP_DRIVER", driver),
        ]
    }
}

fn readable_file(path: &Path) -> io::Result<PathBuf> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    File::open(path)?;
    path::absolute(path)
}

/// Only a write tells: permissions say nothing of a read-only or full disk.
fn writable_folder(path: &Path) -> io::Result<PathBuf> {
    let folder = path::absolute(path)?;
    fs::create_dir_all(&folder)?;
    let probe = folder.join(format!("probe-{}.partial", process::id()));
    let written = zluda_files::write(&probe, " ");
    written.and(fs::remove_file(probe))?;
    Ok(folder)
}
