//! A code object in memory, as AMD's loader would put it there.

use std::collections::BTreeMap;

use object::{
    LittleEndian as LE, Object, ObjectSection, ObjectSymbol, elf,
    read::elf::{ElfFile64, ProgramHeader, Rela, SectionHeader},
};

/// Above 4 GiB, so that a truncated address shows.
const BASE: u64 = 0x7123_4560_0000;
const R_AMDGPU_ABS64: u32 = 3;
pub const R_AMDGPU_RELATIVE64: u32 = 13;

pub struct Loaded<'a> {
    pub file: ElfFile64<'a, LE>,
    memory: Vec<u8>,
    /// The type of each relocation that was applied.
    pub relocation_types: Vec<u32>,
}

impl<'a> Loaded<'a> {
    /// `imports` are the addresses of undefined symbols. Only lld's output has any.
    pub fn new(bytes: &'a [u8], imports: &BTreeMap<&str, u64>) -> Self {
        let file = ElfFile64::<LE>::parse(bytes).unwrap();
        assert_eq!(file.elf_header().e_type.get(LE), elf::ET_DYN);

        let mut memory = Vec::new();
        let segments = file.elf_program_headers().iter();
        for segment in segments.filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
            let start = segment.p_vaddr(LE) as usize;
            assert!(start >= memory.len(), "segments must ascend");
            assert!(start == 0 || !memory.is_empty(), "the first must be at 0");
            memory.resize(start, 0xcc);
            memory.extend(segment.data(LE, bytes).unwrap());
            memory.resize(start + segment.p_memsz(LE) as usize, 0);
        }

        let mut relocation_types = Vec::new();
        let sections = file.elf_section_table().iter();
        for section in sections.filter(|section| section.sh_info(LE) == 0) {
            let relocations = section.rela(LE, bytes).unwrap().map_or(&[][..], |it| it.0);
            for relocation in relocations {
                let kind = relocation.r_type(LE, false).0;
                let base = match kind {
                    R_AMDGPU_RELATIVE64 => BASE,
                    R_AMDGPU_ABS64 => {
                        let index = relocation.r_sym(LE, false) as usize;
                        let symbol = file.dynamic_symbols().nth(index - 1).unwrap();
                        match symbol.is_undefined() {
                            true => imports[symbol.name().unwrap()],
                            false => BASE + symbol.address(),
                        }
                    }
                    _ => panic!("the loader does not apply relocation type {kind}"),
                };
                let value = base.wrapping_add_signed(relocation.r_addend(LE));
                memory[relocation.r_offset(LE) as usize..][..8]
                    .copy_from_slice(&value.to_le_bytes());
                relocation_types.push(kind);
            }
        }
        Self {
            file,
            memory,
            relocation_types,
        }
    }

    pub fn symbol(&self, name: &str) -> u64 {
        BASE + self.file.symbol_by_name(name).expect(name).address()
    }

    pub fn section(&self, name: &str) -> u64 {
        BASE + self.file.section_by_name(name).expect(name).address()
    }

    pub fn bytes(&self, address: u64, size: u64) -> &[u8] {
        &self.memory[(address - BASE) as usize..][..size as usize]
    }

    pub fn word(&self, address: u64) -> u32 {
        u32::from_le_bytes(self.bytes(address, 4).try_into().unwrap())
    }

    pub fn pointer(&self, address: u64) -> u64 {
        u64::from_le_bytes(self.bytes(address, 8).try_into().unwrap())
    }

    /// An address in terms that do not depend on the layout, such as `table+8`.
    pub fn describe(&self, address: u64) -> String {
        let inside = self.file.symbols().find_map(|symbol| {
            let offset = address.checked_sub(BASE + symbol.address())?;
            let name = symbol.name().unwrap();
            (symbol.is_definition() && offset < symbol.size()).then(|| format!("{name}+{offset}"))
        });
        inside.unwrap_or_else(|| format!("{address:#x}"))
    }
}
