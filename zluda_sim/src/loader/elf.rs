//! The ELF container, read as strictly as AMD's runtime needs it to be.

use llvm_zluda::Allowance;
use object::{
    LittleEndian as Le, SymbolIndex, elf,
    read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable},
};
use rustc_hash::FxHashMap;

use super::{LoadError, require};
use crate::processor::Processor;

type Header = elf::FileHeader64<Le>;
/// The value of the first symbol of each name.
type Addresses<'a> = FxHashMap<&'a [u8], u64>;

/// `EI_ABIVERSION` of code object version 5, the newest that every HIP 6 takes.
const NEWEST_ABI: u8 = 3;
const OLDEST_ABI: u8 = 2;
/// Of the file, and of its segments in memory. The driver keeps variables outside code objects.
const MAX_BYTES: u64 = 128 << 20;
/// Linkers write three or four.
const MAX_SEGMENTS: usize = 16;

const R_AMDGPU_ABS32_LO: u32 = 1;
const R_AMDGPU_ABS32_HI: u32 = 2;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;
const R_AMDGPU_RELATIVE64: u32 = 13;
const NT_AMDGPU_METADATA: u32 = 32;

pub struct Segment {
    pub address: u64,
    pub bytes: Vec<u8>,
    pub writable: bool,
    pub executable: bool,
}

impl Segment {
    pub(super) fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }

    pub(super) fn from(&self, address: u64) -> Option<&[u8]> {
        self.bytes
            .get(address.checked_sub(self.address)? as usize..)
    }
}

/// HIP is given no size, and finds the end of an image from its section headers.
/// `prefix(n)` gives the image's first `n` bytes.
pub fn image_size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Result<usize, LoadError> {
    require(
        prefix(elf::ELFMAG.len()) == elf::ELFMAG,
        "it is not an ELF file",
    )?;
    let header = Header::parse(prefix(size_of::<Header>()))?;
    require(header.e_shnum.get(Le) != 0, "it has no section headers")?;
    let table_size = u64::from(header.e_shnum.get(Le)) * u64::from(header.e_shentsize(Le));
    let table_end = header.e_shoff(Le).saturating_add(table_size);
    check_size(table_end)?;
    let sections = header.section_headers(Le, prefix(table_end as usize))?;
    let ends = sections.iter().filter_map(|section| section.file_range(Le));
    let end = ends
        .map(|(offset, size)| offset.saturating_add(size))
        .fold(table_end, u64::max);
    check_size(end)?;
    Ok(end as usize)
}

fn check_size(bytes: u64) -> Result<(), LoadError> {
    require(
        bytes <= MAX_BYTES,
        format_args!("it goes past the software GPU's limit of {MAX_BYTES} bytes"),
    )
}

pub struct File<'a> {
    image: &'a [u8],
    header: &'a Header,
    sections: SectionTable<'a, Header>,
    dynamic_symbols: SymbolTable<'a, Header>,
    in_symtab: Addresses<'a>,
    in_dynsym: Addresses<'a>,
}

impl<'a> File<'a> {
    pub fn parse(image: &'a [u8], processor: &Processor) -> Result<Self, LoadError> {
        let header = Header::parse(image)?;
        header.endian()?;
        let for_hsa = header.e_machine(Le) == elf::EM_AMDGPU && header.e_ident.os_abi.0 == 64;
        require(for_hsa, "it is not an AMDHSA code object")?;
        require(header.e_type(Le) == elf::ET_DYN, "it is not linked")?;
        let version = header.e_ident.abi_version;
        require(
            (OLDEST_ABI..=NEWEST_ABI).contains(&version),
            format_args!(
                "its version is {}, and only 4 and 5 suit every HIP",
                u32::from(version) + 2
            ),
        )?;
        if !processor.loads(header.e_flags(Le).0) {
            return Err(LoadError::OtherProcessor(processor.id));
        }
        let sections = header.sections(Le, image)?;
        let allowance = Allowance::of(image);
        for section in sections.iter() {
            allowance.take(section.data(Le, image)?)?;
        }
        let symbols = sections.symbols(Le, image, elf::SHT_SYMTAB)?;
        let dynamic_symbols = sections.symbols(Le, image, elf::SHT_DYNSYM)?;
        Ok(Self {
            image,
            header,
            sections,
            in_symtab: Self::read_symbols(&symbols, &allowance)?,
            in_dynsym: Self::read_symbols(&dynamic_symbols, &allowance)?,
            dynamic_symbols,
        })
    }

