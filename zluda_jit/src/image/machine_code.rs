//! The functions that a cubin has machine code for, and our PTX for those of NVIDIA's own.

use object::{
    LittleEndian as LE,
    elf::FileHeader64,
    read::{self, elf::FileHeader},
};

use super::PtxUnit;

/// Each function has a section of this name and its own.
const CODE_SECTION: &[u8] = b".text.";

/// A damaged cubin has none.
pub(super) fn functions(cubin: &[u8]) -> Vec<String> {
    let list = || -> read::Result<_> {
        let sections = FileHeader64::<LE>::parse(cubin)?.sections(LE, cubin)?;
        let names = sections.iter().flat_map(|it| sections.section_name(LE, it));
        let functions = names.filter_map(|name| name.strip_prefix(CODE_SECTION));
        Ok(Vec::from_iter(
            functions.map(|it| String::from_utf8_lossy(it).into()),
        ))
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
