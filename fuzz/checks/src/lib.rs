//! What must hold of each parser on any input, and the inputs to start from.
//!
//! libFuzzer calls these checks through `fuzz/targets`, and the seeded tests of this crate call them
//! on mutants of the same seeds. A check panics on a finding.

mod mutate;
mod patterns;
mod samples;
pub mod targets;

use std::{env, fs, path::Path, sync::Mutex};

use peak_alloc::PeakAlloc;

/// The most memory that one input may take. Without a sanitizer, libFuzzer sees no allocations.
const MAX_MEMORY: usize = 200 << 20;
/// Names the folder that a fuzzer writes its seeds to, before it reads its corpus.
const SEED_FOLDER: &str = "ZLUDA_FUZZ_SEEDS";

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;
/// The process has one peak, so tests take turns. A finding poisons the lock, which still works.
static MEASURING: Mutex<()> = Mutex::new(());

pub struct Target {
    /// Says whether the parser took the input.
    check: fn(&[u8]) -> bool,
    /// Inputs that it takes.
    pub seeds: fn() -> Vec<Vec<u8>>,
    mutate: fn(&mut Vec<u8>, &mut fastrand::Rng),
}

impl Target {
    /// Panics on a finding, and otherwise says whether the parser took the input.
    pub fn run(&self, input: &[u8]) -> bool {
        let _turn = MEASURING.lock();
        let before = MEMORY.current_usage();
        MEMORY.reset_peak_usage();
        let is_taken = (self.check)(input);
        let used = MEMORY.peak_usage().saturating_sub(before);
        assert!(used <= MAX_MEMORY, "it took {used} bytes of memory");
        is_taken
    }

    /// `input` with a few changes, which depend only on `seed`.
    pub fn mutant(&self, input: &[u8], seed: u64) -> Vec<u8> {
        let (mut mutant, mut random) = (input.to_vec(), fastrand::Rng::with_seed(seed));
        for _ in 0..random.u8(1..=3) {
            (self.mutate)(&mut mutant, &mut random);
        }
        mutant
    }

    /// Writes the seeds for libFuzzer, if a folder is named for them.
    pub fn sow(&self) {
        if let Some(folder) = env::var_os(SEED_FOLDER) {
            for (number, seed) in (self.seeds)().iter().enumerate() {
                fs::write(Path::new(&folder).join(number.to_string()), seed).unwrap();
            }
        }
    }
}
