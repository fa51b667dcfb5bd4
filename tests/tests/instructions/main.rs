//! Compares each instruction family with a plain evaluator written from the PTX manual.
//!
//! The evaluators share no code with the compiler or the software GPU.

mod harness;

mod approximate;
mod bits;
mod carry;
mod compare;
mod convert;
mod float;
mod integer;
mod movement;
mod narrow;
mod video;
