//! Looks for a library where the system's loader would, without running anything.

use std::{
    collections::BTreeSet,
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use object::{FileKind, ReadCache};

use super::binary::Binary;

/// Among other things, it holds the path of each library in the folders of `ld.so.conf`.
const LOADER_CACHE: &str = "/etc/ld.so.cache";
const DEFAULT_FOLDERS: [&str; 4] = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"];

pub struct Search {
    system: BTreeSet<PathBuf>,
    /// A package's own folders come last. Python's packages load libraries from them by path.
    beside_inputs: BTreeSet<PathBuf>,
}

impl Search {
    pub fn new(inputs: &[&Path]) -> Self {
        let cache = fs::read(LOADER_CACHE).unwrap_or_default();
        let strings = cache.split(|&byte| byte == 0).flat_map(str::from_utf8);
        let cached = strings.map(Path::new).filter(|path| path.has_root());
        let system = cached.filter_map(Path::parent);
        let system = system.chain(DEFAULT_FOLDERS.map(Path::new));
        let beside_inputs = inputs.iter().filter_map(|it| it.parent());
        Self {
            system: system.map(Path::to_owned).collect(),
            beside_inputs: beside_inputs.map(Path::to_owned).collect(),
        }
    }

    pub fn find(&self, name: &str, user: &Binary) -> Option<PathBuf> {
        let variable = |name| Vec::from_iter(env::var_os(name).iter().flat_map(env::split_paths));
        let first = |folders: &mut dyn Iterator<Item = &PathBuf>| {
            let mut paths = folders.map(|folder| folder.join(name));
            paths.find(|path| is_64_bit(path))
        };
        if user.is_for_windows {
            return first(&mut self.beside_inputs.iter().chain(&variable("PATH")));
        }
        let library_path = variable("LD_LIBRARY_PATH");
        let folders = user.rpath.iter().filter(|_| user.runpath.is_empty());
        let folders = folders.chain(&library_path).chain(&user.runpath);
        first(&mut folders.chain(&self.system).chain(&self.beside_inputs))
    }
}

/// The loader passes over a 32-bit library of the same name.
fn is_64_bit(path: &Path) -> bool {
    let kind = |file| FileKind::parse(&ReadCache::new(file));
    let is_right = |file| matches!(kind(file), Ok(FileKind::Elf64 | FileKind::Pe64));
    path.is_file() && File::open(path).is_ok_and(is_right)
}
