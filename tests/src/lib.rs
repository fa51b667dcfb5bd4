//! Black-box tests of the built libraries.
