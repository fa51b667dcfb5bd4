//! Whether the cache of compiled kernels works.

use anyhow::Result;
use zluda_jit::cache::{Cache, CacheError, Settings, Usage};

use super::report::Report;
use crate::cache::size;

const CHOOSE_A_FOLDER: &str = "set CUDA_CACHE_PATH to a folder that you can write to";

pub fn examine(report: &mut Report) -> Result<()> {
    let settings = Settings::from_environment();
    if let Some(complaint) = settings.complaint {
        report.problem(complaint, "correct or unset it; 1073741824 is the default");
    }
    if settings.disabled {
        return report.row("Cache", "off, by CUDA_CACHE_DISABLE");
    }
    let Some(cache) = settings.cache else {
        let problem = "this user has no folder for caches, so each run compiles its kernels again";
        report.problem(problem, CHOOSE_A_FOLDER);
        return report.row("Cache", "none");
    };
    let folder = cache.folder().display();
    match usage_if_writable(&cache) {
        Ok(Usage { entries, bytes }) => {
            let [used, limit] = [bytes, cache.max_bytes()].map(size);
            let noun = if entries == 1 { "entry" } else { "entries" };
            report.row(
                "Cache",
                format!("{folder}, {entries} {noun}, {used} of at most {limit}"),
            )
        }
        Err(error) => {
            let remedy = match error {
                CacheError::NotPrivate => format!("delete that folder, or {CHOOSE_A_FOLDER}"),
                _ => CHOOSE_A_FOLDER.to_owned(),
            };
            report.problem(
                format!("no kernel can be stored in {folder}: {error}"),
                remedy,
            );
            report.row("Cache", format!("{folder}, which cannot be used"))
        }
    }
}

fn usage_if_writable(cache: &Cache) -> Result<Usage, CacheError> {
    cache.prepare()?;
    std::io::Write::write_all(&mut tempfile::tempfile_in(cache.folder())?, b" ")?;
    cache.usage()
}
