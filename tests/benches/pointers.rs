//! What it costs to find a pointer's allocation among few allocations, and among many.

use std::hint::black_box;
use std::time::{Duration, Instant};

use zluda_tests::api::*;
use zluda_tests::{Check, Context, Result, output};

const COUNTS: [usize; 2] = [100, 100_000];
const LOOKUPS: u32 = 200_000;
const RUNS: usize = 7;

fn main() -> Result {
    let _context = Context::new()?;
    let (mut addresses, mut costs) = (Vec::new(), Vec::new());
    for count in COUNTS {
        while addresses.len() < count {
            // SAFETY: The pointer is to a local.
            addresses.push(output(|address| unsafe { cuMemAlloc_v2(address, 64) })?);
        }
        let in_use = Vec::from_iter(addresses.iter().copied().step_by(count / COUNTS[0]));
        costs.push([best_nanoseconds(&in_use)?, best_nanoseconds(&addresses)?]);
    }
    println!(
        "ns for each look-up {:>9}{:>9}    ratio",
        COUNTS[0], COUNTS[1]
    );
    for (index, name) in ["100 in use", "all in use"].iter().enumerate() {
        let (few, many) = (costs[0][index], costs[1][index]);
        println!("{name:<20}{few:>9.0}{many:>9.0}{:>9.2}", many / few);
    }
    Ok(())
}

fn best_nanoseconds(addresses: &[CUdeviceptr]) -> Result<f64> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        best = best.min(look_up(addresses)?);
    }
    Ok(best.as_secs_f64() * 1e9 / f64::from(LOOKUPS))
}

/// Asks about the inside of allocations that are drawn at random from these.
fn look_up(addresses: &[CUdeviceptr]) -> Result<Duration> {
    let mut random = fastrand::Rng::with_seed(1);
    let pointers = (0..LOOKUPS).map(|_| addresses[random.usize(..addresses.len())] + 8);
    let (pointers, mut start) = (Vec::from_iter(pointers), 0_u64);
    let began = Instant::now();
    for pointer in pointers {
        let attribute = CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
        // SAFETY: This attribute is an address.
        unsafe { cuPointerGetAttribute((&raw mut start).cast(), attribute, pointer) }.check()?;
        assert_eq!(black_box(start), pointer - 8);
    }
    Ok(began.elapsed())
}
