//! The sections that describe the file itself, and the file.

use object::{
    elf,
    write::{
        StringTable,
        elf::{FileHeader, FileHeaderLayout},
    },
};

use super::{
    LinkError, encoder,
    layout::Layout,
    section::{SectionId, Sections},
    symbols::SymbolTables,
};

/// All that `write_dynamic_section` can write, and the closing `DT_NULL`.
const DYNAMIC_ENTRIES: usize = 9;

pub(super) fn reserve_dynamic_section(sections: &mut Sections) -> SectionId {
    let size = DYNAMIC_ENTRIES as u64 * encoder().dyn_size();
    sections.reserve(b".dynamic", encoder().dynamic_section_header(0), size)
}

pub(super) fn write_dynamic_section(
    sections: &mut Sections,
    dynamic: SectionId,
    tables: &SymbolTables,
    relocations: Option<SectionId>,
) -> Result<(), LinkError> {
    let address = |id: SectionId| sections[id].header.sh_addr;
    let size = |id: SectionId| sections[id].header.sh_size;
    let mut entries = vec![
        (elf::DT_SYMTAB, address(tables.dynamic.symbols)),
        (elf::DT_SYMENT, encoder().sym_size()),
        (elf::DT_STRTAB, address(tables.dynamic.strings)),
        (elf::DT_STRSZ, size(tables.dynamic.strings)),
        (elf::DT_HASH, address(tables.hash)),
    ];
    if let Some(relocations) = relocations {
        entries.extend([
            (elf::DT_RELA, address(relocations)),
            (elf::DT_RELASZ, size(relocations)),
            (elf::DT_RELAENT, encoder().rel_size(true)),
        ]);
    }
    entries.resize(DYNAMIC_ENTRIES, (elf::DT_NULL, 0));

    for (tag, value) in entries {
        encoder().dynamic(&mut sections[dynamic].data, tag, value)?;
    }
    sections.set_link(dynamic, tables.dynamic.strings);
    Ok(())
}

/// Adds `.shstrtab`, after which no section may be added.
pub(super) fn add_section_names(sections: &mut Sections) -> Result<SectionId, LinkError> {
    let table = sections.reserve(b".shstrtab", encoder().strtab_section_header(), 0);
    let mut names = StringTable::new_in_order(1);
    for id in sections.ids() {
        let name = names.add(sections[id].name);
        sections[id].header.sh_name = names.get_offset(name);
    }
    let section = &mut sections[table];
    encoder().strtab(&mut section.data, &mut names)?;
    section.header.sh_size = section.data.len() as u64;
    Ok(table)
}

pub(super) fn write_file(
    input_header: &FileHeader,
    sections: &Sections,
    layout: &Layout,
    section_names: SectionId,
) -> Result<Vec<u8>, LinkError> {
    let header = FileHeader {
        e_type: elf::ET_DYN,
        ..*input_header
    };
    let tables = FileHeaderLayout {
        e_phoff: encoder().file_header_size(),
        segment_num: layout.segments.len() as u32,
        e_shoff: layout.section_headers_offset,
        section_num: layout.order.len() as u32 + 1,
        shstrtab_index: sections[section_names].index,
    };
    let ordered = layout.order.iter().map(|&id| &sections[id]);

    let mut file = Vec::new();
    encoder().file_header(&mut file, &header, &tables)?;
    for segment in &layout.segments {
        encoder().program_header(&mut file, segment);
    }
    for section in ordered.clone() {
        file.resize(section.header.sh_offset as usize, 0);
        file.extend(&section.data);
    }
    file.resize(tables.e_shoff as usize, 0);
    encoder().null_section_header(&mut file, &tables);
    for section in ordered {
        encoder().section_header(&mut file, &section.header);
    }
    Ok(file)
}
