//! The table of GPUs that we generate code for.
//!
//! It stands apart from `llvm_zluda` so that finding the GPUs needs no LLVM.

use std::ffi::CStr;

pub const TRIPLE: &CStr = c"amdgcn-amd-amdhsa";

/// One GPU processor, as LLVM's `AMDGPUUsage` names it.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    pub name: &'static str,
    /// The lanes of a wave in the code that we generate.
    pub wave_size: u32,
    /// The local data share that one workgroup can have.
    pub lds_bytes: u32,
    pub multiprocessor: Multiprocessor,
}

/// What the workgroups that run side by side have to share: a WGP on RDNA, a CU on CDNA.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Multiprocessor {
    pub simds: u32,
    pub waves_per_simd: u32,
    /// Whole vector registers, each with a value for every lane.
    pub vgprs_per_simd: u32,
    /// A wave's vector registers are allocated in multiples of this.
    pub vgpr_granule: u32,
    pub lds_bytes: u32,
    pub workgroups: u32,
}

static TARGETS: [Target; 1] = [Target {
    name: "gfx1100",
    wave_size: 32,
    lds_bytes: 64 * 1024,
    multiprocessor: Multiprocessor {
        simds: 4,
        waves_per_simd: 16,
        vgprs_per_simd: 1536,
        vgpr_granule: 24,
        lds_bytes: 128 * 1024,
        workgroups: 32,
    },
}];

impl Target {
    pub fn all() -> &'static [Target] {
        &TARGETS
    }

    /// Looks up a processor name, or a target ID as HIP reports it, such as `gfx1100:xnack-`.
    ///
    /// The features after the name select nothing: our code objects ask for no setting of them.
    pub fn find(id: &str) -> Result<&'static Target, UnknownTarget> {
        let name = id.split_once(':').map_or(id, |(name, _features)| name);
        TARGETS
            .iter()
            .find(|target| target.name == name)
            .ok_or_else(|| UnknownTarget(id.to_owned()))
    }

    /// LLVM's subtarget features.
    pub fn features(&self) -> String {
        format!("+wavefrontsize{}", self.wave_size)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a supported GPU (supported: {supported})", supported = supported_names())]
pub struct UnknownTarget(String);

fn supported_names() -> String {
    let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_after_the_name_are_accepted() {
        assert_eq!(Target::find("gfx1100:xnack-").unwrap().name, "gfx1100");
    }

    #[test]
    fn an_unknown_name_is_answered_with_the_known_ones() {
        let message = Target::find("gfx110").unwrap_err().to_string();
        assert!(message.contains("`gfx110`") && message.contains("gfx1100"));
    }
}
