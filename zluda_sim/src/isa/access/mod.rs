//! The instructions that access memory.
//!
//! `flat`, `buffer` and `lds` turn addresses into a selection on the bus. `transfer` and `atomic`
//! then move the data, the same way for every space.

mod atomic;
mod buffer;
mod cache;
mod flat;
mod lds;
mod scalar;
mod transfer;

pub use atomic::compare_and_swaps;
pub use buffer::translate as buffer;
pub use cache::{control as cache_control, is_control as is_cache_control};
pub use flat::translate as flat;
pub use lds::translate as lds;
pub use scalar::load as scalar_load;
