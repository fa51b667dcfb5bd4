//! PTX semantics: a typed IR, its passes and LLVM IR emission.
