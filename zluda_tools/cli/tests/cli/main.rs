//! Black-box tests of the `zluda` command.

mod cache;
mod check;
mod check_folders;
mod check_json;
mod check_libraries;
mod compile;
#[cfg(target_os = "linux")]
mod info;
mod link;
#[cfg(target_os = "linux")]
mod long_files;
mod precompile;
#[cfg(target_os = "linux")]
mod selftest;
mod text_forms;
mod trace;
mod workplace;
