//! A fat binary's container: a header, then entries that each hold the code in one form.
//!
//! NVIDIA does not document the format. The offsets here are those of nvcc's output.

use std::{borrow::Cow, fmt::Display};

use super::{
    Architecture, Code, ImageError, Portability, PtxUnit, WithoutPtx,
    bytes::{Fields, without_final_nuls},
    compression::Compression,
    cubin, head, limits, magic,
};

/// Offsets in a container's header.
mod header {
    pub(super) const VERSION: u64 = 4;
    pub(super) const HEADER_SIZE: u64 = 6;
    pub(super) const ENTRIES_SIZE: u64 = 8;
}

/// Offsets in an entry's header.
mod entry {
    pub(super) const KIND: u64 = 0;
    pub(super) const HEADER_SIZE: u64 = 4;
    /// With the padding.
    pub(super) const STORED_SIZE: u64 = 8;
    pub(super) const COMPRESSED_SIZE: u64 = 16;
    pub(super) const ARCHITECTURE: u64 = 28;
    pub(super) const NAME_OFFSET: u64 = 32;
    pub(super) const NAME_LENGTH: u64 = 36;
    pub(super) const FLAGS: u64 = 40;
    pub(super) const DECOMPRESSED_SIZE: u64 = 56;
}

mod kind {
    pub(super) const PTX: u16 = 1;
    pub(super) const CUBIN: u16 = 2;
    pub(super) const LINK_TIME_IR: u16 = 8;
}

mod flag {
    pub(super) const LZ4: u64 = 0x2000;
    pub(super) const ZSTD: u64 = 0x8000;
    pub(super) const ARCHITECTURE_SPECIFIC: u64 = 0x10_0000;
    pub(super) const FAMILY_SPECIFIC: u64 = 0x20_0000;
}

pub(super) const MIN_HEADER_BYTES: usize = 16;
const MIN_ENTRY_HEADER_BYTES: u32 = 64;

#[derive(Debug, Clone, Copy)]
pub(super) struct Container<'a> {
    entries: &'a [u8],
    /// With the header.
    pub(super) size: usize,
    /// The name of the archive member that it is in.
    pub(super) member: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    /// The container that `bytes` begin with.
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let size = Self::size_from_header(bytes)?;
        let fields = Fields::new(bytes, "the container");
        let start = fields.u16(header::HEADER_SIZE)?.into();
        let entries = fields.slice(start, fields.u64(header::ENTRIES_SIZE)?)?;
        Ok(Self {
            entries,
            size,
            member: None,
        })
    }

    /// Needs only the first [`MIN_HEADER_BYTES`].
    pub(super) fn size_from_header(bytes: &[u8]) -> Result<usize, ImageError> {
        if !bytes.starts_with(&magic::CONTAINER) {
            return Err(ImageError::malformed("a container's mark is missing"));
        }
        let fields = Fields::new(bytes, "the container");
        let version = fields.u16(header::VERSION)?;
        if version != 1 {
            return Err(implausible("container version", version));
        }
        let header_size = fields.u16(header::HEADER_SIZE)?;
        if usize::from(header_size) < MIN_HEADER_BYTES {
            return Err(implausible("container header size", header_size));
        }
        let entries_size = fields.u64(header::ENTRIES_SIZE)?;
        let size = entries_size.saturating_add(header_size.into());
        Ok(limits::within(limits::STORED, size)?)
    }

    /// One unit, unless the PTX comes from a cubin that was linked from several.
    pub(super) fn best_ptx(&self) -> Result<Vec<PtxUnit<'a>>, ImageError> {
        let entries = self.entries()?;
        let no_ptx = |functions| {
            ImageError::NoPtx(WithoutPtx {
                contents: entries.iter().map(|it| it.code).collect(),
                functions,
                is_bare_cubin: false,
            })
        };
        let best = best_source(&entries).ok_or_else(|| no_ptx(Vec::new()))?;
        if let Code::Cubin(_) = best.code {
            let units = best.contents().and_then(|bytes| cubin::ptx(&bytes));
            return units.map_err(|error| match error {
                ImageError::NoPtx(cubin) => no_ptx(cubin.functions),
                ImageError::PastLimit(_) => error,
                _ => no_ptx(Vec::new()),
            });
        }
        let member = self.member.map(|name| String::from_utf8_lossy(name).into());
        Ok(vec![PtxUnit {
            name: (best.name()?.or(member)).map(|file| format!("<ptx of {file}>")),
            text: best.text()?,
        }])
    }

    /// The size of the entry that [`Self::best_ptx`] reads, or 0 if it would read none.
    pub(super) fn expanded_size(&self) -> u64 {
        let entries = self.entries().unwrap_or_default();
        best_source(&entries).map_or(0, |entry| entry.size)
    }

    /// Whether it has PTX outside its cubins.
    pub(super) fn has_ptx_entry(&self) -> bool {
        let is_ptx = |entry: &Entry| matches!(entry.code, Code::Ptx(_));
        self.entries().is_ok_and(|it| it.iter().any(is_ptx))
    }

    /// The best cubin, if it fits in `room`, from which its size is taken.
    pub(super) fn best_cubin(&self, room: &mut u64) -> Option<Cow<'a, [u8]>> {
        let entries = self.entries().ok()?;
        let cubin = best_cubin(&entries)?;
        *room = room.checked_sub(cubin.size)?;
        cubin.contents().ok()
    }

    fn entries(&self) -> Result<Vec<Entry<'a>>, ImageError> {
        let mut entries = Vec::new();
        let mut rest = self.entries;
        while !rest.is_empty() {
            let (entry, size) = Entry::parse(rest)?;
            entries.push(entry);
            rest = &rest[size..];
        }
        Ok(entries)
    }
}

