//! Wave-instructions for each second of processor time, which makes it a figure for one core.

#[macro_use]
#[allow(dead_code)]
#[path = "../tests/support/mod.rs"]
mod support;

use hip_sys::sim::{COUNTERS, CountersFn};
use libloading::Library;
use support::{Array, Launch, Module};

const RUNS: usize = 7;
const BLOCK: u32 = 256;

fn main() {
    let module = Module::load(support::compile("benches/kernels.c", &["-O2"]));
    compute(module);
    product(module);
    add(module);
}

fn compute(module: Module) {
    const THREADS: u32 = 16 * BLOCK;
    const ROUNDS: u32 = 10_000;
    let out = Array::<f32>::zeroed(THREADS as usize);
    let launch = module.kernel("compute").shaped(THREADS / BLOCK, BLOCK);
    measure("compute loop", launch, &[out.address(), ROUNDS.into()]);

    let expected = (1..=THREADS).map(|mut state| {
        (0..ROUNDS).fold(0.0, |sum: f32, _| {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            let x = (state >> 8) as f32 / (1 << 24) as f32;
            x.mul_add(x, if x < 0.5 { sum } else { sum * 0.5 })
        })
    });
    assert!(expected.eq(out.read()));
}

fn product(module: Module) {
    const N: usize = 384;
    let (a, b) = (numbers(N * N, 7), numbers(N * N, 11));
    let arrays = [Array::zeroed(N * N), Array::new(&a), Array::new(&b)];
    let [c_at, a_at, b_at] = arrays.each_ref().map(Array::address);
    let launch = module
        .kernel("product")
        .shaped((N * N) as u32 / BLOCK, BLOCK);
    measure(
        "tiled matrix product",
        launch,
        &[c_at, a_at, b_at, N as u64],
    );

    let element = |at: usize| {
        (0..N)
            .map(|k| a[at / N * N + k] * b[k * N + at % N])
            .sum::<f32>()
    };
    assert!((0..N * N).map(element).eq(arrays[0].read()));
}

fn add(module: Module) {
    const COUNT: usize = 1 << 23;
    let (a, b) = (numbers(COUNT, 7), numbers(COUNT, 11));
    let arrays = [Array::zeroed(COUNT), Array::new(&a), Array::new(&b)];
    let launch = module.kernel("add").shaped(COUNT as u32 / BLOCK, BLOCK);
    measure(
        "vector addition",
        launch,
        &arrays.each_ref().map(Array::address),
    );
    assert!(a.iter().zip(&b).map(|(a, b)| a + b).eq(arrays[0].read()));
}

/// Small integers, so that every sum is exact.
fn numbers(count: usize, period: usize) -> Vec<f32> {
    (0..count).map(|index| (index % period) as f32).collect()
}

fn measure(name: &str, launch: Launch, arguments: &[u64]) {
    // SAFETY: it is our own library, which stays loaded, and the type is the one that it exports.
    let counters = unsafe {
        let library = Library::new(support::library_path()).unwrap();
        *library.get::<CountersFn>(COUNTERS).unwrap()
    };
    let run = |_| {
        let (instructions, start) = (counters().wave_instructions, processor_seconds());
        launch.run(arguments);
        let seconds = processor_seconds() - start;
        (counters().wave_instructions - instructions) as f64 / seconds / 1e6
    };
    let mut rates: [f64; RUNS] = std::array::from_fn(run);
    rates.sort_by(f64::total_cmp);
    let (best, median) = (rates[RUNS - 1], rates[RUNS / 2]);
    println!(
        "{name:<22} {best:4.0} million wave-instructions a second per core (best of {RUNS}; median {median:.0})"
    );
}

/// The time that all threads have used.
fn processor_seconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is valid for the call to write.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    assert_eq!(status, 0);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
