//! The sections of the file that is being made.

use std::ops::{Index, IndexMut};

use object::{elf, write::elf::SectionHeader};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SectionId(usize);

/// A byte of a section, named before the section has an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) section: SectionId,
    pub(super) offset: u64,
}

pub(super) struct Section<'a> {
    pub(super) name: &'a [u8],
    pub(super) header: SectionHeader,
    pub(super) data: Vec<u8>,
    /// Its number in the output file, once that is laid out.
    pub(super) index: u32,
}

impl Section<'_> {
    pub(super) fn has_flag(&self, flag: elf::SectionFlags) -> bool {
        self.header.sh_flags.contains(flag)
    }

    /// Whether it is all zeros, and takes no room in the file.
    pub(super) fn is_zero_fill(&self) -> bool {
        self.header.sh_type == elf::SHT_NOBITS
    }
}

#[derive(Default)]
pub(super) struct Sections<'a>(Vec<Section<'a>>);

impl<'a> Sections<'a> {
    pub(super) fn add(
        &mut self,
        name: &'a [u8],
        header: SectionHeader,
        data: Vec<u8>,
    ) -> SectionId {
        let mut section = Section {
            name,
            header,
            data,
            index: 0,
        };
        if !section.is_zero_fill() {
            section.header.sh_size = section.data.len() as u64;
        }
        self.0.push(section);
        SectionId(self.0.len() - 1)
    }

    /// Adds a section whose contents depend on the layout. They are appended to its `data` later.
    pub(super) fn reserve(
        &mut self,
        name: &'a [u8],
        header: SectionHeader,
        size: u64,
    ) -> SectionId {
        let id = self.add(name, header, Vec::new());
        self[id].header.sh_size = size;
        id
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.0.len()).map(SectionId)
    }

    pub(super) fn address(&self, place: Place) -> u64 {
        self[place.section]
            .header
            .sh_addr
            .wrapping_add(place.offset)
    }

    /// Makes the header of `from` name `to`.
    pub(super) fn set_link(&mut self, from: SectionId, to: SectionId) {
        self[from].header.sh_link = self[to].index;
    }
}

impl<'a> Index<SectionId> for Sections<'a> {
    type Output = Section<'a>;

    fn index(&self, id: SectionId) -> &Section<'a> {
        &self.0[id.0]
    }
}

impl IndexMut<SectionId> for Sections<'_> {
    fn index_mut(&mut self, id: SectionId) -> &mut Self::Output {
        &mut self.0[id.0]
    }
}
