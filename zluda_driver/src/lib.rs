//! The CUDA driver API on HIP.
