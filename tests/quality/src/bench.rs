//! Runs both forms of a case on one GPU, and measures them.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context as _, Result};
use llvm_zluda::{Family, Target};
use tempfile::TempDir;
use zluda_discovery::{DeviceChoice, DiscoveryError, Machine, discover};
use zluda_tests::software_gpu::counters;
use zluda_tests::{Buffer, Context, Function, Shape};

use crate::case::{Argument, Case, files};
use crate::code::Code;
use crate::native::Native;
use crate::report::{Cost, Row};
use crate::toolchain::Toolchain;

const TIMED_RUNS: usize = 9;

/// A kernel with its arguments, on the GPU.
pub(crate) trait Loaded {
    /// Launches it, and waits.
    fn run(&self, shape: Shape) -> Result<()>;
    fn buffers(&self) -> Result<Vec<Vec<u8>>>;
}

pub struct Bench {
    machine: Machine,
    context: Context,
    /// Where the driver leaves the code objects that it loads.
    kept_code: TempDir,
}

impl Bench {
    /// On the software GPU, as `target`.
    ///
    /// # Safety
    ///
    /// This sets variables, so no other thread may read the environment meanwhile.
    pub unsafe fn simulated(target: &Target) -> Result<Self> {
        // SAFETY: The contract is the same.
        unsafe {
            env::set_var("ZLUDA_DEVICE", "sim");
            env::set_var("ZLUDA_SIM_DEVICES", target.name);
            // Waves run in order, so that counts repeat.
            env::set_var("ZLUDA_SIM_SEED", "");
            Self::on(discover(DeviceChoice::Sim)?)
        }
    }

    /// On the first AMD GPU, or else gives the reason why there is none.
    ///
    /// # Safety
    ///
    /// As for [`Self::simulated`].
    pub unsafe fn real() -> Result<Result<Self, DiscoveryError>> {
        // SAFETY: The contract is the same.
        unsafe {
            env::set_var("ZLUDA_DEVICE", "hip");
            match discover(DeviceChoice::Hip) {
                Ok(machine) => Self::on(machine).map(Ok),
                Err(reason) => Ok(Err(reason)),
            }
        }
    }

    unsafe fn on(machine: Machine) -> Result<Self> {
        let kept_code = tempfile::tempdir()?;
        // SAFETY: The callers vouch for the other threads.
        unsafe {
            env::set_var("ZLUDA_KEEP_CODE", kept_code.path());
            env::remove_var("CUDA_VISIBLE_DEVICES");
        }
        Ok(Self {
            machine,
            context: Context::new()?,
            kept_code,
        })
    }

    pub fn target(&self) -> &'static Target {
        self.machine.gpus[0].target
    }

    /// Whether the case has a native form for this GPU.
    pub fn can_run(&self, case: &Case) -> bool {
        !case.uses_matrix_units || self.target().family == Family::Rdna3
    }

    /// Counts what each form executes. This needs the software GPU.
    pub fn count(&self, case: &Case, toolchain: &Toolchain) -> Result<Row> {
        let threads = case.shape.block.iter().product();
        let cost = |kernel: &dyn Loaded, code: &dyn Fn() -> Result<PathBuf>| -> Result<_> {
            let before = counters();
            kernel.run(case.shape)?;
            let after = counters();
            Ok(Cost {
                instructions: after.wave_instructions - before.wave_instructions,
                swaps: after.compare_and_swaps - before.compare_and_swaps,
                code: Code::read(&code()?, self.target(), threads)?,
            })
        };
        let (ours, native) = self.load(case, toolchain)?;
        let row = Row {
            name: case.name.clone(),
            uses_matrix_units: case.uses_matrix_units,
            ours: cost(&ours, &|| self.launched_code(case, toolchain))?,
            native: cost(&native, &|| toolchain.native(case, self.target()))?,
        };
        case.compare(&ours.buffers()?, &native.buffers()?)?;
        Ok(row)
    }

    /// Our best time and the native one, by turns, for a grid that does the work `repeats` times.
    pub fn time(&self, case: &Case, toolchain: &Toolchain, repeats: u32) -> Result<[Duration; 2]> {
        let (ours, native) = self.load(case, toolchain)?;
        ours.run(case.shape)?;
        native.run(case.shape)?;
        case.compare(&ours.buffers()?, &native.buffers()?)?;

        let mut shape = case.shape;
        shape.grid[2] = repeats;
        let mut best = [Duration::MAX; 2];
        for _ in 0..TIMED_RUNS {
            for (best, kernel) in best.iter_mut().zip([&ours as &dyn Loaded, &native]) {
                let start = Instant::now();
                kernel.run(shape)?;
                *best = start.elapsed().min(*best);
            }
        }
        Ok(best)
    }

    fn load(&self, case: &Case, toolchain: &Toolchain) -> Result<(Ours<'_>, Native)> {
        let ours = Ours::load(&self.context, &fs::read(toolchain.ptx(case)?)?, case)?;
        let image = fs::read(toolchain.native(case, self.target())?)?;
        Ok((ours, Native::load(self.machine.hip, image, case)?))
    }

    /// The code that the driver loaded last, which is the variant that the launch chose. It is put
    /// beside the native code, for reading.
    fn launched_code(&self, case: &Case, toolchain: &Toolchain) -> Result<PathBuf> {
        let last = files(self.kept_code.path())?.pop();
        let name = format!("{}.{}.ours.hsaco", case.name, self.target().name);
        let copy = toolchain.output.join(name);
        fs::copy(last.context("the driver kept no code")?, &copy)?;
        Ok(copy)
    }
}

/// PTX in our driver.
struct Ours<'context> {
    context: &'context Context,
    function: Function<'context>,
    arguments: Vec<Vec<u8>>,
    buffers: Vec<Buffer<'context>>,
}

impl<'context> Ours<'context> {
    fn load(context: &'context Context, ptx: &[u8], case: &Case) -> Result<Self> {
        let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
        for argument in &case.arguments {
            arguments.push(match argument {
                Argument::Number(bytes) => bytes.clone(),
                Argument::Buffer { before, .. } => {
                    let buffer = buffers.push_mut(context.upload(&before.bytes)?);
                    buffer.address.to_le_bytes().into()
                }
            });
        }
        Ok(Self {
            context,
            function: context.load(ptx)?.function(&case.name)?,
            arguments,
            buffers,
        })
    }
}

impl Loaded for Ours<'_> {
    fn run(&self, shape: Shape) -> Result<()> {
        let arguments: Vec<_> = self.arguments.iter().map(|bytes| bytes as _).collect();
        self.function.launch(shape, &arguments)?;
        Ok(self.context.synchronize()?)
    }

    fn buffers(&self) -> Result<Vec<Vec<u8>>> {
        self.buffers.iter().map(|it| Ok(it.download()?)).collect()
    }
}
