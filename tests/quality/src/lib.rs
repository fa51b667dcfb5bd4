//! Compiles one source through PTX and our driver, and natively as HIP, then runs both and compares
//! their results and their costs. `docs/performance.md` has the method.
//!
//! A [`Case`] is a file in `kernels`. A [`Toolchain`] compiles it both ways, a [`Bench`] runs it, and
//! a [`Report`] holds the outcome against the aims.

mod bench;
mod case;
mod chart;
mod code;
mod data;
mod native;
mod report;
mod toolchain;

pub use bench::Bench;
pub use case::Case;
pub use report::Report;
pub use toolchain::{Toolchain, Vendors};
