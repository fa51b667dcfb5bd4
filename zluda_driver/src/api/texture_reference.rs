//! Texture and surface references, which came before objects.

use super::prelude::*;
use crate::objects::code::module::Module;
use crate::objects::device::ALIGNMENT;
use crate::objects::handle::Object;
use crate::objects::texture::{Array, Element, Mipmap, Reference, Resource, Settings, Usage};

const UNBOUND: Error = Error::InvalidValue("the reference is not bound to that kind of memory");

pub fn cuModuleGetTexRef(
    _: &Driver,
    reference: Out<CUtexref>,
    module: Arc<Module>,
    name: &CStr,
) -> Result {
    reference.finish(module.reference(name, Usage::Texture)?.raw())
}

pub fn cuModuleGetSurfRef(
    _: &Driver,
    reference: Out<CUsurfref>,
    module: Arc<Module>,
    name: &CStr,
) -> Result {
    reference.finish(module.reference(name, Usage::Surface)?.raw().cast())
}

pub fn cuTexRefCreate(context: Arc<Context>, reference: Out<CUtexref>) -> Result {
    reference.finish(
        Reference::create(&context, Usage::Texture, None)
            .handle
            .raw(),
    )
}

pub fn cuTexRefDestroy(_: &Driver, reference: Arc<Reference>) -> Result {
    require(
        reference.address.is_none(),
        "the reference belongs to a module",
    )?;
    reference.handle.remove().map(drop)
}

fn bind(reference: &Reference, resource: Resource, element: Element) -> Result {
    resource.require_usable_on(reference.context.get()?.device)?;
    resource.texels(None)?;
    reference.update(|settings| {
        (settings.resource, settings.element) = (Some(resource), element);
        Ok(())
    })
}

pub fn cuTexRefSetArray(
    _: &Driver,
    reference: Arc<Reference>,
    array: Arc<Array>,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_TRSA_OVERRIDE_FORMAT)?;
    bind(&reference, Resource::Array(array.handle), array.element())
}

pub fn cuTexRefSetMipmappedArray(
    _: &Driver,
    reference: Arc<Reference>,
    mipmap: Arc<Mipmap>,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_TRSA_OVERRIDE_FORMAT)?;
    bind(
        &reference,
        Resource::Mipmap(mipmap.handle),
        mipmap.levels[0].element(),
    )
}

pub fn cuTexRefSetAddress_v2(
    _: &Driver,
    offset: Option<Out<usize>>,
    reference: Arc<Reference>,
    address: CUdeviceptr,
    bytes: usize,
) -> Result {
    let excess = address as usize % ALIGNMENT;
    require(excess == 0 || offset.is_some(), "the address is misaligned")?;
    let element = reference.settings().element;
    let resource = Resource::Linear {
        address: address - excess as u64,
        element,
        bytes: bytes.saturating_add(excess),
    };
    match (address, bytes) {
        // This is how the runtime unbinds.
        (0, 0) => reference.update(|settings| {
            settings.resource = None;
            Ok(())
        })?,
        _ => bind(&reference, resource, element)?,
    }
    offset.map_or(Ok(()), |offset| offset.finish(excess))
}

pub fn cuTexRefSetAddress2D_v3(
    _: &Driver,
    reference: Arc<Reference>,
    shape: &CUDA_ARRAY_DESCRIPTOR,
    address: CUdeviceptr,
    pitch: usize,
) -> Result {
    let element = Element {
        format: shape.Format,
        channels: shape.NumChannels,
    };
    let (width, height) = (shape.Width, shape.Height);
    bind(
        &reference,
        Resource::Pitched {
            address,
            element,
            width,
            height,
            pitch,
        },
        element,
    )
}

pub use cuTexRefSetAddress2D_v3 as cuTexRefSetAddress2D_v2;

pub fn cuTexRefGetAddress_v2(
    _: &Driver,
    start: Out<CUdeviceptr>,
    reference: Arc<Reference>,
) -> Result {
    match reference.settings().resource {
        Some(Resource::Linear { address, .. } | Resource::Pitched { address, .. }) => {
            start.finish(address)
        }
        _ => Err(UNBOUND),
    }
}

pub fn cuTexRefGetArray(_: &Driver, array: Out<CUarray>, reference: Arc<Reference>) -> Result {
    match reference.settings().resource {
        Some(Resource::Array(bound)) => array.finish(bound.raw()),
        _ => Err(UNBOUND),
    }
}

pub fn cuTexRefGetMipmappedArray(
    _: &Driver,
    mipmap: Out<CUmipmappedArray>,
    reference: Arc<Reference>,
) -> Result {
    match reference.settings().resource {
        Some(Resource::Mipmap(bound)) => mipmap.finish(bound.raw()),
        _ => Err(UNBOUND),
    }
}

pub fn cuTexRefSetFormat(
    _: &Driver,
    reference: Arc<Reference>,
    format: CUarray_format,
    channels: c_int,
) -> Result {
    reference.update(|settings| {
        settings.element = Element {
            format,
            channels: channels.cast_unsigned(),
        };
        settings.element.parse().map(drop)
    })
}

