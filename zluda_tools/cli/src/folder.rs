//! Finds, among all the files in a folder, those that can have to do with CUDA.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use memchr::memmem;
use walkdir::WalkDir;
use zluda_jit::image::find_images;

const FAT_BINARY: &[u8] = b"\x50\xed\x55\xba\x01\x00";
/// How 64-bit ELF files, Windows programs, archives and fat binaries begin.
const BINARIES: [&[u8]; 4] = [b"\x7fELF\x02", b"MZ", b"!<arch>", FAT_BINARY];

/// The binaries and PTX files at any depth, sorted, each once however many links lead to it. What
/// cannot be read is listed too, so that it is reported. Links to folders are not followed.
pub fn candidates(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.filter_map(|entry| match entry {
        Ok(entry) => is_candidate(entry.path()).then(|| entry.into_path()),
        Err(error) => error.path().map(Path::to_owned),
    });
    let (links, mut files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_symlink());
    let mut seen: HashSet<_> = files.iter().map(|path| identity(path)).collect();
    files.extend(links.into_iter().filter(|it| seen.insert(identity(it))));
    files.sort();
    files
}

/// The same for all paths to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn is_candidate(path: &Path) -> bool {
    let is_binary = || -> io::Result<_> {
        let mut start = Vec::new();
        File::open(path)?.take(8).read_to_end(&mut start)?;
        Ok(BINARIES.iter().any(|magic| start.starts_with(magic)))
    };
    path.is_file() && (is_named_as_ptx(path) || is_binary().unwrap_or(true))
}

fn is_named_as_ptx(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("ptx"))
}

/// Whether a file that nobody named holds CUDA code, sound or not.
pub fn holds_cuda_code(path: &Path, bytes: &[u8]) -> bool {
    match find_images(bytes).as_deref() {
        Ok([]) => false,
        Ok([found]) if found.image.is_text() => is_named_as_ptx(path),
        Ok(_) => true,
        Err(_) => memmem::find(bytes, FAT_BINARY).is_some(),
    }
}
