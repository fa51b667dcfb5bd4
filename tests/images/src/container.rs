//! Writes containers as nvcc does.

use crate::put;

pub const PTX: u16 = 1;
pub const CUBIN: u16 = 2;
pub const LINK_TIME_IR: u16 = 8;

pub const LZ4: u64 = 0x2000;
pub const ZSTD: u64 = 0x8000;
pub const ARCHITECTURE_SPECIFIC: u64 = 0x10_0000;
pub const FAMILY_SPECIFIC: u64 = 0x20_0000;
const LINUX_64_BIT: u64 = 0x11;

pub const SOURCE_NAME: &str = "unit.cu";

pub fn entry(kind: u16, architecture: u32, flags: u64, text: &str) -> Vec<u8> {
    binary_entry(kind, architecture, flags, [text.as_bytes(), b"\0"].concat())
}

pub fn binary_entry(kind: u16, architecture: u32, flags: u64, plain: Vec<u8>) -> Vec<u8> {
    let compressed = match flags & (LZ4 | ZSTD) {
        LZ4 => Some(lz4_flex::block::compress(&plain)),
        ZSTD => Some(zstd::bulk::compress(&plain, 3).unwrap()),
        _ => None,
    };
    stored_entry(
        kind,
        architecture,
        flags,
        compressed.as_ref().unwrap_or(&plain),
        plain.len(),
    )
}

/// With `payload` as it is given. If the flags call it compressed, it claims to hold `size` bytes.
pub fn stored_entry(
    kind: u16,
    architecture: u32,
    flags: u64,
    payload: &[u8],
    size: usize,
) -> Vec<u8> {
    let stored_size = payload.len().next_multiple_of(8);

    let mut entry = vec![0; 80 + stored_size];
    put(&mut entry, 0, &kind.to_le_bytes());
    put(&mut entry, 2, &0x0101_u16.to_le_bytes());
    put(&mut entry, 4, &80_u32.to_le_bytes());
    put(&mut entry, 8, &stored_size.to_le_bytes());
    put(&mut entry, 28, &architecture.to_le_bytes());
    put(&mut entry, 32, &64_u32.to_le_bytes());
    put(&mut entry, 36, &(SOURCE_NAME.len() as u32).to_le_bytes());
    put(&mut entry, 40, &(flags | LINUX_64_BIT).to_le_bytes());
    if flags & (LZ4 | ZSTD) != 0 {
        put(&mut entry, 16, &(payload.len() as u32).to_le_bytes());
        put(&mut entry, 56, &size.to_le_bytes());
    }
    put(&mut entry, 64, SOURCE_NAME.as_bytes());
    put(&mut entry, 80, payload);
    entry
}

/// A sound entry of a few kilobytes that expands to this many mebibytes of spaces.
pub fn bomb(kind: u16, mebibytes: usize) -> Vec<u8> {
    bomb_of(b' ', kind, mebibytes)
}

pub fn bomb_of(byte: u8, kind: u16, mebibytes: usize) -> Vec<u8> {
    let frame = zstd::bulk::compress(&vec![byte; 1 << 20], 1).unwrap();
    stored_entry(kind, 80, ZSTD, &frame.repeat(mebibytes), mebibytes << 20)
}

pub fn container(entries: &[Vec<u8>]) -> Vec<u8> {
    let entries = entries.concat();
    let header = [0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0];
    [&header[..], &entries.len().to_le_bytes(), &entries].concat()
}

pub fn with_ptx(text: &str) -> Vec<u8> {
    container(&[entry(CUBIN, 80, 0, "SASS"), entry(PTX, 80, ZSTD, text)])
}

pub fn without_ptx() -> Vec<u8> {
    container(&[entry(CUBIN, 80, 0, "SASS")])
}
