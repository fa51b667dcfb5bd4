//! CUDA's formats of texels, in the device library's terms.

use cuda_sys::*;
use zluda_jit::texture::{Encoding::*, Format};

use crate::error::{Error, Result, require};

/// A format as the API names it.
#[derive(Clone, Copy)]
pub struct Element {
    pub format: CUarray_format,
    pub channels: u32,
}

impl Element {
    pub fn parse(self) -> Result<Format> {
        let (encoding, channel_bytes, fixed_channels) = match self.format {
            CU_AD_FORMAT_UNSIGNED_INT8 => (Unsigned, 1, None),
            CU_AD_FORMAT_UNSIGNED_INT16 => (Unsigned, 2, None),
            CU_AD_FORMAT_UNSIGNED_INT32 => (Unsigned, 4, None),
            CU_AD_FORMAT_SIGNED_INT8 => (Signed, 1, None),
            CU_AD_FORMAT_SIGNED_INT16 => (Signed, 2, None),
            CU_AD_FORMAT_SIGNED_INT32 => (Signed, 4, None),
            CU_AD_FORMAT_HALF => (Float, 2, None),
            CU_AD_FORMAT_FLOAT => (Float, 4, None),
            CU_AD_FORMAT_UNORM_INT8X1 => (Unorm, 1, Some(1)),
            CU_AD_FORMAT_UNORM_INT8X2 => (Unorm, 1, Some(2)),
            CU_AD_FORMAT_UNORM_INT8X4 => (Unorm, 1, Some(4)),
            CU_AD_FORMAT_UNORM_INT16X1 => (Unorm, 2, Some(1)),
            CU_AD_FORMAT_UNORM_INT16X2 => (Unorm, 2, Some(2)),
            CU_AD_FORMAT_UNORM_INT16X4 => (Unorm, 2, Some(4)),
            CU_AD_FORMAT_SNORM_INT8X1 => (Snorm, 1, Some(1)),
            CU_AD_FORMAT_SNORM_INT8X2 => (Snorm, 1, Some(2)),
            CU_AD_FORMAT_SNORM_INT8X4 => (Snorm, 1, Some(4)),
            CU_AD_FORMAT_SNORM_INT16X1 => (Snorm, 2, Some(1)),
            CU_AD_FORMAT_SNORM_INT16X2 => (Snorm, 2, Some(2)),
            CU_AD_FORMAT_SNORM_INT16X4 => (Snorm, 2, Some(4)),
            CU_AD_FORMAT_UNORM_INT_101010_2 => (Unorm1010102, 1, Some(4)),
            other if is_compressed_or_video(other) => {
                return Err(Error::unsupported("a block-compressed or video format"));
            }
            _ => return Err(Error::InvalidValue("unknown format")),
        };
        let channels = self.channels;
        require(
            matches!(channels, 1 | 2 | 4) && fixed_channels.unwrap_or(channels) == channels,
            "the format cannot have this many channels",
        )?;
        Ok(Format {
            encoding,
            channel_bytes,
            channels,
        })
    }
}

fn is_compressed_or_video(format: CUarray_format) -> bool {
    let between =
        |first: CUarray_format, last: CUarray_format| (first.0..=last.0).contains(&format.0);
    between(CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_YUV444_16bit_SemiPlanar)
        || between(
            CU_AD_FORMAT_UINT8_PACKED_422,
            CU_AD_FORMAT_UINT16_PLANAR_444,
        )
}

/// The format in which a view reads texels of the format `own`.
pub fn viewed(own: Format, view: CUresourceViewFormat) -> Result<Format> {
    // The views are numbered in this order, each with one, two and four channels.
    const KINDS: [(zluda_jit::texture::Encoding, u32); 8] = [
        (Unsigned, 1),
        (Signed, 1),
        (Unsigned, 2),
        (Signed, 2),
        (Unsigned, 4),
        (Signed, 4),
        (Float, 2),
        (Float, 4),
    ];

    let Some(index) = view.0.checked_sub(CU_RES_VIEW_FORMAT_UINT_1X8.0) else {
        return Ok(own);
    };
    let Some(&(encoding, channel_bytes)) = KINDS.get(index as usize / 3) else {
        require(
            view.0 <= CU_RES_VIEW_FORMAT_UNSIGNED_BC7.0,
            "unknown format",
        )?;
        return Err(Error::unsupported("a block-compressed format"));
    };
    let format = Format {
        encoding,
        channel_bytes,
        channels: 1 << (index % 3),
    };
    require(
        format.bytes() == own.bytes(),
        "the view's texels have another size",
    )?;
    Ok(format)
}
