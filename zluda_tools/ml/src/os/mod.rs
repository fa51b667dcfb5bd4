//! What differs between operating systems: the source of each [`Sensor`](crate::sensor::Sensor).

#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::Sensors;
#[cfg(windows)]
pub use windows::Sensors;
