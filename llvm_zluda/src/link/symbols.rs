//! The output's symbol tables. They hold only what is defined at an address in the code object.

use object::{
    elf,
    write::{
        StringTable,
        elf::{SectionHeader, Sym},
    },
};

use super::{
    LinkError, encoder,
    input::{Definition, Symbol},
    section::{Place, SectionId, Sections},
};

pub(super) struct SymbolTables {
    /// `.dynsym`: what the code object exports.
    pub(super) dynamic: Table,
    pub(super) hash: SectionId,
    /// `.symtab`: local symbols too.
    full: Table,
}

pub(super) struct Table {
    pub(super) symbols: SectionId,
    pub(super) strings: SectionId,
    entries: Vec<(Place, Sym)>,
}

impl SymbolTables {
    pub(super) fn reserve(sections: &mut Sections, symbols: &[Symbol]) -> Result<Self, LinkError> {
        let (exported, local): (Vec<_>, Vec<_>) = symbols
            .iter()
            .filter(|symbol| matches!(symbol.definition, Definition::At(_)))
            .filter(|symbol| !symbol.name.is_empty())
            .partition(|symbol| is_exported(symbol));

        // Each table begins with a null symbol, which counts as a local one.
        let dynamic = Table::reserve(
            sections,
            (b".dynsym", encoder().dynsym_section_header(0, 1)),
            (b".dynstr", encoder().dynstr_section_header()),
            &exported,
        )?;
        let first_global = local.len() as u32 + 1;
        let full = Table::reserve(
            sections,
            (b".symtab", encoder().symtab_section_header(0, first_global)),
            (b".strtab", encoder().strtab_section_header()),
            &[local, exported.clone()].concat(),
        )?;

        let mut buckets = Vec::new();
        let count = exported.len() as u32 + 1;
        encoder().hash_table(&mut buckets, count, count, |index| {
            Some(elf::hash(exported[index.checked_sub(1)? as usize].name))
        });
        let hash = sections.add(b".hash", encoder().hash_section_header(0), buckets);
        Ok(Self {
            dynamic,
            hash,
            full,
        })
    }

    pub(super) fn write(&self, sections: &mut Sections) {
        self.dynamic.write(sections);
        self.full.write(sections);
        sections.set_link(self.hash, self.dynamic.symbols);
    }
}

impl Table {
    fn reserve(
        sections: &mut Sections,
        (name, header): (&'static [u8], SectionHeader),
        (strings_name, strings_header): (&'static [u8], SectionHeader),
        symbols: &[&Symbol],
    ) -> Result<Self, LinkError> {
        let mut names = StringTable::new_in_order(1);
        let mut entries = Vec::new();
        for symbol in symbols {
            if let Definition::At(place) = symbol.definition {
                let id = names.add(symbol.name);
                entries.push((place, unplaced_entry(symbol, names.get_offset(id))));
            }
        }
        let mut strings = Vec::new();
        encoder().strtab(&mut strings, &mut names)?;

        let size = (entries.len() as u64 + 1) * encoder().sym_size();
        Ok(Self {
            symbols: sections.reserve(name, header, size),
            strings: sections.add(strings_name, strings_header, strings),
            entries,
        })
    }

    fn write(&self, sections: &mut Sections) {
        let mut data = Vec::new();
        encoder().null_symbol(&mut data);
        for (place, entry) in &self.entries {
            let placed = Sym {
                section: Some(sections[place.section].index),
                st_value: sections.address(*place),
                ..*entry
            };
            encoder().symbol(&mut data, &placed);
        }
        sections[self.symbols].data = data;
        sections.set_link(self.symbols, self.strings);
    }
}

fn is_exported(symbol: &Symbol) -> bool {
    let is_visible = [elf::STV_DEFAULT, elf::STV_PROTECTED].contains(&symbol.other.visibility());
    is_visible && symbol.info.st_bind() != elf::STB_LOCAL
}

fn unplaced_entry(symbol: &Symbol, st_name: u32) -> Sym {
    let st_info = if is_exported(symbol) {
        symbol.info
    } else {
        elf::STB_LOCAL | symbol.info.st_type()
    };
    Sym {
        section: None,
        st_name,
        st_info,
        st_other: symbol.other,
        st_shndx: elf::SHN_UNDEF,
        st_value: 0,
        st_size: symbol.size,
    }
}
