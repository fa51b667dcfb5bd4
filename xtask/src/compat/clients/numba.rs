//! numba-cuda's own tests, from its wheel.

use std::time::Duration;

use anyhow::Result;

use super::Suite;
use crate::install::clients::NUMBA;
use crate::install::pinned::{Pinned, Registry};

const TEST_PACKAGES: Pinned = Pinned {
    name: "numba-tests",
    registry: Registry::PyPi,
    packages: &[
        "filecheck==1.0.6",
        "cffi==2.1.1",
        "pycparser==3.12",
        "ml_dtypes==0.7.0",
    ],
    notice: None,
};

const ARGUMENTS: [&str; 9] = [
    "-pnumba_fixtures",
    // The tests import one another as `numba.cuda.tests`, and `numba` has no `__init__.py` here.
    "-oconsider_namespace_packages=true",
    "--assert=plain",
    // The folders that `numba.runtests numba.cuda.tests` takes.
    "nocuda",
    "cudasim",
    "cudadrv",
    "cudapy",
    "nrt",
    "doc_examples",
];

pub fn suite() -> Result<Suite> {
    // pytest finds a file's module by comparing paths, and its own have no links in them.
    let numba = NUMBA.install()?.canonicalize()?;
    let root = numba.join("numba_cuda/numba/cuda/tests");
    let packages = vec![numba, TEST_PACKAGES.install()?, Suite::sources("numba")];
    Ok(Suite {
        root,
        arguments: ARGUMENTS.map(Into::into).into(),
        time_limit: Duration::from_secs(600),
        quick_tests: 60,
        target: 97,
        ..Suite::new("numba", packages)
    })
}
