//! Black-box tests of the `zluda` command.

mod cache;
mod check;
mod compile;
mod info;
mod link;
mod workplace;
