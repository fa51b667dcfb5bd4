//! `zluda cache`: shows and empties the cache of compiled kernels.

use std::io::Write;

use anyhow::{Context, Result, bail};
use zluda_jit::cache::{Cache, Settings, Usage};

#[derive(clap::Subcommand, Clone, Copy)]
pub enum Action {
    /// Show the cache's folder, size and limit
    Info,
    /// Remove all compiled kernels
    Clear,
}

pub fn run(action: Action, out: &mut impl Write) -> Result<()> {
    let (cache, disabled) = find()?;
    let folder = cache.folder().display();
    match action {
        Action::Info => {
            writeln!(out, "Folder   {folder}")?;
            match disabled {
                true => writeln!(out, "State    off, by CUDA_CACHE_DISABLE")?,
                false => writeln!(out, "State    on")?,
            }
            let Usage { entries, bytes } = cache.usage().with_context(|| unusable(&cache))?;
            writeln!(out, "Entries  {entries}")?;
            let [used, limit] = [bytes, cache.max_bytes()].map(size);
            writeln!(out, "Size     {used} of at most {limit}")?;
        }
        Action::Clear => {
            let Usage { entries, bytes } = cache.clear().with_context(|| unusable(&cache))?;
            let noun = if entries == 1 { "entry" } else { "entries" };
            writeln!(
                out,
                "Removed {entries} {noun} ({}) from {folder}",
                size(bytes)
            )?;
        }
    }
    Ok(())
}

/// The cache that the driver would use, and whether it is disabled.
pub fn find() -> Result<(Cache, bool)> {
    let settings = Settings::from_environment();
    if let Some(complaint) = settings.complaint {
        bail!(complaint);
    }
    let homeless = "this user has no folder for caches: set CUDA_CACHE_PATH";
    Ok((settings.cache.context(homeless)?, settings.disabled))
}

pub fn unusable(cache: &Cache) -> String {
    format!("cannot use the cache {}", cache.folder().display())
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
