//! Building for Windows: on Windows for users, and from Linux for the lints and the tests.

#[cfg(unix)]
pub mod cross;
#[cfg(unix)]
pub mod lint;
#[cfg(windows)]
pub mod native;
mod package;
#[cfg(unix)]
pub mod programs;
#[cfg(unix)]
pub mod wine;
