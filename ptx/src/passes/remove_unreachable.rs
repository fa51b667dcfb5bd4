//! Keeps only the functions and variables that the module's kernels reach.

use crate::{Result, ir::Module};

pub fn run(module: &mut Module) -> Result<()> {
    let functions = module.functions.iter();
    let kernels = functions.filter_map(|(id, function)| function.kernel.as_ref().and(Some(id)));
    *module = module.with_kernels(&kernels.collect::<Vec<_>>());
    Ok(())
}
