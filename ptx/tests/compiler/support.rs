//! Takes PTX text through the compiler, and finds the case files.

use std::{fs, path::Path};

use llvm_zluda::{OptLevel, Output, Target};
use ptx::{emit::Storage, ir::Module, passes::Pipeline};

pub const HEADER: &str = ".version 8.8\n.target sm_80\n.address_size 64\n";

pub fn lower(text: &str) -> ptx::Result<Module> {
    let mut arena = ptx_parser::Arena::default();
    let parsed = ptx_parser::parse(text.as_bytes(), &mut arena).into_result();
    let unit = parsed.map_err(|mut errors| ptx::Error::Invalid(errors.remove(0)))?;
    ptx::lower(&unit)
}

pub fn after_passes(text: &str, pipeline: &Pipeline) -> ptx::Result<Module> {
    let mut module = lower(text)?;
    ptx::passes::prepare_program(&mut module)?;
    pipeline.run(&mut module)?;
    Ok(module)
}

/// LLVM's output for gfx1100.
pub fn generate(text: &str, output: Output) -> String {
    generate_for("gfx1100", text, output)
}

pub fn generate_for(target: &str, text: &str, output: Output) -> String {
    let target = Target::find(target).unwrap();
    let module = after_passes(text, &Pipeline::new(OptLevel::Full).for_target(target)).unwrap();
    let generated = llvm_zluda::compile(target, OptLevel::Full, output, move |context, llvm| {
        ptx::emit::emit(&module, Storage::Driver, target, context, llvm)
    });
    String::from_utf8(generated.unwrap()).unwrap()
}

/// Calls `check` with the stem and the text of each file in a folder of `cases`.
pub fn check_folder(folder: &str, check: impl Fn(&str, &str) -> Result<(), String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/cases")
        .join(folder);
    let paths = fs::read_dir(&folder).unwrap();
    let paths: Vec<_> = paths.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "{} holds no cases", folder.display());

    let failures: Vec<_> = paths
        .iter()
        .filter_map(|path| {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let failure = check(stem, &fs::read_to_string(path).unwrap()).err()?;
            Some(format!("{}:\n{failure}", path.display()))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
