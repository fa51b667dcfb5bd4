//! Turns a resource and the program's settings into a descriptor.

use cuda_sys::*;
use zluda_jit::texture::{
    Addressing, Coordinates, CubeEdges, Descriptor, Encoding, Filter, Format, Sampler, Usage,
};

use super::resource::Resource;
use crate::error::{Error, Result, require, require_flags};

const FLAGS: u32 = CU_TRSF_READ_AS_INTEGER
    | CU_TRSF_NORMALIZED_COORDINATES
    | CU_TRSF_SRGB
    | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION
    | CU_TRSF_SEAMLESS_CUBEMAP;

pub(super) fn texture(
    resource: Resource,
    settings: &CUDA_TEXTURE_DESC,
    view: Option<&CUDA_RESOURCE_VIEW_DESC>,
) -> Result<Descriptor> {
    let (mut texels, mut sampler) = (resource.texels(view)?, parse(settings)?);
    texels.format.encoding = read_as(texels.format, settings.flags);

    let is_cube = resource.arrays()?.iter().any(|array| array.kind.is_cube());
    require(
        is_cube || sampler.cube_edges == CubeEdges::Addressed,
        "only a cube can be seamless",
    )?;
    if is_cube || matches!(resource, Resource::Mipmap(_)) {
        sampler.coordinates = Coordinates::Normalized;
    }
    if !matches!(resource, Resource::Mipmap(_)) {
        sampler.level_filter = Filter::Nearest;
    }
    let is_linear = matches!(resource, Resource::Linear { .. });
    if is_linear {
        sampler.filter = Filter::Nearest;
    }
    for mode in &mut sampler.addressing {
        let repeats = matches!(mode, Addressing::Wrap | Addressing::Mirror);
        if is_linear || (repeats && sampler.coordinates == Coordinates::Texels) {
            *mode = Addressing::Clamp;
        }
    }

    if sampler.cube_edges == CubeEdges::Seamless && sampler.filter == Filter::Nearest {
        (sampler.cube_edges, sampler.addressing) = (CubeEdges::Addressed, [Addressing::Clamp; 3]);
    }

    let blends = [sampler.filter, sampler.level_filter].contains(&Filter::Linear);
    let gives_integers = matches!(
        texels.format.encoding,
        Encoding::Unsigned | Encoding::Signed
    );
    require(
        !(blends && gives_integers),
        "a linear filter needs texels that are read as floats",
    )?;
    Ok(Descriptor {
        usage: Usage::Texture,
        texels,
        sampler,
    })
}

pub(super) fn surface(resource: Resource) -> Result<Descriptor> {
    require(
        matches!(resource, Resource::Array(_)),
        "a surface needs an array",
    )?;
    Ok(Descriptor {
        usage: Usage::Surface,
        texels: resource.texels(None)?,
        ..Descriptor::default()
    })
}

/// Checks what can be checked without the resource.
pub fn check_sampler(settings: &CUDA_TEXTURE_DESC) -> Result {
    parse(settings).map(drop)
}

fn parse(settings: &CUDA_TEXTURE_DESC) -> Result<Sampler> {
    require_flags(settings.flags, FLAGS)?;
    let has = |flag| settings.flags & flag != 0;
    let [x, y, z] = settings.addressMode.map(addressing);
    Ok(Sampler {
        coordinates: if has(CU_TRSF_NORMALIZED_COORDINATES) {
            Coordinates::Normalized
        } else {
            Coordinates::Texels
        },
        addressing: [x?, y?, z?],
        filter: filter(settings.filterMode)?,
        level_filter: filter(settings.mipmapFilterMode)?,
        cube_edges: if has(CU_TRSF_SEAMLESS_CUBEMAP) {
            CubeEdges::Seamless
        } else {
            CubeEdges::Addressed
        },
        level_bias: settings.mipmapLevelBias,
        level_range: [settings.minMipmapLevelClamp, settings.maxMipmapLevelClamp],
        border: settings.borderColor.map(f32::to_bits),
    })
}

fn addressing(mode: CUaddress_mode) -> Result<Addressing> {
    match mode {
        CU_TR_ADDRESS_MODE_WRAP => Ok(Addressing::Wrap),
        CU_TR_ADDRESS_MODE_CLAMP => Ok(Addressing::Clamp),
        CU_TR_ADDRESS_MODE_MIRROR => Ok(Addressing::Mirror),
        CU_TR_ADDRESS_MODE_BORDER => Ok(Addressing::Border),
        _ => Err(Error::InvalidValue("unknown address mode")),
    }
}

fn filter(mode: CUfilter_mode) -> Result<Filter> {
    match mode {
        CU_TR_FILTER_MODE_POINT => Ok(Filter::Nearest),
        CU_TR_FILTER_MODE_LINEAR => Ok(Filter::Linear),
        _ => Err(Error::InvalidValue("unknown filter mode")),
    }
}

/// Narrow integers become fractions, unless the flags say otherwise.
fn read_as(format: Format, flags: u32) -> Encoding {
    let promotes = format.channel_bytes < 4 && flags & CU_TRSF_READ_AS_INTEGER == 0;
    let encoding = match format.encoding {
        Encoding::Unsigned if promotes => Encoding::Unorm,
        Encoding::Signed if promotes => Encoding::Snorm,
        own => own,
    };
    match (encoding, format.channel_bytes) {
        (Encoding::Unorm, 1) if flags & CU_TRSF_SRGB != 0 => Encoding::Srgb,
        _ => encoding,
    }
}
