//! Prints the comparison with native HIP. `cargo xtask bench quality` installs what it needs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use llvm_zluda::Target;
use zluda_quality::{Bench, Case, Report, Toolchain, Vendors};

#[derive(Parser)]
struct Options {
    /// Only the kernels that have one of these texts in their names
    only: Vec<String>,
    /// The processor that the software GPU simulates
    #[arg(long, default_value = "gfx1100")]
    target: String,
    /// NVIDIA's compiler [default: clang for both sides, without any vendor's library]
    #[arg(long, requires = "rocm")]
    nvcc: Option<PathBuf>,
    /// A folder with HIP's headers in `include`, and AMD's device library in `lib`
    #[arg(long, requires = "nvcc")]
    rocm: Option<PathBuf>,
    /// Where to draw the ratios, as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Measure times on an AMD GPU, if there is one, instead of counts on the software GPU
    #[arg(long)]
    times: bool,
    /// How many times a timed launch does its work, side by side
    #[arg(long, default_value_t = 4096)]
    repeats: u32,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut cases = Case::all()?;
    let is_chosen = |case: &Case| options.only.iter().any(|text| case.name.contains(text));
    cases.retain(|case| options.only.is_empty() || is_chosen(case));
    ensure!(!cases.is_empty(), "no kernel has such a name");

    let vendors = options.nvcc.zip(options.rocm);
    let folder = if vendors.is_some() { "nvcc" } else { "clang" };
    let toolchain = Toolchain {
        vendors: vendors.map(|(nvcc, rocm)| Vendors { nvcc, rocm }),
        output: Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("quality/{folder}")),
    };
    // SAFETY: No other thread exists yet.
    let bench = match unsafe { open(options.times, &options.target) }? {
        Some(bench) => bench,
        None => return Ok(()),
    };
    let target = bench.target().name;
    for case in cases.extract_if(.., |case| !bench.can_run(case)) {
        println!("Left out: {} has no native form for {target}", case.name);
    }
    if options.times {
        return print_times(&bench, &cases, &toolchain, options.repeats);
    }

    let count = |case: &Case| bench.count(case, &toolchain).context(case.name.clone());
    let report = Report::new(cases.iter().map(count).collect::<Result<_>>()?);
    println!("Ours / native, for {target}\n\n{report}");
    if let Some(path) = options.chart {
        let title = format!("Executed instructions, ours ÷ native HIP, for {target}");
        fs::write(path, report.chart(&title))?;
    }
    Ok(())
}

/// # Safety
///
/// As for [`Bench::simulated`].
unsafe fn open(real: bool, target: &str) -> Result<Option<Bench>> {
    // SAFETY: The contract is the same.
    unsafe {
        if !real {
            return Bench::simulated(Target::find(target)?).map(Some);
        }
        let bench = Bench::real()?;
        Ok((bench.inspect_err(|reason| println!("No times, because {reason}"))).ok())
    }
}

fn print_times(bench: &Bench, cases: &[Case], toolchain: &Toolchain, repeats: u32) -> Result<()> {
    println!("Times on {}\n", bench.target().name);
    println!("| Kernel | Ratio | Ours | Native |\n|---|---:|---:|---:|");
    for case in cases {
        let times = bench.time(case, toolchain, repeats);
        let [ours, native] = times.context(case.name.clone())?;
        let (name, ratio) = (&case.name, ours.div_duration_f64(native));
        println!("| `{name}` | {ratio:.2} | {ours:.1?} | {native:.1?} |");
    }
    Ok(())
}
