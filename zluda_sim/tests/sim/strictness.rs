//! Mistakes that a plain emulator would forgive: missing waits, lost atomics and races.

use hip_sys::{hipHostMallocDefault, hipHostMallocPortable, hipHostMallocWriteCombined};

use crate::{
    faults::{LAUNCH_FAILURE, faults, words},
    host_memory::Word,
    isolated::isolated,
    support::{Array, Module},
};

#[test]
fn registers_lds_and_scratch_start_as_garbage() {
    let out = Array::<f32>::zeroed(4);
    Module::of("faults")
        .kernel("unwritten")
        .run(&[out.address()]);
    assert!(out.read().iter().all(|value| value.is_nan()));
}

#[test]
fn a_wait_that_is_just_enough_passes() {
    let module = Module::of("faults");
    for kernel in ["older_global", "older_lds", "all_scalar"] {
        let out = Word::mapped();
        module.kernel(kernel).run(&[out.address, words(&[7, 9])]);
        assert_eq!(out.get(), 7, "{kernel}");
    }
}

macro_rules! read_too_early {
    ($($kernel:ident: $register:literal, $reader:literal;)*) => {$(
        #[test]
        fn $kernel() {
            let messages = [concat!($register, " is read before its load was waited for"), $reader];
            let arguments = |_| vec![words(&[0]), words(&[7, 9])];
            faults(stringify!($kernel), LAUNCH_FAILURE, &messages, arguments);
        }
    )*};
}

read_too_early! {
    no_wait: "v20", "v_mov_b32";
    newer_global: "v21", "v_mov_b32";
    newer_lds: "v21", "v_mov_b32";
    wrong_counter: "v20", "v_mov_b32";
    older_scalar: "s20", "v_mov_b32";
    half_of_flat: "v20", "v_mov_b32";
    after_branch: "v20", "ds_store_b32";
}

macro_rules! lost_atomics {
    ($($test:ident: $kernel:literal in $word:expr;)*) => {$(
        #[test]
        fn $test() {
            let messages = ["that hardware loses in fine-grained memory"];
            faults($kernel, LAUNCH_FAILURE, &messages, |_| vec![$word.address]);
        }
    )*};
}

lost_atomics! {
    float_add_is_lost_in_mapped_memory: "native_float_add" in Word::mapped();
    float_add_is_lost_in_managed_memory: "native_float_add" in Word::managed();
    max_is_lost_in_pinned_memory: "native_max" in Word::pinned(hipHostMallocDefault);
    max_is_lost_in_registered_memory: "native_max" in Word::registered();
}

#[test]
fn other_atomics_arrive() {
    let module = Module::of("faults");
    let check = |kernel: &str, word: Word, expected: u32| {
        module.kernel(kernel).run(&[word.address]);
        assert_eq!(word.get(), expected, "{kernel}");
    };
    for coarse in [hipHostMallocPortable, hipHostMallocWriteCombined] {
        check("native_float_add", Word::pinned(coarse), 32f32.to_bits());
        check("native_max", Word::pinned(coarse), 31);
    }
    for fine in [Word::mapped, Word::managed, Word::registered] {
        check("native_add", fine(), 32);
        check("safe_float_add", fine(), 32f32.to_bits());
        check("safe_max", fine(), 31);
    }
}

/// What a racy kernel leaves in `count` words, for each seed. The empty one is no seed.
fn outcomes<const N: usize>(
    kernel: &str,
    [blocks, threads]: [u32; 2],
    count: usize,
    seeds: [&str; N],
) -> [Vec<u32>; N] {
    seeds.map(|seed| {
        let printed = isolated(&[("ZLUDA_SIM_SEED", seed)], &[], || {
            let out = Array::<u32>::zeroed(count);
            Module::of("workgroups")
                .kernel(kernel)
                .shaped(blocks, threads)
                .run(&[out.address()]);
            out.read().iter().for_each(|word| eprintln!("{word}"));
        });
        printed.lines().map(|line| line.parse().unwrap()).collect()
    })
}

#[test]
fn the_seed_decides_the_order_of_waves() {
    let [unseeded, first, again, mut other] =
        outcomes("arrival_order", [1, 1024], 33, ["", "1", "1", "two"]);
    assert_eq!(unseeded[1..], Vec::from_iter(0..32));
    assert_eq!(first, again);
    assert!(first != unseeded && first != other);
    other[1..].sort();
    assert_eq!(other, unseeded);
}

#[test]
fn a_seed_exposes_a_missing_barrier() {
    let [unseeded, seeded] = outcomes("missing_barrier", [1, 1024], 32, ["", "1"]);
    assert_eq!(unseeded, Vec::from_iter(1..=32));
    assert_ne!(seeded, unseeded);
}

#[test]
fn a_seed_exposes_a_race_between_waves() {
    let [unseeded, seeded] = outcomes("unguarded_increment", [1, 1024], 1, ["", "1"]);
    assert!(
        unseeded[0] == 32 && seeded[0] < 32,
        "{unseeded:?} {seeded:?}"
    );
}

#[test]
fn a_seed_exposes_a_race_between_workgroups() {
    let [unseeded, seeded] = outcomes("unguarded_increment", [200, 32], 1, ["", "1"]);
    assert!(
        unseeded[0] == 200 && seeded[0] < 200,
        "{unseeded:?} {seeded:?}"
    );
}
