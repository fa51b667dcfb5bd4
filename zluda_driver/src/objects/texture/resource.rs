//! What a texture or surface reads: an array or linear memory, perhaps through a view.

use std::sync::Arc;

use cuda_sys::*;
use zluda_jit::texture::Texels;

use super::array::{Array, Mipmap};
use super::format::{Element, viewed};
use super::shape::{MAX_LINEAR_WIDTH, MAX_PITCHED, PITCH_ALIGNMENT};
use crate::error::{Error, Result, require};
use crate::objects::device::{ALIGNMENT, Device};
use crate::objects::handle::Handle;
use crate::objects::memory::Pointer;

/// It keeps nothing alive: as in CUDA, the program must not use a texture after its memory.
#[derive(Clone, Copy)]
pub enum Resource {
    Array(Handle<Array>),
    Mipmap(Handle<Mipmap>),
    Linear {
        address: u64,
        element: Element,
        bytes: usize,
    },
    Pitched {
        address: u64,
        element: Element,
        width: usize,
        height: usize,
        pitch: usize,
    },
}

impl Resource {
    pub fn parse(raw: &CUDA_RESOURCE_DESC) -> Result<Self> {
        require(raw.flags == 0, "a resource has no flags")?;
        // SAFETY: The type says which member of the union the program filled in.
        unsafe {
            Ok(match raw.resType {
                CU_RESOURCE_TYPE_ARRAY => Self::Array(Handle::from_raw(raw.res.array.hArray)),
                CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
                    Self::Mipmap(Handle::from_raw(raw.res.mipmap.hMipmappedArray))
                }
                CU_RESOURCE_TYPE_LINEAR => {
                    let linear = raw.res.linear;
                    Self::Linear {
                        address: linear.devPtr,
                        element: Element {
                            format: linear.format,
                            channels: linear.numChannels,
                        },
                        bytes: linear.sizeInBytes,
                    }
                }
                CU_RESOURCE_TYPE_PITCH2D => {
                    let pitched = raw.res.pitch2D;
                    Self::Pitched {
                        address: pitched.devPtr,
                        element: Element {
                            format: pitched.format,
                            channels: pitched.numChannels,
                        },
                        width: pitched.width,
                        height: pitched.height,
                        pitch: pitched.pitchInBytes,
                    }
                }
                _ => return Err(Error::InvalidValue("unknown kind of resource")),
            })
        }
    }

    pub fn raw(self) -> CUDA_RESOURCE_DESC {
        let mut raw = CUDA_RESOURCE_DESC::default();
        raw.resType = match self {
            Self::Array(array) => {
                raw.res.array.hArray = array.raw();
                CU_RESOURCE_TYPE_ARRAY
            }
            Self::Mipmap(mipmap) => {
                raw.res.mipmap.hMipmappedArray = mipmap.raw();
                CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
            }
            Self::Linear {
                address,
                element,
                bytes,
            } => {
                raw.res.linear.devPtr = address;
                raw.res.linear.format = element.format;
                raw.res.linear.numChannels = element.channels;
                raw.res.linear.sizeInBytes = bytes;
                CU_RESOURCE_TYPE_LINEAR
            }
            Self::Pitched {
                address,
                element,
                width,
                height,
                pitch,
            } => {
                raw.res.pitch2D.devPtr = address;
                raw.res.pitch2D.format = element.format;
                raw.res.pitch2D.numChannels = element.channels;
                raw.res.pitch2D.width = width;
                raw.res.pitch2D.height = height;
                raw.res.pitch2D.pitchInBytes = pitch;
                CU_RESOURCE_TYPE_PITCH2D
            }
        };
        raw
    }

    /// Whether the array or the memory is still there.
    pub(super) fn exists(self) -> bool {
        match self {
            Self::Array(array) => array.get().is_ok(),
            Self::Mipmap(mipmap) => mipmap.get().is_ok(),
            Self::Linear { address, .. } | Self::Pitched { address, .. } => {
                Pointer::find(address).is_some()
            }
        }
    }

    /// No device has access to another's arrays, as the peer attributes say.
    pub fn require_usable_on(self, device: &Device) -> Result {
        let is_local = |array: &Arc<Array>| array.device().index == device.index;
        require(
            self.arrays()?.iter().all(is_local),
            "the array is on another device",
        )
    }

    /// Linear memory has none.
    pub(super) fn arrays(self) -> Result<Vec<Arc<Array>>> {
        Ok(match self {
            Self::Array(array) => vec![array.get()?],
            Self::Mipmap(mipmap) => mipmap.get()?.levels.clone(),
            Self::Linear { .. } | Self::Pitched { .. } => Vec::new(),
        })
    }

    pub fn texels(self, view: Option<&CUDA_RESOURCE_VIEW_DESC>) -> Result<Texels> {
        let (address, format, [width, height, pitch]) = match self {
            Self::Array(_) => return array_texels(&self.arrays()?, view),
            Self::Mipmap(_) => {
                let texels = array_texels(&self.arrays()?, view)?;
                let levels = texels.levels.iter().filter(|&&address| address != 0);
                return Ok(Texels {
                    level_count: levels.count() as u32,
                    ..texels
                });
            }
            Self::Linear {
                address,
                element,
                bytes,
            } => {
                let format = element.parse()?;
                let width = bytes / format.bytes() as usize;
                require(width <= MAX_LINEAR_WIDTH, "the texture is too wide")?;
                (address, format, [width, 1, 0])
            }
            Self::Pitched {
                address,
                element,
                width,
                height,
                pitch,
            } => {
                let (format, sizes) = (element.parse()?, [width, height, pitch]);
                let fits = (0..3).all(|i| (1..=MAX_PITCHED[i]).contains(&sizes[i]));
                require(fits, "the texture is empty or too large")?;
                require(
                    pitch.is_multiple_of(PITCH_ALIGNMENT),
                    "the pitch is misaligned",
                )?;
                require(
                    pitch >= width * format.bytes() as usize,
                    "the pitch is less than the width",
                )?;
                (address, format, sizes)
            }
        };
        require(view.is_none(), "only an array can have a view")?;
        require(
            address.is_multiple_of(ALIGNMENT as u64),
            "the address is misaligned",
        )?;
        let mut texels = Texels {
            extent: [width as u32, height as u32, 1],
            pitch: pitch as u32,
            format,
            ..Texels::default()
        };
        if width != 0 {
            texels.levels[0] = Pointer::get(address)?.device_address();
        }
        Ok(texels)
    }
}

