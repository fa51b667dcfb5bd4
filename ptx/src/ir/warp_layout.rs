//! How CUDA's warps lie in the GPU's waves.

use strum::Display;

pub const WARP_LANES: u32 = 32;
/// CUDA's limit on the threads of a block, and AMD's on the lanes of a workgroup.
pub const MAX_THREADS: u32 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum WarpLayout {
    /// A wave has 32 lanes, and is one warp.
    #[default]
    Whole,
    /// A wave has 64 lanes, and each half is a warp.
    Paired,
    /// A wave has 64 lanes. The lower half is a warp, and the upper half ends at once. A block is
    /// launched as a workgroup that is twice as wide.
    Alone,
}

impl WarpLayout {
    /// The fastest for waves of so many lanes.
    pub fn densest(wave_lanes: u32) -> Self {
        match wave_lanes {
            WARP_LANES => Self::Whole,
            _ => Self::Paired,
        }
    }

    pub fn wave_lanes(self) -> u32 {
        match self {
            Self::Whole => WARP_LANES,
            Self::Paired | Self::Alone => 2 * WARP_LANES,
        }
    }

    pub fn lanes_per_thread(self) -> u32 {
        match self {
            Self::Whole | Self::Paired => 1,
            Self::Alone => 2,
        }
    }

    pub fn max_threads(self) -> u32 {
        MAX_THREADS / self.lanes_per_thread()
    }
}
