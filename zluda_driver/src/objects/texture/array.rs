//! Arrays, whose texels lie in device memory with no gaps, and mipmaps, which are several of them.

use std::sync::Arc;

use cuda_sys::*;
use zluda_jit::texture::{Format, Slices, Texels};

use super::format::Element;
use super::shape::Kind;
use crate::error::{Error, Result, require};
use crate::objects::context::Context;
use crate::objects::device::Device;
use crate::objects::handle::{Handle, Object, object};
use crate::objects::memory::{Allocation, Owner};
use crate::objects::transfer::{Extent, Region};

pub struct Array {
    pub handle: Handle<Self>,
    pub context: Handle<Context>,
    pub shape: CUDA_ARRAY3D_DESCRIPTOR,
    pub(super) kind: Kind,
    format: Format,
    /// A level goes with its mipmap.
    is_level: bool,
    allocation: Arc<Allocation>,
}

object!(Array, CUarray_st, Error::InvalidHandle("not an array"));

pub struct Mipmap {
    pub handle: Handle<Self>,
    pub context: Handle<Context>,
    /// There is at least one.
    pub levels: Vec<Arc<Array>>,
}

object!(
    Mipmap,
    CUmipmappedArray_st,
    Error::InvalidHandle("not a mipmapped array")
);

impl Array {
    pub fn create(context: &Context, shape: CUDA_ARRAY3D_DESCRIPTOR) -> Result<Arc<Self>> {
        Self::allocate(context, shape, Kind::of(&shape, false)?, false)
    }

    fn allocate(
        context: &Context,
        shape: CUDA_ARRAY3D_DESCRIPTOR,
        kind: Kind,
        is_level: bool,
    ) -> Result<Arc<Self>> {
        let format = element(&shape).parse()?;
        let texels: usize = extent(&shape).iter().product();
        let owner = Owner {
            is_internal: true,
            ..context.into()
        };
        let allocation = Allocation::on_device(owner, texels * format.bytes() as usize)?;
        Ok(Self::registry().insert(|handle| Self {
            handle,
            context: context.handle,
            shape,
            kind,
            format,
            is_level,
            allocation,
        }))
    }

    pub fn destroy(&self) -> Result {
        if self.is_level {
            return Err(Error::InvalidHandle("the array is a level of a mipmap"));
        }
        self.device().hip.drain()?;
        self.handle.remove().map(drop)
    }

    pub(super) fn device(&self) -> &'static Device {
        self.allocation.device
    }

    pub fn element(&self) -> Element {
        element(&self.shape)
    }

    pub fn texel_bytes(&self) -> usize {
        self.format.bytes() as usize
    }

    /// Where a box lies that starts so many bytes, rows and slices into the array.
    pub fn region(&self, [x, y, z]: [usize; 3], size: Extent) -> Result<Region> {
        let [width, rows, slices] = extent(&self.shape);
        let pitch = width * self.texel_bytes();
        let axes = [
            (x, size.width, pitch),
            (y, size.height, rows),
            (z, size.depth, slices),
        ];
        let fits = axes
            .iter()
            .all(|&(start, length, end)| start <= end && length <= end - start);
        require(fits, "the copy leaves the array")?;
        Region::device(self.allocation.address())
            .pitched(pitch, rows)
            .offset(x, y, z)
    }

    pub(super) fn texels(&self) -> Texels {
        // The limits keep all this far below 2^32.
        let extent = extent(&self.shape).map(|side| side as u32);
        let mut texels = Texels {
            extent,
            pitch: extent[0] * self.format.bytes(),
            layer_count: self
                .kind
                .slices_per_layer()
                .map_or(0, |slices| extent[2] / slices),
            slices: if self.kind == Kind::Volume {
                Slices::Depth
            } else {
                Slices::Layers
            },
            format: self.format,
            ..Texels::default()
        };
        texels.levels[0] = self.allocation.address();
        texels
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        self.allocation.unmap();
    }
}

fn element(shape: &CUDA_ARRAY3D_DESCRIPTOR) -> Element {
    Element {
        format: shape.Format,
        channels: shape.NumChannels,
    }
}

/// An axis that the array lacks counts as 1.
fn extent(shape: &CUDA_ARRAY3D_DESCRIPTOR) -> [usize; 3] {
    [shape.Width, shape.Height, shape.Depth].map(|side| side.max(1))
}

impl Mipmap {
    pub fn create(
        context: &Context,
        shape: CUDA_ARRAY3D_DESCRIPTOR,
        levels: u32,
    ) -> Result<Arc<Self>> {
        let kind = Kind::of(&shape, true)?;
        let depth = if kind == Kind::Volume { shape.Depth } else { 0 };
        let most = 1 + shape.Width.max(shape.Height).max(depth).ilog2();

        let mut arrays = Vec::new();
        for level in 0..levels.clamp(1, most) {
            let halved = |side: usize| (side >> level).max(side.min(1));
            let shape = CUDA_ARRAY3D_DESCRIPTOR {
                Width: halved(shape.Width),
                Height: halved(shape.Height),
                Depth: if kind == Kind::Volume {
                    halved(depth)
                } else {
                    shape.Depth
                },
                ..shape
            };
            let array = Array::allocate(context, shape, kind, true);
            arrays.push(array.inspect_err(|_| retire(&arrays))?);
        }
        Ok(Self::registry().insert(|handle| Self {
            handle,
            context: context.handle,
            levels: arrays,
        }))
    }

    pub fn destroy(&self) -> Result {
        self.levels[0].device().hip.drain()?;
        self.handle.remove()?;
        retire(&self.levels);
        Ok(())
    }
}

fn retire(levels: &[Arc<Array>]) {
    levels.iter().for_each(|level| drop(level.handle.remove()));
}
