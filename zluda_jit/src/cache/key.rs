//! What names an entry: a hash of all that its contents depend on.

use std::fmt;

use xxhash_rust::xxh3::Xxh3;

/// A hash of the compiler's sources, which `build.rs` makes.
const BUILD: &str = env!("COMPILER_BUILD");

/// The hash is not cryptographic: whoever can choose the PTX already runs code as this user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(u128);

impl Key {
    /// Depends on nothing but the parts.
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hash = Xxh3::new();
        for part in parts {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hash.digest128())
    }

    /// The key of what this build of the compiler makes of `self`. `product` must show every
    /// choice that has a say in it.
    pub fn compiled_to(self, product: impl fmt::Debug) -> Self {
        let recipe = format!("{BUILD} {} {product:?}", llvm_zluda::LLVM_VERSION);
        Self::of([&self.to_bytes(), recipe.as_bytes()])
    }

    pub fn low_bits(self) -> u64 {
        self.0 as u64
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
