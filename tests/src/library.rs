//! Finds and loads the library under test.

use std::env;
use std::path::PathBuf;
use std::sync::{LazyLock, Once};

use libloading::{Library, library_filename};

/// What the library runs with, unless the user or the test has chosen otherwise.
const DEFAULTS: [(&str, &str); 2] = [
    // The software GPU runs waves in a random order, and the same one each time.
    ("ZLUDA_SIM_SEED", "1"),
    // Every test runs the compiler.
    ("CUDA_CACHE_DISABLE", "1"),
];

/// Every way to the library leads through here, so this is where its variables are set.
pub fn library_path() -> PathBuf {
    set_defaults();
    if let Some(path) = env::var_os("ZLUDA_TEST_LIBRARY") {
        return path.into();
    }
    // Cargo puts tests and libraries in `deps`, and other programs in the folder above it.
    let program = env::current_exe().expect("the program has a path");
    let name = library_filename("cuda");
    let in_deps = program.with_file_name("deps").join(&name);
    match in_deps.exists() {
        true => in_deps,
        false => program.with_file_name(name),
    }
}

fn set_defaults() {
    static SET: Once = Once::new();
    SET.call_once(|| {
        for (name, value) in DEFAULTS {
            if env::var_os(name).is_none() {
                // SAFETY: No library is loaded yet, and the tests read variables under std's lock.
                unsafe { env::set_var(name, value) };
            }
        }
    });
}

pub fn library() -> &'static Library {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        let path = library_path();
        // SAFETY: Running this library's code is what the tests are for.
        unsafe { Library::new(&path) }
            .unwrap_or_else(|error| panic!("cannot load {}: {error:?}", path.display()))
    });
    &LIBRARY
}
