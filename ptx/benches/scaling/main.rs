//! How the cost of parsing, lowering and our passes grows when a module grows tenfold.
//!
//! Arguments choose shapes by name, and `SCALE` in the environment multiplies their sizes. Each kernel is taken through the passes alone, as in the driver.

mod shapes;

use std::{env, error::Error, mem};

use llvm_zluda::OptLevel;
use peak_alloc::PeakAlloc;
use ptx::passes::Pipeline;

use shapes::{SHAPES, Shape};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const GROWTH: usize = 10;
const RUNS: usize = 7;

#[derive(Clone, Copy)]
struct Cost {
    /// Of parsing, lowering and the passes.
    seconds: [f64; 3],
    peak_bytes: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    keep_freed_memory();
    // Cargo adds `--bench`.
    let names: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let scale: usize = env::var("SCALE").map_or(Ok(1), |text| text.parse())?;
    let is_chosen = |shape: &&Shape| names.is_empty() || names.iter().any(|it| it == shape.name);
    println!(
        "{:<20}{:>7}{:>8}{:>8}{:>8}{:>8}{:>8}   Larger module",
        "Growth in", "From", "Parse", "Lower", "Passes", "All", "Memory"
    );
    for shape in SHAPES.iter().filter(is_chosen) {
        let size = scale * shape.size;
        let [small, large] = best_costs([1, GROWTH].map(|n| shape.module(n * size)))?;
        print!("{:<20}{:>7}", shape.name, size);
        for (large, small) in large.seconds.iter().zip(small.seconds) {
            print!("{:>8.1}", large / small);
        }
        let total = |cost: Cost| cost.seconds.iter().sum::<f64>();
        println!(
            "{:>8.1}{:>8.1}{:>7.0} ms{:>4.0} MB",
            total(large) / total(small),
            large.peak_bytes as f64 / small.peak_bytes as f64,
            total(large) * 1e3,
            large.peak_bytes as f64 / 1e6,
        );
    }
    Ok(())
}

/// The modules take turns, so that a slow spell of the machine meets both, and neither finds its
/// data still in the processor's caches.
fn best_costs(texts: [String; 2]) -> Result<[Cost; 2], Box<dyn Error>> {
    let mut bests = [cost(&texts[0])?, cost(&texts[1])?];
    for _ in 1..RUNS {
        for (best, text) in bests.iter_mut().zip(&texts) {
            for (best, seconds) in best.seconds.iter_mut().zip(cost(text)?.seconds) {
                *best = best.min(seconds);
            }
        }
    }
    Ok(bests)
}

fn cost(text: &str) -> Result<Cost, Box<dyn Error>> {
    HEAP.reset_peak_usage();
    let (bytes_before, mut last) = (HEAP.current_usage(), thread_seconds());
    let mut lap = || {
        let start = mem::replace(&mut last, thread_seconds());
        last - start
    };

    let mut arena = ptx_parser::Arena::default();
    let parsed = ptx_parser::parse(text.as_bytes(), &mut arena).into_result();
    let tree = parsed.map_err(|errors| errors[0].render("shape", text.as_bytes()))?;
    let parsing = lap();
    let mut module = ptx::lower(&tree)?;
    let lowering = lap();
    ptx::passes::prepare_program(&mut module)?;
    let pipeline = Pipeline::new(OptLevel::Full);
    for (id, function) in module.functions.iter() {
        if function.kernel.is_some() {
            pipeline.run(&mut module.with_kernels(&[id]))?;
        }
    }
    Ok(Cost {
        seconds: [parsing, lowering, lap()],
        peak_bytes: HEAP.peak_usage() - bytes_before,
    })
}

/// glibc reuses small blocks, but returns large ones to the system. Then only the larger module
/// would pay for page faults in every run.
fn keep_freed_memory() {
    // SAFETY: these only tune the allocator, and there is no other thread.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
}

/// Processor time, to which other programs add far less than to the time on the clock.
fn thread_seconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
