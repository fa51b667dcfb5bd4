//! Images that are too large, lie about their sizes, or would take time quadratic in them.

use zluda_images::*;
use zluda_jit::{
    Image, Linker,
    image::{
        ImageError, find_images,
        limits::{self, Exceeded},
    },
};

use crate::{
    assert_says,
    formats::{at, wrapper},
    linked_format::{output, seal_header},
};

const MEBIBYTES: usize = (limits::EXPANDED.most >> 20) as usize;
const UNITS: usize = limits::UNITS.most as usize;

fn error(bytes: &[u8]) -> ImageError {
    Image::from_bytes(bytes).ptx().unwrap_err()
}

fn separate_units(containers: Vec<u8>) -> Vec<u8> {
    host_object(&[("__nv_relfatbin", containers)])
}

#[test]
fn a_stored_size_is_limited_before_it_is_believed() {
    let size = limits::STORED.most.to_le_bytes();
    let (mut fat, mut bare) = (with_ptx(""), cubin(&[(".text.k", "SASS")]));
    put(&mut fat, 8, &size);
    put(&mut bare, 3 * 64 + 32, &size);
    for file in [fat, bare] {
        assert_eq!(
            at(&*file).ptx(),
            Err(ImageError::PastLimit(Exceeded(limits::STORED)))
        );
    }
}

#[test]
fn one_entry_or_several_expand_only_up_to_the_limit() {
    let past = ImageError::PastLimit(Exceeded(limits::EXPANDED));
    for kind in [PTX, CUBIN] {
        assert_eq!(error(&container(&[bomb(kind, MEBIBYTES + 1)])), past);
        let file = separate_units(container(&[bomb(kind, 1)]).repeat(MEBIBYTES + 1));
        assert_eq!(
            find_images(&file).unwrap()[0].image.ptx(),
            Err(past.clone())
        );
    }
}

#[test]
fn an_entry_that_is_not_read_may_be_of_any_size() {
    let file = container(&[bomb(CUBIN, MEBIBYTES + 1), entry(PTX, 80, 0, "PTX")]);
    assert_eq!(crate::texts(&Image::from_bytes(&file)), ["PTX"]);
}

#[test]
fn the_best_compression_that_each_format_has_is_read() {
    let text = " ".repeat(8 << 20);
    for compression in [LZ4, ZSTD] {
        let file = container(&[entry(PTX, 80, compression, &text)]);
        assert!(crate::texts(&Image::from_bytes(&file)) == [&*text]);
    }
}

#[test]
fn a_size_that_the_format_cannot_reach_is_refused() {
    for compression in [LZ4, ZSTD] {
        let file = container(&[stored_entry(PTX, 80, compression, &[0; 64], 100 << 20)]);
        assert_says(&error(&file), &["64 bytes cannot hold 104857600"]);
    }
}

#[test]
fn a_frame_may_ask_for_any_window_since_none_is_allocated() {
    // RFC 8878: no size, a window of 1 GiB, and a last block that repeats a byte three times.
    let frame = [
        0x28,
        0xb5,
        0x2f,
        0xfd,
        0,
        20 << 3,
        3 << 3 | 1 << 1 | 1,
        0,
        0,
        b'x',
    ];
    let file = container(&[stored_entry(PTX, 80, ZSTD, &frame, 3)]);
    assert_eq!(crate::texts(&Image::from_bytes(&file)), ["xxx"]);
}

#[test]
fn a_container_inside_another_is_not_opened() {
    let inner = with_ptx("PTX");
    let file = container(&[binary_entry(CUBIN, 80, ZSTD, inner)]);
    assert!(matches!(error(&file), ImageError::NoPtx(_)));
}

#[test]
fn the_members_of_an_archive_are_limited_together() {
    let member = separate_units(container(&[bomb(PTX, MEBIBYTES)]));
    let count = limits::LINKER_INPUT.most / limits::EXPANDED.most + 1;
    let file = archive(&vec![("unit.o/", &*member); count as usize]);
    let error = Linker::default().add_file(&file, "big.a").unwrap_err();
    assert_says(&error, &["big.a", &limits::LINKER_INPUT.to_string()]);
}

