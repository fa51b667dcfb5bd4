//! Resolves references, builds the GOT, and leaves the loader only what needs the load address.
//!
//! The types and their formulas are those of "Relocation Records" in LLVM's `AMDGPUUsage`.

use std::collections::HashMap;

use object::{
    elf::{self, RelocationType},
    write::elf::{Rel, SectionHeader},
};

use super::{
    LinkError, encoder,
    input::{Definition, Reference, Symbol},
    section::{Place, SectionId, Sections},
};

const R_AMDGPU_NONE: RelocationType = RelocationType(0);
const R_AMDGPU_RELATIVE64: RelocationType = RelocationType(13);
const GOT_SLOT_BYTES: u64 = 8;

/// What a relocation computes.
#[derive(Clone, Copy)]
enum Formula {
    Absolute,
    PcRelative,
    PcRelativeToGotSlot,
}

/// Which bits of the result it stores.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Whole,
    Low,
    High,
}

/// The types that LLVM emits for code and data of an HSA program.
fn decode(kind: RelocationType) -> Option<(Formula, Field)> {
    Some(match kind.0 {
        1 => (Formula::Absolute, Field::Low),
        2 => (Formula::Absolute, Field::High),
        3 => (Formula::Absolute, Field::Whole),
        5 => (Formula::PcRelative, Field::Whole),
        8 => (Formula::PcRelativeToGotSlot, Field::Low),
        9 => (Formula::PcRelativeToGotSlot, Field::High),
        10 => (Formula::PcRelative, Field::Low),
        11 => (Formula::PcRelative, Field::High),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    /// In this code object, and so known only as a distance from its start.
    Inside(Place),
    Fixed(u64),
}

#[derive(Clone, Copy)]
enum Value {
    Constant(u64),
    DistanceTo(Place),
    /// The loader fills this in.
    AddressOf(Place),
}

impl Value {
    fn of(address: Address) -> Self {
        match address {
            Address::Inside(place) => Self::AddressOf(place),
            Address::Fixed(address) => Self::Constant(address),
        }
    }
}

struct Fixup {
    place: Place,
    field: Field,
    value: Value,
    addend: i64,
}

pub(super) struct Relocations {
    fixups: Vec<Fixup>,
    /// `.rela.dyn`, unless it would be empty.
    pub(super) for_loader: Option<SectionId>,
}

impl Relocations {
    /// Decides what each reference means, and adds `.got` and `.rela.dyn` if they are needed.
    pub(super) fn resolve(
        sections: &mut Sections,
        symbols: &[Symbol],
        references: &[Reference],
        address_of: &dyn Fn(&str) -> Option<u64>,
    ) -> Result<Self, LinkError> {
        let mut got = Got::default();
        let mut fixups = Vec::new();
        for reference in references.iter().filter(|it| it.kind != R_AMDGPU_NONE) {
            let symbol = symbols
                .get(reference.symbol)
                .ok_or_else(|| LinkError::malformed("a relocation names no symbol"))?;
            let unsupported = || LinkError::UnsupportedRelocation {
                kind: reference.kind.0,
                symbol: String::from_utf8_lossy(symbol.name).into_owned(),
            };
            let (formula, field) = decode(reference.kind).ok_or_else(unsupported)?;
            let address = match symbol.definition {
                Definition::At(place) => Address::Inside(place),
                Definition::Absolute(address) => Address::Fixed(address),
                Definition::Undefined => Address::Fixed(import(symbol, address_of)?),
                Definition::Elsewhere => return Err(unsupported()),
            };
            let value = match (formula, address) {
                (Formula::PcRelativeToGotSlot, _) => Value::DistanceTo(got.slot(sections, address)),
                (Formula::PcRelative, Address::Inside(place)) => Value::DistanceTo(place),
                (Formula::Absolute, Address::Fixed(_)) => Value::of(address),
                (Formula::Absolute, _) if field == Field::Whole => Value::of(address),
                _ => return Err(unsupported()),
            };
            fixups.push(Fixup {
                place: reference.place,
                field,
                value,
                addend: reference.addend,
            });
        }
        fixups.append(&mut got.contents);

        let is_for_loader = |fixup: &&Fixup| matches!(fixup.value, Value::AddressOf(_));
        let count = fixups.iter().filter(is_for_loader).count() as u64;
        let for_loader = (count != 0).then(|| {
            let header = SectionHeader {
                sh_flags: elf::SHF_ALLOC,
                ..encoder().relocation_section_header(true)
            };
            sections.reserve(b".rela.dyn", header, count * encoder().rel_size(true))
        });
        Ok(Self { fixups, for_loader })
    }

    /// Patches the sections, which have their addresses by now.
    pub(super) fn apply(
        &self,
        sections: &mut Sections,
        dynsym: SectionId,
    ) -> Result<(), LinkError> {
        let mut loader_relocations = Vec::new();
        for fixup in &self.fixups {
            let here = sections.address(fixup.place);
            let with_addend = |base: u64| base.wrapping_add_signed(fixup.addend);
            let bits = match fixup.value {
                Value::Constant(value) => with_addend(value),
                Value::DistanceTo(place) => with_addend(sections.address(place)).wrapping_sub(here),
                Value::AddressOf(place) => {
                    let relocation = Rel {
                        r_offset: here,
                        r_sym: 0,
                        r_type: R_AMDGPU_RELATIVE64,
                        r_addend: with_addend(sections.address(place)).cast_signed(),
                    };
                    encoder().relocation(&mut loader_relocations, true, &relocation);
                    0
                }
            };
            store(sections, fixup.place, fixup.field, bits)?;
        }
        if let Some(section) = self.for_loader {
            sections[section].data = loader_relocations;
            sections.set_link(section, dynsym);
        }
        Ok(())
    }
}

fn import(symbol: &Symbol, address_of: &dyn Fn(&str) -> Option<u64>) -> Result<u64, LinkError> {
    let name = String::from_utf8_lossy(symbol.name);
    let null_if_weak = (symbol.info.st_bind() == elf::STB_WEAK).then_some(0);
    address_of(&name)
        .or(null_if_weak)
        .ok_or_else(|| LinkError::Undefined(name.into_owned()))
}

fn store(sections: &mut Sections, place: Place, field: Field, bits: u64) -> Result<(), LinkError> {
    let bytes = bits.to_le_bytes();
    let bytes = match field {
        Field::Whole => &bytes[..],
        Field::Low => &bytes[..4],
        Field::High => &bytes[4..],
    };
    let data = &mut sections[place.section].data;
    usize::try_from(place.offset)
        .ok()
        .and_then(|offset| data.get_mut(offset..)?.get_mut(..bytes.len()))
        .ok_or_else(|| LinkError::malformed("a relocation lies outside its section"))?
        .copy_from_slice(bytes);
    Ok(())
}

/// The global offset table: one slot for each address that code loads.
#[derive(Default)]
struct Got {
    section: Option<SectionId>,
    slots: HashMap<Address, Place>,
    contents: Vec<Fixup>,
}

impl Got {
    fn slot(&mut self, sections: &mut Sections, address: Address) -> Place {
        let section = *self.section.get_or_insert_with(|| {
            let header = SectionHeader {
                sh_type: elf::SHT_PROGBITS,
                sh_flags: elf::SHF_ALLOC | elf::SHF_WRITE,
                sh_addralign: GOT_SLOT_BYTES,
                ..Default::default()
            };
            sections.add(b".got", header, Vec::new())
        });
        *self.slots.entry(address).or_insert_with(|| {
            let got = &mut sections[section];
            let offset = got.header.sh_size;
            got.header.sh_size += GOT_SLOT_BYTES;
            got.data.extend([0; GOT_SLOT_BYTES as usize]);

            let place = Place { section, offset };
            self.contents.push(Fixup {
                place,
                field: Field::Whole,
                value: Value::of(address),
                addend: 0,
            });
            place
        })
    }
}
