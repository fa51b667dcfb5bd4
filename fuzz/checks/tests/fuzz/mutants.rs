//! Each fuzzer's check, on the same mutants of its seeds in every run.

use std::{fs, panic, path::Path};

use zluda_fuzz::{Target, targets::*};

fn try_mutants(name: &str, target: &Target, count: usize) {
    let seeds = (target.seeds)();
    for (number, seed) in seeds.iter().enumerate() {
        assert!(target.run(seed), "seed {number} is refused");
    }
    let mut taken = 0;
    for (number, seed) in seeds.iter().cycle().take(count).enumerate() {
        let mutant = target.mutant(seed, number as u64);
        let Ok(is_taken) = panic::catch_unwind(|| target.run(&mutant)) else {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{number}"));
            fs::write(&path, mutant).unwrap();
            panic!("the input is in {}", path.display());
        };
        taken += usize::from(is_taken);
    }
    // Otherwise the mutants try only the first checks, or none.
    assert!(
        (count / 20..count * 19 / 20).contains(&taken),
        "{taken} of {count} were taken"
    );
}

macro_rules! tests {
    ($($name:ident: $count:literal,)*) => {$(
        #[test]
        fn $name() {
            try_mutants(stringify!($name), &$name::TARGET, $count);
        }
    )*};
}

tests! {
    ptx: 1500,
    fat_binary: 4000,
    cubin: 3000,
    archive: 600,
    linker_output: 1000,
    cache_entry: 600,
    code_object: 2000,
}
