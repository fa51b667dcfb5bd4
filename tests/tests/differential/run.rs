//! Runs a program through the driver, and holds its results against the evaluator's.

use std::ffi::CStr;
use std::fmt;

use zluda_tests::api::*;
use zluda_tests::{Check, Context, Function, Result, Shape, output};

use crate::program::{Program, Region};

/// The values of `CU_JIT_OPTIMIZATION_LEVEL` for no optimisation, and for all.
pub const LEVELS: [usize; 2] = [0, 4];

pub struct Gpu {
    device: CUdevice,
    name: String,
}

/// How a program is run.
pub struct Setting<'a> {
    pub gpu: &'a Gpu,
    pub level: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    WrongValue(String),
    #[error("it does not compile: {0}")]
    NotCompiled(zluda_tests::Error),
    /// The driver takes no more work after this.
    #[error("it faults: {0}")]
    Fault(zluda_tests::Error),
}

pub fn gpus() -> Result<Vec<Gpu>> {
    let gpu = |device| {
        let mut name = [0_u8; 256];
        // SAFETY: The buffer has that size.
        unsafe { cuDeviceGetName(name.as_mut_ptr().cast(), 255, device) }.check()?;
        let name = CStr::from_bytes_until_nul(&name).expect("the last byte is a NUL");
        let name = name.to_string_lossy().into_owned();
        Ok(Gpu { device, name })
    };
    // SAFETY: The only pointer is to a local.
    let count = unsafe {
        cuInit(0).check()?;
        output(|count| cuDeviceGetCount(count))?
    };
    (0..count).map(gpu).collect()
}

impl Setting<'_> {
    pub fn check(&self, program: &Program, expected: &[u8]) -> std::result::Result<(), Failure> {
        // SAFETY: The only pointer is to a local.
        let context = output(|context| unsafe { cuCtxCreate_v2(context, 0, self.gpu.device) });
        let context = Context(context.map_err(Failure::Fault)?);
        let module = context.load_at_level(program.to_string(), self.level);
        let kernel = module.and_then(|module| module.function(Program::KERNEL));
        let kernel = kernel.map_err(Failure::NotCompiled)?;
        let found = launch(&context, &kernel, program).map_err(Failure::Fault)?;
        match first_difference(program, expected, &found) {
            Some(difference) => Err(Failure::WrongValue(difference)),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at level {}", self.gpu.name, self.level)
    }
}

fn launch(context: &Context, kernel: &Function, program: &Program) -> Result<Vec<u8>> {
    let buffer = context.upload(&program.regions[Region::BUFFER].bytes)?;
    let shape = Shape {
        block: [program.block[0], program.block[1], 1],
        ..Shape::linear(program.blocks, 1)
    };
    kernel.launch(shape, &[&buffer, &program.regions[Region::ARGUMENT].bytes])?;
    buffer.download()
}

fn first_difference(program: &Program, expected: &[u8], found: &[u8]) -> Option<String> {
    let [expected, found] = [expected, found].map(|bytes| {
        let cells = bytes.as_chunks().0.iter();
        cells.map(|&cell| u64::from_le_bytes(cell))
    });
    let threads = (program.blocks * program.block_size()) as usize;
    let describe = |(index, (expected, found)): (usize, (u64, u64))| {
        let (thread, column) = (index / program.row.len(), index % program.row.len());
        let cell = &program.row[column];
        let place = match thread < threads {
            _ if expected == found => return None,
            true if cell.canonical(expected) == cell.canonical(found) => return None,
            true => format!("{} of thread {thread}", cell.name),
            false => format!("counter {column}"),
        };
        Some(format!("{place} is {found:#x}, not {expected:#x}"))
    };
    expected.zip(found).enumerate().find_map(describe)
}
