//! Finds the images in a file: a program, a library, an object, an archive, or an image itself.

use std::{
    collections::{HashMap, HashSet},
    mem::offset_of,
};

use llvm_zluda::{Allowance, Overlapping};
use object::{
    Endianness, FileKind, Object, ObjectKind, ObjectSection,
    read::{archive::ArchiveFile, elf::ElfFile64, pe::PeFile64},
};

use super::{
    Contents, Image, ImageError, address::Wrapper, bytes::Fields, container::Container, cubin,
    limits, linked, magic,
};

/// A section's name, and the eight bytes of it that a Windows program keeps.
type SectionNames = [&'static str; 2];

const WRAPPER_SECTION: SectionNames = [".nvFatBinSegment", ".nvFatBi"];
const WHOLE_UNITS_SECTION: SectionNames = [".nv_fatbin", ".nv_fatb"];
/// What `nvcc -rdc=true` compiled.
const SEPARATE_UNITS_SECTION: SectionNames = ["__nv_relfatbin", "__nv_rel"];
/// Each of a member's units gets a copy of its name, so a longer one is cut.
const MAX_MEMBER_NAME_BYTES: usize = 255;
/// A stripped Windows program can lose its long names. Each can cost a search through a whole table.
const MAX_NAMELESS_SECTIONS: u32 = 64;

#[derive(Debug, Clone)]
pub struct FoundImage<'a> {
    /// The archive member that it came from, if that is a single one.
    pub member: Option<String>,
    pub image: Image<'a>,
}

/// The images that `file` would hand to the driver.
pub fn find_images(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    let mut search = Search {
        allowance: Allowance::of(file),
        containers: 0,
    };
    if is_archive(file) {
        return search.in_archive(file);
    }
    let (whole, separate) = if is_host_elf(file) {
        search.in_host_file(&ElfFile64::<Endianness>::parse(file)?)?
    } else if matches!(FileKind::parse(file), Ok(FileKind::Pe64)) {
        search.in_host_file(&PeFile64::parse(file)?)?
    } else {
        (vec![Image::from_bytes(file)], Vec::new())
    };
    let images = whole.into_iter().chain(joined(separate)).collect();
    Ok(found_in(None, images).collect())
}

/// As [`find_images`], for a caller that keeps the PTX of them all at once.
pub fn find_linker_images(file: &[u8]) -> Result<Vec<FoundImage<'_>>, ImageError> {
    let images = find_images(file)?;
    let sizes = images.iter().map(|found| found.image.expanded_size());
    limits::LINKER_INPUT.check(limits::total(sizes))?;
    Ok(images)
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

/// A section's address and contents.
type Section<'a> = (u64, &'a [u8]);

/// What one file has cost so far.
struct Search {
    allowance: Allowance,
    containers: u64,
}

