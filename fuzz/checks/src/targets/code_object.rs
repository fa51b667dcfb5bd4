//! The software GPU's loader: segments, symbols, relocations, metadata and kernel descriptors.

use zluda_sim::{CodeObject, LoadError, Processor};

use super::cache_entry;
use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

/// One of each kind of kernel descriptor.
const GPUS: [&str; 4] = ["gfx1100", "gfx1030", "gfx1201", "gfx90a"];

fn check(input: &[u8]) -> bool {
    let mut results = GPUS
        .iter()
        .map(|gpu| CodeObject::parse(input, &Processor::named(gpu).unwrap()));
    let Some(Ok(mut object)) = results.find(|it| !matches!(it, Err(LoadError::OtherProcessor(_))))
    else {
        return false;
    };
    let mut end = 0;
    for segment in &object.segments {
        assert!(segment.address >= end, "segments overlap");
        end = segment.address + segment.bytes.len() as u64;
    }
    assert_eq!(object.size(), end);
    for kernel in &object.kernels {
        assert!(kernel.descriptor_address + 64 <= end);
        for argument in &kernel.metadata.arguments {
            assert!(argument.bytes().end <= kernel.metadata.argument_bytes.into());
        }
    }
    let is_relocated = object.relocate(0x7000_0000_0000).is_ok();
    assert_eq!(object.size(), end);
    is_relocated
}

fn seeds() -> Vec<Vec<u8>> {
    let source = samples::repository().join("zluda_sim/tests/kernels/loader.c");
    let from_clang = samples::clang(
        &format!("#include {source:?}"),
        "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 -mcode-object-version=5 -nogpulib -std=gnu23 -fPIC",
    );
    let ours = GPUS.into_iter().map(cache_entry::code_object);
    ours.chain([from_clang]).collect()
}
