//! `zluda_with.exe` and the redirection, with the C programs in `programs`.
//!
//! `cargo xtask compat windows` builds those, and puts decoys for NVIDIA's DLLs in Wine's system folder.

#![cfg(windows)]

mod children;
mod driver;
mod dump;
mod failures;
mod libraries;
mod passing;
mod support;
