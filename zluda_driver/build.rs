//! Makes the library stand in for NVIDIA's in the eyes of the dynamic loader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        for argument in [
            "-soname,libcuda.so.1",
            // `cuGetProcAddress` gives our functions, even if another library has the same names.
            "-Bsymbolic",
            // Our threads and exit handler outlive a `dlclose`.
            "-z,nodelete",
        ] {
            println!("cargo::rustc-cdylib-link-arg=-Wl,{argument}");
        }
    }
}
