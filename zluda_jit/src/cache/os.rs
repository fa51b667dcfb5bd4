//! Where each operating system keeps a user's caches, and how a folder is kept private.

use std::{env, path::PathBuf};

#[cfg(unix)]
pub(super) use unix::*;
#[cfg(windows)]
pub(super) use windows::*;

fn folder_named_by(variable: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os(variable)?);
    folder.is_absolute().then_some(folder)
}

#[cfg(unix)]
mod unix {
    use std::{
        fs::{self, DirBuilder, Permissions},
        io,
        os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        path::{Path, PathBuf},
    };

    const OWNER: u32 = 0o700;
    const OTHERS_WRITE: u32 = 0o022;
    const OTHERS_READ: u32 = 0o055;

    pub fn user_cache_folder() -> Option<PathBuf> {
        let in_home = || Some(home_folder()?.join(".cache"));
        super::folder_named_by("XDG_CACHE_HOME").or_else(in_home)
    }

    fn home_folder() -> Option<PathBuf> {
        std::env::home_dir().filter(|home| home.is_absolute())
    }

    /// A folder that is there, as after a copy, is closed to readers.
    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(OWNER).create(folder)?;
        let mode = fs::metadata(folder)?.mode();
        if mode & OTHERS_READ != 0 && is_private(folder)? {
            fs::set_permissions(folder, Permissions::from_mode(mode & OWNER))?;
        }
        Ok(())
    }

    pub fn is_private(folder: &Path) -> io::Result<bool> {
        // SAFETY: `geteuid` has no preconditions.
        let user = unsafe { libc::geteuid() };
        // Another user's link could be turned elsewhere after this check.
        let (link, target) = (fs::symlink_metadata(folder)?, fs::metadata(folder)?);
        Ok(link.uid() == user && target.uid() == user && target.mode() & OTHERS_WRITE == 0)
    }
}

/// A folder inherits its parent's access list, which for `%LOCALAPPDATA%` admits no other user.
#[cfg(windows)]
mod windows {
    use std::{
        fs, io,
        path::{Path, PathBuf},
    };

    pub fn user_cache_folder() -> Option<PathBuf> {
        super::folder_named_by("LOCALAPPDATA")
    }

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    pub fn is_private(folder: &Path) -> io::Result<bool> {
        Ok(fs::metadata(folder)?.is_dir())
    }
}
