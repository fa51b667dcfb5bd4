//! `zluda cache`.

use std::fs;

use crate::workplace::{Outcome, Workplace, ZLUDA, assert_says};

/// Runs with only these of the variables that bear on the cache.
fn zluda(place: &Workplace, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = place.command(ZLUDA, arguments);
    for name in ["PATH", "DISABLE", "MAXSIZE"] {
        command.env_remove(format!("CUDA_CACHE_{name}"));
    }
    Outcome::of(command.envs(variables.iter().copied()))
}

#[cfg(unix)]
#[test]
fn the_folder_follows_cudas_variable_and_then_xdgs() {
    let place = Workplace::new();
    let paths = ["cuda", "xdg", "home"].map(|name| place.path(name));
    let [cuda, xdg, home] = paths.each_ref().map(|path| path.to_str().unwrap());
    for (cuda, xdg, expected) in [
        (cuda, xdg, "cuda/zluda"),
        ("", xdg, "xdg/zluda"),
        ("", "relative", "home/.cache/zluda"),
    ] {
        let variables = [
            ("CUDA_CACHE_PATH", cuda),
            ("XDG_CACHE_HOME", xdg),
            ("HOME", home),
        ];
        let shown = zluda(&place, "cache info", &variables).succeeded();
        let folder = place.path(expected);
        assert_says(
            &shown,
            &[folder.to_str().unwrap(), "on", "Entries  0", "1024.0 MiB"],
        );
        assert!(!folder.exists());
    }
}

#[test]
fn entries_are_counted_and_cleared() {
    let place = Workplace::new();
    let cache = zluda_jit::cache::Cache::new(&place.path("cache"), 0);
    cache.prepare().unwrap();
    fs::write(cache.folder().join("old.entry"), [0; 5000]).unwrap();
    let variables = [
        ("CUDA_CACHE_PATH", "cache"),
        ("CUDA_CACHE_DISABLE", "1"),
        ("CUDA_CACHE_MAXSIZE", "2097152"),
    ];
    let run = |arguments| zluda(&place, arguments, &variables).succeeded();
    assert_says(
        &run("cache info"),
        &["off", "Entries  1", "8 KiB of at most 2.0 MiB"],
    );
    assert_says(&run("cache clear"), &["Removed 1 entry (8 KiB)"]);
    assert_says(&run("cache info"), &["Entries  0"]);
}