/// There is at least one level.
fn array_texels(
    mut levels: &[Arc<Array>],
    view: Option<&CUDA_RESOURCE_VIEW_DESC>,
) -> Result<Texels> {
    let (whole, kind) = (levels[0].texels(), levels[0].kind);
    let (mut format, mut layers) = (whole.format, 0..whole.layer_count);
    if let Some(view) = view {
        let shape = &levels[0].shape;
        require(
            [view.width, view.height, view.depth] == [shape.Width, shape.Height, shape.Depth],
            "the view has another size than its array",
        )?;
        format = viewed(format, view.format)?;
        let chosen = levels.get(view.firstMipmapLevel as usize..=view.lastMipmapLevel as usize);
        let chosen = chosen.filter(|chosen| !chosen.is_empty());
        levels = chosen.ok_or(Error::InvalidValue(
            "the view has levels that its array lacks",
        ))?;
        require(
            view.firstLayer <= view.lastLayer && view.lastLayer < whole.layer_count.max(1),
            "the view has layers that its array lacks",
        )?;
        layers = view.firstLayer..(view.lastLayer + 1).min(whole.layer_count);
    }

    let mut texels = Texels {
        format,
        layer_count: layers.len() as u32,
        ..levels[0].texels()
    };
    if let Some(slices) = kind.slices_per_layer() {
        texels.extent[2] = texels.layer_count * slices;
    }
    let first_slice = layers.start * kind.slices_per_layer().unwrap_or(0);
    for (address, level) in texels.levels.iter_mut().zip(levels) {
        let level = level.texels();
        *address =
            level.levels[0] + u64::from(first_slice * level.extent[1]) * u64::from(level.pitch);
    }
    Ok(texels)
}
