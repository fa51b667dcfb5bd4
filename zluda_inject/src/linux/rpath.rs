//! The folders that a program tells the loader to search before `LD_LIBRARY_PATH`.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::elf::{DT_RPATH, DT_RUNPATH};
use object::read::elf::ElfFile64;
use object::{NativeEndian, ReadCache};

/// Whether a folder in the program's RPATH holds `library`. A script has no RPATH.
pub fn holds(program: &OsStr, library: &str) -> bool {
    let folders = locate(program).and_then(|program| folders(&program));
    folders.is_some_and(|folders| folders.iter().any(|folder| folder.join(library).exists()))
}

/// The file that `exec` will run.
fn locate(program: &OsStr) -> Option<PathBuf> {
    let candidates = match program.as_bytes().contains(&b'/') {
        true => vec![PathBuf::from(program)],
        false => Vec::from_iter(env::split_paths(&env::var_os("PATH")?).map(|it| it.join(program))),
    };
    candidates
        .iter()
        .find(|it| it.is_file())?
        .canonicalize()
        .ok()
}

fn folders(program: &Path) -> Option<Vec<PathBuf>> {
    let file = ReadCache::new(File::open(program).ok()?);
    let elf = ElfFile64::<NativeEndian, _>::parse(&file).ok()?;
    let table = elf.elf_dynamic_table().ok()?;
    let entry = |tag| table.iter().find(|entry| entry.tag == tag);
    // A RUNPATH, which comes after LD_LIBRARY_PATH, switches the RPATH off.
    if entry(DT_RUNPATH).is_some() {
        return None;
    }
    let rpath = table.string(entry(DT_RPATH)?).ok()?;
    Some(zluda_files::search_path(rpath, program.parent()?))
}
