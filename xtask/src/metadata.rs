//! What cargo knows of the crates in our lock file.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::process::Run;
use crate::workspace::cargo;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
}

#[derive(Deserialize)]
pub struct Crate {
    pub name: String,
    pub version: String,
    pub license: Option<String>,
    pub repository: Option<String>,
    /// None for our own.
    pub source: Option<String>,
    pub manifest_path: PathBuf,
}

/// Those that a build for this system can use.
pub fn crates() -> Result<Vec<Crate>> {
    let mut metadata = cargo(&["metadata", "--locked", "--format-version=1"]);
    let metadata = metadata.arg("--filter-platform=host-tuple").read()?;
    Ok(serde_json::from_str::<Metadata>(&metadata)?.packages)
}
