//! `zluda precompile`.

use std::fs;

use llvm_zluda::Target;
use zluda_jit::{Image, Module, Precompiled, cache::Cache};

use crate::workplace::{GOOD, MIXED, Outcome, Workplace, ZLUDA, assert_says};

fn precompile(place: &Workplace, paths: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = place.command(ZLUDA, &format!("precompile --target gfx1100 {paths}"));
    command.env("CUDA_CACHE_PATH", "cache");
    command
        .env_remove("CUDA_CACHE_DISABLE")
        .env_remove("CUDA_CACHE_MAXSIZE");
    Outcome::of(command.envs(variables.iter().copied()))
}

#[test]
fn what_it_compiles_from_a_fat_binary_serves_another_program_with_the_same_ptx() {
    let place = Workplace::new();
    let kernels = GOOD.matches(".entry").count();
    let first = precompile(&place, "good.fatbin", &[]).succeeded();
    assert_says(
        &first,
        &[&format!("gfx1100: {kernels} compiled, 0 already")],
    );
    let second = precompile(&place, "good.ptx", &[]).succeeded();
    assert_says(&second, &[&format!(": 0 compiled, {kernels} already")]);

    let module = Module::load(&Image::from_text(GOOD.as_bytes())).unwrap();
    let cache = Cache::new(&place.path("cache"), 1 << 20);
    let found = module.precompile(0, Target::find("gfx1100").unwrap(), &cache);
    assert!(matches!(found, Ok(Precompiled::Found(_))), "{found:?}");
}

#[test]
fn a_folder_is_searched_and_failures_stop_nothing() {
    let place = Workplace::new();
    fs::create_dir_all(place.path("app/deep")).unwrap();
    place.write("app/deep/mixed.ptx", MIXED);
    place.write("app/broken.ptx", "nonsense");
    place.write("app/notes.txt", "nonsense");
    let said = precompile(&place, "app", &[]).ended_with(1).stdout;
    assert_says(
        &said,
        &["1 compiled", "2 failed", "do not load: 1", "zluda check"],
    );
}

#[test]
fn it_fails_unless_the_kernels_stay_in_the_cache() {
    let place = Workplace::new();
    let entries = (0..8).map(|number| format!(".entry k{number}() {{}}\n"));
    let header = ".version 8.0\n.target sm_80\n.address_size 64\n";
    place.write("many.ptx", header.to_owned() + &entries.collect::<String>());
    for (variable, expected) in [
        (("CUDA_CACHE_DISABLE", "1"), "no cache to fill"),
        (("CUDA_CACHE_PATH", "many.ptx"), "cannot use the cache"),
        (
            ("CUDA_CACHE_MAXSIZE", "100"),
            "larger than CUDA_CACHE_MAXSIZE",
        ),
        (("CUDA_CACHE_MAXSIZE", "16384"), "the cache is too small"),
    ] {
        let outcome = precompile(&place, "many.ptx", &[variable]).ended_with(1);
        assert_says(&outcome.stderr, &[expected]);
    }
}

#[test]
fn without_a_target_it_compiles_for_the_software_gpus() {
    let place = Workplace::new();
    let mut command = place.command(ZLUDA, "precompile good.ptx");
    command
        .env("CUDA_CACHE_PATH", "cache")
        .env_remove("CUDA_CACHE_DISABLE");
    command
        .env("ZLUDA_DEVICE", "sim")
        .env("ZLUDA_SIM_DEVICES", "gfx942, gfx1030");
    let said = Outcome::of(&mut command).succeeded();
    assert_says(&said, &["Kernels for gfx1030, gfx942:"]);
}
