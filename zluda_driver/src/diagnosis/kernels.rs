//! The kernels that the software GPU has loaded, by its handles for them.

use std::sync::Arc;

use hip_sys::hipFunction_t;
use hip_sys::sim::Problem;
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap};
use zluda_jit::{PtxLine, Variant};

use super::Sanitizer;
use crate::hip;
use crate::objects::code::program::Program;
use crate::objects::device::{Device, WARP_SIZE};

static KERNELS: RwLock<FxHashMap<usize, Kernel>> =
    RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

/// A problem, and the one or two instructions that have it.
pub type Site = (Problem, u32, Option<u32>);

pub struct Kernel {
    program: Arc<Program>,
    index: usize,
    variant: Variant,
    device: &'static Device,
    /// By offset. Races come in many pairs of few instructions.
    located: Mutex<FxHashMap<i64, Vec<PtxLine>>>,
    /// The key of each finding so far, which spares its repeats the line table.
    pub keys: Mutex<FxHashMap<Site, u64>>,
}

/// Keeps a kernel known.
pub struct Registration(Option<usize>);

impl Registration {
    /// `code` is that of the kernel at `index` in `program`.
    pub fn new(
        code: &hip::Kernel,
        program: &Arc<Program>,
        index: usize,
        variant: Variant,
        device: &'static Device,
    ) -> Self {
        if !device.hip.has_checks() {
            return Self(None);
        }
        Sanitizer::get().inspect(|sanitizer| sanitizer.count_kernel());
        let kernel = Kernel {
            program: program.clone(),
            index,
            variant,
            device,
            located: Mutex::default(),
            keys: Mutex::default(),
        };
        KERNELS.write().insert(code.handle().addr(), kernel);
        Self(Some(code.handle().addr()))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // The program may go with it, and must not under the lock.
        let removed = self.0.and_then(|handle| KERNELS.write().remove(&handle));
        drop(removed);
    }
}

/// The lock keeps the kernel alive, where a reference could turn out to be the last.
pub fn with(function: hipFunction_t, action: impl FnOnce(Option<&Kernel>)) {
    action(KERNELS.read().get(&function.addr()));
}

impl Kernel {
    pub fn symbol(&self) -> String {
        self.program
            .kernel_name(self.index)
            .to_string_lossy()
            .into_owned()
    }

    /// The coordinates of the thread that a work-item runs.
    pub fn thread(kernel: Option<&Self>, workitem: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
        let compiled = kernel.and_then(|it| {
            it.program
                .jit
                .compile_variant(it.index, it.device.target, it.variant)
                .ok()
        });
        // A warp may have a wave of 64 lanes to itself, in a workgroup that is twice as wide.
        let lanes = compiled.map_or(1, |compiled| compiled.lanes_per_thread());
        let (number, width) = (
            workitem / (WARP_SIZE * lanes) * WARP_SIZE + workitem % WARP_SIZE,
            width / lanes,
        );
        [
            number % width,
            number / width % height,
            number / width / height,
        ]
    }

    /// The PTX of the instruction at `offset` from the kernel's start, and of the calls around it.
    pub fn locate(&self, offset: i64) -> Vec<PtxLine> {
        let mut located = self.located.lock();
        let lines = located
            .entry(offset)
            .or_insert_with(|| self.look_up(offset));
        lines.clone()
    }

    fn look_up(&self, offset: i64) -> Vec<PtxLine> {
        let (jit, target) = (&self.program.jit, self.device.target);
        let found = jit.locate(self.index, target, self.variant, offset);
        let found = found.inspect_err(|error| log::info!("no PTX line can be given: {error}"));
        found.unwrap_or_default()
    }
}
