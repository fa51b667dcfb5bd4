//! What seeds are made of: the PTX of our own tests, and what clang makes of a few lines of C.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use walkdir::WalkDir;

use crate::patterns;

const HEADER: &str = ".version 9.1\n.target sm_80\n.address_size 64\n";
const PTX_FOLDERS: [&str; 4] = ["ptx/tests", "ptx_parser/tests", "tests/ptx", "tests/tests"];
const FORMS: &str = "zluda_jit/tests/forms/forms.txt";
/// A fault in one hides those after it.
const FORMS_IN_A_KERNEL: usize = 3;

/// The tests' modules, and kernels that have each form of instruction. Not all are valid.
pub static PTX: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folders = PTX_FOLDERS.map(|it| WalkDir::new(repository().join(it)).sort_by_file_name());
    let files = folders
        .into_iter()
        .flatten()
        .map(|it| it.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "ptx"));
    let modules = files.map(|path| fs::read_to_string(path).unwrap());

    let forms = fs::read_to_string(repository().join(FORMS)).unwrap();
    let forms = without_comments(&forms);
    let forms = Vec::from_iter(forms.lines());
    let kernels = forms.chunks(FORMS_IN_A_KERNEL).map(kernel_with);
    modules
        .chain(kernels)
        .chain(patterns::kernels())
        .map(|it| without_comments(&it).into())
        .collect()
});

/// Mutations in comments and indentation are wasted.
fn without_comments(text: &str) -> String {
    let code = text
        .lines()
        .map(|line| line.split("//").next().unwrap_or(line).trim());
    code.filter(|it| !it.is_empty())
        .flat_map(|it| [it, "\n"])
        .collect()
}

fn kernel_with(statements: &[&str]) -> String {
    format!(
        "{HEADER}.func callee() {{ ret; }}
        .entry k(.param .b8 argument[16]) {{
        .reg .pred %p<3>; .reg .b16 %h<8>; .reg .b32 %r<32>; .reg .b64 %d<8>;
        {}
        done: ret; }}",
        statements.join("\n")
    )
}

/// Two units, of which the first needs the second.
pub fn linkable() -> [String; 2] {
    [
        ".extern .func f(); .extern .global .u32 v; .weak .func w() { ret; }
.global .u64 table[] = {v, w};
.entry k(.param .u64 p) { .reg .u64 a; ld.param.u64 a, [p]; red.add.f32 [a], 1.0; call f; }",
        ".visible .global .u32 v = 1; .visible .func w() { trap; }
.visible .func f() { st.u32 [v], 2; call w; }",
    ]
    .map(|body| format!("{HEADER}{body}\n"))
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// What clang and lld make of C, with the words of `options`.
pub fn clang(source: &str, options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.c"), source).unwrap();
    let status = Command::new(Path::new(llvm_zluda::LLVM_BIN_DIR).join("clang"))
        .current_dir(&folder)
        .args(["in.c", "-O1", "-nostdlib", "-fuse-ld=lld", "-o", "out.bin"])
        .args(options.split(' '))
        .status();
    assert!(status.unwrap().success(), "clang {options}");
    fs::read(folder.path().join("out.bin")).unwrap()
}
