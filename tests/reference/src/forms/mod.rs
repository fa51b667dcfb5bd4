//! The forms whose results the manual defines to the bit, in one module for each family.

pub mod bits;
pub mod carry;
pub mod compare;
pub mod convert;
pub mod float;
pub mod integer;
pub mod movement;
