//! What a program or a shared library says about the libraries that it uses.

use std::path::{Path, PathBuf};

use memchr::memmem;
use object::{
    Object, ObjectKind, ObjectSection,
    elf::{DT_RPATH, DT_RUNPATH},
    read::elf::ElfFile64,
};

#[derive(Default)]
pub struct Binary {
    pub is_for_windows: bool,
    /// The libraries that the system loads with it.
    pub linked: Vec<String>,
    /// The names of libraries among its strings, which it may load as it runs.
    pub named: Vec<String>,
    /// Searched before `LD_LIBRARY_PATH`, also for the libraries of its libraries.
    pub rpath: Vec<PathBuf>,
    /// Searched after `LD_LIBRARY_PATH`. It switches every RPATH off.
    pub runpath: Vec<PathBuf>,
}

impl Binary {
    /// A program for this system that has no search path of its own.
    pub fn plain() -> Self {
        Self {
            is_for_windows: cfg!(windows),
            ..Self::default()
        }
    }

    /// `origin` is the folder that the file is in.
    pub fn parse(bytes: &[u8], origin: &Path) -> Option<Self> {
        let file = object::File::parse(bytes).ok()?;
        let (is_for_windows, strings, suffix, [rpath, runpath]) = match &file {
            _ if file.kind() == ObjectKind::Relocatable => return None,
            object::File::Elf64(elf) => (false, ".rodata", ".so", search_paths(elf, origin)),
            object::File::Pe64(_) => (true, ".rdata", ".dll", Default::default()),
            _ => return None,
        };
        let linked = file.import_libraries().into_iter().flatten();
        let linked = linked.map_while(Result::ok).map(|it| text(it.name()));
        let strings = file.section_by_name(strings).and_then(|it| it.data().ok());
        Some(Self {
            is_for_windows,
            linked: linked.collect(),
            named: file_names(strings.unwrap_or_default(), suffix),
            rpath,
            runpath,
        })
    }
}

fn search_paths(elf: &ElfFile64, origin: &Path) -> [Vec<PathBuf>; 2] {
    let folders = |tag| {
        let table = elf.elf_dynamic_table().ok()?;
        let list = table.string(table.iter().find(|it| it.tag == tag)?).ok()?;
        Some(zluda_files::search_path(list, origin))
    };
    match folders(DT_RUNPATH) {
        Some(runpath) => [Vec::new(), runpath],
        None => [folders(DT_RPATH).unwrap_or_default(), Vec::new()],
    }
}

/// The words in `strings` that hold `suffix`.
fn file_names(strings: &[u8], suffix: &str) -> Vec<String> {
    const LONGEST_NAME: usize = 255;
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let names = memmem::find_iter(strings, suffix).map(|at| {
        let before = strings[..at].iter().rev().take(LONGEST_NAME);
        let after = strings[at..].iter().take(LONGEST_NAME);
        let start = at - before.take_while(is_in_name).count();
        let end = at + after.take_while(is_in_name).count();
        // A sentence ends so, and a pattern such as `libx.so.%d`.
        text(&strings[start..end]).trim_end_matches('.').to_owned()
    });
    names.collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
