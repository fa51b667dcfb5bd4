//! The variables in global and constant memory, which the driver owns.

use ptx::ir::{self, Definition, Space};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub size: u64,
    pub align: u32,
    pub constant: bool,
    pub managed: bool,
    /// Present if this is a texture or surface reference.
    pub reference: Option<ptx::texture::Usage>,
    /// Its first contents.
    pub bytes: ir::SparseBytes,
    /// The places among `bytes` that hold addresses.
    pub addresses: Vec<AddressInit>,
}

/// An [`ir::AddressInit`], with its target's place among the module's variables.
#[derive(Debug, Clone, Copy)]
pub struct AddressInit {
    place: ir::AddressInit,
    target: usize,
}

impl Variable {
    /// Its first contents, given the address of each of the module's variables by index. What no
    /// run covers is zero.
    pub fn initial_runs(&self, address_of: impl Fn(usize) -> u64) -> Vec<ir::Run> {
        let mut bytes = self.bytes.clone();
        for &AddressInit { place, target } in &self.addresses {
            let address = address_of(target)
                .wrapping_add_signed(place.addend)
                .to_le_bytes();
            let part = &address[place.first_byte.into()..][..place.len.into()];
            bytes.overwrite(place.offset, part);
        }
        bytes.into_runs()
    }
}

/// From a variable's index in the IR to its index among those that the driver owns.
pub(crate) type VariableIndices = FxHashMap<usize, usize>;

/// The variables whose contents are known in full. No kernel that reaches another compiles.
fn owned(
    module: &ir::Module,
) -> impl Iterator<Item = (ir::VariableId, &ir::Variable, &ir::Initializer)> {
    let incomplete = incomplete(module);
    module
        .variables
        .iter()
        .filter(move |(id, variable)| variable.space != Space::Shared && !incomplete.contains(id))
        .filter_map(|(id, variable)| match &variable.definition {
            Definition::Defined(initializer) => Some((id, variable, initializer)),
            _ => None,
        })
}

pub(crate) fn indices(module: &ir::Module) -> VariableIndices {
    owned(module).map(|(id, ..)| id.index()).zip(0..).collect()
}

pub(crate) fn describe(module: &ir::Module) -> Vec<Variable> {
    let indices = indices(module);
    let resolve = |&place: &ir::AddressInit| AddressInit {
        place,
        target: indices[&place.target.index()],
    };
    let variables = owned(module).map(|(_, variable, initializer)| Variable {
        name: variable.name.clone(),
        size: variable.layout.size,
        align: variable.layout.align,
        constant: variable.space == Space::Const,
        managed: variable.managed,
        reference: variable.reference,
        bytes: initializer.bytes.clone(),
        addresses: initializer.addresses.iter().map(resolve).collect(),
    });
    variables.collect()
}

/// The variables that have no definition, and those whose initializers lead to one of them.
fn incomplete(module: &ir::Module) -> FxHashSet<ir::VariableId> {
    let (mut holders, mut pending) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for (id, variable) in module.variables.iter() {
        match &variable.definition {
            Definition::Defined(initializer) if variable.space != Space::Shared => {
                for address in &initializer.addresses {
                    holders.entry(address.target).or_default().push(id);
                }
            }
            _ => pending.push(id),
        }
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        found.insert(id);
        pending.extend(holders.remove(&id).into_iter().flatten());
    }
    found
}
