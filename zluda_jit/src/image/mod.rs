//! What programs hand to the driver as a module, and the PTX inside it.
//!
//! An image is PTX text, a cubin (NVIDIA's machine code), a *container* that holds one translation
//! unit in several such forms, or a *wrapper* that points to one container or more. The last two
//! are what nvcc calls a fat binary. Our linker's output is an image too.

mod address;
mod bytes;
mod code;
mod compression;
mod container;
mod cubin;
mod error;
pub(crate) mod head;
mod host;
mod inventory;
pub mod limits;
pub(crate) mod linked;
mod machine_code;

use std::borrow::Cow;

pub use code::{Architecture, Code, Portability};
pub use error::{ImageError, WithoutPtx};
pub(crate) use host::is_archive;
pub use host::{FoundImage, find_images, find_linker_images};

use container::Container;

/// The first four bytes of each format. Whatever begins otherwise is taken for text.
mod magic {
    pub(super) const WRAPPER: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();
    pub(super) const CONTAINER: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();
    pub(super) const OBSOLETE_CONTAINER: [u8; 4] = 0x1ee5_5a01_u32.to_le_bytes();
    pub(super) const ELF: [u8; 4] = *b"\x7fELF";
    pub(super) const ARCHIVE: [u8; 4] = *b"!<ar";
}

/// A module image. Making one reads only its outer headers; [`Image::ptx`] reports its faults.
#[derive(Debug, Clone)]
pub struct Image<'a>(Contents<'a>);

#[derive(Debug, Clone)]
enum Contents<'a> {
    Text(&'a [u8]),
    Units(Vec<Container<'a>>),
    Cubin(&'a [u8]),
    Linked(&'a [u8]),
    Unusable(ImageError),
}

/// The PTX of one translation unit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PtxUnit<'a> {
    /// What messages call it, if the image tells where it came from.
    pub name: Option<String>,
    /// Without the NULs that end it.
    pub text: Cow<'a, [u8]>,
}

impl<'a> Image<'a> {
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::new(match bytes.first_chunk().copied() {
            Some(magic::CONTAINER) => Container::parse(bytes).map(|it| Contents::Units(vec![it])),
            Some(magic::ELF) if linked::is_linked(bytes) => Ok(Contents::Linked(bytes)),
            Some(magic::ELF) if cubin::is_cubin(bytes) => Ok(Contents::Cubin(bytes)),
            Some(magic::ELF) => Err(ImageError::NotAModule("an ELF file of another kind")),
            Some(magic::WRAPPER) => Err(ImageError::NotAModule("a wrapper without its program")),
            Some(magic::ARCHIVE) => Err(ImageError::NotAModule("an archive")),
            Some(magic::OBSOLETE_CONTAINER) => {
                Err(ImageError::NotAModule("a fat binary of an obsolete kind"))
            }
            _ => Ok(Contents::Text(bytes)),
        })
    }

    /// Takes `text` for PTX, whatever it begins with.
    pub fn from_text(text: &'a [u8]) -> Self {
        Self(Contents::Text(text))
    }

    fn new(contents: Result<Contents<'a>, ImageError>) -> Self {
        Self(contents.unwrap_or_else(Contents::Unusable))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.0, Contents::Text(_))
    }

    /// What messages call the PTX in a file of this name. Only text has the file's own line numbers.
    pub fn ptx_name(&self, name: &str) -> String {
        match self.is_text() {
            true => name.to_owned(),
            false => format!("<ptx of {name}>"),
        }
    }

    /// An image for each of a fat binary's containers, so that each can be read or fail alone.
    pub(crate) fn split(self) -> Vec<Self> {
        match self.0 {
            Contents::Units(units) => {
                let alone = |unit| Self(Contents::Units(vec![unit]));
                units.into_iter().map(alone).collect()
            }
            whole => vec![Self(whole)],
        }
    }

    /// How many bytes [`Image::ptx`] would take from a fat binary, by its headers.
    pub(crate) fn expanded_size(&self) -> u64 {
        let Contents::Units(units) = &self.0 else {
            return 0;
        };
        limits::total(units.iter().map(Container::expanded_size))
    }

    /// The best PTX of each translation unit, decompressed.
    ///
    /// Separate compilation gives several units, which refer to one another. A device link that
    /// had nothing to link gives none.
    pub fn ptx(&self) -> Result<Vec<PtxUnit<'a>>, ImageError> {
        match &self.0 {
            Contents::Text(text) => Ok(vec![PtxUnit {
                name: None,
                text: bytes::without_final_nuls(text).into(),
            }]),
            Contents::Units(units) => {
                limits::EXPANDED.check(self.expanded_size())?;
                let mut all = Vec::new();
                for container in units {
                    all.extend(container.best_ptx()?);
                    limits::UNITS.check(all.len() as u64)?;
                }
                Ok(all)
            }
            Contents::Cubin(bytes) => cubin::ptx(bytes),
            Contents::Linked(bytes) => linked::read(bytes),
            Contents::Unusable(error) => Err(error.clone()),
        }
    }
}
