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
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            best = best.min(look_up(&addresses)?);
        }
        println!(
            "{count:>7} allocations: {:>4} ns",
            (best / LOOKUPS).as_nanos()
        );
        costs.push(best);
    }
    println!("ratio: {:.2}", costs[1].div_duration_f64(costs[0]));
    Ok(())
}

/// Asks about the inside of allocations that are drawn at random from all of them.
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
