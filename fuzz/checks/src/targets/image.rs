//! What holds of an image of any kind.

use zluda_jit::image::{Image, PtxUnit, limits};

/// Gives the image's PTX, if it has any that can be read.
pub fn check<'a>(image: &Image<'a>) -> Option<Vec<PtxUnit<'a>>> {
    let kernels = image.machine_code_kernels();
    assert!(kernels.is_sorted_by(|a, b| a < b), "{kernels:?}");
    let has_ptx = image.has_ptx();
    let units = image.ptx().map_err(|error| error.to_string()).ok()?;
    assert!(has_ptx, "the quick answer denies the PTX that was read");
    let bytes: usize = units.iter().map(|unit| unit.text.len()).sum();
    assert!(bytes as u64 <= limits::EXPANDED.most);
    Some(units)
}

/// What the driver reads from the address of an image that lies wholly within `bytes`.
///
/// # Safety
///
/// `bytes` are all that the image's headers say that it has.
pub unsafe fn ptx_at_address(bytes: &[u8]) -> Vec<PtxUnit<'_>> {
    // SAFETY: the caller's promise.
    unsafe { Image::from_address(bytes.as_ptr().cast()) }
        .ptx()
        .unwrap()
}
