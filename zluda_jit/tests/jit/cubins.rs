//! Cubins that carry PTX, laid out as `ptxas -lineinfo` and `nvlink` leave it.

use zluda_images::*;
use zluda_jit::image::{Image, ImageError};

use crate::{formats::at, texts};

fn linked_cubin() -> Vec<u8> {
    cubin(&[
        (".text.k", "SASS"),
        (".nv_debug_ptx_txt.17", "\0a\0b\0"),
        (".nv_debug_ptx_txt.4", "c\0"),
    ])
}

#[test]
fn each_section_of_ptx_is_a_unit() {
    let file = linked_cubin();
    assert_eq!(texts(&Image::from_bytes(&file)), ["\na\nb\n", "c\n"]);
    assert_eq!(texts(&at(&*file)), ["\na\nb\n", "c\n"]);
}

#[test]
fn units_that_share_a_section_are_told_apart() {
    let section = "\0.version 9.4\0a\0\0.version 9.4\0b\0";
    let file = cubin(&[(".nv_debug_ptx_txt.17", section)]);
    let expected = ["\n.version 9.4\na\n\n", ".version 9.4\nb\n"];
    assert_eq!(texts(&Image::from_bytes(&file)), expected);
}

#[test]
fn a_fat_binary_falls_back_on_its_cubin() {
    for flags in [0, LZ4, ZSTD] {
        let cubin = binary_entry(CUBIN, 80, flags, linked_cubin());
        let both = container(&[cubin.clone(), entry(PTX, 120, 0, "PTX")]);
        assert_eq!(texts(&Image::from_bytes(&both)), ["PTX"]);
        assert_eq!(texts(&at(&*container(&[cubin]))), ["\na\nb\n", "c\n"]);
    }
}

#[test]
fn machine_code_alone_is_refused() {
    let error = at(&*cubin(&[(".text.k", "SASS")])).ptx().unwrap_err();
    assert!(matches!(error, ImageError::NoPtx(_)), "{error}");
}

#[test]
fn the_refusal_names_the_module_and_the_setting() {
    let message = |image: &[u8]| Image::from_bytes(image).ptx().unwrap_err().to_string();
    let bare = message(&cubin(&[(".text.helper", "SASS"), (".text.blur", "SASS")]));
    for part in ["module of `blur` and 1 more", "-lineinfo", "zluda_with"] {
        assert!(bare.contains(part), "{bare}");
    }
    let entry = binary_entry(CUBIN, 80, ZSTD, cubin(&[(".text.blur", "SASS")]));
    let fat = message(&container(&[entry]));
    for part in ["module of `blur` has", "code=compute_80"] {
        assert!(fat.contains(part), "{fat}");
    }
}

#[test]
fn a_cubin_that_is_cut_short_is_refused() {
    let file = linked_cubin();
    for length in 4..file.len() {
        let image = Image::from_bytes(&file[..length]);
        assert!(image.ptx().is_err(), "{length} bytes");
    }
}
