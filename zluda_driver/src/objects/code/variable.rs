//! The memory of a module's variables, which the driver owns and links kernels against.

use std::cell::Cell;
use std::sync::Arc;

use super::program::Program;
use crate::error::{Error, Result};
use crate::hip::Pattern;
use crate::objects::context::Context;
use crate::objects::device::{ALIGNMENT, Device};
use crate::objects::memory::{Allocation, Owner};

/// Each variable is an allocation of its own, so that the software GPU knows its bounds.
pub struct Variable {
    pub address: u64,
    pub size: usize,
    allocation: Arc<Allocation>,
}

impl Variable {
    fn allocate(
        declaration: &zluda_jit::Variable,
        device: &'static Device,
        context: Option<&Context>,
    ) -> Result<Arc<Self>> {
        let owner = Owner {
            device,
            context: context.map(|context| context.handle),
            is_internal: true,
        };
        let size = usize::try_from(declaration.size).map_err(|_| Error::OutOfMemory)?;
        let alignment = (declaration.align as usize).max(ALIGNMENT);
        let padded = size.max(1).saturating_add(alignment - ALIGNMENT);
        let allocation = match declaration.managed {
            true => Allocation::managed(owner, padded)?,
            false => Allocation::on_device(owner, padded)?,
        };
        Ok(Arc::new(Self {
            address: allocation.address().next_multiple_of(alignment as u64),
            size,
            allocation,
        }))
    }
}

impl Drop for Variable {
    fn drop(&mut self) {
        self.allocation.unmap();
    }
}

/// Creates a program's managed variables, which can happen before there is a context.
pub(in crate::objects) fn create_managed(
    module: &zluda_jit::Module,
    device: &'static Device,
) -> Result<Vec<Option<Arc<Variable>>>> {
    let declarations = module.variables();
    let allocate = |d: &zluda_jit::Variable| d.managed.then(|| Variable::allocate(d, device, None));
    let variables = declarations.iter().map(|d| allocate(d).transpose());
    let variables: Vec<_> = variables.collect::<Result<_>>()?;

    for (declaration, variable) in declarations.iter().zip(&variables) {
        let Some(variable) = variable else { continue };
        let needs_context = Cell::new(false);
        let runs = declaration.initial_runs(|index| match &variables[index] {
            Some(target) => target.address,
            None => {
                needs_context.set(true);
                0
            }
        });
        if needs_context.get() {
            return Err(Error::unsupported(format!(
                "initialising the managed variable `{}` with a device variable's address",
                declaration.name
            )));
        }
        // SAFETY: The host can write managed memory, and nothing else has this address yet.
        let memory = unsafe {
            let start = variable.address as *mut u8;
            start.write_bytes(0, variable.size);
            std::slice::from_raw_parts_mut(start, variable.size)
        };
        for run in runs {
            memory[run.offset as usize..run.end() as usize].copy_from_slice(&run.bytes);
        }
    }
    Ok(variables)
}

/// All of a program's variables as one context sees them, with their initial values.
pub(in crate::objects) fn instantiate(
    program: &Program,
    context: &Context,
) -> Result<Vec<Arc<Variable>>> {
    let declarations = program.jit.variables();
    let variables = declarations.iter().zip(&program.managed);
    let variables: Vec<_> = variables
        .map(|(declaration, managed)| match managed {
            Some(shared) => Ok(shared.clone()),
            None => Variable::allocate(declaration, context.device, Some(context)),
        })
        .collect::<Result<_>>()?;

    if !variables.is_empty() {
        initialize(declarations, &variables, context.device)?;
    }
    Ok(variables)
}

/// Uses none of the program's streams, which may be capturing or held up.
fn initialize(
    declarations: &[zluda_jit::Variable],
    variables: &[Arc<Variable>],
    device: &Device,
) -> Result {
    let stream = device.own_stream()?;
    let own = declarations.iter().zip(variables);
    for (declaration, variable) in own.filter(|(d, v)| !d.managed && v.size != 0) {
        let runs = declaration.initial_runs(|index| variables[index].address);
        if runs
            .first()
            .is_none_or(|run| run.bytes.len() < variable.size)
        {
            // SAFETY: That is the variable's memory, whose release waits for the device.
            unsafe { stream.fill(variable.address, Pattern::U8(0), variable.size) }?;
        }
        for run in runs {
            // SAFETY: A run lies within its variable.
            unsafe { device.write(variable.address + run.offset, &run.bytes[..]) }?;
        }
    }
    Ok(stream.synchronize()?)
}
