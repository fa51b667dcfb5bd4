//! Reads what is loaded of a relocatable object: sections, symbols, and references among them.

use std::collections::HashMap;

use object::{
    LittleEndian as LE, SectionIndex,
    elf::{self, FileHeader64},
    read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym},
    write::elf as out,
};

use super::{
    LinkError,
    section::{Place, SectionId, Sections},
};
use crate::Allowance;

/// Far more than any variable asks for. It keeps a damaged object from making a huge file.
const MAX_ALIGNMENT: u64 = 1 << 20;
/// The same for the alignments of all sections together.
const MAX_PADDING: u64 = 16 * MAX_ALIGNMENT;
/// Small enough that no number of sections overflows an address.
const MAX_SECTION_BYTES: u64 = 1 << 40;

type Table<'a> = SectionTable<'a, FileHeader64<LE>>;
/// The input sections that go into the output.
type Kept = HashMap<SectionIndex, SectionId>;

pub(super) struct Input<'a> {
    pub(super) header: out::FileHeader,
    pub(super) sections: Sections<'a>,
    pub(super) symbols: Vec<Symbol<'a>>,
    pub(super) references: Vec<Reference>,
}

pub(super) struct Symbol<'a> {
    pub(super) name: &'a [u8],
    pub(super) definition: Definition,
    pub(super) info: elf::SymbolInfo,
    pub(super) other: elf::SymbolOther,
    pub(super) size: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Definition {
    At(Place),
    Absolute(u64),
    Undefined,
    /// In no section that is loaded.
    Elsewhere,
}

/// A relocation as the object states it.
pub(super) struct Reference {
    pub(super) place: Place,
    pub(super) kind: elf::RelocationType,
    pub(super) symbol: usize,
    pub(super) addend: i64,
}

pub(super) fn read(object: &[u8]) -> Result<Input<'_>, LinkError> {
    let header = FileHeader64::<LE>::parse(object)?;
    header.endian()?;
    if header.e_type(LE) != elf::ET_REL || header.e_machine(LE) != elf::EM_AMDGPU {
        return Err(LinkError::malformed("not a relocatable object for AMDGPU"));
    }
    let table = header.sections(LE, object)?;
    let allowance = Allowance::of(object);
    let (sections, kept) = read_sections(object, &table, &allowance)?;
    Ok(Input {
        header: out::FileHeader::from_raw(LE, header),
        sections,
        symbols: read_symbols(object, &table, &kept, &allowance)?,
        references: read_references(object, &table, &kept, &allowance)?,
    })
}

fn read_sections<'a>(
    object: &'a [u8],
    table: &Table<'a>,
    allowance: &Allowance,
) -> Result<(Sections<'a>, Kept), LinkError> {
    let (mut sections, mut kept) = (Sections::default(), Kept::new());
    let mut padding = 0;
    for (index, section) in table.enumerate() {
        if !section.sh_flags(LE).contains(elf::SHF_ALLOC) {
            continue;
        }
        let alignment = section.sh_addralign(LE).max(1);
        if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
            return Err(LinkError::malformed(format!("alignment {alignment}")));
        }
        padding += alignment;
        if padding > MAX_PADDING {
            return Err(LinkError::malformed("its alignments add up to too much"));
        }
        if section.sh_size(LE) > MAX_SECTION_BYTES {
            return Err(LinkError::malformed(
                "a section is larger than any GPU's memory",
            ));
        }
        let header = out::SectionHeader {
            sh_type: section.sh_type(LE),
            sh_flags: section.sh_flags(LE) & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR),
            sh_size: section.sh_size(LE),
            sh_addralign: alignment,
            ..Default::default()
        };
        let name = allowance.take(table.section_name(LE, section)?)?;
        let data = allowance.take(section.data(LE, object)?)?.to_vec();
        kept.insert(index, sections.add(name, header, data));
    }
    Ok((sections, kept))
}

fn read_symbols<'a>(
    object: &'a [u8],
    table: &Table<'a>,
    kept: &Kept,
    allowance: &Allowance,
) -> Result<Vec<Symbol<'a>>, LinkError> {
    let symbols = table.symbols(LE, object, elf::SHT_SYMTAB)?;
    let read_symbol = |(index, symbol): (_, &elf::Sym64<LE>)| {
        let offset = symbol.st_value(LE);
        let section = symbols.symbol_section(LE, symbol, index)?;
        let definition = match section.and_then(|section| kept.get(&section)) {
            Some(&section) => Definition::At(Place { section, offset }),
            None if symbol.is_absolute(LE) => Definition::Absolute(offset),
            None if symbol.is_undefined(LE) => Definition::Undefined,
            None => Definition::Elsewhere,
        };
        Ok(Symbol {
            name: allowance.take(symbols.symbol_name(LE, symbol)?)?,
            definition,
            info: symbol.st_info(),
            other: symbol.st_other(),
            size: symbol.st_size(LE),
        })
    };
    symbols.enumerate().map(read_symbol).collect()
}

fn read_references(
    object: &[u8],
    table: &Table,
    kept: &Kept,
    allowance: &Allowance,
) -> Result<Vec<Reference>, LinkError> {
    let mut references = Vec::new();
    for header in table.iter() {
        let is_relocations =
            [elf::SHT_RELA, elf::SHT_REL, elf::SHT_CREL].contains(&header.sh_type(LE));
        let Some(&section) = kept.get(&header.info_link(LE)).filter(|_| is_relocations) else {
            continue;
        };
        let (relocations, _symbol_table) = header
            .rela(LE, object)?
            .ok_or_else(|| LinkError::malformed("relocations are not in RELA form"))?;
        allowance.spend(size_of_val(relocations))?;
        references.extend(relocations.iter().map(|relocation| Reference {
            place: Place {
                section,
                offset: relocation.r_offset(LE),
            },
            kind: relocation.r_type(LE, false),
            symbol: relocation.r_sym(LE, false) as usize,
            addend: relocation.r_addend(LE),
        }));
    }
    Ok(references)
}
