//! How the cost of parsing, lowering and our passes grows when a module grows tenfold.
//!
//! Arguments choose shapes by name, and `SCALE` in the environment multiplies their sizes. Each kernel
//! is taken through the passes alone, as in the driver. With `COUNT=1`, instructions take the place of time.

mod control;
mod count;
mod shapes;

use std::{env, error::Error, mem};

use llvm_zluda::{OptLevel, Target};
use peak_alloc::PeakAlloc;
use ptx::{Outline, ir::Module, passes::Pipeline};

use shapes::{SHAPES, Shape};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const GROWTH: usize = 10;
const RUNS: usize = 7;
/// Some passes work only for a GPU with a matrix unit, and some only for waves of 64 lanes.
const TARGETS: [&str; 2] = ["gfx1100", "gfx90a"];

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
    let shapes = SHAPES.iter().filter(is_chosen);
    if let Some((size, runs)) = count::task() {
        for shape in shapes {
            let text = shape.module(size);
            (0..runs).try_for_each(|_| cost(shape, &text).map(drop))?;
        }
        Ok(())
    } else if env::var_os("COUNT").is_some() {
        print_counts(shapes, scale)
    } else {
        print_costs(shapes, scale)
    }
}

fn print_counts<'a>(
    shapes: impl Iterator<Item = &'a Shape>,
    scale: usize,
) -> Result<(), Box<dyn Error>> {
    println!("{:<22}{:>7}{:>14}", "Growth in", "From", "Instructions");
    for shape in shapes {
        let size = shape.size(scale);
        let ratio = count::instructions(shape, GROWTH * size)? / count::instructions(shape, size)?;
        println!("{:<22}{size:>7}{ratio:>14.1}", shape.name);
    }
    Ok(())
}

fn print_costs<'a>(
    shapes: impl Iterator<Item = &'a Shape>,
    scale: usize,
) -> Result<(), Box<dyn Error>> {
    println!(
        "{:<22}{:>7}{:>8}{:>8}{:>8}{:>8}{:>8}   Larger module",
        "Growth in", "From", "Parse", "Lower", "Passes", "All", "Memory"
    );
    for shape in shapes {
        let size = shape.size(scale);
        let [small, large] = best_costs(shape, [1, GROWTH].map(|n| shape.module(n * size)))?;
        print!("{:<22}{:>7}", shape.name, size);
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
fn best_costs(shape: &Shape, texts: [String; 2]) -> Result<[Cost; 2], Box<dyn Error>> {
    let mut bests = [cost(shape, &texts[0])?, cost(shape, &texts[1])?];
    for _ in 1..RUNS {
        for (best, text) in bests.iter_mut().zip(&texts) {
            for (best, seconds) in best.seconds.iter_mut().zip(cost(shape, text)?.seconds) {
                *best = best.min(seconds);
            }
        }
    }
    Ok(bests)
}

fn cost(shape: &Shape, text: &str) -> Result<Cost, Box<dyn Error>> {
    HEAP.reset_peak_usage();
    let (bytes_before, mut last) = (HEAP.current_usage(), thread_seconds());
    let mut lap = || {
        let start = mem::replace(&mut last, thread_seconds());
        last - start
    };

    let mut arena = ptx_parser::Arena::default();
    let parse = match shape.is_outlined {
        true => ptx_parser::parse_outline,
        false => ptx_parser::parse,
    };
    let parsed = parse(text.as_bytes(), &mut arena).into_result();
    let tree = parsed.map_err(|errors| errors[0].render("shape", text.as_bytes()))?;
    let parsing = lap();
    let mut module = ptx::lower(&tree)?;
    let lowering = lap();
    let kernels = module
        .functions
        .iter()
        .filter(|(_, it)| it.kernel.is_some());
    let kernels = Vec::from_iter(kernels.map(|(id, _)| id));
    if shape.is_outlined {
        let outline = Outline::link(module)?;
        for kernel in kernels {
            let unit = outline.with_kernels(&[kernel], |span| &text.as_bytes()[span.range()])?;
            run_passes(&unit.ok_or("the kernel needs the whole module")?)?;
        }
    } else {
        ptx::passes::prepare_program(&mut module)?;
        for kernel in kernels {
            run_passes(&module.with_kernels(&[kernel]))?;
        }
    }
    Ok(Cost {
        seconds: [parsing, lowering, lap()],
        peak_bytes: HEAP.peak_usage() - bytes_before,
    })
}

fn run_passes(unit: &Module) -> Result<(), Box<dyn Error>> {
    for target in TARGETS {
        let pipeline = Pipeline::new(OptLevel::Full).for_target(Target::find(target)?);
        pipeline.run(&mut unit.clone())?;
    }
    Ok(())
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
