//! An entry's file: a mark, the format's version, the key, a checksum, and then the contents.

use xxhash_rust::xxh3::xxh3_128;

use super::Key;

const MARK: &[u8; 4] = b"ZKRN";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 40;
/// Far above any real kernel. A file is read whole before its checksum can be judged.
pub const MAX_BYTES: u64 = 128 << 20;

pub fn pack(key: Key, contents: &[u8]) -> Vec<u8> {
    [&header(key, contents), contents].concat()
}

/// The contents, if `file` is exactly what [`pack`] makes for this key.
pub fn unpack(key: Key, mut file: Vec<u8>) -> Option<Vec<u8>> {
    let (found, contents) = file.split_at_checked(HEADER_BYTES)?;
    (found == header(key, contents)).then(|| {
        file.drain(..HEADER_BYTES);
        file
    })
}

fn header(key: Key, contents: &[u8]) -> Vec<u8> {
    let checksum = xxh3_128(contents).to_le_bytes();
    [
        &MARK[..],
        &VERSION.to_le_bytes(),
        &key.to_bytes(),
        &checksum,
    ]
    .concat()
}