pub fn cuTexRefGetFormat(
    _: &Driver,
    format: Option<Out<CUarray_format>>,
    channels: Option<Out<c_int>>,
    reference: Arc<Reference>,
) -> Result {
    let element = reference.settings().element;
    format.inspect(|format| format.set(element.format));
    channels.inspect(|channels| channels.set(element.channels.cast_signed()));
    Ok(())
}

fn set_sampler(reference: &Reference, change: impl FnOnce(&mut CUDA_TEXTURE_DESC)) -> Result {
    reference.update(|Settings { sampler, .. }| {
        change(sampler);
        Ok(())
    })
}

/// Defines the setter and the getter of a field of the sampler.
macro_rules! setting {
    ($set:ident, $get:ident, $field:ident: $type:ty) => {
        pub fn $set(_: &Driver, reference: Arc<Reference>, value: $type) -> Result {
            set_sampler(&reference, |sampler| sampler.$field = value)
        }

        pub fn $get(_: &Driver, value: Out<$type>, reference: Arc<Reference>) -> Result {
            value.finish(reference.settings().sampler.$field)
        }
    };
}

setting! { cuTexRefSetFlags, cuTexRefGetFlags, flags: c_uint }
setting! { cuTexRefSetFilterMode, cuTexRefGetFilterMode, filterMode: CUfilter_mode }
setting! { cuTexRefSetMipmapFilterMode, cuTexRefGetMipmapFilterMode, mipmapFilterMode: CUfilter_mode }
setting! { cuTexRefSetMipmapLevelBias, cuTexRefGetMipmapLevelBias, mipmapLevelBias: f32 }

pub fn cuTexRefSetMaxAnisotropy(_: &Driver, reference: Arc<Reference>, ratio: c_uint) -> Result {
    set_sampler(&reference, |sampler| sampler.maxAnisotropy = ratio)
}

pub fn cuTexRefGetMaxAnisotropy(
    _: &Driver,
    ratio: Out<c_int>,
    reference: Arc<Reference>,
) -> Result {
    ratio.finish(reference.settings().sampler.maxAnisotropy.cast_signed())
}

fn axis(index: c_int) -> Result<usize> {
    require((0..3).contains(&index), "no such axis")?;
    Ok(index as usize)
}

pub fn cuTexRefSetAddressMode(
    _: &Driver,
    reference: Arc<Reference>,
    index: c_int,
    mode: CUaddress_mode,
) -> Result {
    let axis = axis(index)?;
    set_sampler(&reference, |sampler| sampler.addressMode[axis] = mode)
}

pub fn cuTexRefGetAddressMode(
    _: &Driver,
    mode: Out<CUaddress_mode>,
    reference: Arc<Reference>,
    index: c_int,
) -> Result {
    mode.finish(reference.settings().sampler.addressMode[axis(index)?])
}

pub fn cuTexRefSetMipmapLevelClamp(
    _: &Driver,
    reference: Arc<Reference>,
    least: f32,
    most: f32,
) -> Result {
    set_sampler(&reference, |sampler| {
        (sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp) = (least, most);
    })
}

pub fn cuTexRefGetMipmapLevelClamp(
    _: &Driver,
    least: Out<f32>,
    most: Out<f32>,
    reference: Arc<Reference>,
) -> Result {
    let sampler = reference.settings().sampler;
    least.set(sampler.minMipmapLevelClamp);
    most.finish(sampler.maxMipmapLevelClamp)
}

pub unsafe fn cuTexRefSetBorderColor(
    _: &Driver,
    reference: Arc<Reference>,
    colour: *mut f32,
) -> Result {
    // SAFETY: A colour has four channels.
    let colour = unsafe { ffi::slice(colour, 4) }?;
    set_sampler(&reference, |sampler| {
        sampler.borderColor.copy_from_slice(colour)
    })
}

pub unsafe fn cuTexRefGetBorderColor(
    _: &Driver,
    colour: Out<f32>,
    reference: Arc<Reference>,
) -> Result {
    // SAFETY: A colour has four channels.
    unsafe { colour.set_all(reference.settings().sampler.borderColor) };
    Ok(())
}

fn surface(raw: CUsurfref) -> Result<Arc<Reference>> {
    let reference = Handle::<Reference>::from_raw(raw.cast()).get()?;
    (reference.usage == Usage::Surface)
        .then_some(reference)
        .ok_or(Reference::INVALID)
}

pub fn cuSurfRefSetArray(
    _: &Driver,
    reference: CUsurfref,
    array: Arc<Array>,
    flags: c_uint,
) -> Result {
    require_flags(flags, 0)?;
    require(
        array.shape.Flags & CUDA_ARRAY3D_SURFACE_LDST != 0,
        "the array was not created for surfaces",
    )?;
    bind(
        &*surface(reference)?,
        Resource::Array(array.handle),
        array.element(),
    )
}

pub fn cuSurfRefGetArray(driver: &Driver, array: Out<CUarray>, reference: CUsurfref) -> Result {
    cuTexRefGetArray(driver, array, surface(reference)?)
}
