//! NVIDIA Warp's own tests on the CUDA device, for a fixed sample of its modules.

use std::time::Duration;

use anyhow::Result;

use super::Suite;
use crate::install::clients::WARP;
use crate::install::pinned::{Pinned, Registry};

const NAME: &str = "warp";

/// Without it, the tests that read meshes skip.
const USD: Pinned = Pinned {
    name: "usd",
    registry: Registry::PyPi,
    packages: &["usd-core==26.11"],
    notice: None,
};

pub fn suite() -> Result<Suite> {
    let packages = WARP.install()?;
    // NVRTC takes most of a first run, and its output does not depend on us.
    let warps_cache = Suite::output(NAME)?.join("ptx");
    Ok(Suite {
        root: packages.join("warp/tests"),
        // A kernel reports a wrong value by printing it. If pytest captured that, the test would pass.
        arguments: ["-pwarp_sample", "--assert=plain", "--capture=no"]
            .map(Into::into)
            .into(),
        variables: vec![("WARP_CACHE_PATH", warps_cache.into())],
        // A module's first test waits for NVRTC.
        time_limit: Duration::from_secs(900),
        quick_tests: 50,
        target: 90,
        ..Suite::new(NAME, vec![packages, USD.install()?, Suite::sources(NAME)])
    })
}