/// The best PTX, or else the cubin that may carry some.
fn best_source<'e, 'a>(entries: &'e [Entry<'a>]) -> Option<&'e Entry<'a>> {
    let texts = entries.iter().filter_map(|entry| match entry.code {
        Code::Ptx(architecture) => Some((entry, architecture)),
        _ => None,
    });
    preferred(texts).or_else(|| best_cubin(entries))
}

fn best_cubin<'e, 'a>(entries: &'e [Entry<'a>]) -> Option<&'e Entry<'a>> {
    preferred(entries.iter().filter_map(|entry| match entry.code {
        Code::Cubin(architecture) => Some((entry, architecture)),
        _ => None,
    }))
}

fn preferred<T>(choices: impl Iterator<Item = (T, Architecture)>) -> Option<T> {
    let best = choices.min_by_key(|(_, architecture)| architecture.preference());
    best.map(|(choice, _)| choice)
}

struct Entry<'a> {
    code: Code,
    /// Of its contents once they are decompressed, as its header has it.
    size: u64,
    header: Fields<'a>,
    payload: &'a [u8],
}

impl<'a> Entry<'a> {
    /// The entry that `bytes` begin with, and its size.
    fn parse(bytes: &'a [u8]) -> Result<(Self, usize), ImageError> {
        let fields = Fields::new(bytes, "an entry");
        let header_size = fields.u32(entry::HEADER_SIZE)?;
        if header_size < MIN_ENTRY_HEADER_BYTES {
            return Err(implausible("entry header size", header_size));
        }
        let header = fields.slice(0, header_size.into())?;
        let payload = fields.slice(header_size.into(), fields.u64(entry::STORED_SIZE)?)?;

        let flags = fields.u64(entry::FLAGS)?;
        let architecture = Architecture {
            number: fields.u32(entry::ARCHITECTURE)?,
            portability: match flags {
                _ if flags & flag::ARCHITECTURE_SPECIFIC != 0 => Portability::Exact,
                _ if flags & flag::FAMILY_SPECIFIC != 0 => Portability::Family,
                _ => Portability::Forward,
            },
        };
        let code = match fields.u16(entry::KIND)? {
            kind::PTX => Code::Ptx(architecture),
            kind::CUBIN => Code::Cubin(architecture),
            kind::LINK_TIME_IR => Code::LinkTimeIr(architecture),
            kind => Code::Unknown { kind },
        };
        let entry = Self {
            code,
            size: match flags & (flag::LZ4 | flag::ZSTD) {
                0 => payload.len() as u64,
                _ => fields.u64(entry::DECOMPRESSED_SIZE)?,
            },
            header: Fields::new(header, "an entry's header"),
            payload,
        };
        Ok((entry, header.len() + payload.len()))
    }

    fn name(&self) -> Result<Option<String>, ImageError> {
        let offset = self.header.u32(entry::NAME_OFFSET)?;
        let length = self.header.u32(entry::NAME_LENGTH)?;
        if offset == 0 || length == 0 {
            return Ok(None);
        }
        let name = without_final_nuls(self.header.slice(offset.into(), length.into())?);
        Ok(Some(String::from_utf8_lossy(name).into_owned()))
    }

    fn text(&self) -> Result<Cow<'a, [u8]>, ImageError> {
        Ok(match self.contents()? {
            Cow::Borrowed(text) => without_final_nuls(text).into(),
            Cow::Owned(mut text) => {
                text.truncate(without_final_nuls(&text).len());
                text.into()
            }
        })
    }

    fn contents(&self) -> Result<Cow<'a, [u8]>, ImageError> {
        let compression = match self.header.u64(entry::FLAGS)? & (flag::LZ4 | flag::ZSTD) {
            0 => return Ok(self.payload.into()),
            flag::LZ4 => Compression::Lz4,
            flag::ZSTD => Compression::Zstd,
            both => return Err(implausible("compression flags", format!("{both:#x}"))),
        };
        // The decoders would take the padding for more data.
        let compressed_size = self.header.u32(entry::COMPRESSED_SIZE)?;
        let compressed = Fields::new(self.payload, "a payload").slice(0, compressed_size.into())?;
        let size = limits::within(limits::EXPANDED, self.size)?;
        let damaged = |reason| ImageError::malformed(format!("damaged {}: {reason}", self.code));
        let is_sound = match self.code {
            Code::Ptx(_) => head::may_be_ptx,
            _ => cubin::is_cubin,
        };
        if self.size > head::LARGE_BYTES
            && compression
                .head(compressed, head::HEAD_BYTES)
                .is_some_and(|it| !is_sound(&it))
        {
            return Err(damaged("it begins as something else".into()));
        }
        Ok(compression
            .expand(compressed, size)
            .map_err(damaged)?
            .into())
    }
}

fn implausible(field: &str, value: impl Display) -> ImageError {
    ImageError::malformed(format!("unexpected {field}: {value}"))
}
