//! What a program waits for before its first launch, on the PTX of llama.cpp.
//!
//! The arguments are the folder of its modules, and `ptxas`. Each run is a process of its own, which
//! this program starts with the name of a task and a path.

use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use zluda_tests::api::*;
use zluda_tests::{Check, Context, Shape, output};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Reference = fn(f32) -> f32;

/// Matrix products for one quantised type.
const LARGE: &str = "libggml-cuda.99.sm_80.ptx";
/// The kernels that convert and dequantise.
const MANY: &str = "libggml-cuda.13.sm_80.ptx";
const UNARY: &str = "libggml-cuda.58.sm_80.ptx";
/// Ten of the kernels in [`UNARY`].
const OPERATIONS: [(&str, Reference); 10] = [
    ("abs", f32::abs),
    ("neg", |x| -x),
    ("sqr", |x| x * x),
    ("sqrt", f32::sqrt),
    ("exp", f32::exp),
    ("log", f32::ln),
    ("sin", f32::sin),
    ("cos", f32::cos),
    ("tanh", f32::tanh),
    ("sigmoid", |x| 1.0 / (1.0 + (-x).exp())),
];
const RUNS: usize = 3;

fn main() -> Result {
    // Cargo adds `--bench`.
    let arguments: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    match &arguments[..] {
        [task, path] if task == "ready" => println!("{}", seconds_until_ready(path.as_ref())?),
        [task, path] if task == "memory" => println!("{}", peak_megabytes(path.as_ref())?),
        [folder, ptxas] => report(folder.as_ref(), ptxas.as_ref())?,
        _ => return Err("run this as `cargo xtask bench first-launch`".into()),
    }
    Ok(())
}

fn report(folder: &Path, ptxas: &Path) -> Result {
    let (large, scratch) = (folder.join(LARGE), tempfile::tempdir()?);
    let start = Instant::now();
    let mut reference = Command::new(ptxas);
    reference
        .args(["-O3", "-arch=sm_80", "-o"])
        .arg(scratch.path().join("cubin"));
    if !reference.arg(&large).status()?.success() {
        return Err("ptxas failed".into());
    }
    let reference = start.elapsed().as_secs_f64();
    let megabytes = fs::metadata(&large)?.len() as f64 / 1e6;
    println!("A module of {megabytes:.1} MB and its median-sized kernel");
    println!("  ptxas -O3  {reference:8.3} s");

    let (mut cold, mut warm) = (f64::MAX, f64::MAX);
    for run in 0..RUNS {
        let mut ready = task("ready", &large, None)?;
        ready.env("CUDA_CACHE_DISABLE", "0");
        ready.env("CUDA_CACHE_PATH", scratch.path().join(run.to_string()));
        cold = cold.min(figure(&mut ready)?);
        warm = warm.min(figure(&mut ready)?);
    }
    for (name, seconds, aim) in [("cold", cold, 10), ("warm", warm, 100)] {
        let ratio = reference / seconds;
        println!("  {name:10} {seconds:8.3} s, {ratio:.0} times sooner (aim: {aim})");
    }

    let mut best = [f64::MAX; 2];
    for _ in 0..RUNS {
        for (cores, best) in ["0", "0,1"].into_iter().zip(&mut best) {
            let mut eager = task("ready", &folder.join(MANY), Some(cores))?;
            *best = best.min(figure(eager.env("CUDA_MODULE_LOADING", "EAGER"))?);
        }
    }
    let ([one, two], ratio) = (best, best[0] / best[1]);
    println!("An eager load of many kernels");
    println!("  {one:.2} s on one core, {two:.2} s on two: {ratio:.2} times sooner (aim: 1.7)");

    let sizes = modules(folder)?
        .into_iter()
        .map(|path| Ok(fs::metadata(path)?.len()));
    let megabytes = sizes.sum::<Result<u64>>()? as f64 / 1e6;
    let peak = figure(&mut task("memory", folder, None)?)?;
    println!("Loading {megabytes:.0} MB, running ten kernels and readying that median one");
    println!("  {peak:.0} MB at the peak (aim: 400)");
    Ok(())
}

