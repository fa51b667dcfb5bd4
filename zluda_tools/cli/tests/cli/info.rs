//! `zluda info`.

use std::{env, fs};

use crate::workplace::{Outcome, Workplace, ZLUDA, assert_says};

const VERSIONS: [&str; 3] = [env!("CARGO_PKG_VERSION"), "LLVM      22.", "gfx1100"];

/// A workplace with `bin/zluda` and an empty `lib`.
pub fn installation() -> Workplace {
    let place = Workplace::new();
    for folder in ["bin", "lib"] {
        fs::create_dir(place.path(folder)).unwrap();
    }
    fs::hard_link(ZLUDA, place.path("bin/zluda")).unwrap();
    place
}

pub fn add_libraries(place: &Workplace, folder: &str) {
    for (built, installed) in [
        ("libcuda.so", "libcuda.so.1"),
        ("libzluda_sim.so", "libzluda_sim.so"),
    ] {
        let built = env::current_exe().unwrap().with_file_name(built);
        fs::hard_link(built, place.path(folder).join(installed)).unwrap();
    }
}

fn info(place: &Workplace, variables: &[(&str, &str)]) -> Outcome {
    let mut command = place.command(place.path("bin/zluda"), "info");
    command
        .env_clear()
        .env("ZLUDA_DEVICE", "sim")
        .envs(variables.iter().copied());
    Outcome::of(&mut command)
}

#[test]
fn asks_the_driver_of_its_own_installation() {
    for folder in ["lib", "bin"] {
        let place = installation();
        add_libraries(&place, folder);
        let report = info(&place, &[("ZLUDA_SIM_DEVICES", "gfx1100,gfx1100")]).succeeded();
        let driver = place.path(folder).join("libcuda.so.1");
        assert_says(&report, &VERSIONS);
        assert_says(&report, &[driver.to_str().unwrap(), "CUDA      13.5"]);
        assert_says(&report, &["Device 0", "compute capability 8.0", "Device 1"]);
    }
}

#[test]
fn says_why_the_driver_does_not_start() {
    let place = installation();
    add_libraries(&place, "lib");
    let outcome = info(&place, &[("ZLUDA_DEVICE", "typo")]).ended_with(1);
    assert_says(&outcome.stderr, &["ZLUDA_DEVICE", "cuInit failed"]);
}

#[test]
fn says_what_it_can_without_a_driver() {
    let place = installation();
    let outcome = info(&place, &[]).ended_with(1);
    assert_says(&outcome.stdout, &VERSIONS);
    assert_says(
        &outcome.stderr,
        &["libcuda.so.1 is in neither", "cargo xtask dist"],
    );

    place.write("lib/libcuda.so.1", "no library");
    assert_says(
        &info(&place, &[]).ended_with(1).stderr,
        &["cannot load the driver"],
    );
}
