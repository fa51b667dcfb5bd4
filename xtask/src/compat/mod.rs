//! `cargo xtask compat`: suites that hold us against outside software, one file each.

mod grammar;
mod hip;
pub mod nvcc;
mod report;
mod verdicts;

use anyhow::Result;
use clap::ValueEnum;

use crate::dist::Profile;
use report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Run a sample of each long suite
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    profile: Profile,
}

#[derive(ValueEnum, Clone, Copy)]
enum Suite {
    /// The parser's test cases, judged by ptxas
    Grammar,
    /// Our bindings and code objects, against AMD's HIP library, headers and comgr
    Hip,
    /// The programs in tests/nvcc, built by nvcc 12.9 and 13.4
    Nvcc,
    /// Generated instructions, which we must accept and refuse as ptxas does
    Verdicts,
}

pub fn run(options: &Options) -> Result<()> {
    let suites = match &options.suites[..] {
        [] => Suite::value_variants(),
        chosen => chosen,
    };
    let mut report = Report::default();
    for suite in suites {
        let result = match suite {
            Suite::Grammar => grammar::run(&mut report),
            Suite::Hip => hip::run(options, &mut report),
            Suite::Nvcc => nvcc::run(options, &mut report),
            Suite::Verdicts => verdicts::run(&mut report),
        };
        report.setup(result);
    }
    report.finish()
}
