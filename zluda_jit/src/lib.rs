//! Module images and per-kernel compilation.
