//! How much of a kernel's compilation is our own work, and how much is LLVM's.
//!
//! The arguments are PTX files. Some kernels of each go the way that they go in the driver.

use std::{env, error::Error, fs, path::Path, sync::mpsc};

use llvm_zluda::{OptLevel, Output, Target};
use ptx::{Outline, emit::Storage, ir::Module, passes::Pipeline};

const KERNELS_PER_FILE: usize = 6;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Seconds {
    front_end: f64,
    passes: f64,
    /// Building LLVM's IR, with the device library, and the final link.
    emission: f64,
    llvm: f64,
}

fn main() -> Result<()> {
    println!(
        "{:32} kernels front end  passes emission     LLVM  ours/LLVM",
        "ms of processor time"
    );
    // Cargo adds `--bench`.
    for path in env::args().skip(1).filter(|it| !it.starts_with('-')) {
        let (kernels, spent) = measure(&fs::read(&path)?)?;
        let stages = [spent.front_end, spent.passes, spent.emission, spent.llvm];
        let [front_end, passes, emission, llvm] = stages.map(|seconds| seconds * 1e3);
        let share = 100.0 * (front_end + passes + emission) / llvm;
        let name = Path::new(&path)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        println!(
            "{name:32} {kernels:7} {front_end:9.1} {passes:7.1} {emission:8.1} {llvm:8.0} {share:9.1}%"
        );
    }
    Ok(())
}

fn measure(text: &[u8]) -> Result<(usize, Seconds)> {
    let mut load = 0.0;
    let outline = timed(&mut load, || -> Result<_> {
        let mut arena = ptx_parser::Arena::default();
        let tree = ptx_parser::parse_outline(text, &mut arena).into_result();
        let tree = tree.map_err(|mut errors| errors.remove(0))?;
        Ok(Outline::link(ptx::lower(&tree)?)?)
    })?;
    let declared = outline.declarations()?;
    let kernels = declared.functions.iter();
    let kernels = kernels.filter(|(_, it)| it.kernel.is_some() && it.body.is_some());
    let kernels: Vec<_> = kernels.map(|(id, _)| id).collect();
    let sample = kernels
        .iter()
        .step_by(kernels.len().div_ceil(KERNELS_PER_FILE).max(1));

    let (mut spent, count) = (Seconds::default(), sample.len());
    for &kernel in sample {
        let read = || outline.with_kernels(&[kernel], |span| &text[span.range()]);
        let mut unit =
            timed(&mut spent.front_end, read)?.ok_or("a kernel makes an indirect call")?;
        timed(&mut spent.passes, || {
            Pipeline::new(OptLevel::Full).run(&mut unit)
        })?;
        generate(unit, &mut spent)?;
    }
    // The sample bears the whole load, as in a program that uses only these kernels.
    spent.front_end += load;
    Ok((count, spent))
}

fn generate(unit: Module, spent: &mut Seconds) -> Result<()> {
    let (target, (sender, emission)) = (Target::find("gfx1100")?, mpsc::channel());
    let object = timed(&mut spent.llvm, || {
        llvm_zluda::compile(
            target,
            OptLevel::Full,
            Output::Object,
            move |context, llvm| {
                let mut seconds = 0.0;
                let emit = move || ptx::emit::emit(&unit, Storage::Driver, target, context, llvm);
                let result = timed(&mut seconds, emit);
                let _ = sender.send(seconds);
                result
            },
        )
    })?;
    let emission = emission.recv()?;
    spent.llvm -= emission;
    spent.emission += emission;
    timed(&mut spent.emission, || {
        llvm_zluda::link(&object, |_| Some(0))
    })?;
    Ok(())
}

/// Adds the processor time of all threads, of which one works at a time.
fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = cpu_time::ProcessTime::now();
    let result = work();
    *seconds += start.elapsed().as_secs_f64();
    result
}
