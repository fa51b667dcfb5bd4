//! The metadata note, from which HIP learns a kernel's arguments and limits.

use serde::Deserialize;

use super::{LoadError, require};

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u16,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_workgroup_size: Option<[u32; 3]>,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u32,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    offset: u16,
    #[serde(rename = ".size")]
    size: u16,
    #[serde(rename = ".value_kind")]
    pub kind: ArgumentKind,
}

impl Argument {
    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.offset.into()..usize::from(self.offset) + usize::from(self.size)
    }

    pub fn is_explicit(&self) -> bool {
        matches!(
            self.kind,
            ArgumentKind::ByValue | ArgumentKind::GlobalBuffer
        )
    }
}

/// Any other kind fails the load.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentKind {
    ByValue,
    GlobalBuffer,
    HiddenBlockCountX,
    HiddenBlockCountY,
    HiddenBlockCountZ,
    HiddenGroupSizeX,
    HiddenGroupSizeY,
    HiddenGroupSizeZ,
    HiddenRemainderX,
    HiddenRemainderY,
    HiddenRemainderZ,
    HiddenGlobalOffsetX,
    HiddenGlobalOffsetY,
    HiddenGlobalOffsetZ,
    HiddenGridDims,
    HiddenDynamicLdsSize,
    HiddenPrivateBase,
    HiddenSharedBase,
    HiddenNone,
    HiddenQueuePtr,
    HiddenDefaultQueue,
    HiddenCompletionAction,
    HiddenMultigridSyncArg,
    HiddenPrintfBuffer,
    HiddenHostcallBuffer,
    HiddenHeapV1,
}

pub fn parse(note: &[u8]) -> Result<Vec<KernelMetadata>, LoadError> {
    /// The note has five levels. Each takes stack, on the program's own thread.
    const MAX_NESTING: usize = 16;
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(MAX_NESTING);
    Ok(Note::deserialize(&mut reader)?.kernels)
}

impl KernelMetadata {
    pub(super) fn check(&self) -> Result<(), LoadError> {
        let fits = |argument: &Argument| argument.bytes().end <= self.argument_bytes.into();
        require(
            self.arguments.iter().all(fits),
            format_args!("an argument of `{}` lies outside its segment", self.name),
        )
    }
}
