//! The names and types of the CUDA driver API.
