//! Makes the library stand in for NVIDIA's in the eyes of the dynamic loader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // HIP cannot be unloaded, so each `dlclose` would leak our hold on it.
        for argument in ["-soname,libnvidia-ml.so.1", "-z,nodelete"] {
            println!("cargo::rustc-cdylib-link-arg=-Wl,{argument}");
        }
    }
}
