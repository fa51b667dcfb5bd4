//! The fuzzers' checks without libFuzzer, and the faults that mutation alone would seldom reach.

mod mutants;
mod objects;
