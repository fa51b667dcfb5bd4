//! The limits on binary images, with the figures that `docs/limits.md` states.

use zluda_images::*;
use zluda_tests::api::{
    CUDA_ERROR_INVALID_IMAGE as DAMAGED, CUDA_ERROR_NOT_SUPPORTED as UNSUPPORTED,
};

use crate::case::{Case, Input};

const KERNEL: &str = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n";
const LINKED: &[u8] = include_bytes!("../driver/link/version_1.bin");
const UNITS: usize = 1 << 16;

pub fn cases() -> Vec<Case> {
    [sizes(), counts(), overlaps()]
        .into_iter()
        .flatten()
        .collect()
}

fn with_field(mut file: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    put(&mut file, offset, value);
    file
}

/// The linker's output, with another value in its header.
fn linked_with(offset: usize, value: &[u8]) -> Vec<u8> {
    let file = with_field(LINKED.to_vec(), offset, value);
    let checksum = crc32fast::hash(&file[..84]);
    with_field(file, 84, &checksum.to_le_bytes())
}

fn library(members: usize, containers: &[u8]) -> Input {
    let member = host_object(&[("__nv_relfatbin", containers)]);
    Input::Library(archive(&vec![("unit.o/", &*member); members]))
}

/// A byte, a match that repeats it 255 times for each byte of its length, and five spaces.
fn lz4_bomb(byte: u8, length: usize) -> Vec<u8> {
    let start = [0x1f, byte, 1, 0];
    let block = [&start[..], &vec![255; length], b"\0\x50     "].concat();
    container(&[stored_entry(
        PTX,
        80,
        LZ4,
        &block,
        1 + 19 + 255 * length + 5,
    )])
}

fn sizes() -> Vec<Case> {
    let (stored, expanded) = (
        "limit of 4 GiB",
        "limit of 256 MiB for a module's decompressed",
    );
    let too_much = (4_u64 << 30).to_le_bytes();
    let lying = |flags| move || container(&[stored_entry(PTX, 80, flags, &[0; 64], 256 << 20)]);
    vec![
        Case::refused(
            "a_binary_file_of_17_gib",
            UNSUPPORTED,
            "limit of 16 GiB",
            || Input::File(with_ptx(KERNEL), 17 << 30),
        ),
        Case::refused(
            "a_fat_binary_of_over_4_gib",
            UNSUPPORTED,
            stored,
            move || with_field(with_ptx(KERNEL), 8, &too_much),
        ),
        Case::refused("a_cubin_of_over_4_gib", UNSUPPORTED, stored, move || {
            with_field(cubin(&[(".text.k", "")]), 40, &too_much)
        }),
        Case::refused("zstd_ptx_of_16_gib", UNSUPPORTED, expanded, || {
            container(&[bomb(PTX, 16 << 10)])
        }),
        Case::refused("a_zstd_cubin_of_257_mib", UNSUPPORTED, expanded, || {
            container(&[bomb(CUBIN, 257)])
        }),
        Case::refused("lz4_ptx_of_510_mib", UNSUPPORTED, expanded, || {
            lz4_bomb(b' ', 2 << 20)
        }),
        Case::refused("a_file_of_15_gib_of_zeros", DAMAGED, "another kind", || {
            Input::File(Vec::new(), 15 << 30)
        }),
        Case::refused(
            "zstd_garbage_of_256_mib",
            DAMAGED,
            "begins as something else",
            || container(&[bomb_of(b'x', PTX, 256)]),
        ),
        Case::refused(
            "lz4_garbage_of_255_mib",
            DAMAGED,
            "begins as something else",
            || lz4_bomb(b'x', 1 << 20),
        ),
        Case::accepted("an_unread_cubin_of_16_gib", || {
            container(&[bomb(CUBIN, 16 << 10), entry(PTX, 80, ZSTD, KERNEL)])
        }),
        Case::refused(
            "zstd_that_cannot_hold_its_size",
            DAMAGED,
            "cannot hold",
            lying(ZSTD),
        ),
        Case::refused(
            "lz4_that_cannot_hold_its_size",
            DAMAGED,
            "cannot hold",
            lying(LZ4),
        ),
        Case::refused(
            "zstd_that_holds_16_gib_and_states_1_mib",
            DAMAGED,
            "damaged PTX",
            || {
                container(&[with_field(
                    bomb(PTX, 16 << 10),
                    56,
                    &(1_u64 << 20).to_le_bytes(),
                )])
            },
        ),
        Case::refused(
            "an_archive_that_expands_to_100_gib",
            UNSUPPORTED,
            "limit of 1 GiB",
            || library(400, &container(&[bomb(PTX, 256)])),
        ),
        Case::refused(
            "a_linked_image_of_257_mib",
            UNSUPPORTED,
            "256 MiB for the linker's",
            || linked_with(72, &(257_u64 << 20).to_le_bytes()),
        ),
    ]
}

fn counts() -> Vec<Case> {
    let units = "limit of 65536 translation units";
    vec![
        Case::refused("a_cubin_with_a_million_units", UNSUPPORTED, units, || {
            cubin(&[(".nv_debug_ptx_txt", ".version\0".repeat(1 << 20))])
        }),
        Case::refused(
            "a_linked_image_with_4_billion_units",
            UNSUPPORTED,
            units,
            || linked_with(68, &[0xff; 4]),
        ),
        Case::refused(
            "an_archive_with_65537_fat_binaries",
            UNSUPPORTED,
            units,
            || library(1, &container(&[]).repeat(UNITS + 1)),
        ),
    ]
}

fn overlaps() -> Vec<Case> {
    let repeated = |name: &str, data: &str| repeat_section(cubin(&[(name, data)]), 2, 60_000);
    vec![
        Case::refused(
            "60000_sections_of_the_same_4_kib",
            DAMAGED,
            "overlap",
            move || repeated(".nv_debug_ptx_txt", &" ".repeat(4 << 10)),
        ),
        Case::refused(
            "60000_sections_with_a_name_of_4_mib",
            DAMAGED,
            "overlap",
            move || repeated(&format!(".text.{}", "x".repeat(4 << 20)), ""),
        ),
    ]
}
