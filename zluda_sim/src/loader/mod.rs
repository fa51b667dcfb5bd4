//! Code objects: what is in one, and whether AMD's loader would take it.

mod descriptor;
mod elf;
mod metadata;

pub use descriptor::{Descriptor, Preload};
pub use elf::{Segment, image_size};
pub use metadata::{ArgumentKind, KernelMetadata};

use llvm_zluda::{Overlapping, TargetId};
use rustc_hash::FxHashSet;

use crate::{architecture::Architecture, processor::Processor};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is not a sound ELF file: {0}")]
    Elf(#[from] object::Error),
    #[error(transparent)]
    Overlapping(#[from] Overlapping),
    #[error("its metadata is not understood: {0}")]
    Metadata(#[from] rmp_serde::decode::Error),
    #[error("it is not for {0}")]
    OtherProcessor(TargetId),
    #[error("the software GPU runs no code for {0}")]
    NotExecuted(TargetId),
    #[error("{0}")]
    Rule(String),
}

fn require(holds: bool, otherwise: impl std::fmt::Display) -> Result<(), LoadError> {
    if holds {
        Ok(())
    } else {
        Err(LoadError::Rule(otherwise.to_string()))
    }
}

/// A code object as it lies in memory, with addresses that count from its start.
pub struct CodeObject<'a> {
    pub architecture: &'static Architecture,
    pub segments: Vec<Segment>,
    pub kernels: Vec<Kernel>,
    file: elf::File<'a>,
}

pub struct Kernel {
    pub metadata: KernelMetadata,
    pub descriptor: Descriptor,
    pub descriptor_address: u64,
}

impl<'a> CodeObject<'a> {
    pub fn parse(image: &'a [u8], processor: &Processor) -> Result<Self, LoadError> {
        let file = elf::File::parse(image, processor)?;
        let architecture =
            Architecture::of(processor.family).ok_or(LoadError::NotExecuted(processor.id))?;
        let segments = file.segments()?;
        let mut names = FxHashSet::default();
        let kernel = |metadata: KernelMetadata| {
            require(
                names.insert(metadata.name.clone()),
                format_args!("it has two kernels named `{}`", metadata.name),
            )?;
            let descriptor_address = file.descriptor_address(&metadata.name, &metadata.symbol)?;
            let bytes = segments
                .iter()
                .find_map(|segment| segment.from(descriptor_address)?.first_chunk());
            let bytes = bytes
                .ok_or_else(|| LoadError::Rule(format!("`{}` is not loaded", metadata.symbol)))?;
            metadata.check()?;
            Ok(Kernel {
                descriptor: Descriptor::parse(bytes, architecture)?,
                metadata,
                descriptor_address,
            })
        };
        let kernels = metadata::parse(file.metadata()?)?.into_iter().map(kernel);
        Ok(Self {
            architecture,
            kernels: kernels.collect::<Result<_, LoadError>>()?,
            segments,
            file,
        })
    }

    pub fn size(&self) -> u64 {
        self.segments.last().map_or(0, Segment::end)
    }

    /// Makes the segments right for an object that starts at `base`.
    pub fn relocate(&mut self, base: u64) -> Result<(), LoadError> {
        self.file.relocate(&mut self.segments, base)
    }
}
