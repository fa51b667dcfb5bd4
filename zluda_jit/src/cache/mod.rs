//! The disk cache: one checksummed file for each key, shared by any number of processes.
//!
//! It takes no lock, so a process that is stopped or killed holds up no other. A file appears
//! whole, by a rename, and one that fails any check counts as absent. `docs/cache.md` is the manual.

pub mod entry;
mod key;
mod os;
mod settings;
mod space;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

pub use key::Key;
pub use settings::Settings;
pub use space::Usage;

/// Our own folder inside the chosen one, which NVIDIA's driver or other programs may use too.
const FOLDER: &str = "zluda";
const ENTRY_SUFFIX: &str = ".entry";
/// Of a file that is still being written, or whose writer was killed.
const PARTIAL_SUFFIX: &str = ".partial";

#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum CacheError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it belongs to another user, or others can write to it")]
    NotPrivate,
    #[error("the entry is larger than CUDA_CACHE_MAXSIZE")]
    TooLarge,
    #[error("the entry is larger than the limit of {} bytes", entry::MAX_BYTES)]
    PastLimit,
}

impl Cache {
    /// Keeps at most `max_bytes` in a folder of its own inside `parent`. Touches nothing yet.
    pub fn new(parent: &Path, max_bytes: u64) -> Self {
        let folder = parent.join(FOLDER);
        Self {
            // The program may change its directory later.
            folder: std::path::absolute(&folder).unwrap_or(folder),
            max_bytes,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Makes the folder if it is missing, and says why it cannot be trusted.
    pub fn prepare(&self) -> Result<(), CacheError> {
        os::create_private_folder(&self.folder)?;
        self.check_privacy()
    }

    pub fn usage(&self) -> Result<Usage, CacheError> {
        self.if_present(|| space::usage(&self.folder))
    }

    /// Removes the entries of all builds, and no other file. Gives what was removed.
    pub fn clear(&self) -> Result<Usage, CacheError> {
        self.if_present(|| space::clear(&self.folder))
    }

    pub(crate) fn get(&self, key: Key) -> Option<Vec<u8>> {
        self.check_privacy().ok()?;
        let path = self.path_of(key);
        // Opening a pipe would block, and a huge file is none of ours.
        let metadata = fs::metadata(&path).ok()?;
        if !metadata.is_file() || metadata.len() > entry::MAX_BYTES {
            return None;
        }
        let Some(contents) = entry::unpack(key, fs::read(&path).ok()?) else {
            log::info!("ignoring {}, which is damaged", path.display());
            return None;
        };
        // Eviction goes by this time. A read-only cache evicts nothing, and so does not need it.
        let file = File::options().write(true).open(&path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(contents)
    }

    /// A failure costs only a later compilation, so it is logged here and callers may ignore it.
    pub(crate) fn put(&self, key: Key, contents: &[u8]) -> Result<(), CacheError> {
        self.write(key, contents).inspect_err(|error| {
            let level = match error {
                CacheError::NotPrivate => log::Level::Warn,
                _ => log::Level::Info,
            };
            let folder = self.folder.display();
            log::log!(level, "cannot write to the cache {folder}: {error}");
        })
    }

    fn write(&self, key: Key, contents: &[u8]) -> Result<(), CacheError> {
        let bytes = entry::pack(key, contents);
        if bytes.len() as u64 > entry::MAX_BYTES {
            return Err(CacheError::PastLimit);
        }
        self.prepare()?;
        space::reserve(&self.folder, bytes.len() as u64, self.max_bytes)?;
        let mut file = tempfile::Builder::new()
            .suffix(PARTIAL_SUFFIX)
            .tempfile_in(&self.folder)?;
        // Not synced: what a power cut leaves behind fails its checksum.
        zluda_files::without_size_signal(|| file.write_all(&bytes))?;
        // The kernel's own stamp is coarser than the clock that `get` reads.
        let _ = file.as_file().set_modified(SystemTime::now());
        file.persist(self.path_of(key)).map_err(io::Error::from)?;
        Ok(())
    }

    pub(crate) fn path_of(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{key}{ENTRY_SUFFIX}"))
    }

    /// An entry is code that will run, so nobody else may have been able to write it.
    fn check_privacy(&self) -> Result<(), CacheError> {
        match os::is_private(&self.folder)? {
            true => Ok(()),
            false => Err(CacheError::NotPrivate),
        }
    }

    fn if_present(&self, action: impl FnOnce() -> io::Result<Usage>) -> Result<Usage, CacheError> {
        if !self.folder.try_exists()? {
            return Ok(Usage::default());
        }
        self.check_privacy()?;
        Ok(action()?)
    }
}
