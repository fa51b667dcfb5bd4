//! What the tracer adds to a call: with a folder to write to, and without one.
//!
//! Without `--dump` the tracer is not loaded at all, which is the column `direct`.

use std::ffi::c_void;
use std::process::Command;
use std::ptr::null_mut;
use std::time::Instant;
use std::{env, iter};

use libloading::library_filename;
use zluda_tests::api::*;
use zluda_tests::{Check, Context, Result, library_path, output};

const CALLS: u32 = 100_000;
const RUNS: usize = 7;
const IN_CHILD: &str = "ZLUDA_BENCH_IN_CHILD";
const CASES: [&str; 3] = ["cuCtxGetDevice", "cuDeviceGetAttribute", "cuLaunchKernel"];
const PTX: &str = ".version 8.0\n.target sm_75\n.address_size 64
.visible .entry idle(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d) { ret; }";

fn main() -> Result {
    if env::var_os(IN_CHILD).is_some() {
        return measure();
    }
    let (driver, tracer) = (library_path(), library_filename("zluda_dump"));
    let tracer = driver.with_file_name(tracer);
    // The software GPU's launches would drown what is to be measured.
    #[cfg(target_os = "linux")]
    let idle_hip = zluda_tests::stand_in::idle::build();
    let mut best = [[f64::MAX; CASES.len()]; 3];
    // By turns, so that all meet the same load.
    for _ in 0..RUNS {
        // On the disk of the build, as the folder for temporary files may be in memory.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let ways = [
            (&driver, None),
            (&tracer, None),
            (&tracer, Some(folder.path())),
        ];
        for ((library, dump), best) in iter::zip(ways, &mut best) {
            let mut child = Command::new(env::current_exe().unwrap());
            child.env(IN_CHILD, "1").env("ZLUDA_TEST_LIBRARY", library);
            child
                .env("ZLUDA_DUMP_DRIVER", &driver)
                .env("ZLUDA_DUMP_DIR", dump.unwrap_or("".as_ref()));
            #[cfg(target_os = "linux")]
            child.envs(idle_hip.variables());
            let output = child.output().unwrap();
            assert!(output.status.success(), "{output:?}");
            for (line, best) in iter::zip(str::from_utf8(&output.stdout).unwrap().lines(), best) {
                *best = best.min(line.parse().unwrap());
            }
        }
    }
    println!("ns for each call        direct  forwarded     traced      added");
    for (index, case) in CASES.iter().enumerate() {
        let [direct, forwarded, traced] = best.map(|times| times[index]);
        println!(
            "{case:<20}{direct:>10.0}{forwarded:>11.0}{traced:>11.0}{:>11.0}",
            traced - direct
        );
    }
    Ok(())
}

/// Prints the time of each case.
fn measure() -> Result {
    let context = Context::new()?;
    let (kernel, mut value) = (context.load(PTX)?.function("idle")?.0, 0x7f12_3456_7000_u64);
    let mut arguments = [(&raw mut value).cast::<c_void>(); 4];
    let (arguments, warp_size) = (arguments.as_mut_ptr(), CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    // SAFETY: The pointer is to a local.
    let stream = output(|stream| unsafe { cuStreamCreate(stream, 0) })?;
    // SAFETY: The pointers are to locals, and the arguments are the kernel's.
    let cases: [&dyn Fn() -> CUresult; CASES.len()] = unsafe {
        [
            &|| cuCtxGetDevice(&mut 0),
            &move || cuDeviceGetAttribute(&mut 0, warp_size, 0),
            &move || cuLaunchKernel(kernel, 8, 1, 1, 256, 1, 1, 0, stream, arguments, null_mut()),
        ]
    };
    for call in cases {
        call().check()?;
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| call().check())?;
        println!("{}", start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
    }
    Ok(())
}
