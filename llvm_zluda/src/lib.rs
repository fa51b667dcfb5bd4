//! LLVM IR to AMDGPU code objects.
