//! The passes, and the one registry that names and orders them.
//!
//! Every pass takes a whole module: a kernel with all that it reaches. Each lives in a file of its
//! own name. Optimisation is left to LLVM, except where LLVM could not find out what we know.

mod choose_float_mode;
mod choose_warp_layout;
mod define_system_calls;
mod ensure_progress;
mod expand_barriers;
mod expand_constant_window;
mod expand_flushes;
mod find_quiet_barriers;
mod fold_selectors;
mod guard_recursion;
mod insert_probes;
mod keep_matrices_resident;
pub(crate) mod link;
mod pass_grid_workspace;
mod pass_params_in_registers;
mod pass_stack_pointer;
mod promote_small_frames;
mod propagate_exits;
mod recover_pointers;
mod refuse_unsupported;
mod release_waiters;
mod remove_dead_blocks;
mod remove_dead_code;
pub(crate) mod remove_unreachable;
pub(crate) mod resolve_function_pointers;
mod simplify_barriers;
mod size_variadic_params;
mod split_registers;
mod use_native_atomics;

pub use define_system_calls::is_system_call;

use llvm_zluda::{Family, OptLevel, Target};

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
    /// Only the sanitizer asks for it.
    Sanitizer,
}

macro_rules! registry {
    ($($kind:ident $name:ident,)*) => {
        &[$(Pass { name: stringify!($name), run: $name::run, kind: Kind::$kind },)*]
    };
}

/// The passes that must see all of a program's kernels at once. They run when it is loaded.
pub const PROGRAM_REGISTRY: &[Pass] = registry![
    Required link,
    Required resolve_function_pointers,
];

/// Readies a whole program for its variables to be filled and its kernels to be compiled apart.
pub fn prepare_program(module: &mut Module) -> Result<()> {
    PROGRAM_REGISTRY
        .iter()
        .try_for_each(|pass| (pass.run)(module))
}

/// The passes for a kernel, in the order in which they run.
pub const REGISTRY: &[Pass] = registry![
    Required remove_dead_blocks,
    Required remove_unreachable,
    Required define_system_calls,
    Required refuse_unsupported,
    Required guard_recursion,
    Required release_waiters,
    Required expand_constant_window,
    Required pass_grid_workspace,
    Optimisation choose_float_mode,
    Required expand_flushes,
    Required size_variadic_params,
    Required pass_params_in_registers,
    Required pass_stack_pointer,
    Required propagate_exits,
    Required simplify_barriers,
    Optimisation fold_selectors,
    Concealing keep_matrices_resident,
    Required choose_warp_layout,
    Required ensure_progress,
    Sanitizer insert_probes,
    Required expand_barriers,
    Optimisation split_registers,
    Concealing promote_small_frames,
    Concealing use_native_atomics,
    Optimisation recover_pointers,
    Optimisation remove_dead_code,
    Optimisation find_quiet_barriers,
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
            Kind::Concealing => level != OptLevel::None && !probes,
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

    pub fn without(mut self, name: &str) -> Self {
        self.passes.retain(|pass| pass.name != name);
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
