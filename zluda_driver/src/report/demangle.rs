//! A kernel's name as its source has it.

/// A symbol that is no mangled name of C++ stays as it is.
pub fn demangled(symbol: &str) -> String {
    // Without this test, a kernel `f` would be the type `float`.
    let parsed = symbol
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(symbol));
    let name = parsed.and_then(|parsed| parsed.ok()?.demangle().ok());
    name.unwrap_or_else(|| symbol.to_owned())
}
