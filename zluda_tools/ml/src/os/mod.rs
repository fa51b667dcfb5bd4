//! What differs between operating systems: the source of each [`Sensor`](crate::sensor::Sensor).

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
pub use linux::Sensors;
