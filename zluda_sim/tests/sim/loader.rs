//! The rules of AMD's loader, on code objects that lld linked and that were then spoiled.

use std::ptr::null_mut;

use hip_sys::hipError_t;
use object::{
    LittleEndian as Le, elf,
    read::elf::{FileHeader, SectionHeader},
};

use crate::{
    isolated::isolated,
    support::{self, Array, Module},
};

fn compile(flags: &[&str]) -> Vec<u8> {
    support::compile(
        "tests/kernels/loader.c",
        &[&["-O2", "-fPIC"], flags].concat(),
    )
}

fn section<'a>(image: &'a mut [u8], name: &str) -> &'a mut [u8] {
    let header = elf::FileHeader64::<Le>::parse(&*image).unwrap();
    let sections = header.sections(Le, &*image).unwrap();
    let (_, section) = sections.section_by_name(Le, name.as_bytes()).unwrap();
    let (offset, size) = section.file_range(Le).unwrap();
    &mut image[offset as usize..][..size as usize]
}

/// Changes the last letter of each `word`.
fn misspell(bytes: &mut [u8], word: &str) {
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(word.as_bytes()) {
            bytes[start + word.len() - 1] = b'?';
        }
    }
}

fn refused_as(code: hipError_t, message: &str, flags: &[&str], spoil: impl FnOnce(&mut [u8])) {
    isolated(&[], &[message], || {
        let mut image = compile(flags);
        spoil(&mut image);
        assert_eq!(
            hip!(hipModuleLoadData(&mut null_mut(), image.as_ptr().cast())),
            code
        );
    });
}

fn refused(message: &str, flags: &[&str], spoil: impl FnOnce(&mut [u8])) {
    refused_as(hipError_t::hipErrorInvalidImage, message, flags, spoil);
}

#[test]
fn relocations_are_applied() {
    let out = Array::<u32>::zeroed(2);
    Module::load(compile(&[]))
        .kernel("follow_pointers")
        .shaped(1, 2)
        .run(&[out.address()]);
    assert_eq!(out.read(), [5, 7]);
}

#[test]
fn something_other_than_elf() {
    refused("not an ELF file", &[], |image| image[0] = 0);
}

#[test]
fn an_object_that_is_not_linked() {
    refused("not linked", &["-c"], |_| {});
}

#[test]
fn code_object_version_6() {
    refused("its version is 6", &["-mcode-object-version=6"], |_| {});
}

#[test]
fn another_processor() {
    refused_as(
        hipError_t::hipErrorNoBinaryForGpu,
        "not for gfx1100",
        &["-mcpu=gfx1030"],
        |_| {},
    );
}

#[test]
fn waves_of_64_lanes() {
    refused("64-lane waves", &["-mwavefrontsize64"], |_| {});
}

#[test]
fn no_section_headers() {
    let count = std::mem::offset_of!(elf::FileHeader64<Le>, e_shnum);
    refused("no section headers", &[], |image| image[count] = 0);
}

#[test]
fn a_kernel_that_is_not_in_dynsym() {
    refused("`follow_pointers` is not in .dynsym", &[], |image| {
        misspell(section(image, ".dynstr"), "follow")
    });
}

#[test]
fn a_descriptor_that_is_not_in_symtab() {
    refused(
        "`follow_pointers.kd` is not in .symtab",
        &["-Wl,--strip-all"],
        |_| {},
    );
}

#[test]
fn segments_that_do_not_start_at_zero() {
    refused(
        "do not ascend from address 0",
        &["-Wl,--image-base=0x10000"],
        |_| {},
    );
}

#[test]
fn segments_out_of_order() {
    refused("do not ascend from address 0", &[], |image| {
        // lld writes PT_PHDR first, and then the three PT_LOADs.
        let headers = &mut image[size_of::<elf::FileHeader64<Le>>()..];
        headers
            .as_chunks_mut::<{ size_of::<elf::ProgramHeader64<Le>>() }>()
            .0
            .swap(2, 3);
    });
}

#[test]
fn relocations_that_would_be_skipped() {
    refused("nonzero sh_info", &["-Wl,--emit-relocs"], |_| {});
}

#[test]
fn a_relocation_of_another_type() {
    const REL32_LO: u8 = 10;
    let info = std::mem::offset_of!(elf::Rela64<Le>, r_info);
    refused("no relocation of type 10", &[], |image| {
        section(image, ".rela.dyn")[info] = REL32_LO
    });
}

#[test]
fn an_undefined_symbol() {
    refused(
        "`elsewhere` is undefined",
        &["-DUNDEFINED", "-Wl,-z,undefs"],
        |_| {},
    );
}

#[test]
fn an_absolute_object() {
    refused(
        "`absolute` is an absolute object",
        &["-DABSOLUTE_OBJECT"],
        |_| {},
    );
}

#[test]
fn a_relocation_against_an_absolute_symbol() {
    refused(
        "against an absolute symbol",
        &["-DABSOLUTE_TARGET", "-Wl,--defsym=absolute=64"],
        |_| {},
    );
}

#[test]
fn an_unknown_kind_of_argument() {
    refused("hidden_grid_dim?", &[], |image| {
        misspell(section(image, ".note"), "hidden_grid_dims")
    });
}

#[test]
fn an_image_that_is_not_kept() {
    isolated(&[], &["HIP needs it until the module is unloaded"], || {
        let (image, mut module) = (compile(&[]).leak().as_mut_ptr(), null_mut());
        ok!(hipModuleLoadData(&mut module, image.cast()));
        // SAFETY: the image is longer than that, and no call is under way.
        unsafe { image.write_bytes(0, 64) };
        let found = hip!(hipModuleGetFunction(
            &mut null_mut(),
            module,
            c"follow_pointers".as_ptr()
        ));
        assert_eq!(found, hipError_t::hipErrorInvalidImage);
    });
}
