//! The linker's output, with its checksums made right so that the fields behind them are read.

use zluda_images::put;
use zluda_jit::{Image, Linker, Module};

use super::image;
use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

/// From `docs/linking.md`.
const MARK: usize = 48;
const FILE_SIZE: usize = 72;
const BODY_CHECKSUM: usize = 80;
const HEADER_CHECKSUM: usize = 84;
const BODY: usize = 88;

fn check(input: &[u8]) -> bool {
    let Some(file) = sealed(input) else {
        image::check(&Image::from_bytes(input));
        return false;
    };
    let image = Image::from_bytes(&file);
    let Some(units) = image::check(&image) else {
        return false;
    };
    assert!(
        input == file || Image::from_bytes(input).ptx().is_err(),
        "a wrong checksum was not noticed"
    );
    // SAFETY: the file was read from the slice, so its size is true.
    assert_eq!(unsafe { image::ptx_at_address(&file) }, units);

    let loaded = Module::load(&image);
    let mut linker = Linker::default();
    if let Ok(again) = linker
        .add_image(&image, "input")
        .and_then(|()| linker.complete())
    {
        loaded.expect("what can be linked can be loaded");
        assert_eq!(Image::from_bytes(&again.image).ptx(), Ok(units));
    }
    true
}

/// None if it does not even claim to be the linker's output.
fn sealed(input: &[u8]) -> Option<Vec<u8>> {
    (input.len() >= BODY && input.starts_with(b"\x7fELF") && input[MARK..].starts_with(b"ZLNK"))
        .then_some(())?;
    let mut file = input.to_vec();
    let size = usize::from_le_bytes(*file[FILE_SIZE..].first_chunk()?);
    let checksum = crc32fast::hash(file.get(BODY..size).unwrap_or_default());
    put(&mut file, BODY_CHECKSUM, &checksum.to_le_bytes());
    let checksum = crc32fast::hash(&file[..HEADER_CHECKSUM]);
    put(&mut file, HEADER_CHECKSUM, &checksum.to_le_bytes());
    Some(file)
}

fn seeds() -> Vec<Vec<u8>> {
    let link = |units: &[String]| {
        let mut linker = Linker::default();
        for unit in units {
            linker.add_file(unit.as_bytes(), "unit.ptx").unwrap();
        }
        linker.complete().unwrap().image
    };
    let units = samples::linkable();
    vec![link(&[]), link(&units[1..]), link(&units)]
}
