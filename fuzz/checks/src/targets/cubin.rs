//! Cubins: the PTX in their debug sections, and the names of their kernels.

use zluda_images::{CUBIN, ZSTD, binary_entry, container, cubin, kernel_symbol};
use zluda_jit::Image;

use super::image;
use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

fn check(input: &[u8]) -> bool {
    let bare = Image::from_bytes(input);
    let Some(units) = image::check(&bare).filter(|_| is_cubin(input)) else {
        return false;
    };
    let fat = container(&[binary_entry(CUBIN, 80, ZSTD, input.to_vec())]);
    let fat = Image::from_bytes(&fat);
    assert_eq!(fat.ptx().as_ref(), Ok(&units));
    assert_eq!(fat.machine_code_kernels(), bare.machine_code_kernels());
    true
}

fn is_cubin(input: &[u8]) -> bool {
    let (machine, mark_of_a_link) = (input.get(18..20), input.get(48..52));
    input.starts_with(b"\x7fELF") && machine == Some(&[190, 0]) && mark_of_a_link != Some(b"ZLNK")
}

fn seeds() -> Vec<Vec<u8>> {
    let units = samples::linkable().concat().replace('\n', "\0");
    let sections = [
        (".nv_debug_ptx_txt.1", &*units),
        (".text.cudaCGSync", "SASS"),
    ];
    vec![with_ptx(), cubin(&sections)]
}

pub(super) fn with_ptx() -> Vec<u8> {
    let symbols = [vec![0; 24], kernel_symbol(1), kernel_symbol(6)].concat();
    cubin(&[
        (".text.k", &b"SASS"[..]),
        (".nv_debug_ptx_txt.7", b"\0.version 9.1\0.target sm_80\0"),
        (".nv_debug_ptx_txt.8", b".version 9.1\0"),
        (".symtab", &symbols),
        (".strtab", b"\0blur\0k\0"),
    ])
}
