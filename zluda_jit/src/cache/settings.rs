//! CUDA's variables for its cache, which ours obeys.

use std::{env, path::PathBuf};

use super::{Cache, os};

const DEFAULT_MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone)]
pub struct Settings {
    /// None if the environment names no folder at all.
    pub cache: Option<Cache>,
    pub disabled: bool,
    /// Says why a value was ignored.
    pub complaint: Option<String>,
}

impl Settings {
    pub fn from_environment() -> Self {
        let value = |name| env::var_os(name).filter(|value| !value.is_empty());
        let text = |name| value(name).map(|value| value.to_string_lossy().trim().to_owned());

        let max_bytes = text("CUDA_CACHE_MAXSIZE").map_or(Ok(DEFAULT_MAX_BYTES), |text| {
            text.parse().map_err(|_| {
                format!("CUDA_CACHE_MAXSIZE is `{text}`, but must be a number of bytes")
            })
        });
        let limit = *max_bytes.as_ref().unwrap_or(&DEFAULT_MAX_BYTES);
        let parent = value("CUDA_CACHE_PATH").map(PathBuf::from);
        let parent = parent.or_else(os::user_cache_folder);
        Self {
            cache: parent.map(|parent| Cache::new(&parent, limit)),
            disabled: text("CUDA_CACHE_DISABLE").is_some_and(|text| text != "0"),
            complaint: max_bytes.err(),
        }
    }

    /// The cache that compilation is to use.
    pub fn into_active(self) -> Option<Cache> {
        self.cache.filter(|_| !self.disabled)
    }
}
