//! The kinds of array, and how large each can be. The limits are those of compute capability 8.0.

use cuda_sys::*;

use crate::error::{Error, Result, require, require_flags};

pub const MAX_LINEAR_WIDTH: usize = 1 << 28;
/// Width and height in texels, and the pitch in bytes.
pub(super) const MAX_PITCHED: [usize; 3] = [131_072, 65_000, 2_097_120];
pub(super) const PITCH_ALIGNMENT: usize = 32;
/// For a mipmap, and for an array that is gathered from.
const MAX_SPECIAL_SIDE: usize = 32_768;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Line,
    Plane,
    Volume,
    LayeredLines,
    LayeredPlanes,
    Cube,
    LayeredCubes,
}

impl Kind {
    pub fn of(shape: &CUDA_ARRAY3D_DESCRIPTOR, mipmapped: bool) -> Result<Self> {
        check_flags(shape.Flags)?;
        let has = |flag| shape.Flags & flag != 0;
        let extent = [shape.Width, shape.Height, shape.Depth];
        let kind = match (
            has(CUDA_ARRAY3D_CUBEMAP),
            has(CUDA_ARRAY3D_LAYERED),
            <(_, _, _)>::from(extent),
        ) {
            (false, false, (1.., 0, 0)) => Self::Line,
            (false, false, (1.., 1.., 0)) => Self::Plane,
            (false, false, (1.., 1.., 1..)) => Self::Volume,
            (false, true, (1.., 0, 1..)) => Self::LayeredLines,
            (false, true, (1.., 1.., 1..)) => Self::LayeredPlanes,
            (true, false, (side @ 1.., other, 6)) if side == other => Self::Cube,
            (true, true, (side @ 1.., other, faces @ 1..)) if side == other && faces % 6 == 0 => {
                Self::LayeredCubes
            }
            _ => return Err(Error::InvalidValue("no array has this shape")),
        };
        let gathered = has(CUDA_ARRAY3D_TEXTURE_GATHER);
        require(
            !gathered || kind == Self::Plane,
            "only a 2D array can be gathered from",
        )?;
        let side = if gathered || mipmapped {
            MAX_SPECIAL_SIDE
        } else {
            usize::MAX
        };
        let fits = (0..3).all(|axis| extent[axis] <= kind.limits()[axis].min(side));
        require(fits, "the array is too large")?;
        Ok(kind)
    }

    fn limits(self) -> [usize; 3] {
        match self {
            Self::Line => [131_072, 0, 0],
            Self::Plane => [131_072, 65_536, 0],
            Self::Volume => [16_384; 3],
            Self::LayeredLines => [32_768, 0, 2048],
            Self::LayeredPlanes => [32_768, 32_768, 2048],
            Self::Cube => [32_768, 32_768, 6],
            Self::LayeredCubes => [32_768, 32_768, 2046],
        }
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::LayeredCubes)
    }

    /// The slices that make up one layer, if there are layers.
    pub fn slices_per_layer(self) -> Option<u32> {
        match self {
            Self::LayeredLines | Self::LayeredPlanes => Some(1),
            Self::LayeredCubes => Some(6),
            Self::Line | Self::Plane | Self::Volume | Self::Cube => None,
        }
    }
}

fn check_flags(flags: u32) -> Result {
    const SUPPORTED: u32 = CUDA_ARRAY3D_LAYERED
        | CUDA_ARRAY3D_SURFACE_LDST
        | CUDA_ARRAY3D_CUBEMAP
        | CUDA_ARRAY3D_TEXTURE_GATHER;
    const OTHERS: u32 = CUDA_ARRAY3D_DEPTH_TEXTURE
        | CUDA_ARRAY3D_COLOR_ATTACHMENT
        | CUDA_ARRAY3D_SPARSE
        | CUDA_ARRAY3D_DEFERRED_MAPPING
        | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
    require_flags(flags, SUPPORTED | OTHERS)?;
    match flags & OTHERS {
        0 => Ok(()),
        _ => Err(Error::unsupported(
            "a sparse, deferred, graphics or video array",
        )),
    }
}

/// The value of a device attribute that limits textures or surfaces.
pub fn limit(attribute: CUdevice_attribute) -> Option<usize> {
    let (kind, axis) = match attribute {
        CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => return Some(PITCH_ALIGNMENT),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH => return Some(MAX_LINEAR_WIDTH),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH => return Some(MAX_PITCHED[0]),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => return Some(MAX_PITCHED[1]),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH => return Some(MAX_PITCHED[2]),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT => return Some(MAX_SPECIAL_SIDE),

        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH => (Kind::Line, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH => (Kind::Plane, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT => (Kind::Plane, 1),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH => (Kind::Volume, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT => (Kind::Volume, 1),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH => (Kind::Volume, 2),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH => (Kind::LayeredLines, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS => (Kind::LayeredLines, 2),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH => (Kind::LayeredPlanes, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT => (Kind::LayeredPlanes, 1),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS => (Kind::LayeredPlanes, 2),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH => (Kind::Cube, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => (Kind::LayeredCubes, 0),
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => (Kind::LayeredCubes, 2),
        _ => return None,
    };
    Some(kind.limits()[axis])
}
