//! Finds the images in a file: a program, a library, an object, an archive, or an image itself.

use std::{
    collections::{BTreeMap, HashMap},
    mem::offset_of,
};

use object::{
    Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget,
    read::{archive::ArchiveFile, elf::ElfFile64},
};

use super::{
    Contents, Image, ImageError, address::Wrapper, bytes::Fields, code::cubin_header,
    container::Container, magic,
};

const WRAPPER_SECTION: &str = ".nvFatBinSegment";
/// The second holds the units of separate compilation.
const CONTAINER_SECTIONS: [&str; 2] = [".nv_fatbin", "__nv_relfatbin"];
const POINTER_BYTES: u64 = 8;

#[derive(Debug, Clone)]
pub struct FoundImage<'a> {
    /// The archive member that it came from.
    pub member: Option<String>,
    pub image: Image<'a>,
}

/// The images that `file` would hand to the driver, except those with no unit in them.
pub fn find_images(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    if file.starts_with(&magic::ARCHIVE) {
        return in_archive(file);
    }
    let images = if is_host_elf(file) {
        in_host_elf(file)?
    } else {
        vec![Image::from_bytes(file)]
    };
    Ok(found_in(None, images).collect())
}

fn found_in(member: Option<String>, images: Vec<Image>) -> impl Iterator<Item = FoundImage> {
    images.into_iter().map(move |image| FoundImage {
        member: member.clone(),
        image,
    })
}

fn is_host_elf(file: &[u8]) -> bool {
    file.starts_with(&magic::ELF) && cubin_header(file).is_none()
}

fn in_archive(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    let archive = ArchiveFile::parse(file)?;
    if archive.is_thin() {
        return Err(ImageError::NotAModule("a thin archive"));
    }
    let mut found = Vec::new();
    for member in archive.members() {
        let member = member?;
        let data = member.data(file)?;
        if is_host_elf(data) {
            let name = String::from_utf8_lossy(member.name()).into_owned();
            found.extend(found_in(Some(name), in_host_elf(data)?));
        }
    }
    Ok(found)
}

fn in_host_elf(file: &[u8]) -> Result<Vec<Image<'_>>, ImageError> {
    let elf = ElfFile64::parse(file)?;
    let is_linked = elf.kind() != ObjectKind::Relocatable;

    // By address. An object's sections have none yet, and their place in the file will do.
    let mut containers = BTreeMap::new();
    for section in elf.sections() {
        if CONTAINER_SECTIONS.contains(&section.name()?) {
            let start = match section.file_range() {
                Some((offset, _)) if !is_linked => offset,
                _ => section.address(),
            };
            containers.extend(containers_in(section.data()?, start)?);
        }
    }

    // The units of a device link belong together, and take the place of its output.
    let links = if is_linked {
        device_links(&elf)?
    } else {
        Vec::new()
    };
    let mut linked_groups = Vec::new();
    for link in links {
        containers.remove(&link.output);
        let units = link.units.iter().filter_map(|unit| containers.remove(unit));
        linked_groups.push(units.collect());
    }
    let groups = containers.into_values().map(|container| vec![container]);
    Ok(groups
        .chain(linked_groups)
        .filter(|units| !units.is_empty())
        .map(|units| Image(Contents::Units(units)))
        .collect())
}

/// The containers of a section that starts at the address `start`, each with its own address.
fn containers_in(data: &[u8], start: u64) -> Result<Vec<(u64, Container<'_>)>, ImageError> {
    let mut containers = Vec::new();
    let mut offset = 0;
    // The linker pads between containers with zeros.
    while let Some(padding) = data[offset..].iter().position(|&byte| byte != 0) {
        offset += padding;
        let container = Container::parse(&data[offset..])?;
        containers.push((start.wrapping_add(offset as u64), container));
        offset += container.size;
    }
    Ok(containers)
}

/// A wrapper of version 2, as the addresses of its containers.
struct DeviceLink {
    output: u64,
    units: Vec<u64>,
}

fn device_links(elf: &ElfFile64) -> Result<Vec<DeviceLink>, ImageError> {
    let Some(section) = elf.section_by_name(WRAPPER_SECTION) else {
        return Ok(Vec::new());
    };
    let memory = Memory::new(elf);
    let wrappers = section.data()?.chunks_exact(size_of::<Wrapper>());
    let mut links = Vec::new();
    for (index, wrapper) in wrappers.enumerate() {
        let version = Fields::new(wrapper, "a wrapper").u32(offset_of!(Wrapper, version) as u64)?;
        if version != Wrapper::LINKED {
            continue;
        }
        let field = |offset: usize| {
            let offset = index * size_of::<Wrapper>() + offset;
            memory.pointer(section.address().wrapping_add(offset as u64))
        };
        let array = field(offset_of!(Wrapper, units))?;
        if array != 0 {
            links.push(DeviceLink {
                output: field(offset_of!(Wrapper, container))?,
                units: memory.pointers_until_null(array)?,
            });
        }
    }
    Ok(links)
}

/// A program or library as it would be in memory, if it were loaded at address 0.
struct Memory<'a> {
    elf: &'a ElfFile64<'a>,
    relocated: HashMap<u64, u64>,
}

impl<'a> Memory<'a> {
    fn new(elf: &'a ElfFile64<'a>) -> Self {
        let symbol_address = |index| {
            let symbol = elf.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
            Some(symbol.address())
        };
        let relocations = elf.dynamic_relocations().into_iter().flatten();
        let relocated = relocations
            .filter(|(_, relocation)| !relocation.has_implicit_addend())
            .filter_map(|(address, relocation)| {
                let base = match relocation.target() {
                    RelocationTarget::Symbol(index) => symbol_address(index)?,
                    _ => 0,
                };
                Some((address, base.wrapping_add_signed(relocation.addend())))
            })
            .collect();
        Self { elf, relocated }
    }

    fn pointer(&self, address: u64) -> Result<u64, ImageError> {
        if let Some(&pointer) = self.relocated.get(&address) {
            return Ok(pointer);
        }
        let segment = self
            .elf
            .segments()
            .find(|segment| address.wrapping_sub(segment.address()) < segment.size())
            .ok_or_else(|| ImageError::malformed("a wrapper points outside its program"))?;
        // What the file leaves out of a segment is zeros.
        match segment.data_range(address, POINTER_BYTES)? {
            Some(bytes) => Fields::new(bytes, "a pointer").u64(0),
            None => Ok(0),
        }
    }

    fn pointers_until_null(&self, array: u64) -> Result<Vec<u64>, ImageError> {
        (0..)
            .map(|index| self.pointer(array.wrapping_add(index * POINTER_BYTES)))
            .take_while(|pointer| *pointer != Ok(0))
            .collect()
    }
}
