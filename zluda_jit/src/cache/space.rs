//! Keeps the cache within its bound, by evicting what was used longest ago.
//!
//! Listing the folder for each new entry would be slow. So a writer appends one byte to a tally for
//! each block that it takes, which needs no lock, and the tally's length is the cache's size. When
//! that passes the bound, the folder is listed and the tally corrected.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use zluda_files::without_size_signal;

use super::{CacheError, ENTRY_SUFFIX, PARTIAL_SUFFIX};

const TALLY: &str = "tally";
/// What a file takes on a disk is a multiple of this.
const BLOCK_BYTES: u64 = 4096;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Usage {
    pub entries: u64,
    /// In whole blocks, as the bound counts them.
    pub bytes: u64,
}

struct Stored {
    path: PathBuf,
    blocks: u64,
    last_use: SystemTime,
}

/// Makes room for a file of this size.
pub(super) fn reserve(folder: &Path, bytes: u64, max_bytes: u64) -> Result<(), CacheError> {
    let (blocks, max_blocks) = (bytes.div_ceil(BLOCK_BYTES), max_bytes / BLOCK_BYTES);
    if blocks > max_blocks {
        return Err(CacheError::TooLarge);
    }
    let path = folder.join(TALLY);
    let mut tally = File::options().create(true).append(true).open(&path)?;
    without_size_signal(|| tally.write_all(&vec![0; blocks as usize]))?;
    let counted = tally.metadata()?.len();
    // A tally that was empty may have been lost.
    if counted > max_blocks || counted == blocks {
        let used = evict(folder, blocks, max_blocks)?;
        without_size_signal(|| File::options().write(true).open(path)?.set_len(used))?;
    }
    Ok(())
}

/// Gives the blocks in use afterwards, with the `wanted` ones.
fn evict(folder: &Path, wanted: u64, max_blocks: u64) -> io::Result<u64> {
    let mut files = list(folder)?;
    let mut used = wanted + files.iter().map(|file| file.blocks).sum::<u64>();
    if used > max_blocks {
        // An eighth more than needed, so that the next writers need not list the folder again.
        let goal = max_blocks - max_blocks / 8;
        files.sort_by_key(|file| file.last_use);
        for file in files {
            if used > goal && remove(&file.path).is_ok() {
                used -= file.blocks;
            }
        }
    }
    Ok(used)
}

pub(super) fn usage(folder: &Path) -> io::Result<Usage> {
    Ok(total(&list(folder)?))
}

pub(super) fn clear(folder: &Path) -> io::Result<Usage> {
    let files = list(folder)?;
    files.iter().try_for_each(|file| remove(&file.path))?;
    remove(&folder.join(TALLY))?;
    Ok(total(&files))
}

fn total(files: &[Stored]) -> Usage {
    Usage {
        entries: files.len() as u64,
        bytes: files.iter().map(|file| file.blocks * BLOCK_BYTES).sum(),
    }
}

/// Our files, but for those that another process removes meanwhile.
fn list(folder: &Path) -> io::Result<Vec<Stored>> {
    let stored = |file: fs::DirEntry| {
        let name = file.file_name().into_string().ok()?;
        let is_ours = name.ends_with(ENTRY_SUFFIX) || name.ends_with(PARTIAL_SUFFIX);
        let metadata = file.metadata().ok().filter(|it| is_ours && !it.is_dir())?;
        Some(Stored {
            path: file.path(),
            blocks: metadata.len().div_ceil(BLOCK_BYTES),
            last_use: metadata.modified().ok()?,
        })
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(stored).collect())
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
