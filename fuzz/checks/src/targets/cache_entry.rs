//! An entry of the cache. The input is its contents, so that no checksum stands before the decoder
//! and the final link.

use std::sync::{Arc, LazyLock};

use zluda_jit::{
    CompiledKernel, Image, Linker, Module,
    cache::{Key, entry},
};

use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

static MODULE: LazyLock<Module> = LazyLock::new(|| {
    let mut linker = Linker::default();
    for unit in samples::linkable() {
        linker.add_file(unit.as_bytes(), "unit.ptx").unwrap();
    }
    Module::load(&Image::from_bytes(&linker.complete().unwrap().image)).unwrap()
});

fn check(contents: &[u8]) -> bool {
    check_file(contents);
    let declared = &MODULE.kernels()[0];
    let Some(kernel) = CompiledKernel::from_bytes(declared, contents) else {
        return false;
    };
    assert!(kernel.max_threads() <= kernel.resources().max_threads);
    for pointer in kernel.atomic_pointers() {
        assert_eq!(
            (pointer.param, pointer.offset),
            (0, 0),
            "not the kernel's one pointer"
        );
    }
    let again = CompiledKernel::from_bytes(declared, &kernel.to_bytes().unwrap()).unwrap();
    assert_eq!(again.resources(), kernel.resources());
    let code_object = link(&kernel);
    assert!(link(&again) == code_object);
    code_object.is_some()
}

/// Only the very file that was written for a key is a hit.
fn check_file(contents: &[u8]) {
    let [key, other] = [b"one", b"two"].map(|name| Key::of([&name[..]]));
    let file = entry::pack(key, contents);
    assert!(entry::unpack(key, file.clone()).as_deref() == Some(contents));
    assert!(entry::unpack(other, file.clone()).is_none());

    let damaged = TARGET.mutant(&file, crc32fast::hash(contents).into());
    assert!(damaged == file || entry::unpack(key, damaged).is_none());
}

fn link(kernel: &CompiledKernel) -> Option<Vec<u8>> {
    kernel.link(&[0x1000, 0x2000], Some(0x3000)).ok()
}

fn compiled(gpu: &str) -> Arc<CompiledKernel> {
    MODULE
        .compile(0, llvm_zluda::Target::find(gpu).unwrap())
        .unwrap()
}

pub(super) fn code_object(gpu: &str) -> Vec<u8> {
    link(&compiled(gpu)).unwrap()
}

fn seeds() -> Vec<Vec<u8>> {
    ["gfx1100", "gfx90a"]
        .map(|gpu| compiled(gpu).to_bytes().unwrap())
        .into()
}
