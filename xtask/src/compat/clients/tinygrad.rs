//! tinygrad, with our own cases against NumPy.

use anyhow::Result;

use super::Suite;
use crate::install::clients::NUMPY;
use crate::install::nvidia::{CUDA_13, nvrtc};
use crate::install::pinned::{Pinned, Registry};

const TINYGRAD: Pinned = Pinned {
    name: "tinygrad",
    registry: Registry::PyPi,
    packages: &["tinygrad==0.14.0"],
    notice: None,
};

pub fn suite() -> Result<Suite> {
    let packages = vec![
        TINYGRAD.install()?,
        NUMPY.install()?,
        Suite::sources("numerics"),
    ];
    let variables = vec![
        (
            "CACHEDB",
            Suite::output("tinygrad")?.join("cache.db").into(),
        ),
        // For the header of halves.
        ("CUDA_PATH", CUDA_13.install()?.home().into()),
        ("LD_LIBRARY_PATH", nvrtc()?.into()),
    ];
    Ok(Suite {
        variables,
        ..Suite::new("tinygrad", packages)
    })
}
