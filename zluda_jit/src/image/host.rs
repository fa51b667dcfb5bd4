//! Finds the images in a file: a program, a library, an object, an archive, or an image itself.

use std::{collections::HashMap, mem::offset_of};

use object::{
    Endianness, FileKind, Object, ObjectKind, ObjectSection,
    read::{archive::ArchiveFile, elf::ElfFile64, pe::PeFile64},
};

use super::{
    Contents, Image, ImageError, address::Wrapper, bytes::Fields, container::Container, cubin,
    linked, magic,
};

/// A section's name, and the eight bytes of it that a Windows program keeps.
type SectionNames = [&'static str; 2];

const WRAPPER_SECTION: SectionNames = [".nvFatBinSegment", ".nvFatBi"];
const WHOLE_UNITS_SECTION: SectionNames = [".nv_fatbin", ".nv_fatb"];
/// What `nvcc -rdc=true` compiled.
const SEPARATE_UNITS_SECTION: SectionNames = ["__nv_relfatbin", "__nv_rel"];

#[derive(Debug, Clone)]
pub struct FoundImage<'a> {
    /// The archive member that it came from, if that is a single one.
    pub member: Option<String>,
    pub image: Image<'a>,
}

/// The images that `file` would hand to the driver.
pub fn find_images(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    if is_archive(file) {
        return in_archive(file);
    }
    let (whole, separate) = if is_host_elf(file) {
        in_host_file(&ElfFile64::<Endianness>::parse(file)?)?
    } else if matches!(FileKind::parse(file), Ok(FileKind::Pe64)) {
        in_host_file(&PeFile64::parse(file)?)?
    } else {
        (vec![Image::from_bytes(file)], Vec::new())
    };
    let images = whole.into_iter().chain(joined(separate)).collect();
    Ok(found_in(None, images).collect())
}

/// Whether `file` is an archive, of which a link takes only the members that it needs.
pub(crate) fn is_archive(file: &[u8]) -> bool {
    file.starts_with(&magic::ARCHIVE) || file.starts_with(&object::archive::THIN_MAGIC)
}

fn found_in(member: Option<String>, images: Vec<Image>) -> impl Iterator<Item = FoundImage> {
    images.into_iter().map(move |image| FoundImage {
        member: member.clone(),
        image,
    })
}

fn is_host_elf(file: &[u8]) -> bool {
    file.starts_with(&magic::ELF) && !cubin::is_cubin(file) && !linked::is_linked(file)
}

fn in_archive(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    let archive = ArchiveFile::parse(file)?;
    if archive.is_thin() {
        return Err(ImageError::NotAModule("a thin archive"));
    }
    let (mut found, mut separate_units) = (Vec::new(), Vec::new());
    for member in archive.members() {
        let member = member?;
        let data = member.data(file)?;
        if is_host_elf(data) {
            let name = String::from_utf8_lossy(member.name()).into_owned();
            let (whole, separate) = in_host_file(&ElfFile64::<Endianness>::parse(data)?)?;
            found.extend(found_in(Some(name), whole));
            separate_units.extend(separate.into_iter().map(|mut unit| {
                unit.member = Some(member.name());
                unit
            }));
        }
    }
    found.extend(found_in(None, Vec::from_iter(joined(separate_units))));
    Ok(found)
}

/// The images that are whole programs, and the separately compiled units.
fn in_host_file<'a>(
    file: &impl Object<'a>,
) -> Result<(Vec<Image<'a>>, Vec<Container<'a>>), ImageError> {
    let link_outputs = device_link_outputs(file)?;
    let whole = containers_in(file, WHOLE_UNITS_SECTION)?
        .into_iter()
        .filter(|(address, it)| !link_outputs.contains(address) && !is_empty_link(it))
        .map(|(_, container)| Image(Contents::Units(vec![container])));
    let separate = containers_in(file, SEPARATE_UNITS_SECTION)?.into_iter();
    Ok((whole.collect(), separate.map(|(_, unit)| unit).collect()))
}

/// nvcc runs a device link for each program, and keeps its output even if there was nothing to link.
fn is_empty_link(container: &Container) -> bool {
    /// Room for a cubin of each architecture. It spares us expanding any large one.
    const MAX_BYTES: usize = 64 << 10;
    container.size <= MAX_BYTES
        && !container.has_ptx()
        && container
            .best_cubin()
            .is_some_and(|it| cubin::is_empty(&it))
}

/// A program lists the units of each device link only once it runs. Nearly all have one link.
fn joined(units: Vec<Container>) -> Option<Image> {
    (!units.is_empty()).then_some(Image(Contents::Units(units)))
}

/// The containers in the sections of this name, each with its address.
fn containers_in<'a>(
    file: &impl Object<'a>,
    names: SectionNames,
) -> Result<Vec<(u64, Container<'a>)>, ImageError> {
    let mut containers = Vec::new();
    for section in file
        .sections()
        .filter(|it| it.name().is_ok_and(|name| names.contains(&name)))
    {
        let data = section.data()?;
        let mut offset = 0;
        // The linker pads between containers with zeros.
        while let Some(padding) = data[offset..].iter().position(|&byte| byte != 0) {
            offset += padding;
            let container = Container::parse(&data[offset..])?;
            containers.push((section.address().wrapping_add(offset as u64), container));
            offset += container.size;
        }
    }
    Ok(containers)
}

/// The addresses of the containers that device links made. These never hold PTX, and need none:
/// their units stand in for them.
fn device_link_outputs<'a>(file: &impl Object<'a>) -> Result<Vec<u64>, ImageError> {
    let section = match WRAPPER_SECTION
        .iter()
        .find_map(|it| file.section_by_name(it))
    {
        Some(section) if file.kind() != ObjectKind::Relocatable => section,
        _ => return Ok(Vec::new()),
    };
    // In position-independent code a pointer's value is in its relocation.
    let relocations = file.dynamic_relocations().into_iter().flatten();
    let relocated: HashMap<_, _> = relocations
        .filter(|(_, relocation)| !relocation.has_implicit_addend())
        .map(|(address, relocation)| (address, relocation.addend().cast_unsigned()))
        .collect();

    let data = section.data()?;
    let fields = Fields::new(data, "the section of wrappers");
    let mut outputs = Vec::new();
    for wrapper in (0..data.len() as u64).step_by(size_of::<Wrapper>()) {
        if fields.u32(wrapper + offset_of!(Wrapper, version) as u64)? == Wrapper::LINKED {
            let field = wrapper + offset_of!(Wrapper, container) as u64;
            outputs.push(
                match relocated.get(&section.address().wrapping_add(field)) {
                    Some(&address) => address,
                    None => fields.u64(field)?,
                },
            );
        }
    }
    Ok(outputs)
}
