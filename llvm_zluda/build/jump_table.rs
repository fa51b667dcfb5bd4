//! Defines each function of LLVM's C interface as a jump through the table that `os/windows.rs`
//! fills. A linker's delay-loading would do the same, but takes any DLL that has the right name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The headers declare `LLVMInitializeAMDGPU…` through macros.
const BACK_END: [&str; 6] = [
    "AsmParser",
    "AsmPrinter",
    "Disassembler",
    "Target",
    "TargetInfo",
    "TargetMC",
];
/// These are inline in the headers. llvm-sys declares them as `LLVM_Initialize…`, and inkwell refers
/// to them from code that we never run.
const INLINE: [&str; 10] = [
    "AllAsmParsers",
    "AllAsmPrinters",
    "AllDisassemblers",
    "AllTargetInfos",
    "AllTargetMCs",
    "AllTargets",
    "NativeAsmParser",
    "NativeAsmPrinter",
    "NativeDisassembler",
    "NativeTarget",
];

/// Writes `functions.rs`, which lists the names, and `jumps.s`, which defines them in that order.
pub fn generate(include_dir: &Path) -> io::Result<()> {
    let mut names = BTreeSet::new();
    collect_functions(&include_dir.join("llvm-c"), &mut names)?;
    names.extend(BACK_END.map(|part| format!("LLVMInitializeAMDGPU{part}")));
    names.extend(INLINE.map(|part| format!("LLVM_Initialize{part}")));

    let (mut list, mut jumps) = (String::new(), String::new());
    for (index, name) in names.iter().enumerate() {
        list += &format!("c{name:?},\n");
        jumps += &format!(".globl {name}\n{name}: jmp qword ptr [rip + {{table}} + 8 * {index}]\n");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("functions.rs"), format!("&[\n{list}]"))?;
    fs::write(out.join("jumps.s"), jumps)
}

fn collect_functions(path: &Path, names: &mut BTreeSet<String>) -> io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| collect_functions(&entry?.path(), names));
    }
    let header = fs::read_to_string(path)?;
    let before_parentheses = header.split('(').map(str::trim_end);
    let words = before_parentheses.filter_map(|text| text.rsplit(is_punctuation).next());
    let functions = words.filter(|word| word.starts_with("LLVM") && !word.starts_with("LLVM_"));
    names.extend(functions.map(str::to_owned));
    // `Core.h` declares a cast for each `macro(Class)` in a list.
    let entries = header.split("macro(").skip(1);
    let classes = entries.filter_map(|text| text.split(is_punctuation).next());
    names.extend(classes.map(|class| format!("LLVMIsA{class}")));
    Ok(())
}

fn is_punctuation(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}
