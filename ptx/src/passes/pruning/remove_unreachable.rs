//! Keeps only the functions and variables that the module's kernels reach.

use crate::{Result, ir::Module};

pub fn run(module: &mut Module) -> Result<()> {
    *module = module.reachable();
    Ok(())
}
