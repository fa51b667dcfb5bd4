//! Writes cubins, laid out as `ptxas -lineinfo` and `nvlink` leave them, and objects for the host.

use crate::put;

/// The size of the file's header, and of each section's.
const HEADER: usize = 64;
const PROGRAM_BITS: u32 = 1;
const SYMBOLS: u32 = 2;
const STRINGS: u32 = 3;

pub fn elf_header(machine: u16, abi_version: u8, flags: u32) -> Vec<u8> {
    let mut header = vec![0; HEADER];
    put(
        &mut header,
        0,
        &[0x7f, b'E', b'L', b'F', 2, 1, 1, 0x41, abi_version],
    );
    put(&mut header, 18, &machine.to_le_bytes());
    put(&mut header, 48, &flags.to_le_bytes());
    header
}

/// For `sm_80`. A section named `.symtab` holds symbols, whose names are in the next section.
pub fn cubin(sections: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    with_sections(elf_header(190, 8, 0x5004), sections)
}

/// A relocatable object for x86-64.
pub fn host_object(sections: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut header = elf_header(62, 0, 0);
    put(&mut header, 16, &1_u16.to_le_bytes());
    with_sections(header, sections)
}

/// A cubin's symbol for a kernel whose name stands at this offset among the strings.
pub fn kernel_symbol(name: u32) -> Vec<u8> {
    let (global_function, entry, section) = (0x12, 0x10, 2);
    [
        &name.to_le_bytes()[..],
        &[global_function, entry, section],
        &[0; 17],
    ]
    .concat()
}

/// Gives an ELF file this many more sections, which are all the same as that of number `index`.
pub fn repeat_section(mut file: Vec<u8>, index: usize, times: u16) -> Vec<u8> {
    let start = usize::from_le_bytes(*file[40..].first_chunk().unwrap());
    let count = u16::from_le_bytes(*file[60..].first_chunk().unwrap());
    let table = file[start..][..HEADER * usize::from(count)].to_vec();
    let end = file.len();
    put(&mut file, 40, &end.to_le_bytes());
    put(&mut file, 60, &(count + times).to_le_bytes());
    file.extend(&table);
    file.extend(table[HEADER * index..][..HEADER].repeat(times.into()));
    file
}

/// The sections get the numbers from 2 on. Their table comes first, so that the header alone does
/// not tell where the file ends.
fn with_sections(mut file: Vec<u8>, sections: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let names: String = sections.iter().map(|(it, _)| format!("{it}\0")).collect();
    let names = format!("\0{names}");
    let count = sections.len() + 2;
    put(&mut file, 40, &HEADER.to_le_bytes());
    put(&mut file, 58, &[HEADER as u8, 0, count as u8, 0, 1, 0]);
    file.resize(HEADER * (1 + count), 0);

    let sections = sections.iter().map(|(name, data)| (*name, data.as_ref()));
    for ((name, data), index) in [("", names.as_bytes())]
        .into_iter()
        .chain(sections)
        .zip(1..)
    {
        let (kind, link) = match name {
            "" | ".strtab" => (STRINGS, 0),
            ".symtab" => (SYMBOLS, index as u32 + 1),
            _ => (PROGRAM_BITS, 0),
        };
        let name = names.find(&format!("{name}\0")).unwrap() as u32;
        let (header, offset) = (HEADER * (1 + index), file.len());
        put(&mut file, header, &name.to_le_bytes());
        put(&mut file, header + 4, &kind.to_le_bytes());
        put(&mut file, header + 24, &offset.to_le_bytes());
        put(&mut file, header + 32, &data.len().to_le_bytes());
        put(&mut file, header + 40, &link.to_le_bytes());
        file.extend(data);
    }
    file
}
