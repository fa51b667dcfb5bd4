//! What each kernel needs of the GPU, read from the metadata note that LLVM writes.

use object::{
    LittleEndian,
    elf::{FileHeader64, NoteHeader64, NoteType},
    read::elf::{FileHeader, SectionHeader},
};
use serde::Deserialize;

use crate::{Allowance, Overlapping};

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: NoteType = NoteType(32);
/// The note has five levels. Each takes stack, on the program's own thread.
const MAX_NESTING: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct KernelResources {
    #[serde(rename = ".name")]
    pub name: String,
    /// Static LDS for each workgroup.
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u32,
    /// The fixed part of each lane's stack.
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_bytes: u32,
    /// Whether the stack can outgrow `scratch_bytes`, as it does with recursion.
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub dynamic_stack: bool,
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u32,
    #[serde(rename = ".sgpr_count")]
    pub sgprs: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    pub vgpr_spills: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    pub sgpr_spills: u32,
    /// The largest workgroup that the code is good for.
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_threads: u32,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelResources>,
}

#[derive(Debug, thiserror::Error)]
pub enum MetadataError {
    #[error("malformed AMDGPU object: {0}")]
    Elf(#[from] object::read::Error),
    #[error("malformed AMDGPU object: {0}")]
    Overlapping(#[from] Overlapping),
    #[error("the object has no AMDGPU metadata")]
    Missing,
    #[error("malformed AMDGPU metadata: {0}")]
    Decode(#[from] rmp_serde::decode::Error),
}

/// The kernels of an object, linked or not.
pub fn kernel_resources(object: &[u8]) -> Result<Vec<KernelResources>, MetadataError> {
    let header = FileHeader64::<LittleEndian>::parse(object)?;
    let endian = header.endian()?;
    let allowance = Allowance::of(object);
    for section in header.section_headers(endian, object)? {
        for note in section.notes(endian, object)?.into_iter().flatten() {
            let note = note?;
            allowance.spend(size_of::<NoteHeader64<LittleEndian>>() + note.name_bytes().len())?;
            if note.name() == NOTE_OWNER && note.n_type(endian) == NT_AMDGPU_METADATA {
                let mut reader = rmp_serde::Deserializer::from_read_ref(note.desc());
                reader.set_max_depth(MAX_NESTING);
                return Ok(Metadata::deserialize(&mut reader)?.kernels);
            }
        }
    }
    Err(MetadataError::Missing)
}
