//! Fat binaries: their entries, and the decompression of those.

use zluda_images::*;
use zluda_jit::Image;

use super::{cubin, image};
use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

fn check(input: &[u8]) -> bool {
    let image = Image::from_bytes(input);
    let Some(units) = image::check(&image).filter(|_| !image.is_text()) else {
        return false;
    };
    if !input.starts_with(b"\x7fELF") {
        // SAFETY: the container was read from the slice, so its size is true.
        assert_eq!(unsafe { image::ptx_at_address(input) }, units);
    }
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let [text, _] = samples::linkable();
    let each = [0, LZ4, ZSTD].map(|compression| {
        let ptx = |number, flags| entry(PTX, number, flags | compression, &text);
        let cubin = binary_entry(CUBIN, 80, compression, cubin::with_ptx());
        [
            container(&[ptx(80, 0)]),
            container(&[ptx(90, ARCHITECTURE_SPECIFIC), ptx(100, FAMILY_SPECIFIC)]),
            container(&[entry(LINK_TIME_IR, 80, compression, "IR"), cubin]),
        ]
    });
    each.concat()
}