#[test]
fn units_are_limited_wherever_they_are_listed() {
    let past = ImageError::PastLimit(Exceeded(limits::UNITS));
    let empty = container(&[]);
    assert!(find_images(&separate_units(empty.repeat(UNITS))).is_ok());
    assert_eq!(
        find_images(&separate_units(empty.repeat(UNITS + 1))).unwrap_err(),
        past
    );

    let mut list = vec![empty.as_ptr(); UNITS + 1];
    list.push(std::ptr::null());
    assert_eq!(
        at(&wrapper(2, empty.as_ptr(), list.as_ptr())).ptx(),
        Err(past.clone())
    );

    let in_cubin = cubin(&[(".nv_debug_ptx_txt", ".version\0".repeat(UNITS + 1))]);
    assert_eq!(error(&in_cubin), past);

    let mut linked = output();
    put(&mut linked, 68, &(UNITS as u32 + 1).to_le_bytes());
    seal_header(&mut linked);
    assert_eq!(error(&linked), past);
}

#[test]
fn the_size_of_the_linkers_output_is_limited() {
    let mut file = output();
    put(&mut file, 72, &(limits::LINKED.most + 1).to_le_bytes());
    seal_header(&mut file);
    assert_eq!(
        at(&*file).ptx(),
        Err(ImageError::PastLimit(Exceeded(limits::LINKED)))
    );
}

#[test]
fn sections_that_share_their_bytes_or_a_long_name_are_refused() {
    let long = "x".repeat(10_000);
    let name = format!(".text.{long}");
    for section in [(".nv_debug_ptx_txt", &*long), (&name, "")] {
        assert_says(
            &error(&repeat_section(cubin(&[section]), 2, 1000)),
            &["overlap"],
        );
    }
    for section in [(".nv_fatbin", &*"\0".repeat(10_000)), (&name, "")] {
        let file = repeat_section(host_object(&[section]), 2, 1000);
        assert_says(&find_images(&file).unwrap_err(), &["overlap"]);
    }
}

#[test]
fn symbols_or_members_that_share_a_long_name_are_refused() {
    let name = format!("{}/\n\0", "x".repeat(10_000)).into_bytes();
    for (count, names) in [(1, 1), (1000, 0)] {
        let file = cubin(&[
            (".symtab", &kernel_symbol(0).repeat(count)),
            (".strtab", &name),
        ]);
        assert_eq!(Image::from_bytes(&file).machine_code_kernels().len(), names);
    }
    let mut members = vec![("/0", &[][..]); 1000];
    members[0] = ("//", &name);
    assert_says(&find_images(&archive(&members)).unwrap_err(), &["overlap"]);
}

#[test]
fn a_message_lists_only_the_first_entries() {
    let message = error(&container(&vec![entry(LINK_TIME_IR, 80, 0, ""); 1000])).to_string();
    assert!(
        message.contains("and 976 more") && message.len() < 1000,
        "{message}"
    );
}

#[test]
fn only_a_few_sections_may_have_names_that_cannot_be_read() {
    let mut file = host_object(&[(".lost", Vec::new()), (".nv_fatbin", with_ptx("PTX"))]);
    put(&mut file, 3 * 64, &[0xff; 4]);
    assert_eq!(find_images(&file).unwrap().len(), 1);
    assert!(find_images(&repeat_section(file, 2, 1000)).is_err());
}

#[test]
fn a_large_entry_is_judged_by_its_first_bytes() {
    for (start, is_read) in [
        ("\u{feff}\r\n.version", true),
        ("\t//", true),
        ("\n<html>", false),
    ] {
        let text = start.to_owned() + &" ".repeat(17 << 20);
        let file = container(&[entry(PTX, 80, ZSTD, &text)]);
        assert_eq!(Image::from_bytes(&file).ptx().is_ok(), is_read, "{start}");
    }
    let large = cubin(&[
        (".nv_debug_ptx_txt", &b"a"[..]),
        (".text.k", &vec![0; 17 << 20]),
    ]);
    let file = container(&[binary_entry(CUBIN, 80, ZSTD, large)]);
    assert_eq!(crate::texts(&Image::from_bytes(&file)), ["a\n"]);
}
