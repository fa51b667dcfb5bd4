//! Module images, built here from the description of their formats.

mod builder;
mod formats;
mod host_files;

use zluda_jit::image::Image;

/// The PTX of each unit.
fn texts(image: &Image) -> Vec<String> {
    let units = image.ptx().unwrap().into_iter();
    units
        .map(|unit| String::from_utf8(unit.text.into_owned()).unwrap())
        .collect()
}
