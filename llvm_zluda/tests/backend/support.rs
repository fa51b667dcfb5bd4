//! Compiling LLVM IR that is given as text.

use inkwell::memory_buffer::MemoryBuffer;
use llvm_zluda::{CompileError, OptLevel, Output, Target};

pub fn gfx1100() -> &'static Target {
    Target::find("gfx1100").unwrap()
}

pub fn try_compile(
    ir: &str,
    level: OptLevel,
    output: Output,
) -> Result<Vec<u8>, CompileError<String>> {
    try_compile_for(gfx1100(), ir, level, output)
}

pub fn try_compile_for(
    target: &'static Target,
    ir: &str,
    level: OptLevel,
    output: Output,
) -> Result<Vec<u8>, CompileError<String>> {
    let ir = format!("target triple = \"amdgcn-amd-amdhsa\"\n{ir}");
    llvm_zluda::compile(target, level, output, move |context, module| {
        let buffer = MemoryBuffer::create_from_memory_range_copy(ir.as_bytes(), "test");
        let parsed = context.create_module_from_ir(buffer);
        let parsed = parsed.map_err(|error| error.to_string())?;
        module
            .link_in_module(parsed)
            .map_err(|error| error.to_string())
    })
}

pub fn object(ir: &str) -> Vec<u8> {
    try_compile(ir, OptLevel::Full, Output::Object).unwrap()
}

pub fn text(ir: &str, level: OptLevel, output: Output) -> String {
    String::from_utf8(try_compile(ir, level, output).unwrap()).unwrap()
}
