//! The functions that a cubin has machine code for, and our PTX for those of NVIDIA's own.

use llvm_zluda::Allowance;
use object::{LittleEndian as LE, elf::FileHeader64, read::elf::FileHeader};

use super::PtxUnit;

/// Each function has a section of this name and its own.
const CODE_SECTION: &[u8] = b".text.";

/// A damaged cubin has none.
pub(super) fn functions(cubin: &[u8]) -> Vec<String> {
    let list = || {
        let header = FileHeader64::<LE>::parse(cubin).ok()?;
        let sections = header.sections(LE, cubin).ok()?;
        let (allowance, mut functions) = (Allowance::of(cubin), Vec::new());
        for section in sections.iter() {
            let name = allowance.take(sections.section_name(LE, section).ok()?);
            if let Some(function) = name.ok()?.strip_prefix(CODE_SECTION) {
                functions.push(String::from_utf8_lossy(function).into());
            }
        }
        Some(functions)
    };
    list().unwrap_or_default()
}

/// NVIDIA's linkers take the machine code from `libcudadevrt.a`, which does not carry its PTX.
/// This unit stands in for the part of that library that we can run, if the cubin has it.
pub(super) fn device_runtime(cubin: &[u8]) -> Option<PtxUnit<'static>> {
    let is_linked = functions(cubin).iter().any(|it| it.starts_with("cudaCG"));
    is_linked.then(|| PtxUnit {
        name: Some("<device runtime>".into()),
        text: include_bytes!("grid_sync.ptx").into(),
    })
}
