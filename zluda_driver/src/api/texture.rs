//! Texture and surface objects.

use super::prelude::*;
use crate::objects::texture::{Definition, Element, MAX_LINEAR_WIDTH, Resource, Usage};

pub fn cuTexObjectCreate(
    context: Arc<Context>,
    texture: Out<CUtexObject>,
    resource: &CUDA_RESOURCE_DESC,
    sampler: &CUDA_TEXTURE_DESC,
    view: Option<&CUDA_RESOURCE_VIEW_DESC>,
) -> Result {
    let definition = Definition {
        resource: Resource::parse(resource)?,
        sampler: Some(*sampler),
        view: view.copied(),
    };
    texture.finish(context.textures.create(context.device, definition)?)
}

pub fn cuTexObjectDestroy(context: Arc<Context>, texture: CUtexObject) -> Result {
    destroy(&context, texture, Usage::Texture)
}

pub fn cuTexObjectGetResourceDesc(
    context: Arc<Context>,
    resource: Out<CUDA_RESOURCE_DESC>,
    texture: CUtexObject,
) -> Result {
    resource.finish(
        context
            .textures
            .get(texture, Usage::Texture)?
            .resource
            .raw(),
    )
}

pub fn cuTexObjectGetTextureDesc(
    context: Arc<Context>,
    sampler: Out<CUDA_TEXTURE_DESC>,
    texture: CUtexObject,
) -> Result {
    sampler.finish(
        context
            .textures
            .get(texture, Usage::Texture)?
            .sampler
            .unwrap_or_default(),
    )
}

pub fn cuTexObjectGetResourceViewDesc(
    context: Arc<Context>,
    view: Out<CUDA_RESOURCE_VIEW_DESC>,
    texture: CUtexObject,
) -> Result {
    let found = context.textures.get(texture, Usage::Texture)?.view;
    view.finish(found.ok_or(Error::InvalidValue("the texture has no view"))?)
}

pub fn cuSurfObjectCreate(
    context: Arc<Context>,
    surface: Out<CUsurfObject>,
    resource: &CUDA_RESOURCE_DESC,
) -> Result {
    let definition = Definition {
        resource: Resource::parse(resource)?,
        sampler: None,
        view: None,
    };
    surface.finish(context.textures.create(context.device, definition)?)
}

pub fn cuSurfObjectDestroy(context: Arc<Context>, surface: CUsurfObject) -> Result {
    destroy(&context, surface, Usage::Surface)
}

pub fn cuSurfObjectGetResourceDesc(
    context: Arc<Context>,
    resource: Out<CUDA_RESOURCE_DESC>,
    surface: CUsurfObject,
) -> Result {
    resource.finish(
        context
            .textures
            .get(surface, Usage::Surface)?
            .resource
            .raw(),
    )
}

/// Clean-up code passes the zero of an object that it never created.
fn destroy(context: &Context, object: u64, usage: Usage) -> Result {
    match object {
        0 => Ok(()),
        _ => context.textures.destroy(object, usage),
    }
}

pub fn cuDeviceGetTexture1DLinearMaxWidth(
    _: &Driver,
    width: Out<usize>,
    format: CUarray_format,
    channels: c_uint,
    _: &'static Device,
) -> Result {
    Element { format, channels }.parse()?;
    width.finish(MAX_LINEAR_WIDTH)
}
