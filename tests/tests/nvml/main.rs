//! Black-box tests of NVML, on three software GPUs whose PCI buses are 1, 2 and 3.

#[macro_use]
mod support;

mod devices;
mod library;
#[cfg(target_os = "linux")]
mod sensors;
