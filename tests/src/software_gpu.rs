//! The software GPU that lies beside the library under test.

use std::path::PathBuf;

use hip_sys::sim::{COUNTERS, Counters, CountersFn};
use libloading::{Library, library_filename};

use crate::library_path;

pub fn path() -> PathBuf {
    library_path().with_file_name(library_filename("zluda_sim"))
}

/// What it has executed in this process.
pub fn counters() -> Counters {
    // SAFETY: The library is ours, and the type is that of its function.
    unsafe {
        let library = Library::new(path()).expect("the software GPU loads");
        library.get::<CountersFn>(COUNTERS).expect("it counts")()
    }
}
