//! Compiles a case to PTX, and to a native code object.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use llvm_zluda::{LLVM_BIN_DIR, LLVM_VERSION, Target};

use crate::case::{Case, files, folder};

pub struct Toolchain {
    /// Without them, clang compiles both sides from its own built-ins.
    pub vendors: Option<Vendors>,
    /// Where the results stay, until their sources or commands change.
    pub output: PathBuf,
}

pub struct Vendors {
    pub nvcc: PathBuf,
    /// Has HIP's headers in `include`, and AMD's device library in `lib`.
    pub rocm: PathBuf,
}

pub(crate) fn llvm_tool(name: &str) -> Command {
    Command::new(Path::new(LLVM_BIN_DIR).join(name))
}

pub(crate) fn read(command: &mut Command) -> Result<String> {
    let output = command.output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{errors}");
    Ok(String::from_utf8(output.stdout)?)
}

impl Toolchain {
    pub(crate) fn ptx(&self, case: &Case) -> Result<PathBuf> {
        let mut command;
        if let Some(vendors) = &self.vendors {
            command = Command::new(&vendors.nvcc);
            command.args(["-ptx", "-arch=sm_80"]);
        } else {
            command = llvm_tool("clang");
            command.args(["--cuda-device-only", "--cuda-gpu-arch=sm_80", "-S"]);
            command.args(["--cuda-feature=+ptx80", "--cuda-path=/nonexistent"]);
            command.args(["-nocudainc", "-nocudalib"]);
        }
        command.args(["-std=c++17", "-O3"]);
        self.build(command, &case.path, format!("{}.ptx", case.name))
    }

    pub(crate) fn native(&self, case: &Case, target: &Target) -> Result<PathBuf> {
        let mut clang = amdgpu_clang(target);
        clang.args(["-xhip", "--cuda-device-only", "--no-gpu-bundle-output"]);
        clang.arg(format!("--offload-arch={}", target.name));
        // Without the last, a float's `atomicAdd` would be a loop, and easier to match.
        clang.args(["-std=c++17", "-O3", "-nogpuinc", "-munsafe-fp-atomics"]);
        if let Some(Vendors { rocm, .. }) = &self.vendors {
            clang.args(["-DWITH_HIP_HEADERS", "-isystem"]);
            clang.arg(rocm.join("include"));
            clang.args(["-include", "__clang_hip_runtime_wrapper.h"]);
            let [maths, kernels] = ["lib/ocml.bc", "lib/ockl.bc"].map(|file| rocm.join(file));
            for library in [maths, kernels, self.library_settings(target)?] {
                clang.args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"]);
                clang.arg(library);
            }
        }
        let name = format!("{}.{}.hsaco", case.name, target.name);
        self.build(clang, &case.path, name)
    }

    fn library_settings(&self, target: &Target) -> Result<PathBuf> {
        // gfx90a is 9.0.10, and gfx1100 is 11.0.0.
        let digits = target.name.trim_start_matches("gfx");
        let (major, rest) = digits.split_at(digits.len() - 2);
        let rest = u32::from_str_radix(rest, 16)?;
        let version = major.parse::<u32>()? * 1000 + rest / 16 * 100 + rest % 16;

        let mut clang = amdgpu_clang(target);
        clang.args(["--target=amdgcn-amd-amdhsa", "-emit-llvm", "-c"]);
        clang.args(["-Xclang", "-mcode-object-version=none"]);
        clang.arg(format!("-DISA_VERSION={version}"));
        let name = format!("oclc.{}.bc", target.name);
        self.build(clang, &folder("dialect/oclc.c"), name)
    }

    fn build(&self, mut command: Command, source: &Path, name: String) -> Result<PathBuf> {
        fs::create_dir_all(&self.output)?;
        let product = self.output.join(name);
        command.arg("-I").arg(folder("dialect"));
        command.arg(source).arg("-o").arg(&product);

        let mut inputs = [files(&folder("dialect"))?, files(&folder("kernels"))?].concat();
        inputs.retain(|path| path == source || path.extension().is_some_and(|it| it == "h"));
        let mut recipe = DefaultHasher::new();
        format!("{LLVM_VERSION} {command:?}").hash(&mut recipe);
        for input in inputs {
            fs::read(input)?.hash(&mut recipe);
        }
        let stamp = product.with_added_extension("stamp");
        let recipe = recipe.finish().to_le_bytes();
        if !product.exists() || !fs::read(&stamp).is_ok_and(|old| old == recipe) {
            read(&mut command)?;
            fs::write(stamp, recipe)?;
        }
        Ok(product)
    }
}

fn amdgpu_clang(target: &Target) -> Command {
    let mut clang = llvm_tool("clang");
    clang.args(["-nogpulib", "-mcode-object-version=5"]);
    clang.arg(format!("-DWAVE_SIZE={}", target.wave_size));
    clang
}
