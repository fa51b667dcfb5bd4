//! The harness of the black-box tests, which load a driver as any CUDA program would.
//!
//! That is the one that cargo built, unless `ZLUDA_TEST_LIBRARY` has the path of another, such as
//! NVIDIA's. [`api`] has its raw functions. The other types are shorter ways to set a test up:
//!
//! ```no_run
//! # use zluda_tests::*;
//! # fn main() -> Result<()> {
//! # let ptx = "";
//! let context = Context::new()?;
//! let module = context.load(ptx)?;
//! let numbers = context.upload(&[1.0_f32, 2.0])?;
//! module.function("double")?.launch(Shape::linear(1, 2), &[&numbers])?;
//! assert_eq!(numbers.download::<f32>()?, [2.0, 4.0]);
//! # Ok(())
//! # }
//! ```

pub mod api;
mod buffer;
mod context;
mod error;
mod isolation;
mod library;
mod module;
pub mod os;
pub mod software_gpu;
#[cfg(target_os = "linux")]
pub mod stand_in;
pub mod text_forms;

pub use buffer::Buffer;
pub use context::Context;
pub use error::{Check, Error, Result, output};
pub use isolation::{expect_illegal_access, is_isolated, isolated};
pub use library::{library, library_path};
pub use module::{Argument, Function, Module, Shape, library_from_file, new_library};
