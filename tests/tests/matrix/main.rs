//! The matrix instructions, against a reference that is written from the PTX manual.

mod element;
mod flows;
mod form;
mod kernel;
mod layout;
mod products;
mod reference;
mod refusals;
mod transfers;
