//! What a fault report and the sanitizer say about a program.
//!
//! The driver makes [`Finding`]s, prints them and adds them to a [`journal`]. `zluda_with` folds the
//! journal of all processes into a [`Summary`]. These types are the JSON format, which
//! `docs/sanitizer.md` describes: a change that is no addition needs a new [`Summary::VERSION`].
//!
//! [`Printable`] escapes the names in them, and whatever else our commands quote from a file.

#![forbid(unsafe_code)]

pub mod journal;
mod printable;
mod text;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub use printable::Printable;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub version: u32,
    /// How many processes started the driver, and how many kernels they loaded.
    pub processes: u64,
    pub kernels: u64,
    pub findings: Vec<Finding>,
}

impl Summary {
    pub const VERSION: u32 = 1;
}

/// One problem at one place in the program. All but `count` describes its first occurrence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub count: u64,
    pub message: String,
    pub kernel: Option<Kernel>,
    pub block: Option<[u32; 3]>,
    pub access: Option<Extent>,
    /// What the access was meant for, or else the nearest allocation.
    pub object: Option<Extent>,
    /// The one at fault, and then those that explain it.
    pub events: Vec<Event>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    Unwritten,
    Race,
    Barrier,
    Leak,
    /// Any other reason for which the software GPU ended a kernel.
    Fault,
}

impl Kind {
    pub const NAMES: &[&str] = Self::VARIANTS;
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// Demangled.
    pub name: String,
    pub symbol: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub space: Space,
    #[serde(with = "hexadecimal")]
    pub address: u64,
    pub bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Space {
    Global,
    Shared,
    Local,
}

/// Something that a thread of a kernel, or the host, did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub action: Action,
    pub thread: Option<[u32; 3]>,
    pub ptx: Option<Ptx>,
    /// The innermost first.
    pub stack: Vec<Frame>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Read,
    Write,
    Atomic,
    Wait,
    Instruction,
    Allocation,
    Free,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ptx {
    pub unit: String,
    pub line: usize,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// Known only on the host.
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

/// Many readers of JSON round a number of 64 bits.
mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{number:#x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        let text = String::deserialize(deserializer)?;
        u64::from_str_radix(text.trim_start_matches("0x"), 16).map_err(Error::custom)
    }
}
