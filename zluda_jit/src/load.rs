//! How much of a module's PTX is read when it is loaded.

use std::sync::Arc;

use ptx::ir;

use crate::{
    Error,
    cache::{Cache, Key},
    program::Program,
    source::Source,
};

/// How much of its PTX a module's load must find valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checking {
    Whole,
    /// The bodies of a large module wait until a kernel reaches them, and fail only that kernel.
    AsUsed,
}

impl Checking {
    /// Up to this much PTX, a check of it all takes only milliseconds.
    pub const ALWAYS_WHOLE_BYTES: usize = 256 << 10;
}

/// How to load a module.
#[derive(Debug, Clone, Copy)]
pub struct LoadOptions<'a> {
    /// What messages call the PTX, unless the image names its source.
    pub name: &'a str,
    pub checking: Checking,
    pub cache: Option<&'a Cache>,
}

impl Default for LoadOptions<'_> {
    fn default() -> Self {
        Self {
            name: "<ptx>",
            checking: Checking::Whole,
            cache: None,
        }
    }
}

/// Reads no more of the units than the options demand. Also gives their declarations.
pub(crate) fn read(
    units: &[Arc<Source>],
    key: Key,
    options: LoadOptions,
) -> Result<(Program, ir::Module), Error> {
    let identity = key.low_bits();
    if units.iter().map(|unit| unit.text.len()).sum::<usize>() <= Checking::ALWAYS_WHOLE_BYTES {
        return Program::whole(units, identity);
    }
    let verdict = key.compiled_to("valid");
    let is_known_valid = || options.cache.is_some_and(|it| it.get(verdict).is_some());
    // If the outline fails, the whole has the last word: only it knows which imports are unused.
    if (options.checking == Checking::AsUsed || is_known_valid())
        && let Ok(outlined) = Program::outline(units, identity)
    {
        return Ok(outlined);
    }
    let whole = Program::whole(units, identity)?;
    if let Some(cache) = options.cache {
        let _ = cache.put(verdict, &[]);
    }
    Ok(whole)
}
