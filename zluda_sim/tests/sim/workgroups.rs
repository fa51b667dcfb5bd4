//! Threads that work together: coordinates, barriers, atomics and waiting.

use std::sync::LazyLock;

use crate::support::{Array, Launch, Module};

static MODULE: LazyLock<Module> = LazyLock::new(|| Module::of("workgroups"));

fn random_words(count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u32(..1 << 20)).collect()
}

#[test]
pub fn each_thread_knows_its_place() {
    let (grid, block) = ([3, 2, 4], [5, 3, 7]);
    let [width, height, depth] = [0, 1, 2].map(|axis| grid[axis] * block[axis]);
    let out = Array::<u32>::zeroed((width * height * depth) as usize);
    Launch {
        grid,
        block,
        ..MODULE.kernel("coordinates")
    }
    .run(&[out.address()]);
    let byte =
        |axis: usize, at: u32| (((at / block[axis]) << 4) | (at % block[axis])) << (8 * axis);
    for (at, found) in (0..).zip(out.read()) {
        assert_eq!(
            found,
            byte(0, at % width) | byte(1, at / width % height) | byte(2, at / width / height)
        );
    }
}

#[test]
pub fn barriers_order_a_scan() {
    for threads in [1, 33, 1000, 1024] {
        let mut values = random_words(20 * threads as usize);
        let array = Array::new(&values);
        let launch = MODULE.kernel("scan").shaped(20, threads);
        Launch {
            lds: 4 * threads,
            ..launch
        }
        .run(&[array.address()]);
        for group in values.chunks_mut(threads as usize) {
            (1..group.len()).for_each(|index| group[index] += group[index - 1]);
        }
        assert_eq!(array.read(), values);
    }
}

#[test]
fn contended_atomics_lose_nothing() {
    let values = random_words(2000 * 128);
    let (bins, input) = (Array::<u32>::zeroed(16), Array::new(&values));
    MODULE
        .kernel("histogram")
        .shaped(2000, 128)
        .run(&[bins.address(), input.address()]);
    let mut expected = [0; 16];
    values
        .iter()
        .for_each(|&value| expected[value as usize % 16] += 1);
    assert_eq!(bins.read(), expected);
}

#[test]
pub fn a_barrier_does_not_wait_for_waves_that_have_ended() {
    let out = Array::<u32>::zeroed(64);
    MODULE
        .kernel("early_exit")
        .shaped(1, 256)
        .run(&[out.address()]);
    assert_eq!(out.read(), Vec::from_iter((0..64).rev()));
}

#[test]
pub fn a_waiting_workgroup_does_not_starve_later_ones() {
    let counts = Array::<u32>::zeroed(100);
    MODULE
        .kernel("count_down")
        .shaped(100, 1)
        .run(&[counts.address(), 99]);
    assert_eq!(counts.read(), Vec::from_iter((1..=100).rev()));
}
