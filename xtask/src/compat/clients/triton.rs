//! Triton, with our own kernels against NumPy, and without PyTorch.

use anyhow::Result;

use super::{Options, Report, Suite};
use crate::install::clients::{NUMPY, TRITON};

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let packages = vec![
        TRITON.install()?,
        NUMPY.install()?,
        Suite::sources("numerics"),
    ];
    let cache = Suite::output("triton")?.join("cache");
    let suite = Suite {
        variables: vec![("TRITON_CACHE_DIR", cache.into())],
        ..Suite::new("triton", packages)
    };
    suite.run(options, report)
}
