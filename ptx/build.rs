//! Compiles each file of the device library to bitcode for each width of a wave, with the clang of
//! the LLVM that we link.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const SOURCES: &str = "device";
/// For a build that will run with an older LLVM, which cannot read the bitcode of a newer clang.
const OTHER_CLANG: &str = "ZLUDA_DEVICE_CLANG";

/// The processor only selects which builtins exist. The real one is set when a kernel is compiled.
const FLAGS: &[&str] = &[
    "--target=amdgcn-amd-amdhsa",
    "-mcpu=gfx1100",
    "-mcode-object-version=5",
    "-nogpulib",
    "-std=c23",
    "-ffreestanding",
    "-fconvergent-functions",
    "-ffp-contract=off",
    "-fno-delete-null-pointer-checks",
    "-fno-strict-aliasing",
    "-O2",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-emit-llvm",
    "-c",
];

const WAVES: [(u32, &str); 2] = [(32, "-mno-wavefrontsize64"), (64, "-mwavefrontsize64")];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rerun-if-env-changed={OTHER_CLANG}");
    let clang = match env::var_os(OTHER_CLANG) {
        Some(clang) => clang.into(),
        None => Path::new(&env::var("DEP_ZLUDA_LLVM_BIN_DIR")?).join("clang"),
    };
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let entries = fs::read_dir(SOURCES)?.map(|entry| entry.map(|entry| entry.path()));
    let mut sources = entries.collect::<Result<Vec<_>, _>>()?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    sources.sort();

    let mut table = String::new();
    for (source, (lanes, flag)) in sources.iter().flat_map(|it| WAVES.map(|wave| (it, wave))) {
        let name = source.file_stem().unwrap_or_default();
        let bitcode = out.join(name).with_extension(format!("{lanes}.bc"));
        let status = Command::new(&clang)
            .args(FLAGS)
            .args([flag, &format!("-DLANES={lanes}")])
            .arg(source)
            .arg("-o")
            .arg(&bitcode)
            .status();
        let status = status.map_err(|error| format!("cannot run {}: {error}", clang.display()))?;
        if !status.success() {
            return Err(format!("{} does not compile", source.display()).into());
        }
        writeln!(table, "({name:?}, {lanes}, include_bytes!({bitcode:?})),")?;
    }
    Ok(fs::write(
        out.join("device_library.rs"),
        format!("&[\n{table}]"),
    )?)
}
