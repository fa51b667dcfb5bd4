//! Linux: ROCm's folders, and the dynamic loader's settings.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::kfd::Host;
use crate::{
    info::report::Report,
    loader::{Binary, Search},
};

pub fn examine_kernel(report: &mut Report) -> Result<()> {
    Host::read(Path::new("/")).examine(report)
}

pub fn how_to_get_hip() -> String {
    if let Some(root) = newest_rocm_in(Path::new("/opt")) {
        return format!("set ROCM_PATH={}, which has one", root.display());
    }
    let install = "for an AMD GPU, install the HIP runtime of ROCm 6.1 or later";
    match Search::new(&[]).find("libamdhip64.so.5", &Binary::plain()) {
        Some(old) => format!("{install}; {} is too old", old.display()),
        None => install.into(),
    }
}

/// Among the folders such as `rocm-6.4.1`, to which `/opt/rocm` is normally a link.
fn newest_rocm_in(parent: &Path) -> Option<PathBuf> {
    let versioned = fs::read_dir(parent).ok()?.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let numbers = name
            .strip_prefix("rocm-")?
            .split('.')
            .map(str::parse::<u32>);
        let version = Vec::from_iter(numbers.map_while(Result::ok));
        let has_hip = entry
            .path()
            .join(format!("lib/libamdhip64.so.{}", version.first()?))
            .exists();
        (has_hip && (vec![6, 1]..vec![8]).contains(&version)).then(|| (version, entry.path()))
    });
    versioned.max().map(|(_, root)| root)
}

/// The first preloaded library that has the driver's name, and what lists it.
pub fn preloaded_driver() -> Option<(PathBuf, &'static str)> {
    const FILE: &str = "/etc/ld.so.preload";
    let lists = [
        (env::var("LD_PRELOAD").ok(), "LD_PRELOAD"),
        (fs::read_to_string(FILE).ok(), FILE),
    ];
    lists.into_iter().find_map(|(list, source)| {
        let list = list?;
        // A bare name is searched for like any other.
        let mut paths = list.split([':', ' ', '\t', '\n']);
        let is_driver = |path: &&str| {
            path.rsplit_once('/')
                .is_some_and(|(_, name)| name.starts_with("libcuda.so"))
        };
        Some((paths.find(is_driver)?.into(), source))
    })
}

pub fn how_to_come_first(our_folder: Option<&Path>) -> String {
    let our_folder = our_folder.unwrap_or(Path::new("our lib folder")).display();
    format!("start them with zluda_with, or put {our_folder} first in LD_LIBRARY_PATH")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_usable_rocm_is_suggested() {
        let opt = tempfile::tempdir().unwrap();
        let install = |version: &str| {
            let lib = opt.path().join(format!("rocm-{version}/lib"));
            fs::create_dir_all(&lib).unwrap();
            fs::write(lib.join(format!("libamdhip64.so.{}", &version[..1])), "").unwrap();
        };
        ["5.7.1", "6.0.2"].into_iter().for_each(install);
        fs::create_dir(opt.path().join("rocm-7.0.0")).unwrap();
        assert_eq!(newest_rocm_in(opt.path()), None);
        ["6.10.0", "6.2.4"].into_iter().for_each(install);
        assert_eq!(
            newest_rocm_in(opt.path()),
            Some(opt.path().join("rocm-6.10.0"))
        );
    }
}
