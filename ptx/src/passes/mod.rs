//! The passes, and the one registry that names and orders them.
//!
//! Every pass takes a whole module: a kernel with all that it reaches. Each lives in a file of its
//! own name, in the folder of its subject. Optimisation is left to LLVM, except where LLVM could not
//! find out what we know.

mod barriers;
mod calls;
mod floats;
mod memory;
pub(crate) mod program;
mod pruning;
mod warps;

use llvm_zluda::OptLevel;
use zluda_target::{Family, Target};

use crate::{
    Error, Result,
    ir::{Module, WarpLayout, verify},
};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module) -> Result<()>,
    kind: Kind,
}

#[derive(Debug, PartialEq, Eq)]
enum Kind {
    /// LLVM IR cannot be emitted without it.
    Required,
    Optimisation,
    /// An optimisation that replaces accesses to memory, which the sanitizer must see as they are.
    Concealing,
    /// A concealing one that is right only where pointers lead into the device's own memory.
    DeviceMemory,
    /// Only the sanitizer asks for it.
    Sanitizer,
}

macro_rules! registry {
    ($($kind:ident $folder:ident::$name:ident,)*) => {
        &[$(Pass { name: stringify!($name), run: $folder::$name::run, kind: Kind::$kind },)*]
    };
}

/// The passes that must see all of a program's kernels at once. They run when it is loaded.
pub const PROGRAM_REGISTRY: &[Pass] = registry![
    Required program::link,
    Required program::resolve_function_pointers,
];

/// Readies a whole program for its variables to be filled and its kernels to be compiled apart.
pub fn prepare_program(module: &mut Module) -> Result<()> {
    PROGRAM_REGISTRY
        .iter()
        .try_for_each(|pass| (pass.run)(module))
}

/// The passes for a kernel, in the order in which they run.
pub const REGISTRY: &[Pass] = registry![
    Required pruning::remove_dead_blocks,
    Required pruning::remove_unreachable,
    Required calls::define_system_calls,
    Required pruning::refuse_unsupported,
    Required calls::guard_recursion,
    Required warps::release_waiters,
    Required memory::expand_constant_window,
    Required calls::pass_grid_workspace,
    Optimisation floats::choose_float_mode,
    Required floats::expand_flushes,
    Required calls::size_variadic_params,
    Required calls::pass_params_in_registers,
    Required calls::pass_stack_pointer,
    Required calls::propagate_exits,
    Required barriers::simplify_barriers,
    Optimisation warps::fold_selectors,
    Concealing warps::keep_matrices_resident,
    Required warps::choose_warp_layout,
    Required warps::ensure_progress,
    Sanitizer memory::insert_probes,
    Required barriers::expand_barriers,
    Optimisation memory::split_registers,
    Concealing memory::promote_small_frames,
    DeviceMemory memory::use_native_atomics,
    Optimisation memory::recover_pointers,
    Optimisation pruning::remove_dead_code,
    Optimisation barriers::find_quiet_barriers,
];

/// The passes to run, in order.
#[derive(Debug)]
pub struct Pipeline {
    passes: Vec<&'static Pass>,
    warps: WarpLayout,
    family: Option<Family>,
}

impl Pipeline {
    /// For any GPU with waves of 32 lanes.
    pub fn new(level: OptLevel) -> Self {
        Self::choose(level, false)
    }

    /// Also makes the code tell the software GPU what to check.
    pub fn with_probes(level: OptLevel) -> Self {
        Self::choose(level, true)
    }

    fn choose(level: OptLevel, probes: bool) -> Self {
        let wanted = |pass: &&Pass| match pass.kind {
            Kind::Required => true,
            Kind::Optimisation => level != OptLevel::None,
            Kind::Concealing | Kind::DeviceMemory => level != OptLevel::None && !probes,
            Kind::Sanitizer => probes,
        };
        Self {
            passes: REGISTRY.iter().filter(wanted).collect(),
            warps: WarpLayout::Whole,
            family: None,
        }
    }

    pub fn for_target(mut self, target: &Target) -> Self {
        self.warps = WarpLayout::densest(target.wave_size);
        self.family = Some(target.family);
        self
    }

    /// For code whose atomics may reach memory that is not the device's own.
    pub fn for_any_memory(mut self) -> Self {
        self.passes.retain(|pass| pass.kind != Kind::DeviceMemory);
        self
    }

    /// The part that ends with the pass of this name, if there is one.
    pub fn through(mut self, name: &str) -> Option<Self> {
        let last = self.passes.iter().position(|pass| pass.name == name)?;
        self.passes.truncate(last + 1);
        Some(self)
    }

    pub fn passes(&self) -> &[&'static Pass] {
        &self.passes
    }

    /// Debug builds verify the module before each pass. All builds verify the result.
    pub fn run(&self, module: &mut Module) -> Result<()> {
        (module.warps, module.family) = (self.warps, self.family);
        let mut previous = "lowering";
        for pass in &self.passes {
            if cfg!(debug_assertions) {
                verify_after(previous, module)?;
            }
            (pass.run)(module)?;
            previous = pass.name;
        }
        verify_after(previous, module)
    }
}

fn verify_after(step: &str, module: &Module) -> Result<()> {
    verify(module).map_err(|error| match error {
        Error::Internal(fault) => Error::Internal(format!("after {step}: {fault}")),
        other => other,
    })
}
