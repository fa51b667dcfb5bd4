//! Module images and per-kernel compilation.

pub mod image;
