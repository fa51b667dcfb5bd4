//! AMDGPU objects, in the cache and in the software GPU, that are spoiled on purpose.

use zluda_fuzz::targets::{cache_entry, code_object};
use zluda_images::{put, repeat_section};
use zluda_sim::{CodeObject, Processor};

/// Offsets in ELF's structures.
const SECTION_TABLE: usize = 40;
const FIRST_SEGMENT: usize = 64;
const SEGMENT_SIZE_IN_MEMORY: usize = 40;
const SECTION_ALIGNMENT: usize = 48;
/// In LLVM's objects, and in what we link them to.
const TEXT: usize = 2;

fn find(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|it| it == part).unwrap()
}

/// What an entry says that its kernel needs, and its object.
fn entry() -> (Vec<u8>, Vec<u8>) {
    let mut needs = (cache_entry::TARGET.seeds)().remove(0);
    let object = needs.split_off(find(&needs, b"\x7fELF"));
    (needs, object)
}

fn link_error(object: &[u8]) -> String {
    llvm_zluda::link(object, |_| Some(0))
        .unwrap_err()
        .to_string()
}

fn load_error(image: &[u8]) -> String {
    let loaded = CodeObject::parse(image, &Processor::named("gfx1100").unwrap());
    loaded.err().unwrap().to_string()
}

/// Replaces the start of the metadata with a map whose first value is lists in lists.
fn with_deep_metadata(mut object: Vec<u8>) -> Vec<u8> {
    let start = find(&object, b"AMDGPU\0\0") + 8;
    put(
        &mut object,
        start,
        &[&b"\x81\xa1x"[..], &[0x91; 100]].concat(),
    );
    object
}

#[test]
fn an_entry_that_would_mislead_a_launch_is_no_hit() {
    let (needs, object) = entry();
    // It ends with the list of pointers, which has one, and the lanes for each thread.
    let start = needs.strip_suffix(&[0x91, 0x92, 0, 0, 1]).unwrap();
    let is_hit = |param, offset, lanes| {
        cache_entry::TARGET.run(&[start, &[0x91, 0x92, param, offset, lanes], &object].concat())
    };
    assert!(is_hit(0, 0, 1));
    assert!(!is_hit(0, 0, 0) && !is_hit(0, 0, 3) && !is_hit(1, 0, 1) && !is_hit(0, 1, 1));
}

#[test]
fn the_final_link_writes_no_more_than_its_input_warrants() {
    let (_, mut object) = entry();
    let table = usize::from_le_bytes(*object[SECTION_TABLE..].first_chunk().unwrap());
    let text = table + 64 * TEXT;

    let mut shared = object.clone();
    put(
        &mut shared,
        text + 24,
        &[0, object.len()].map(usize::to_le_bytes).concat(),
    );
    assert!(link_error(&repeat_section(shared, TEXT, 1000)).contains("overlap"));

    put(
        &mut object,
        text + SECTION_ALIGNMENT,
        &(1_u64 << 20).to_le_bytes(),
    );
    assert!(link_error(&repeat_section(object, TEXT, 20)).contains("alignments"));
}

#[test]
fn metadata_nests_only_a_few_levels() {
    let error = llvm_zluda::kernel_resources(&with_deep_metadata(entry().1)).unwrap_err();
    assert!(error.to_string().contains("depth limit"), "{error}");
    let image = (code_object::TARGET.seeds)().remove(0);
    assert!(load_error(&with_deep_metadata(image)).contains("depth limit"));
}

#[test]
fn the_loader_allocates_no_more_than_its_limit() {
    let image = (code_object::TARGET.seeds)().remove(0);
    for (size, reason) in [
        (1_u64 << 31, "limit of 134217728 bytes"),
        (1, "larger in the file"),
    ] {
        let mut image = image.clone();
        put(
            &mut image,
            FIRST_SEGMENT + SEGMENT_SIZE_IN_MEMORY,
            &size.to_le_bytes(),
        );
        assert!(load_error(&image).contains(reason), "{size}");
    }

    let mut image = image;
    let table = usize::from_le_bytes(*image[SECTION_TABLE..].first_chunk().unwrap());
    put(
        &mut image,
        table + 64 * TEXT + 24,
        &[0, table].map(usize::to_le_bytes).concat(),
    );
    assert!(load_error(&repeat_section(image, TEXT, 1000)).contains("overlap"));
}
