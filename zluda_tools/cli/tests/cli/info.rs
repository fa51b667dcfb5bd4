//! `zluda info`.

use std::{env, fs};

use crate::workplace::{MAIN, Outcome, Workplace, ZLUDA, assert_says};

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

pub fn whole_installation() -> Workplace {
    let place = installation();
    add_libraries(&place, "lib");
    place
}

fn info(place: &Workplace, variables: &[(&str, &str)]) -> Outcome {
    run(place, "info", variables)
}

fn run(place: &Workplace, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = place.command(place.path("bin/zluda"), arguments);
    command
        .env_clear()
        .env("ZLUDA_DEVICE", "sim")
        .env("CUDA_CACHE_PATH", place.path("cache"))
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
fn finds_no_problem_where_there_is_none() {
    let place = whole_installation();
    let report = info(&place, &[("LD_LIBRARY_PATH", "lib")]).succeeded();
    assert_says(
        &report,
        &[
            "ZLUDA_DEVICE=sim",
            "finds our driver",
            "cache/zluda, 0 entries",
        ],
    );
    assert!(report.ends_with("\nNo problem found\n"), "{report}");
}

#[test]
fn says_why_the_driver_does_not_start() {
    let place = whole_installation();
    for (name, value) in [("ZLUDA_DEVICE", "typo"), ("CUDA_VISIBLE_DEVICES", "7")] {
        let report = info(&place, &[(name, value)]).ended_with(1).stdout;
        assert_says(
            &report,
            &["Problem   the driver does not start", name, "Remedy", name],
        );
    }
    fs::remove_file(place.path("lib/libzluda_sim.so")).unwrap();
    let report = info(&place, &[]).ended_with(1).stdout;
    assert_says(
        &report,
        &["libzluda_sim.so, is missing", "Remedy", "cargo xtask dist"],
    );
}

#[test]
fn says_what_it_can_without_a_driver() {
    let place = installation();
    let report = info(&place, &[]).ended_with(1).stdout;
    assert_says(&report, &VERSIONS);
    assert_says(
        &report,
        &["libcuda.so.1 is in neither", "Remedy", "cargo xtask dist"],
    );

    place.write("lib/libcuda.so.1", "no library");
    assert_says(
        &info(&place, &[]).ended_with(1).stdout,
        &["cannot load the driver"],
    );
}

#[test]
fn says_which_hip_is_found() {
    let place = whole_installation();
    let (root, hip) = (place.path("rocm"), place.path("rocm/lib/libamdhip64.so.7"));
    let variables = [
        ("ZLUDA_DEVICE", "hip"),
        ("ROCM_PATH", root.to_str().unwrap()),
    ];
    place.write("rocm/lib/libamdhip64.so.7", "no library");
    let (report, path) = (info(&place, &variables).stdout, hip.to_str().unwrap());
    assert_says(
        &report,
        &["Kernel", "/dev/kfd", "HIP", path, "which does not load"],
    );

    fs::remove_file(&hip).unwrap();
    fs::hard_link(place.path("lib/libzluda_sim.so"), &hip).unwrap();
    assert_says(
        &info(&place, &variables).succeeded(),
        &["HIP       7.", path, "Device 0"],
    );

    let hidden = [variables[0], variables[1], ("HIP_VISIBLE_DEVICES", "5")];
    let report = info(&place, &hidden).ended_with(1).stdout;
    assert_says(
        &report,
        &[
            path,
            "HIP finds no AMD GPU",
            "Remedy",
            "HIP_VISIBLE_DEVICES",
        ],
    );
}

#[test]
fn names_the_library_that_hip_lacks() {
    let place = whole_installation();
    place.build(
        "int hsa;",
        "-shared -Wl,-soname,libabsent.so.1 -o libabsent.so",
    );
    place.build(
        "int hip;",
        "-shared -Wl,--no-as-needed libabsent.so -o libamdhip64.so.7",
    );
    let report = info(
        &place,
        &[("ZLUDA_DEVICE", "auto"), ("LD_LIBRARY_PATH", ".")],
    )
    .succeeded();
    assert_says(
        &report,
        &["HIP       ./libamdhip64.so.7, which does not load"],
    );
}

#[test]
fn names_a_library_that_shadows_ours() {
    let place = whole_installation();
    fs::create_dir(place.path("vendor")).unwrap();
    place.build("int other;", "-shared -o vendor/libcuda.so.1");
    place.build(MAIN, "-Wl,--disable-new-dtags,-rpath,$ORIGIN/vendor -o app");
    let ours = ("LD_LIBRARY_PATH", "lib");

    let report = info(&place, &[("LD_LIBRARY_PATH", "vendor:lib")]).succeeded();
    assert_says(
        &report,
        &[
            "programs load vendor/libcuda.so.1",
            "lib first in LD_LIBRARY_PATH",
        ],
    );
    let report = info(&place, &[ours, ("LD_PRELOAD", "vendor/libcuda.so.1")]).succeeded();
    assert_says(
        &report,
        &[
            "LD_PRELOAD loads vendor/libcuda.so.1",
            "remove it from LD_PRELOAD",
        ],
    );
    let report = run(&place, "info app", &[ours]).succeeded();
    assert_says(
        &report,
        &[
            "RPATH leads to",
            "vendor/libcuda.so.1",
            "Remedy",
            "zluda_with",
        ],
    );
    assert_says(
        &run(&place, "info good.ptx", &[ours]).succeeded(),
        &["finds our driver"],
    );
    assert_says(
        &run(&place, "info absent", &[]).ended_with(1).stderr,
        &["cannot read"],
    );
}

#[test]
fn says_why_the_cache_does_not_work() {
    let place = whole_installation();
    let report = info(&place, &[("CUDA_CACHE_PATH", "good.ptx/\x1b[2J")]).succeeded();
    assert_says(
        &report,
        &[
            "no kernel can be stored in",
            r"\u{1b}[2J",
            "Remedy",
            "CUDA_CACHE_PATH",
        ],
    );
    assert!(!report.contains('\x1b'));
    let report = info(&place, &[("CUDA_CACHE_MAXSIZE", "big")]).succeeded();
    assert_says(&report, &["Problem   CUDA_CACHE_MAXSIZE is `big`"]);
}
