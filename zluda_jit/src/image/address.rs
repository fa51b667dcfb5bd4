//! Images as the driver API passes them: an address, and no length.

use std::{
    ffi::{CStr, c_void},
    slice,
};

use super::{
    Contents, Image, ImageError,
    container::{self, Container},
    cubin::{self, ELF_HEADER_BYTES},
    limits, linked, magic,
};

#[repr(C)]
pub(super) struct Wrapper {
    magic: [u8; 4],
    pub(super) version: u32,
    pub(super) container: *const u8,
    /// In version 2, the containers of the translation units, up to a null pointer.
    units: *const *const u8,
}

impl Wrapper {
    /// One translation unit, in `container`.
    const WHOLE: u32 = 1;
    /// The output of a device link. `container` holds only machine code; the PTX is in `units`.
    pub(super) const LINKED: u32 = 2;
}

impl<'a> Image<'a> {
    /// # Safety
    ///
    /// `address` is null, or points to a wrapper, a container, an ELF file or a C string. All of
    /// that, and all that a wrapper points to, stays readable and unchanged for `'a`.
    pub unsafe fn from_address(address: *const c_void) -> Self {
        if address.is_null() {
            return Self::new(Err(ImageError::NotAModule("a null pointer")));
        }
        let address = address.cast::<u8>();
        // SAFETY: the first bytes tell which of the caller's promises holds, and each arm reads
        // only what that format has.
        unsafe {
            match first_bytes(address) {
                magic::WRAPPER => Self::new(units_of_wrapper(address).map(Contents::Units)),
                magic::CONTAINER => {
                    Self::new(container_at(address).map(|unit| Contents::Units(vec![unit])))
                }
                magic::ELF => {
                    elf_at(address).map_or_else(|it| Self::new(Err(it)), Self::from_bytes)
                }
                _ => Self::from_bytes(CStr::from_ptr(address.cast()).to_bytes()),
            }
        }
    }
}

/// Stops at a NUL, which no magic number holds, so as not to read past a short text.
///
/// # Safety
///
/// `address` points to four bytes or to a C string.
unsafe fn first_bytes(address: *const u8) -> [u8; 4] {
    let mut bytes = [0; 4];
    for (index, byte) in bytes.iter_mut().enumerate() {
        // SAFETY: no byte before this one was NUL.
        *byte = unsafe { address.add(index).read() };
        if *byte == 0 {
            break;
        }
    }
    bytes
}

/// The whole of a file that can hold PTX, and only the header of any other.
///
/// # Safety
///
/// `address` points to an ELF file that lives for `'a`.
unsafe fn elf_at<'a>(address: *const u8) -> Result<&'a [u8], ImageError> {
    // SAFETY: each length is one that the headers read before it promise.
    let prefix = |length| unsafe { slice::from_raw_parts(address, length) };
    let header = prefix(ELF_HEADER_BYTES);
    Ok(if linked::is_linked(header) {
        prefix(linked::size_from_header(prefix(linked::HEADER_BYTES))?)
    } else if cubin::is_cubin(header) {
        prefix(cubin::size(prefix)?)
    } else {
        header
    })
}

/// # Safety
///
/// `address` points to a wrapper whose containers live for `'a`.
unsafe fn units_of_wrapper<'a>(address: *const u8) -> Result<Vec<Container<'a>>, ImageError> {
    // SAFETY: the caller's promise.
    let wrapper = unsafe { address.cast::<Wrapper>().read_unaligned() };
    let containers: Vec<_> = match wrapper.version {
        Wrapper::LINKED if !wrapper.units.is_null() => (0..)
            // SAFETY: the array goes on until a null pointer, and we stop there.
            .map(|index| unsafe { wrapper.units.add(index).read_unaligned() })
            .take_while(|container| !container.is_null())
            .take(limits::UNITS.most as usize + 1)
            .collect(),
        Wrapper::WHOLE | Wrapper::LINKED => vec![wrapper.container],
        other => {
            return Err(ImageError::malformed(format!(
                "unexpected wrapper version: {other}"
            )));
        }
    };
    limits::UNITS.check(containers.len() as u64)?;
    // SAFETY: the caller's promise.
    let read = |container| unsafe { container_at(container) };
    containers.into_iter().map(read).collect()
}

/// # Safety
///
/// `address` is null, or points to a container that lives for `'a`.
unsafe fn container_at<'a>(address: *const u8) -> Result<Container<'a>, ImageError> {
    if address.is_null() {
        return Err(ImageError::malformed("the wrapper points to nothing"));
    }
    // SAFETY: a container has at least this header.
    let header = unsafe { slice::from_raw_parts(address, container::MIN_HEADER_BYTES) };
    let size = Container::size_from_header(header)?;
    // SAFETY: its header gives the container's size.
    Container::parse(unsafe { slice::from_raw_parts(address, size) })
}
