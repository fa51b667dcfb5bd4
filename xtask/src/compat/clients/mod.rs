//! Real CUDA software, run unmodified under `zluda_with` and judged by pytest.
//!
//! Each client has a file here that installs it and fills in a [`Suite`], and a folder in
//! `tests/clients` for its known failures and for tests of ours.

pub mod cccl;
pub mod cuda_python;
pub mod cupy;
pub mod hashcat;
mod journal;
mod known;
pub mod llama_cpp;
pub mod numba;
pub mod nvml;
pub mod pycuda;
mod suite;
mod supervisor;
pub mod tinygrad;
pub mod triton;
mod verdict;
pub mod warp;

use super::{Options, Report};
use suite::Suite;

#[derive(clap::Args)]
#[command(next_help_heading = "For clients")]
pub struct Rerun {
    /// Start anew, where an unfinished run would be resumed
    #[arg(long)]
    restart: bool,
    /// Keep the last run's results, and repeat only its unexpected failures
    #[arg(long, conflicts_with = "restart")]
    failed: bool,
    /// Multiply each test's time limit, for a slow or busy machine
    #[arg(long, value_name = "FACTOR", default_value_t = 1)]
    patience: u32,
}
