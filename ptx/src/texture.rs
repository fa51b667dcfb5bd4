//! How the driver describes a texture or surface to kernels. `device/image.h` is the other half.
//!
//! A texture or surface object is the device address of a [`Descriptor`], and a reference is a
//! module variable that holds one. Sampling is done in software: that is exact, and some GPUs have
//! no samplers. A descriptor must not change while a kernel uses it.

/// Enough for a side of 32,768 texels.
pub const MAX_LEVELS: usize = 16;

/// All zeros, which is the default, describes an image that reads as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub struct Descriptor {
    pub usage: Usage,
    pub texels: Texels,
    pub sampler: Sampler,
}

/// Texels lie in rows, and rows in slices. A slice is a layer, a face of a cube or a step in depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Texels {
    /// The address of each level.
    pub levels: [u64; MAX_LEVELS],
    /// The texels in a row, the rows in a slice and the slices of the first level.
    pub extent: [u32; 3],
    /// The bytes from one row of the first level to the next. Other levels have no gaps.
    pub pitch: u32,
    /// Zero if the image is not mipmapped.
    pub level_count: u32,
    /// Zero if the image is not layered. A layer of cubes counts once.
    pub layer_count: u32,
    pub slices: Slices,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Slices {
    /// Every level has them all.
    #[default]
    Layers,
    /// Each level has half as many as the one before.
    Depth,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Format {
    pub encoding: Encoding,
    /// 1, 2 or 4.
    pub channel_bytes: u32,
    /// 1, 2 or 4.
    pub channels: u32,
}

impl Format {
    pub fn bytes(self) -> u32 {
        self.channel_bytes * self.channels
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Encoding {
    #[default]
    Unsigned,
    Signed,
    Float,
    /// An integer that is read as a float in [0, 1].
    Unorm,
    /// An integer that is read as a float in [-1, 1].
    Snorm,
    /// As `Unorm`, with the sRGB curve undone on all channels but alpha.
    Srgb,
    /// As `Unorm`, in 10, 10, 10 and 2 bits. The format says four channels of one byte.
    Unorm1010102,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sampler {
    pub coordinates: Coordinates,
    pub addressing: [Addressing; 3],
    pub filter: Filter,
    pub level_filter: Filter,
    pub cube_edges: CubeEdges,
    pub level_bias: f32,
    pub level_range: [f32; 2],
    /// The bits that [`Addressing::Border`] gives, whatever the format.
    pub border: [u32; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Coordinates {
    #[default]
    Texels,
    Normalized,
}

/// Numbered as `txq` reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Addressing {
    /// For normalised coordinates only, as is `Mirror`.
    #[default]
    Wrap = 0,
    Mirror = 1,
    Clamp = 3,
    Border = 4,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Filter {
    #[default]
    Nearest,
    /// For encodings that are read as floats only.
    Linear,
}

/// What a linear filter finds beyond the edge of a cube's face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum CubeEdges {
    #[default]
    Addressed,
    /// The next face.
    Seamless,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Usage {
    #[default]
    Texture,
    Surface,
}
