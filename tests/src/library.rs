//! Finds and loads the library under test.

use std::env;
use std::path::PathBuf;
use std::sync::{LazyLock, Once};

use libloading::{Library, library_filename};

const SEED: &str = "ZLUDA_SIM_SEED";

/// Every way to the library leads through here, so this is where the seed is chosen.
pub fn library_path() -> PathBuf {
    choose_seed();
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

/// Has the software GPU run waves in a random order: the user's, or else the same one each time.
fn choose_seed() {
    static CHOSEN: Once = Once::new();
    CHOSEN.call_once(|| {
        if env::var_os(SEED).is_none() {
            // SAFETY: No library is loaded yet, and the tests read variables under std's lock.
            unsafe { env::set_var(SEED, "1") };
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