    fn read_symbols(
        table: &SymbolTable<'a, Header>,
        allowance: &Allowance,
    ) -> Result<Addresses<'a>, LoadError> {
        let mut addresses = Addresses::default();
        for symbol in table.iter() {
            let name = allowance.take(table.symbol_name(Le, symbol)?)?;
            addresses.entry(name).or_insert(symbol.st_value(Le));
            if !symbol.is_local() {
                let name = String::from_utf8_lossy(name);
                require(
                    !symbol.is_undefined(Le),
                    format_args!("`{name}` is undefined"),
                )?;
                require(
                    !(symbol.is_absolute(Le) && symbol.st_type() == elf::STT_OBJECT),
                    format_args!("`{name}` is an absolute object, which the loader misreads"),
                )?;
            }
        }
        Ok(addresses)
    }

    pub fn segments(&self) -> Result<Vec<Segment>, LoadError> {
        let mut segments: Vec<Segment> = Vec::new();
        let headers = self.header.program_headers(Le, self.image)?;
        for header in headers
            .iter()
            .filter(|header| header.p_type(Le) == elf::PT_LOAD)
        {
            let (address, size) = (header.p_vaddr(Le), header.p_memsz(Le));
            let in_order = segments
                .last()
                .map_or(address == 0, |last| address >= last.end());
            require(in_order, "its segments do not ascend from address 0")?;
            require(segments.len() < MAX_SEGMENTS, "it has too many segments")?;
            check_size(address.saturating_add(size))?;
            let contents = header.data(Le, self.image).ok();
            let contents = contents.ok_or(LoadError::Rule("a segment is cut short".into()))?;
            let mut bytes = vec![0; size as usize];
            bytes
                .get_mut(..contents.len())
                .ok_or(LoadError::Rule(
                    "a segment is larger in the file than in memory".into(),
                ))?
                .copy_from_slice(contents);
            let has = |flag| header.p_flags(Le).contains(flag);
            segments.push(Segment {
                address,
                bytes,
                writable: has(elf::PF_W),
                executable: has(elf::PF_X),
            });
        }
        let executable = segments.iter().filter(|segment| segment.executable).count();
        require(
            executable <= 1,
            "the software GPU takes only one executable segment",
        )?;
        Ok(segments)
    }

    pub fn metadata(&self) -> Result<&'a [u8], LoadError> {
        for section in self.sections.iter() {
            let Some(mut notes) = section.notes(Le, self.image)? else {
                continue;
            };
            while let Some(note) = notes.next()? {
                if note.name() == b"AMDGPU" && note.n_type(Le).0 == NT_AMDGPU_METADATA {
                    return Ok(note.desc());
                }
            }
        }
        Err(LoadError::Rule("it has no metadata note".into()))
    }

    /// HIP takes a kernel's name from one symbol table, and its descriptor from the other.
    pub fn descriptor_address(&self, kernel: &str, descriptor: &str) -> Result<u64, LoadError> {
        let find = |table: &Addresses, section, name: &str| {
            let address = table.get(name.as_bytes()).copied();
            address.ok_or_else(|| LoadError::Rule(format!("`{name}` is not in {section}")))
        };
        find(&self.in_dynsym, ".dynsym", kernel)?;
        find(&self.in_symtab, ".symtab", descriptor)
    }

    pub fn relocate(&self, segments: &mut [Segment], base: u64) -> Result<(), LoadError> {
        for section in self.sections.iter() {
            let Some((relocations, _)) = section.rela(Le, self.image)? else {
                continue;
            };
            require(
                section.sh_info(Le) == 0 || relocations.is_empty(),
                "it has relocations with a nonzero sh_info, which the loader skips",
            )?;
            for relocation in relocations {
                let value = self.relocated_value(relocation, base)?;
                let place = segments.iter_mut().find_map(|segment| {
                    let offset = relocation.r_offset(Le).checked_sub(segment.address)?;
                    segment
                        .bytes
                        .get_mut(offset as usize..)?
                        .get_mut(..value.len())
                });
                place
                    .ok_or(LoadError::Rule(
                        "a relocation lies outside its segments".into(),
                    ))?
                    .copy_from_slice(&value);
            }
        }
        Ok(())
    }

    fn relocated_value(
        &self,
        relocation: &elf::Rela64<Le>,
        base: u64,
    ) -> Result<Vec<u8>, LoadError> {
        let relative = base.wrapping_add_signed(relocation.r_addend(Le));
        let absolute = || -> Result<_, LoadError> {
            let index = SymbolIndex(relocation.r_sym(Le, false) as usize);
            let symbol = self.dynamic_symbols.symbol(index)?;
            require(
                !symbol.is_absolute(Le),
                "it has a relocation against an absolute symbol",
            )?;
            Ok(relative.wrapping_add(symbol.st_value(Le)).to_le_bytes())
        };
        match relocation.r_type(Le, false).0 {
            R_AMDGPU_RELATIVE64 => Ok(relative.to_le_bytes().into()),
            R_AMDGPU_ABS64 => Ok(absolute()?.into()),
            R_AMDGPU_ABS32 | R_AMDGPU_ABS32_LO => Ok(absolute()?[..4].into()),
            R_AMDGPU_ABS32_HI => Ok(absolute()?[4..].into()),
            other => Err(LoadError::Rule(format!(
                "the loader applies no relocation of type {other}"
            ))),
        }
    }
}
