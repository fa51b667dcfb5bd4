//! The calls that work, each under the name of its symbol.

#![allow(non_snake_case)]

mod error_text;
mod identity;
mod lookup;
mod monitoring;
mod system;

pub use error_text::error_text;
pub use {identity::*, lookup::*, monitoring::*, system::*};

mod prelude {
    pub use std::ffi::{CStr, c_char, c_int, c_uint};

    pub use nvml_sys::*;

    pub use crate::device::Device;
    pub use crate::ffi::{Out, require};
    pub use crate::sensor::Sensor;
    pub(crate) use crate::{Result, library};
}
