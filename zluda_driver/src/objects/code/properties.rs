//! What a compiled kernel needs and allows on one device: CUDA's function attributes.

use std::sync::atomic::{AtomicI32, Ordering};

use cuda_sys::*;
use zluda_jit::{Blocks, CompiledKernel};

use crate::error::{Error, Result, require};
use crate::objects::device::attributes::int;
use crate::objects::device::{COMPUTE_CAPABILITY, Device, MAX_THREADS_PER_BLOCK};

pub struct Properties<'a> {
    pub(in crate::objects) device: &'static Device,
    pub(in crate::objects) module: &'a zluda_jit::Module,
    pub(in crate::objects) declaration: &'a zluda_jit::Kernel,
    pub(in crate::objects) compiled: &'a CompiledKernel,
    /// What was set for the kernel on the whole device.
    pub(in crate::objects) preferences: &'a Preferences,
    /// What was set for one context's function, which comes first.
    pub(in crate::objects) overrides: Option<&'a Preferences>,
}

/// The attributes that a program can set.
#[derive(Default)]
pub(in crate::objects) struct Preferences {
    max_dynamic_shared_bytes: Preference,
    /// Only a hint: AMD's shared memory is not carved out of a cache.
    carveout: Preference,
}

struct Preference(AtomicI32);

impl Preference {
    const UNSET: i32 = i32::MIN;

    fn get(&self) -> Option<i32> {
        Some(self.0.load(Ordering::Relaxed)).filter(|&value| value != Self::UNSET)
    }

    fn set(&self, value: i32) {
        self.0.store(value, Ordering::Relaxed);
    }
}

impl Default for Preference {
    fn default() -> Self {
        Self(AtomicI32::new(Self::UNSET))
    }
}

impl Properties<'_> {
    /// The largest block that both the PTX and the code allow.
    pub(in crate::objects) fn max_threads(&self) -> u32 {
        let required = self.declaration.required_block;
        let required = required.map(|block| block.into_iter().fold(1, u32::saturating_mul));
        let compiled = self.compiled.max_threads();
        let bounds = [required, self.declaration.max_threads, Some(compiled)];
        bounds
            .into_iter()
            .flatten()
            .fold(MAX_THREADS_PER_BLOCK, u32::min)
    }

    /// The bound of the code that a block of so many threads is launched with.
    pub(in crate::objects) fn blocks(&self, threads: u32) -> Blocks {
        Blocks::best(self.compiled, self.device.target, threads)
    }

    pub(in crate::objects) fn static_shared_bytes(&self) -> u32 {
        self.compiled.resources().lds_bytes
    }

    /// Never more than the device has left, which HIP 6 does not check.
    pub fn max_dynamic_shared_bytes(&self) -> u32 {
        let chosen = self.preference(|p| &p.max_dynamic_shared_bytes);
        chosen.map_or(self.spare_shared_bytes(), i32::cast_unsigned)
    }

    fn spare_shared_bytes(&self) -> u32 {
        let total = self.device.shared_bytes();
        total.saturating_sub(self.static_shared_bytes())
    }

    fn preference(&self, field: impl Fn(&Preferences) -> &Preference) -> Option<i32> {
        let overridden = self.overrides.and_then(|overrides| field(overrides).get());
        overridden.or(field(self.preferences).get())
    }

    fn constant_bytes(&self) -> u64 {
        let constants = self.module.variables().iter().filter(|v| v.constant);
        constants.map(|v| v.size).fold(0, u64::saturating_add)
    }

    pub fn attribute(&self, attribute: CUfunction_attribute) -> Result<i32> {
        let resources = self.compiled.resources();
        Ok(match attribute {
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => int(self.max_threads()),
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => int(self.static_shared_bytes()),
            CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => int(self.constant_bytes()),
            CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => int(resources.scratch_bytes),
            CU_FUNC_ATTRIBUTE_NUM_REGS => int(resources.vgprs.max(1)),
            // CUB picks its launch shapes by this, so it must be the PTX's own target.
            CU_FUNC_ATTRIBUTE_PTX_VERSION => int(self.module.ptx_target()),
            CU_FUNC_ATTRIBUTE_BINARY_VERSION => COMPUTE_CAPABILITY.0 * 10 + COMPUTE_CAPABILITY.1,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => int(self.max_dynamic_shared_bytes()),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                let chosen = self.preference(|p| &p.carveout);
                chosen.unwrap_or(CU_SHAREDMEM_CARVEOUT_DEFAULT.0)
            }
            // The rest are about clusters and cache modes, which the device does not have.
            _ if attribute.0 < CU_FUNC_ATTRIBUTE_MAX.0 => 0,
            _ => return Err(Error::InvalidValue("unknown function attribute")),
        })
    }

    pub fn set_attribute(&self, attribute: CUfunction_attribute, value: i32) -> Result {
        let preferences = self.overrides.unwrap_or(self.preferences);
        match attribute {
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                let fits = (0..=int(self.spare_shared_bytes())).contains(&value);
                require(fits, "the device does not have that much shared memory")?;
                preferences.max_dynamic_shared_bytes.set(value);
            }
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                require((-1..=100).contains(&value), "not a percentage")?;
                preferences.carveout.set(value);
            }
            CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH
            | CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT
            | CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH
            | CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED
            | CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE
            | CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE => {
                require(value == 0, "the device has only the default")?;
            }
            _ => return Err(Error::InvalidValue("that attribute cannot be set")),
        }
        Ok(())
    }
}
