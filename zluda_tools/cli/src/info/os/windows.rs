//! Windows: HIP comes with the graphics driver, and nothing is preloaded.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::info::report::Report;

/// Any user may use a GPU.
pub fn examine_kernel(_: &mut Report) -> Result<()> {
    Ok(())
}

pub fn how_to_get_hip() -> String {
    "for an AMD GPU, install AMD's latest graphics driver, or the HIP SDK 6.1 or later".into()
}

pub fn preloaded_driver() -> Option<(PathBuf, &'static str)> {
    None
}

pub fn how_to_come_first(_our_folder: Option<&Path>) -> String {
    "start them with zluda_with.exe".into()
}
