//! Text, containers, wrappers and cubins, sound and damaged.

use std::ptr;

use zluda_images::*;
use zluda_jit::image::{Image, ImageError};

use crate::texts;

const TEXT: &str = ".version 8.0\n.target sm_80\n.address_size 64\n// 64 64 64 64 64 64 64 64\n";

fn error(bytes: &[u8]) -> ImageError {
    Image::from_bytes(bytes).ptx().unwrap_err()
}

pub fn at<T: ?Sized>(value: &T) -> Image<'_> {
    // SAFETY: each test passes a whole image, and keeps what it points to alive.
    unsafe { Image::from_address(ptr::from_ref(value).cast()) }
}

pub fn wrapper(version: usize, container: *const u8, units: *const *const u8) -> [usize; 3] {
    let start = 0x4662_43b1 | version << 32;
    [
        start,
        container.expose_provenance(),
        units.expose_provenance(),
    ]
}

#[test]
fn text_is_taken_as_it_is() {
    assert_eq!(texts(&Image::from_bytes(b"\n.version\0\0")), ["\n.version"]);
    assert_eq!(texts(&at(b".version\0rest")), [".version"]);
    assert_eq!(texts(&at(b"\0")), [""]);
}

#[test]
fn every_compression_gives_the_same_text() {
    for compression in [0, LZ4, ZSTD] {
        let bytes = container(&[entry(PTX, 80, compression, TEXT)]);
        assert_eq!(texts(&Image::from_bytes(&bytes)), [TEXT]);
        assert_eq!(texts(&at(&*bytes)), [TEXT]);
        assert_eq!(
            at(&*bytes).ptx().unwrap()[0].name.as_deref(),
            Some(&*format!("<ptx of {SOURCE_NAME}>"))
        );
    }
}

#[test]
fn the_best_ptx_is_chosen() {
    let cases: [(&[&str], &str); 7] = [
        (&["52", "75", "70"], "75"),
        (&["75", "80", "86"], "80"),
        (&["86", "52", "120"], "52"),
        (&["120", "86", "90"], "86"),
        (&["90a", "90"], "90"),
        (&["90a", "100f", "120"], "120"),
        (&["100a", "100f"], "100f"),
    ];
    let ptx_entry = |target: &&str| {
        let flags = match target.chars().last() {
            Some('a') => ARCHITECTURE_SPECIFIC,
            Some('f') => FAMILY_SPECIFIC,
            _ => 0,
        };
        let number = target.trim_end_matches(['a', 'f']).parse().unwrap();
        entry(PTX, number, flags, target)
    };
    for (targets, best) in cases {
        let mut entries = vec![entry(CUBIN, 80, 0, "SASS"), entry(64, 80, 0, "unknown")];
        entries.extend(targets.iter().map(ptx_entry));
        assert_eq!(texts(&Image::from_bytes(&container(&entries))), [best]);
    }
}

#[test]
fn without_ptx_the_message_says_what_there_is_and_what_to_do() {
    let error = error(&container(&[
        entry(CUBIN, 86, 0, ""),
        entry(CUBIN, 90, ARCHITECTURE_SPECIFIC, ""),
        entry(LINK_TIME_IR, 80, ZSTD, ""),
    ]));
    assert!(matches!(error, ImageError::NoPtx(_)));
    let message = error.to_string();
    let held = "only machine code for sm_86, machine code for sm_90a, link-time IR for sm_80";
    assert!(
        message.contains(held) && message.contains("code=compute_80"),
        "{message}"
    );
}

#[test]
fn a_cubin_has_no_ptx() {
    for (abi_version, flags, target) in [(7, 0x0056_0556, "sm_86"), (8, 0x0600_7802, "sm_120")] {
        let error = at(&*elf_header(190, abi_version, flags)).ptx().unwrap_err();
        assert!(matches!(error, ImageError::NoPtx(_)));
        assert!(error.to_string().contains(target), "{error}");
    }
}

#[test]
fn other_binary_formats_are_named() {
    let x86_program = elf_header(62, 0, 0);
    for bytes in [
        &x86_program[..],
        b"!<arch>\n",
        b"\x01\x5a\xe5\x1e",
        b"\xb1\x43\x62\x46",
    ] {
        assert!(matches!(error(bytes), ImageError::NotAModule(_)));
    }
    // SAFETY: null is allowed.
    assert!(unsafe { Image::from_address(ptr::null()) }.ptx().is_err());
}

#[test]
fn a_first_version_wrapper_has_one_unit() {
    let (container, file_name) = (with_ptx(TEXT), c"ignored.cu");
    let wrapper = wrapper(1, container.as_ptr(), file_name.as_ptr().cast());
    assert_eq!(texts(&at(&wrapper)), [TEXT]);
}

#[test]
fn a_second_version_wrapper_has_the_units_that_were_linked() {
    let (linked, a, b) = (without_ptx(), with_ptx("a"), with_ptx("b"));
    let units = [a.as_ptr(), b.as_ptr(), ptr::null()];
    let with_units_from = |first: usize| wrapper(2, linked.as_ptr(), units[first..].as_ptr());
    assert_eq!(texts(&at(&with_units_from(0))), ["a", "b"]);
    assert_eq!(texts(&at(&with_units_from(2))), [""; 0]);
}

#[test]
fn a_damaged_wrapper_is_refused() {
    let container = with_ptx(TEXT);
    for (version, target) in [
        (3, container.as_ptr()),
        (1, ptr::null()),
        (1, TEXT.as_ptr()),
    ] {
        let error = at(&wrapper(version, target, ptr::null()))
            .ptx()
            .unwrap_err();
        assert!(matches!(error, ImageError::Malformed(_)));
    }
}

#[test]
fn every_field_is_bounded() {
    let text_size = TEXT.len() as u64 + 1;
    let cases: [(&str, usize, &[u8]); 12] = [
        ("container version", 4, &[2, 0]),
        ("container header size", 6, &[0, 0]),
        ("size of the entries", 8, &[0xff; 3]),
        ("short entry header", 16 + 4, &[0; 4]),
        ("long entry header", 16 + 4, &[0xff; 4]),
        ("stored size", 16 + 8, &[0xff; 8]),
        ("compressed size", 16 + 16, &[0xff; 4]),
        ("name", 16 + 36, &[0xff; 4]),
        ("two compressions", 16 + 40, &(LZ4 | ZSTD).to_le_bytes()),
        ("huge text", 16 + 56, &(1_u64 << 27).to_le_bytes()),
        (
            "text longer than stated",
            16 + 56,
            &(text_size - 1).to_le_bytes(),
        ),
        (
            "text shorter than stated",
            16 + 56,
            &(text_size + 1).to_le_bytes(),
        ),
    ];
    for compression in [LZ4, ZSTD] {
        for (field, offset, value) in cases {
            let mut bytes = container(&[entry(PTX, 80, compression, TEXT)]);
            put(&mut bytes, offset, value);
            assert!(matches!(error(&bytes), ImageError::Malformed(_)), "{field}");
        }
    }
}

#[test]
fn every_truncation_is_refused() {
    let bytes = with_ptx(TEXT);
    for length in 4..bytes.len() {
        assert!(matches!(error(&bytes[..length]), ImageError::Malformed(_)));
    }
}