fn task(name: &str, path: &Path, cores: Option<&str>) -> Result<Command> {
    let mut command = match cores {
        Some(cores) => {
            let mut taskset = Command::new("taskset");
            taskset.args(["--cpu-list", cores]).arg(env::current_exe()?);
            taskset
        }
        None => Command::new(env::current_exe()?),
    };
    command.arg(name).arg(path).envs([
        ("ZLUDA_LOG", "error"),
        ("CUDA_MODULE_LOADING", "LAZY"),
        ("CUDA_CACHE_DISABLE", "1"),
    ]);
    Ok(command)
}

fn figure(command: &mut Command) -> Result<f64> {
    let printed = command.output()?;
    if !printed.status.success() {
        return Err(String::from_utf8_lossy(&printed.stderr).into());
    }
    Ok(String::from_utf8(printed.stdout)?.trim().parse()?)
}

fn modules(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "ptx"));
    Ok(paths)
}

/// Each kernel's name, and the length of its text.
fn kernels(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let definitions = text.split(".entry ").skip(1);
    definitions.filter_map(|definition| Some((definition.split_once('(')?.0, definition.len())))
}

fn median_kernel(text: &str) -> Result<CString> {
    let mut kernels: Vec<_> = kernels(text).collect();
    kernels.sort_by_key(|&(_, length)| length);
    Ok(CString::new(
        kernels.get(kernels.len() / 2).ok_or("no kernels")?.0,
    )?)
}

/// As the CUDA runtime does, this asks for no log.
fn load(image: &CString) -> Result<CUmodule> {
    // SAFETY: The image is a C string.
    Ok(output(|module| unsafe {
        cuModuleLoadData(module, image.as_ptr().cast())
    })?)
}

fn make_ready(module: CUmodule, kernel: &CString) -> Result {
    // SAFETY: The module is alive, and the name is a C string.
    unsafe {
        cuFuncLoad(output(|it| {
            cuModuleGetFunction(it, module, kernel.as_ptr())
        })?)
        .check()?
    };
    Ok(())
}

fn seconds_until_ready(path: &Path) -> Result<f64> {
    let text = fs::read_to_string(path)?;
    let (kernel, image) = (median_kernel(&text)?, CString::new(text)?);
    let _context = Context::new()?;
    let start = Instant::now();
    make_ready(load(&image)?, &kernel)?;
    Ok(start.elapsed().as_secs_f64())
}

/// Each image is freed once it is loaded, so nearly all of the peak is beyond the images.
fn peak_megabytes(folder: &Path) -> Result<f64> {
    let context = Context::new()?;
    let mut median = None;
    for path in modules(folder)?.iter().filter(|it| !it.ends_with(UNARY)) {
        let image = CString::new(fs::read(path)?)?;
        let module = load(&image)?;
        if path.ends_with(LARGE) {
            median = Some((module, median_kernel(image.to_str()?)?));
        }
    }
    run_operations(&context, &fs::read_to_string(folder.join(UNARY))?)?;
    let (module, kernel) = median.ok_or("the large module is missing")?;
    make_ready(module, &kernel)?;

    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next());
    Ok(kibibytes.ok_or("no peak size")?.parse::<f64>()? * 1024.0 / 1e6)
}

fn run_operations(context: &Context, text: &str) -> Result {
    let module = context.load(text)?;
    let inputs: Vec<_> = (1..=64_u8).map(|it| f32::from(it) / 32.0).collect();
    let (from, to) = (context.upload(&inputs)?, context.upload(&inputs)?);
    for (operation, reference) in OPERATIONS {
        let of_floats = format!("op_{operation}EfEEfEv");
        let kernel = kernels(text).find(|(name, _)| name.contains(&of_floats));
        let function = module.function(kernel.ok_or("a kernel is missing")?.0)?;
        function.launch(Shape::linear(1, 64), &[&from, &to, &64_i32])?;
        for (&input, result) in inputs.iter().zip(to.download::<f32>()?) {
            // llama.cpp is built with fast maths.
            let is_close = (result - reference(input)).abs() < 2e-3;
            assert!(is_close, "{operation}({input}) gave {result}");
        }
    }
    Ok(())
}
