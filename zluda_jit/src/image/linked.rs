//! The linker's output: the PTX of each unit, in an ELF file. `docs/linking.md` defines the format.
//!
//! Programs store these files, so every version that was ever written must stay readable.

use super::{ImageError, PtxUnit, bytes::Fields, cubin::ELF_HEADER_BYTES, limits, magic};

/// The version that we write, and the newest that we read.
pub(super) const VERSION: u32 = 1;

/// Offsets in the file, which are the same in all versions.
mod header {
    /// ELF's `e_flags`.
    pub(super) const MARK: usize = 48;
    pub(super) const VERSION: u64 = 64;
    pub(super) const UNIT_COUNT: u64 = 68;
    pub(super) const FILE_SIZE: u64 = 72;
    /// Of all that follows the header.
    pub(super) const BODY_CHECKSUM: u64 = 80;
    /// Of all that comes before it, so that a damaged size is never acted on.
    pub(super) const CHECKSUM: u64 = 84;
}

pub(super) const HEADER_BYTES: usize = 88;
const MARK: &[u8; 4] = b"ZLNK";
const SECTION_NAMES: &[u8] = b"\0.shstrtab\0.zluda.link\0";
const SECTION_HEADER_BYTES: u16 = 64;

/// Needs only the ELF header.
pub(super) fn is_linked(bytes: &[u8]) -> bool {
    bytes.get(header::MARK..header::MARK + MARK.len()) == Some(MARK)
}

/// Needs only the first [`HEADER_BYTES`].
pub(super) fn size_from_header(bytes: &[u8]) -> Result<usize, ImageError> {
    let header = bytes.get(..HEADER_BYTES).ok_or(CUT_SHORT)?;
    let fields = Fields::new(header, "the header");
    if crc32fast::hash(fields.slice(0, header::CHECKSUM)?) != fields.u32(header::CHECKSUM)? {
        return Err(ImageError::DamagedLink("its header's checksum differs"));
    }
    match fields.u32(header::VERSION)? {
        VERSION => {}
        0 => return Err(ImageError::DamagedLink("it has no version")),
        newer => return Err(ImageError::NewerLink(newer)),
    }
    match limits::within(limits::LINKED, fields.u64(header::FILE_SIZE)?)? {
        size @ HEADER_BYTES.. => Ok(size),
        _ => Err(ImageError::DamagedLink("its size is impossible")),
    }
}

const CUT_SHORT: ImageError = ImageError::DamagedLink("it is cut short");

pub(super) fn read(bytes: &[u8]) -> Result<Vec<PtxUnit<'_>>, ImageError> {
    let size = size_from_header(bytes)?;
    let mut body = bytes.get(HEADER_BYTES..size).ok_or(CUT_SHORT)?;
    let fields = Fields::new(bytes, "the header");
    let count = limits::within(limits::UNITS, fields.u32(header::UNIT_COUNT)?.into())?;
    if crc32fast::hash(body) != fields.u32(header::BODY_CHECKSUM)? {
        return Err(ImageError::DamagedLink("its checksum differs"));
    }
    let mut string = || {
        let (length, rest) = body.split_first_chunk()?;
        let string;
        (string, body) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        Some(string)
    };
    let units = (0..count).map(|_| {
        Some(PtxUnit {
            name: Some(String::from_utf8_lossy(string()?).into_owned()),
            text: string()?.into(),
        })
    });
    let units: Option<_> = units.collect();
    units.ok_or(ImageError::DamagedLink("a unit runs past its end"))
}

/// Takes each unit's name and text. Writes nothing that [`read`] would refuse.
pub(crate) fn write<'a>(
    units: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Result<Vec<u8>, ImageError> {
    let mut file = vec![0; HEADER_BYTES];
    let mut count = 0_u32;
    for (name, text) in units {
        for string in [name.as_bytes(), text] {
            file.extend((string.len() as u64).to_le_bytes());
            file.extend(string);
        }
        count += 1;
    }

    let names = file.len();
    file.extend(SECTION_NAMES);
    let table = file.len().next_multiple_of(8);
    file.resize(table + usize::from(SECTION_HEADER_BYTES), 0);
    let (bits, strings) = (1, 3);
    file.extend(section_header(1, strings, names, SECTION_NAMES.len()));
    let contents = names - ELF_HEADER_BYTES;
    file.extend(section_header(11, bits, ELF_HEADER_BYTES, contents));

    limits::UNITS.check(count.into())?;
    limits::LINKED.check(file.len() as u64)?;

    let mut header = elf_header(table);
    header.extend(VERSION.to_le_bytes());
    header.extend(count.to_le_bytes());
    header.extend((file.len() as u64).to_le_bytes());
    header.extend(crc32fast::hash(&file[HEADER_BYTES..]).to_le_bytes());
    header.extend(crc32fast::hash(&header).to_le_bytes());
    file[..HEADER_BYTES].copy_from_slice(&header);
    Ok(file)
}

/// An executable for no machine, with no segments and three sections.
fn elf_header(section_table: usize) -> Vec<u8> {
    let (class_64, little_endian, version) = (2, 1, 1);
    let (executable, no_machine) = (2_u16, 0_u16);
    let (section_count, names_section) = (3_u16, 1_u16);
    [
        &magic::ELF[..],
        &[class_64, little_endian, version],
        &[0; 9],
        &executable.to_le_bytes(),
        &no_machine.to_le_bytes(),
        &u32::from(version).to_le_bytes(),
        &[0; 16],
        &(section_table as u64).to_le_bytes(),
        MARK,
        &(ELF_HEADER_BYTES as u16).to_le_bytes(),
        &[0; 4],
        &SECTION_HEADER_BYTES.to_le_bytes(),
        &section_count.to_le_bytes(),
        &names_section.to_le_bytes(),
    ]
    .concat()
}

/// `name` is an offset in [`SECTION_NAMES`].
fn section_header(name: u32, kind: u32, offset: usize, size: usize) -> Vec<u8> {
    [
        &name.to_le_bytes()[..],
        &kind.to_le_bytes(),
        &[0; 16],
        &(offset as u64).to_le_bytes(),
        &(size as u64).to_le_bytes(),
        &[0; 24],
    ]
    .concat()
}
