//! Arrays, textures and surfaces.
//!
//! None of them involves HIP's samplers. An array is plain device memory, and a texture or surface
//! is a descriptor that the device library reads: see [`zluda_jit::texture`].

mod array;
mod format;
mod reference;
mod resource;
mod sampler;
mod shape;
mod table;

pub use array::{Array, Mipmap};
pub use format::Element;
pub use reference::{Reference, Settings};
pub use resource::Resource;
pub use sampler::check_sampler;
pub use shape::{MAX_LINEAR_WIDTH, limit};
pub use table::{Definition, Table};
pub use zluda_jit::texture::Usage;
