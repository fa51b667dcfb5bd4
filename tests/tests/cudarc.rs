//! An ordinary program written with cudarc, which finds the driver through `LD_LIBRARY_PATH`.

#![cfg(target_os = "linux")]

use std::path::Path;

use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use zluda_tests::{is_isolated, isolated, library_path};

fn add_vectors_in_two_streams() -> Result<(), DriverError> {
    let context = CudaContext::new(0)?;
    assert_ne!(context.name()?, "");
    let module = context.load_module(Ptx::from_src(include_str!("driver/kernels.ptx")))?;
    let add = module.load_function("add")?;
    let (first, second) = (context.default_stream(), context.new_stream()?);

    let count = 5000_u32;
    let numbers: Vec<f32> = (0..count).map(|i| i as f32).collect();
    let once = first.clone_htod(&numbers)?;
    let mut twice = first.alloc_zeros::<f32>(numbers.len())?;
    let mut thrice = second.alloc_zeros::<f32>(numbers.len())?;
    let shape = LaunchConfig::for_num_elems(count);

    let mut launch = first.launch_builder(&add);
    launch.arg(&once).arg(&once).arg(&mut twice).arg(&count);
    // SAFETY: These are the kernel's parameters, and it stays below `count`.
    unsafe { launch.launch(shape) }?;
    // cudarc orders the two streams with events.
    let mut launch = second.launch_builder(&add);
    launch.arg(&once).arg(&twice).arg(&mut thrice).arg(&count);
    // SAFETY: As above.
    unsafe { launch.launch(shape) }?;

    let expected: Vec<f32> = numbers.iter().map(|x| 3.0 * x).collect();
    assert_eq!(second.clone_dtoh(&thrice)?, expected);

    drop((once, twice, thrice, add, module, first, second));
    context.check_err()
}

#[test]
fn a_cudarc_program_runs() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cudarc");
    if !is_isolated() {
        let link = folder.join("libcuda.so");
        std::fs::create_dir_all(&folder).unwrap();
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(library_path().canonicalize().unwrap(), link).unwrap();
    }
    isolated(&[("LD_LIBRARY_PATH", &folder)], || {
        add_vectors_in_two_streams().unwrap();
        Ok(())
    });
}
