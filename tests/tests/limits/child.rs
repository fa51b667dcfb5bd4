//! Hands one input to the driver, in a process that is capped.

use std::ffi::CString;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};

use cpu_time::ProcessTime;
use zluda_tests::api::*;
use zluda_tests::{Check, Context, Result, output};

use crate::case::{Case, Input};

/// Enough for a dev build on a busy machine.
const MAX_PROCESSOR_SECONDS: u64 = 30;
/// This only keeps a runaway from harming the machine: it counts untouched memory, such as stacks.
const MAX_WRITABLE_BYTES: u64 = 4 << 30;

/// Prints the result code, the processor's seconds, and the peak of resident bytes less the input's.
pub fn run(case: &Case) {
    let caps = [
        (libc::RLIMIT_CPU, MAX_PROCESSOR_SECONDS),
        (libc::RLIMIT_DATA, MAX_WRITABLE_BYTES),
    ];
    for (resource, most) in caps {
        let cap = libc::rlimit {
            rlim_cur: most,
            rlim_max: most,
        };
        // SAFETY: The pointer is to a local.
        assert_eq!(unsafe { libc::setrlimit(resource, &cap) }, 0);
    }
    let _context = Context::new().unwrap();
    let (outcome, seconds, input_bytes) = match (case.input)() {
        Input::Memory(mut image) => {
            image.push(0);
            // SAFETY: The image ends with a NUL, and holds all that its headers make us read.
            let load = |module| unsafe { cuModuleLoadData(module, image.as_ptr().cast()) };
            let (outcome, seconds) = load_and_compile(load);
            (outcome, seconds, image.len())
        }
        Input::File(start, length) => {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(&start).unwrap();
            file.as_file().set_len(length).unwrap();
            let path = CString::new(file.path().as_os_str().as_bytes()).unwrap();
            // SAFETY: The path is a C string.
            let load = |module| unsafe { cuModuleLoad(module, path.as_ptr()) };
            let (outcome, seconds) = load_and_compile(load);
            (outcome, seconds, 0)
        }
        Input::Library(mut file) => {
            let (outcome, seconds) = add_to_link(&mut file);
            (outcome, seconds, file.len())
        }
    };
    let code = outcome.map_or_else(|error| error.code, |()| CUDA_SUCCESS);
    let bytes = peak_resident_bytes().saturating_sub(input_bytes);
    println!("{} {seconds} {bytes}", code.0);
}

fn load_and_compile(load: impl FnOnce(*mut CUmodule) -> CUresult) -> (Result, f64) {
    let start = ProcessTime::now();
    let outcome = output(load).and_then(|module| {
        // SAFETY: The module is alive, and the name is a C string.
        output(|function| unsafe { cuModuleGetFunction(function, module, c"k".as_ptr()) }).map(drop)
    });
    (outcome, start.elapsed().as_secs_f64())
}

fn add_to_link(file: &mut [u8]) -> (Result, f64) {
    let start = ProcessTime::now();
    // SAFETY: There are no options.
    let link = output(|link| unsafe { cuLinkCreate_v2(0, null_mut(), null_mut(), link) }).unwrap();
    let (data, size) = (file.as_mut_ptr().cast(), file.len());
    // SAFETY: The link is alive, and the data has that size.
    let code = unsafe {
        cuLinkAddData_v2(
            link,
            CU_JIT_INPUT_LIBRARY,
            data,
            size,
            null(),
            0,
            null_mut(),
            null_mut(),
        )
    };
    (code.check(), start.elapsed().as_secs_f64())
}

/// `getrusage` would count what the parent had when it forked.
fn peak_resident_bytes() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, rest) = status.split_once("VmHWM:").unwrap();
    let kibibytes: usize = rest.split_whitespace().next().unwrap().parse().unwrap();
    kibibytes << 10
}
