//! Triton, with our own kernels against NumPy, and without PyTorch.

use anyhow::Result;

use super::Suite;
use crate::install::clients::{NUMPY, TRITON};

pub fn suite() -> Result<Suite> {
    let packages = vec![
        TRITON.install()?,
        NUMPY.install()?,
        Suite::sources("numerics"),
    ];
    let cache = Suite::output("triton")?.join("cache");
    Ok(Suite {
        variables: vec![("TRITON_CACHE_DIR", cache.into())],
        ..Suite::new("triton", packages)
    })
}
