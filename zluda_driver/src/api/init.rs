//! Initialisation, the version, and the profiler's switches.

use super::prelude::*;
use crate::objects::driver;

pub fn cuInit(_: Anytime, flags: c_uint) -> Result {
    require_flags(flags, 0)?;
    Driver::init()
}

pub fn cuDriverGetVersion(_: Anytime, version: Out<c_int>) -> Result {
    version.finish(driver::VERSION)
}

/// This signals an attached profiler, and there never is one.
pub fn cuProfilerStart(_: Arc<Context>) -> Result {
    Ok(())
}

pub use cuProfilerStart as cuProfilerStop;
