//! Runs one launch: its workgroups over the host's cores, and each workgroup's waves in turns.

mod start;
mod workers;
mod workgroup;

use std::sync::Arc;

pub use workers::run;

use crate::{
    isa::Program,
    loader::Descriptor,
    machine::Fault,
    memory::{Accessor, Region},
};

/// A kernel in device memory.
pub struct KernelCode {
    pub program: Arc<Program>,
    pub descriptor: Descriptor,
    pub entry: u64,
}

/// All that the hardware is told about a launch.
pub struct Dispatch {
    pub code: Arc<KernelCode>,
    /// In workgroups.
    pub grid: [u32; 3],
    pub workgroup_size: [u32; 3],
    pub lds_bytes: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    pub packet: Arc<Region>,
    pub arguments: Arc<Region>,
    pub id: u64,
    pub accessor: Accessor,
    pub tally: Option<&'static hip_sys::sim::Tally>,
}

impl Dispatch {
    fn workgroups(&self) -> u64 {
        self.grid
            .iter()
            .fold(1, |count, &size| count.saturating_mul(size.into()))
    }

    fn workitems(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// The width of a wave.
    pub fn lanes(&self) -> usize {
        self.code.program.architecture.lanes
    }

    fn waves_per_workgroup(&self) -> u32 {
        self.workitems().div_ceil(self.lanes() as u32)
    }
}

pub enum Failure {
    Wave {
        fault: Box<Fault>,
        address: u64,
        workgroup: [u32; 3],
        wave: usize,
        exec: u64,
    },
    OutOfMemory,
}

/// The coordinates of the `index`th point of a box, x first.
fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}
