//! Reads the line table of a relocatable object.

use addr2line::{
    Context,
    gimli::{self, DwarfSections, EndianSlice, LittleEndian, SectionId},
};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, elf, read::elf::ElfFile64};

type File<'a> = ElfFile64<'a, object::LittleEndian>;

/// `R_AMDGPU_ABS32` and `R_AMDGPU_ABS64`.
const ABSOLUTE_32: elf::RelocationType = elf::RelocationType(6);
const ABSOLUTE_64: elf::RelocationType = elf::RelocationType(3);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the line table: {0}")]
pub struct LinesError(String);

impl From<object::Error> for LinesError {
    fn from(error: object::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<gimli::Error> for LinesError {
    fn from(error: gimli::Error) -> Self {
        Self(error.to_string())
    }
}

/// The line of the instruction at `offset` from the start of `kernel`, and then those of the calls
/// that it was inlined at. Lines that optimisation has lost are left out.
pub fn lines_at(object: &[u8], kernel: &str, offset: i64) -> Result<Vec<u32>, LinesError> {
    let file = File::parse(object)?;
    let start = file.symbol_by_name(kernel);
    let start = start.ok_or_else(|| LinesError(format!("there is no `{kernel}`")))?;

    let sections = DwarfSections::load(|id| relocated(&file, id))?;
    let context = Context::from_dwarf(sections.borrow(|it| EndianSlice::new(it, LittleEndian)))?;
    let address = start.address().wrapping_add_signed(offset);
    let mut frames = context.find_frames(address).skip_all_loads()?;
    let mut lines = Vec::new();
    while let Some(frame) = frames.next()? {
        lines.extend(frame.location.and_then(|location| location.line));
    }
    Ok(lines)
}

/// Whether two objects have the same instructions, so that one's line table serves the other.
pub fn have_same_code(first: &[u8], second: &[u8]) -> bool {
    let code = |object| {
        File::parse(object)
            .ok()?
            .section_by_name(".text")?
            .data()
            .ok()
    };
    code(first).is_some_and(|first| Some(first) == code(second))
}

/// A section's contents, as if every section were at address 0.
fn relocated(file: &File, id: SectionId) -> Result<Vec<u8>, LinesError> {
    let Some(section) = file.section_by_name(id.name()) else {
        return Ok(Vec::new());
    };
    let mut bytes = section.data()?.to_vec();
    for (offset, relocation) in section.relocations() {
        let unknown = || LinesError(format!("a relocation in {} is not understood", id.name()));
        let RelocationTarget::Symbol(symbol) = relocation.target() else {
            return Err(unknown());
        };
        let size = match relocation.flags() {
            object::RelocationFlags::Elf { r_type } if r_type == ABSOLUTE_32 => 4,
            object::RelocationFlags::Elf { r_type } if r_type == ABSOLUTE_64 => 8,
            _ => return Err(unknown()),
        };
        let target = file.symbol_by_index(symbol)?.address();
        let value = target.wrapping_add_signed(relocation.addend());
        let place = bytes.get_mut(offset as usize..);
        let place = place.and_then(|rest| rest.get_mut(..size));
        place
            .ok_or_else(unknown)?
            .copy_from_slice(&value.to_le_bytes()[..size]);
    }
    Ok(bytes)
}
