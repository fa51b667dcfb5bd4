//! The final link: one relocatable object becomes a shared object that HIP can load.
//!
//! We do this ourselves because lld's library is not thread-safe and can exit the process. AMD's
//! loader is not a general one, and these are its rules:
//!
//! - It allocates up to the end of the last `PT_LOAD`, so segments ascend from address 0.
//! - It finds kernels in `.dynsym` and their descriptors in `.symtab`, through section headers.
//! - It skips a relocation section whose `sh_info` is not 0, and knows few relocation types. We
//!   leave it only `R_AMDGPU_RELATIVE64`.
//! - It fails on an undefined symbol and misreads an absolute one. We write out neither.

mod input;
mod layout;
mod output;
mod relocation;
mod section;
mod symbols;

use object::{LittleEndian, elf, write::elf::Encoder};

use layout::Layout;
use relocation::Relocations;
use symbols::SymbolTables;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("malformed AMDGPU object: {0}")]
    Malformed(String),
    #[error("undefined symbol `{0}`")]
    Undefined(String),
    /// Also a PC-relative reference to an outside address: the load address is never known.
    #[error("cannot apply a relocation of type {kind} against `{symbol}`")]
    UnsupportedRelocation { kind: u32, symbol: String },
}

impl LinkError {
    fn malformed(reason: impl ToString) -> Self {
        Self::Malformed(reason.to_string())
    }
}

impl From<object::read::Error> for LinkError {
    fn from(error: object::read::Error) -> Self {
        Self::malformed(error)
    }
}

impl From<crate::Overlapping> for LinkError {
    fn from(error: crate::Overlapping) -> Self {
        Self::malformed(error)
    }
}

impl From<object::write::Error> for LinkError {
    fn from(error: object::write::Error) -> Self {
        Self::malformed(error)
    }
}

/// Links an object from [`compile`](crate::compile). Debug information is dropped.
///
/// `address_of` gives the device address of each symbol that the object uses and does not define.
/// Such a symbol must be plain `external` in the IR, so that code reaches it through the GOT.
pub fn link(object: &[u8], address_of: impl Fn(&str) -> Option<u64>) -> Result<Vec<u8>, LinkError> {
    let input = input::read(object)?;
    let mut sections = input.sections;

    // Every section gets its size before the layout, and its contents after.
    let tables = SymbolTables::reserve(&mut sections, &input.symbols)?;
    let relocations = Relocations::resolve(
        &mut sections,
        &input.symbols,
        &input.references,
        &address_of,
    )?;
    let dynamic = output::reserve_dynamic_section(&mut sections);
    let names = output::add_section_names(&mut sections)?;

    let layout = Layout::assign(&mut sections)?;

    tables.write(&mut sections);
    relocations.apply(&mut sections, tables.dynamic.symbols)?;
    output::write_dynamic_section(&mut sections, dynamic, &tables, relocations.for_loader)?;
    output::write_file(&input.header, &sections, &layout, names)
}

fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, elf::EM_AMDGPU)
}
