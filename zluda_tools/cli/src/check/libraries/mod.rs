//! Which of NVIDIA's libraries some files need, by themselves or through other libraries.

mod catalogue;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet, VecDeque},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use serde::Serialize;
use zluda_jit::{Image, image::find_images, read_file};

use crate::folder::{holds_cuda_code, identity};
use crate::loader::{Binary, Search};
pub use catalogue::Role;
use catalogue::{Product, identify};

#[derive(Default)]
pub struct Needs {
    pub nvidia: Vec<Library>,
    /// Others' libraries that hold CUDA code, and are not among the files.
    pub unchecked: Vec<PathBuf>,
    /// Others' libraries that were not found.
    pub missing: Vec<String>,
}

/// One of NVIDIA's libraries, in all the versions that are asked for.
#[derive(Serialize)]
pub struct Library {
    pub product: &'static str,
    pub role: Role,
    pub names: BTreeSet<String>,
    pub linked_by: BTreeSet<String>,
    pub named_by: BTreeSet<String>,
    pub path: Option<String>,
    pub modules: Option<Census>,
}

#[derive(Serialize)]
pub struct Census {
    pub total: usize,
    pub with_ptx: usize,
}

impl Needs {
    pub fn of<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Self {
        // A pipe can be read only once, and that is kept for its kernels.
        let files = Vec::from_iter(files.map(PathBuf::as_path).filter(|it| it.is_file()));
        let mut survey = Survey {
            search: Search::new(&files),
            seen: files.iter().map(|it| identity(it)).collect(),
            due: files.iter().map(|it| Visit::input(it)).collect(),
            nvidia: BTreeMap::new(),
            unchecked: Vec::new(),
            missing: BTreeSet::new(),
        };
        while let Some(visit) = survey.due.pop_front() {
            survey.visit(visit);
        }
        Self {
            nvidia: survey.nvidia.into_values().collect(),
            unchecked: survey.unchecked,
            missing: survey.missing.into_iter().collect(),
        }
    }
}

/// A walk through the libraries, breadth first like the loader's.
struct Survey {
    search: Search,
    seen: HashSet<PathBuf>,
    due: VecDeque<Visit>,
    nvidia: BTreeMap<Product, Library>,
    unchecked: Vec<PathBuf>,
    missing: BTreeSet<String>,
}

struct Visit {
    path: PathBuf,
    is_input: bool,
    inherited_rpath: Vec<PathBuf>,
}

impl Visit {
    fn input(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            is_input: true,
            inherited_rpath: Vec::new(),
        }
    }
}

impl Survey {
    fn visit(&mut self, visit: Visit) {
        let path = &visit.path;
        let bytes = read_file(path).unwrap_or_default();
        let mut origin = identity(path);
        origin.pop();
        let Some(mut binary) = Binary::parse(&bytes, &origin) else {
            return;
        };
        binary.rpath.extend(visit.inherited_rpath);
        let user = path.file_name().unwrap_or_default().to_string_lossy();
        let is_nvidias = identify(&user).is_some();
        if !visit.is_input && !is_nvidias && holds_cuda_code(path, &bytes) {
            self.unchecked.push(identity(path));
        }
        drop(bytes);

        for name in &binary.linked {
            if let Some(library) = self.nvidia_library(name, &binary) {
                library.linked_by.insert(user.to_string());
            } else if let Some(path) = self.search.find(name, &binary) {
                self.plan_visit(&path, &binary);
            } else if !binary.is_for_windows {
                // Many of Windows's own libraries are no files.
                self.missing.insert(name.clone());
            }
        }
        // NVIDIA's libraries name many others, for profilers and the like.
        for name in binary.named.iter().filter(|_| !is_nvidias) {
            if !binary.linked.contains(name)
                && let Some(library) = self.nvidia_library(name, &binary)
            {
                library.named_by.insert(user.to_string());
            }
        }
    }

    fn plan_visit(&mut self, path: &Path, user: &Binary) {
        if self.seen.insert(identity(path)) {
            self.due.push_back(Visit {
                path: path.to_owned(),
                is_input: false,
                inherited_rpath: user.rpath.clone(),
            });
        }
    }

    /// Records a use, if the library is NVIDIA's.
    fn nvidia_library(&mut self, name: &str, user: &Binary) -> Option<&mut Library> {
        let product = identify(name)?;
        let role = product.role;
        let path = match role {
            Role::Replaced | Role::Unavailable => None,
            Role::Host | Role::Compiler | Role::Kernels => self.search.find(name, user),
        };
        if let Some(path) = &path {
            self.plan_visit(path, user);
        }
        let entry = self.nvidia.entry(product);
        let library = entry.or_insert_with_key(Library::unused);
        library.names.insert(name.to_owned());
        if let Some(path) = path.filter(|_| library.path.is_none()) {
            library.path = Some(identity(&path).display().to_string());
            library.modules = (role == Role::Kernels).then(|| census(&path)).flatten();
        }
        Some(library)
    }
}

impl Library {
    fn unused(product: &Product) -> Self {
        Self {
            product: product.name,
            role: product.role,
            names: BTreeSet::new(),
            linked_by: BTreeSet::new(),
            named_by: BTreeSet::new(),
            path: None,
            modules: None,
        }
    }
}

fn census(library: &Path) -> Option<Census> {
    let bytes = read_file(library).ok()?;
    let images = find_images(&bytes).ok()?;
    let with_ptx = images.par_iter().filter(|it| it.image.has_ptx()).count();
    // A device link can leave a module that has neither PTX nor kernels.
    let is_lost = |image: &Image| !image.has_ptx() && !image.machine_code_kernels().is_empty();
    let total = with_ptx + images.par_iter().filter(|it| is_lost(&it.image)).count();
    (total > 0).then_some(Census { total, with_ptx })
}
