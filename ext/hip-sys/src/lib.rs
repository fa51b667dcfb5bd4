//! The part of the HIP runtime's C interface that the driver uses.
