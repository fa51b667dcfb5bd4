//! Compiles the PTX that real CUDA software hands to a driver.
//!
//! Every kernel goes through our front end, and a seeded sample of each source through LLVM too.
//! Nothing is run.

mod checker;
pub mod gather;
mod tally;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::{Options, Report, progress};
use checker::Checker;
use gather::SOURCES;
use tally::Tally;

const SEED: u64 = 80;

/// How much of a source is looked at.
#[derive(Clone, Copy)]
struct Sample {
    modules: usize,
    /// The kernels that are compiled to code objects.
    kernels: usize,
}

impl Sample {
    const FULL: Self = Self {
        modules: usize::MAX,
        kernels: 200,
    };
    const QUICK: Self = Self {
        modules: 10,
        kernels: 10,
    };
}

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let sample = match options.quick {
        true => Sample::QUICK,
        false => Sample::FULL,
    };
    let checker = Checker::build(options.profile)?;
    let mut tallies = Vec::new();
    for source in SOURCES {
        let case = format!("corpus {}", source.name);
        if !report.wants(&case) {
            continue;
        }
        let (start, modules) = (Instant::now(), source.gather());
        let tally = modules.and_then(|modules| check(&checker, source.name, modules, sample));
        report.end_case(&case, start, || tallies.push_mut(tally?).verdict());
    }
    print!("{}", tally::table(&tallies));
    Ok(())
}

fn check(checker: &Checker, name: &str, modules: Vec<PathBuf>, sample: Sample) -> Result<Tally> {
    let mut tally = Tally::new(name);
    let modules = Vec::from_iter(shuffled(modules).take(sample.modules));
    let reports = progress::map(&format!("{name}: front end"), &modules, |module| {
        checker.front_end(module)
    })?;
    let mut kernels = Vec::new();
    for (module, report) in modules.iter().zip(reports) {
        tally.add_module(module, &report)?;
        kernels.extend(report.into_iter().flatten().map(|kernel| (module, kernel)));
    }

    // Shuffling comes first, so that the sample stays much the same as refusals come and go.
    let accepted = shuffled(kernels).filter(|(_, kernel)| kernel.refusal.is_none());
    let chosen = Vec::from_iter(accepted.take(sample.kernels));
    let outcomes = progress::map(&format!("{name}: LLVM"), &chosen, |(module, kernel)| {
        checker.compile(module, &kernel.name)
    })?;
    for ((module, _), outcome) in chosen.iter().zip(outcomes) {
        tally.add_compilation(module, &outcome);
    }
    Ok(tally)
}

fn shuffled<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    fastrand::Rng::with_seed(SEED).shuffle(&mut items);
    items.into_iter()
}
