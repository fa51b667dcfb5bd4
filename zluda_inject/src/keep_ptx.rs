//! The variables that make clients keep PTX, where they would hand the driver only machine code.

use std::env;

/// `0` here leaves clients and their compilers as they are.
const SWITCH: &str = "ZLUDA_KEEP_PTX";

const CLIENT_VARIABLES: [(&str, &str); 4] = [
    ("CUPY_COMPILE_WITH_PTX", "1"),
    // With line information, a cubin carries its PTX.
    ("NVCC_APPEND_FLAGS", "-lineinfo"),
    // Unlike nvcc's variable, this is in the key of PyCUDA's cache, which may hold bare cubins.
    ("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo"),
    ("TRITON_DISABLE_LINE_INFO", "0"),
];

pub fn is_wanted() -> bool {
    env::var_os(SWITCH).is_none_or(|value| value != "0")
}

/// What to add to the program's environment. A variable that the user set, even to nothing, stays.
pub fn variables() -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_ours = |(name, _): &(&str, &str)| is_wanted() && env::var_os(name).is_none();
    CLIENT_VARIABLES.into_iter().filter(is_ours)
}
