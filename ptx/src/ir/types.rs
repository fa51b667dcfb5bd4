//! Scalar types and state spaces.

use strum::{Display, EnumString};
use zluda_target::probe::Memory;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    BF16,
    F32,
    F64,
    #[strum(to_string = "ptr.{0}")]
    Pointer(Space),
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::B8 | Self::U8 | Self::S8 => 8,
            Self::B16 | Self::U16 | Self::S16 | Self::F16 | Self::BF16 => 16,
            Self::B32 | Self::U32 | Self::S32 | Self::F32 => 32,
            Self::B64 | Self::U64 | Self::S64 | Self::F64 => 64,
            Self::B128 => 128,
            Self::Pointer(space) => space.address_bits(),
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// The bits of the number 1.
    pub const fn one(self) -> u64 {
        match self {
            Self::F16 => 0x3c00,
            Self::BF16 => 0x3f80,
            Self::F32 => 1f32.to_bits() as u64,
            Self::F64 => 1f64.to_bits(),
            _ => 1,
        }
    }

    /// The untyped bit string of a width.
    pub const fn with_bits(bits: u32) -> Option<Self> {
        Some(match bits {
            8 => Self::B8,
            16 => Self::B16,
            32 => Self::B32,
            64 => Self::B64,
            128 => Self::B128,
            _ => return None,
        })
    }

    /// The integer of twice the width and the same signedness.
    pub const fn doubled(self) -> Self {
        match self {
            Self::U16 => Self::U32,
            Self::U32 => Self::U64,
            Self::S16 => Self::S32,
            Self::S32 => Self::S64,
            _ => Self::B128,
        }
    }

    /// Whether the address of a symbol in `space` can stand where this type is read.
    pub fn holds_address_in(self, space: Space) -> bool {
        match self {
            Self::Pointer(wanted) => wanted == space || wanted == Space::Generic,
            _ => !self.is_float() && self.bits() >= space.address_bits(),
        }
    }

    /// Whether a register of this type can stand where a `wanted` is read or written.
    pub const fn serves_as(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Pointer(held), Self::Pointer(wanted)) => held as u8 == wanted as u8,
            (integer, Self::Pointer(space)) => match integer.bits() {
                64 => true,
                16 | 32 => space.address_bits() == 32,
                _ => false,
            },
            (Self::Pointer(_), _) => false,
            _ => self.bits() == wanted.bits(),
        }
    }
}

/// Where an address points. A function's `.param` variables are [`Space::Local`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Space {
    #[default]
    Generic,
    Global,
    Const,
    Local,
    Shared,
    /// The parameters of the running kernel.
    KernelParam,
}

impl Space {
    /// What a probe calls it. A kernel's parameters are not probed.
    pub const fn memory(self) -> Option<Memory> {
        match self {
            Self::Generic => Some(Memory::Flat),
            Self::Global | Self::Const => Some(Memory::Global),
            Self::Local => Some(Memory::Scratch),
            Self::Shared => Some(Memory::Lds),
            Self::KernelParam => None,
        }
    }

    pub const fn address_bits(self) -> u32 {
        match self {
            Self::Local | Self::Shared => 32,
            Self::Generic | Self::Global | Self::Const | Self::KernelParam => 64,
        }
    }
}

/// The size and alignment of an object in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}
