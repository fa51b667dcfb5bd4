//! Orders the sections, gives them addresses and groups them into segments.
//!
//! Whatever is loaded has its file offset as its address.

use object::{elf, write::elf::ProgramHeader};

use super::{
    LinkError, encoder,
    section::{Section, SectionId, Sections},
};

const PAGE_BYTES: u64 = 0x1000;

/// The parts of the file, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    ReadOnly,
    Code,
    Writable,
    NotLoaded,
}

impl Part {
    fn of(section: &Section) -> Self {
        if !section.has_flag(elf::SHF_ALLOC) {
            Self::NotLoaded
        } else if section.has_flag(elf::SHF_WRITE) || section.is_zero_fill() {
            Self::Writable
        } else if section.has_flag(elf::SHF_EXECINSTR) {
            Self::Code
        } else {
            Self::ReadOnly
        }
    }

    fn permissions(self) -> Option<elf::ProgramFlags> {
        match self {
            Self::ReadOnly => Some(elf::PF_R),
            Self::Code => Some(elf::PF_R | elf::PF_X),
            Self::Writable => Some(elf::PF_R | elf::PF_W),
            Self::NotLoaded => None,
        }
    }
}

pub(super) struct Layout {
    /// The sections, as they follow one another in the file.
    pub(super) order: Vec<SectionId>,
    pub(super) segments: Vec<ProgramHeader>,
    pub(super) section_headers_offset: u64,
}

impl Layout {
    pub(super) fn assign(sections: &mut Sections) -> Result<Self, LinkError> {
        let mut order: Vec<_> = sections.ids().collect();
        if order.len() >= usize::from(elf::SHN_LORESERVE) {
            return Err(LinkError::malformed("too many sections"));
        }
        order.sort_by_key(|&id| (Part::of(&sections[id]), sections[id].is_zero_fill()));
        for (index, &id) in (1..).zip(&order) {
            sections[id].index = index;
        }

        // The program headers come first, and their number does not depend on the addresses.
        let segment_count = segments(sections, &order).len() as u64;
        let headers_end =
            encoder().file_header_size() + segment_count * encoder().program_header_size();
        let file_end = place(sections, &order, headers_end);
        Ok(Self {
            segments: segments(sections, &order),
            section_headers_offset: file_end.next_multiple_of(encoder().address_size()),
            order,
        })
    }
}

/// Sets each section's offset and address, and returns where the last one ends in the file.
fn place(sections: &mut Sections, order: &[SectionId], start: u64) -> u64 {
    let (mut file_end, mut memory_end) = (start, start);
    let mut previous = Part::ReadOnly;
    for &id in order {
        let section = &mut sections[id];
        let part = Part::of(section);
        let position = match part {
            Part::NotLoaded => file_end,
            _ if part != previous => memory_end.next_multiple_of(PAGE_BYTES),
            _ => memory_end,
        };
        let position = position.next_multiple_of(section.header.sh_addralign);
        let end = position + section.header.sh_size;

        if section.is_zero_fill() {
            section.header.sh_offset = file_end;
        } else {
            section.header.sh_offset = position;
            file_end = end;
        }
        if part != Part::NotLoaded {
            section.header.sh_addr = position;
            memory_end = end;
        }
        previous = part;
    }
    file_end
}

fn segments(sections: &Sections, order: &[SectionId]) -> Vec<ProgramHeader> {
    let ordered: Vec<_> = order.iter().map(|&id| &sections[id]).collect();
    let mut segments = Vec::new();

    for run in ordered.chunk_by(|a, b| Part::of(a) == Part::of(b)) {
        if let Some(permissions) = Part::of(run[0]).permissions() {
            // The first segment takes in the headers, so that it starts at 0.
            let start = if segments.is_empty() {
                0
            } else {
                run[0].header.sh_addr
            };
            let mut load = segment(elf::PT_LOAD, permissions, start, run);
            load.p_align = load.p_align.max(PAGE_BYTES);
            segments.push(load);
        }
    }
    for &section in &ordered {
        let (kind, permissions) = match section.header.sh_type {
            elf::SHT_DYNAMIC => (elf::PT_DYNAMIC, elf::PF_R | elf::PF_W),
            elf::SHT_NOTE => (elf::PT_NOTE, elf::PF_R),
            _ => continue,
        };
        segments.push(segment(
            kind,
            permissions,
            section.header.sh_addr,
            &[section],
        ));
    }
    segments
}

/// The segment from `start` to the end of `run`.
fn segment(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    start: u64,
    run: &[&Section],
) -> ProgramHeader {
    let mut segment = ProgramHeader {
        p_type,
        p_flags,
        p_offset: start,
        p_vaddr: start,
        p_paddr: start,
        p_filesz: 0,
        p_memsz: 0,
        p_align: 1,
    };
    for section in run {
        let header = &section.header;
        segment.p_align = segment.p_align.max(header.sh_addralign);
        segment.p_memsz = header.sh_addr + header.sh_size - start;
        if !section.is_zero_fill() {
            segment.p_filesz = segment.p_memsz;
        }
    }
    segment
}
