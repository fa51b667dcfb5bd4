//! Cubins. We cannot run their machine code, but with `-lineinfo` or `-G` they carry their PTX.

use std::mem;

use llvm_zluda::Allowance;
use object::{
    LittleEndian as LE,
    elf::{FileHeader64, Machine, SHT_PROGBITS, SHT_STRTAB, SHT_SYMTAB, STT_SECTION},
    read::elf::{FileHeader, SectionHeader, Sym},
};

use super::{
    Architecture, Code, ImageError, Portability, PtxUnit, WithoutPtx, limits, machine_code,
};

pub(super) const ELF_HEADER_BYTES: usize = size_of::<FileHeader64<LE>>();
const EM_CUDA: Machine = Machine(190);
/// From this ABI version on, a cubin's architecture is the second byte of its flags, not the first.
const ELFABIVERSION_CUDA_V2: u8 = 8;
/// A unit is in a section of this name and a number. Units with the same number share it.
const PTX_SECTION: &[u8] = b".nv_debug_ptx_txt";
/// Marks the symbol of a kernel.
const STO_CUDA_ENTRY: u8 = 0x10;

pub(super) fn is_cubin(bytes: &[u8]) -> bool {
    FileHeader64::<LE>::parse(bytes).is_ok_and(|header| header.e_machine(LE) == EM_CUDA)
}

/// The size up to the end of the last section. `prefix` gives as many leading bytes as asked for.
pub(super) fn size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Result<usize, ImageError> {
    let end = |offset: u64, size: u64| limits::within(limits::STORED, offset.saturating_add(size));
    let header = FileHeader64::<LE>::parse(prefix(ELF_HEADER_BYTES)).map_err(malformed)?;
    let table_bytes = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
    let table_end = end(header.e_shoff(LE), table_bytes)?.max(ELF_HEADER_BYTES);
    let sections = header.section_headers(LE, prefix(table_end));
    let sections = sections.map_err(malformed)?;
    // Only those that we read. NVIDIA's own section types can have a size and no bytes in the file.
    let is_read = |kind| [SHT_PROGBITS, SHT_STRTAB].contains(&kind);
    let mut read = sections.iter().filter(|it| is_read(it.sh_type(LE)));
    read.try_fold(table_end, |size, section| {
        Ok(size.max(end(section.sh_offset(LE), section.sh_size(LE))?))
    })
}

pub(super) fn ptx(bytes: &[u8]) -> Result<Vec<PtxUnit<'static>>, ImageError> {
    let header = FileHeader64::<LE>::parse(bytes).map_err(malformed)?;
    let sections = header.sections(LE, bytes).map_err(malformed)?;
    let (allowance, mut texts) = (Allowance::of(bytes), Vec::new());
    for section in sections.iter() {
        let name = sections.section_name(LE, section).map_err(malformed)?;
        if allowance
            .take(name)
            .map_err(malformed)?
            .starts_with(PTX_SECTION)
        {
            texts.push(section.data(LE, bytes).map_err(malformed)?);
        }
    }
    // Otherwise a compressed cubin could hold many times the PTX that its entry states.
    let total = texts.iter().map(|text| text.len() as u64).sum();
    if limits::within(limits::EXPANDED, total)? > bytes.len() {
        return Err(malformed("its sections of PTX overlap"));
    }
    let mut units = Vec::new();
    for text in texts {
        add_units(text, &mut units)?;
    }
    if units.is_empty() {
        return Err(ImageError::NoPtx(WithoutPtx {
            contents: vec![Code::Cubin(architecture(header))],
            functions: machine_code::functions(bytes),
            is_bare_cubin: true,
        }));
    }
    units.extend(machine_code::device_runtime(bytes));
    Ok(units)
}

/// A NUL ends each line of a section, and each `.version` after the first begins another unit.
fn add_units(section: &[u8], units: &mut Vec<PtxUnit>) -> Result<(), ImageError> {
    let mut add = |text: Vec<u8>| {
        units.push(PtxUnit {
            name: None,
            text: text.into(),
        });
        limits::UNITS.check(units.len() as u64)
    };
    let (mut text, mut has_version) = (Vec::new(), false);
    for line in section.split_inclusive(|&byte| byte == 0) {
        if line.trim_ascii_start().starts_with(b".version") && mem::replace(&mut has_version, true)
        {
            add(mem::take(&mut text))?;
        }
        text.extend(line.strip_suffix(&[0]).unwrap_or(line));
        text.push(b'\n');
    }
    Ok(add(text)?)
}

/// The kernels that the cubin defines. A damaged one has none.
pub(super) fn kernels(bytes: &[u8]) -> Vec<String> {
    let symbols = FileHeader64::<LE>::parse(bytes)
        .and_then(|header| header.sections(LE, bytes)?.symbols(LE, bytes, SHT_SYMTAB))
        .unwrap_or_default();
    let kernels = symbols
        .iter()
        .filter(|it| it.st_other().0 & STO_CUDA_ENTRY != 0 && !it.is_undefined(LE));
    let allowance = Allowance::of(bytes);
    let names = kernels.map(|it| {
        let name = allowance.take(symbols.symbol_name(LE, it).ok()?).ok()?;
        Some(String::from_utf8_lossy(name).into())
    });
    names.collect::<Option<_>>().unwrap_or_default()
}

/// Whether it has a table of symbols, with no function or variable in it.
pub(super) fn is_empty(bytes: &[u8]) -> bool {
    let symbols = FileHeader64::<LE>::parse(bytes)
        .and_then(|header| header.sections(LE, bytes)?.symbols(LE, bytes, SHT_SYMTAB));
    // The first symbol of any table is null.
    symbols
        .is_ok_and(|it| !it.is_empty() && it.iter().skip(1).all(|it| it.st_type() == STT_SECTION))
}

fn architecture(header: &FileHeader64<LE>) -> Architecture {
    let [first, second, ..] = header.e_flags(LE).0.to_le_bytes();
    let is_new = header.e_ident.abi_version >= ELFABIVERSION_CUDA_V2;
    Architecture {
        number: u32::from(if is_new { second } else { first }),
        portability: Portability::Forward,
    }
}

fn malformed(reason: impl ToString) -> ImageError {
    ImageError::MalformedCubin(reason.to_string())
}
