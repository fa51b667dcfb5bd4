//! The tracer: a library that passes for the CUDA driver, and logs each call on its way to the real
//! one. `docs/tracing.md` is its manual, and has the log's format.
//!
//! - [`entry`] exports every symbol in `cuda-sys`'s table, and [`driver`] finds it in the real driver.
//! - [`call`] logs one call, whose arguments [`describe`] turns into [`json`].
//! - [`session`] is what a process has of all this: its [`log`], and the [`kernels`] that it has found.
//! - [`modules`] saves PTX, with what our compiler says of it.
//!
//! The tracer changes no argument and no result, but for the addresses that `cuGetProcAddress` gives.
//! When it cannot write, the program goes on without it.

mod call;
mod describe;
mod driver;
mod entry;
mod json;
mod kernels;
mod log;
mod modules;
mod os;
mod session;

use std::fmt::Display;
use std::io::Write;

use zluda_findings::Printable;

fn warn(message: impl Display) {
    let line = format!("zluda_dump: {}\n", Printable(message));
    // One write keeps the lines of threads apart. A closed stderr is not our concern.
    let _ = std::io::stderr().write_all(line.as_bytes());
}
