//! The linker's output, against its definition in `docs/linking.md`.

use object::{Object, ObjectSection, read::elf::ElfFile64};
use zluda_images::put;
use zluda_jit::{ErrorKind, Image, Module, image::ImageError};

use crate::{assert_says, formats::at, linker_with, texts, unit};

/// Never replace this file: it stands for those that programs have stored.
const VERSION_1: &[u8] = include_bytes!("../../../tests/tests/driver/link/version_1.bin");

pub fn output() -> Vec<u8> {
    let linker = linker_with(&[".entry a() { ret; }", ".entry b() { ret; }"]);
    linker.complete().unwrap().image
}

pub fn seal_header(file: &mut [u8]) {
    let checksum = crc32fast::hash(&file[..84]);
    put(file, 84, &checksum.to_le_bytes());
}

#[test]
fn version_1_opens() {
    for image in [Image::from_bytes(VERSION_1), at(VERSION_1)] {
        let names: Vec<_> = image.ptx().unwrap().into_iter().map(|it| it.name).collect();
        assert_eq!(names, ["main.ptx", "library.ptx"].map(|it| Some(it.into())));
        assert_eq!(Module::load(&image).unwrap().kernels()[0].name, "main");
    }
}

#[test]
fn the_output_holds_each_text_and_knows_its_own_size() {
    let file = output();
    let expected = [unit(".entry a() { ret; }"), unit(".entry b() { ret; }")];
    let padded = [&file[..], b"whatever follows"].concat();
    assert_eq!(texts(&at(&*padded)), expected);
    assert_eq!(texts(&Image::from_bytes(&padded)), expected);
    assert_eq!(file[64..68], 1_u32.to_le_bytes());
    assert_eq!(file[72..80], file.len().to_le_bytes());
}

#[test]
fn the_output_is_an_elf_file_that_ends_with_its_section_table() {
    let file = output();
    let elf = ElfFile64::<object::LittleEndian>::parse(&*file).unwrap();
    let section = elf.section_by_name(".zluda.link").unwrap();
    assert_eq!(section.file_range().unwrap().0, 64);
    let (header, endian) = (elf.elf_header(), elf.endian());
    let table_bytes = header.e_shnum.get(endian) * header.e_shentsize.get(endian);
    let end = header.e_shoff.get(endian) + u64::from(table_bytes);
    assert_eq!(end, file.len() as u64);
}

#[test]
fn any_changed_byte_is_noticed() {
    let mut file = output();
    for index in 0..file.len() {
        file[index] ^= 0x10;
        assert!(Module::load(&Image::from_bytes(&file)).is_err(), "{index}");
        assert!(Module::load(&at(&*file)).is_err(), "{index}");
        file[index] ^= 0x10;
    }
}

#[test]
fn any_missing_tail_is_noticed() {
    let file = output();
    for length in 4..file.len() {
        let error = Module::load(&Image::from_bytes(&file[..length])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidImage, "{length} bytes");
    }
}

#[test]
fn sound_checksums_do_not_vouch_for_the_fields() {
    for (offset, value) in [
        (64, &[0_u8; 4][..]),
        (68, &[0xff; 2]),
        (72, &[0; 8]),
        (72, &[87, 0]),
    ] {
        let mut file = output();
        put(&mut file, offset, value);
        seal_header(&mut file);
        let error = at(&*file).ptx().unwrap_err();
        assert!(matches!(error, ImageError::DamagedLink(_)), "{error}");
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut file = output();
    put(&mut file, 64, &1000_u32.to_le_bytes());
    seal_header(&mut file);
    let error = Module::load(&at(&*file)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidImage);
    assert_says(&error, &["format version 1000", "upgrade"]);
}