impl Search {
    fn in_archive<'a>(&mut self, file: &'a [u8]) -> Result<Vec<FoundImage<'a>>, ImageError> {
        let archive = ArchiveFile::parse(file)?;
        if archive.is_thin() {
            return Err(ImageError::NotAModule("a thin archive"));
        }
        let (mut found, mut separate_units) = (Vec::new(), Vec::new());
        for member in archive.members() {
            let member = member?;
            let (name, data) = (self.allowance.take(member.name())?, member.data(file)?);
            let name = name.get(..MAX_MEMBER_NAME_BYTES).unwrap_or(name);
            if is_host_elf(data) {
                let (whole, separate) =
                    self.in_host_file(&ElfFile64::<Endianness>::parse(data)?)?;
                found.extend(found_in(Some(String::from_utf8_lossy(name).into()), whole));
                separate_units.extend(separate.into_iter().map(|mut unit| {
                    unit.member = Some(name);
                    unit
                }));
            }
        }
        found.extend(found_in(None, Vec::from_iter(joined(separate_units))));
        Ok(found)
    }

    /// The images that are whole programs, and the separately compiled units.
    fn in_host_file<'a>(
        &mut self,
        file: &impl Object<'a>,
    ) -> Result<(Vec<Image<'a>>, Vec<Container<'a>>), ImageError> {
        let link_outputs = self.device_link_outputs(file)?;
        let whole = self
            .containers_in(file, WHOLE_UNITS_SECTION)?
            .into_iter()
            .filter(|(address, it)| !link_outputs.contains(address) && !is_empty_link(it))
            .map(|(_, container)| Image(Contents::Units(vec![container])));
        let separate = self
            .containers_in(file, SEPARATE_UNITS_SECTION)?
            .into_iter();
        Ok((whole.collect(), separate.map(|(_, unit)| unit).collect()))
    }

    fn sections<'a>(
        &self,
        file: &impl Object<'a>,
        names: SectionNames,
    ) -> Result<Vec<Section<'a>>, ImageError> {
        let (mut found, mut nameless) = (Vec::new(), 0);
        for section in file.sections() {
            let name = match section.name_bytes() {
                Ok(name) => self.allowance.take(name)?,
                Err(error) if nameless == MAX_NAMELESS_SECTIONS => return Err(error.into()),
                Err(_) => {
                    nameless += 1;
                    continue;
                }
            };
            if names.iter().any(|it| it.as_bytes() == name) {
                found.push((section.address(), self.allowance.take(section.data()?)?));
            }
        }
        Ok(found)
    }

    /// The containers in the sections of this name, each with its address.
    fn containers_in<'a>(
        &mut self,
        file: &impl Object<'a>,
        names: SectionNames,
    ) -> Result<Vec<(u64, Container<'a>)>, ImageError> {
        let mut containers = Vec::new();
        for (address, data) in self.sections(file, names)? {
            let mut offset = 0;
            // The linker pads between containers with zeros.
            while let Some(padding) = data[offset..].iter().position(|&byte| byte != 0) {
                self.containers += 1;
                limits::UNITS.check(self.containers)?;
                offset += padding;
                let container = Container::parse(&data[offset..])?;
                containers.push((address.wrapping_add(offset as u64), container));
                offset += container.size;
            }
        }
        Ok(containers)
    }

    /// The addresses of the containers that device links made. These never hold PTX, and need none:
    /// their units stand in for them.
    fn device_link_outputs<'a>(&self, file: &impl Object<'a>) -> Result<HashSet<u64>, ImageError> {
        let mut outputs = HashSet::new();
        let (start, data) = match self.sections(file, WRAPPER_SECTION)?.first() {
            Some(&section) if file.kind() != ObjectKind::Relocatable => section,
            _ => return Ok(outputs),
        };
        // In position-independent code a pointer's value is in its relocation.
        let mut relocated = HashMap::new();
        for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
            self.allowance.spend(size_of::<u64>())?;
            let offset = address.wrapping_sub(start);
            if offset < data.len() as u64 && !relocation.has_implicit_addend() {
                relocated.insert(offset, relocation.addend().cast_unsigned());
            }
        }

        let fields = Fields::new(data, "the section of wrappers");
        for wrapper in (0..data.len() as u64).step_by(size_of::<Wrapper>()) {
            if fields.u32(wrapper + offset_of!(Wrapper, version) as u64)? == Wrapper::LINKED {
                let field = wrapper + offset_of!(Wrapper, container) as u64;
                outputs.insert(match relocated.get(&field) {
                    Some(&address) => address,
                    None => fields.u64(field)?,
                });
            }
        }
        Ok(outputs)
    }
}

/// nvcc runs a device link for each program, and keeps its output even if there was nothing to link.
fn is_empty_link(container: &Container) -> bool {
    /// Far more than a cubin without code takes. It spares us expanding any large one.
    const MAX_BYTES: u64 = 64 << 10;
    let is_empty = |cubin: &[u8]| cubin::is_empty(cubin) && cubin::ptx(cubin).is_err();
    !container.has_ptx_entry()
        && container
            .best_cubin(&mut { MAX_BYTES })
            .is_some_and(|it| is_empty(&it))
}

/// A program lists the units of each device link only once it runs. Nearly all have one link.
fn joined(units: Vec<Container>) -> Option<Image> {
    (!units.is_empty()).then_some(Image(Contents::Units(units)))
}

impl From<object::read::Error> for ImageError {
    fn from(error: object::read::Error) -> Self {
        Self::MalformedHostFile(error.to_string())
    }
}

impl From<Overlapping> for ImageError {
    fn from(error: Overlapping) -> Self {
        Self::MalformedHostFile(error.to_string())
    }
}
