//! Memory accesses and their ordering.

use smallvec::smallvec;
use strum::{Display, EnumString};

use super::{Signature, Types};
use crate::ir::{Space, Type};

/// A load or store of `count` adjacent values, aligned to their whole size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub ty: Type,
    pub count: u8,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Weak,
    Volatile,
    Atomic(Order, Scope),
}

impl Access {
    pub const fn weak(space: Space, ty: Type) -> Self {
        Self {
            space,
            ty,
            count: 1,
            strength: Strength::Weak,
        }
    }

    pub fn bytes(self) -> u32 {
        self.ty.bytes() * u32::from(self.count)
    }

    fn values(self) -> Types {
        smallvec![self.ty; self.count.into()]
    }

    pub(super) fn load_signature(self) -> Signature {
        Signature::new(&self.values(), &[Type::Pointer(self.space)])
    }

    pub(super) fn store_signature(self) -> Signature {
        let mut operands = self.values();
        operands.insert(0, Type::Pointer(self.space));
        Signature::new(&[], &operands)
    }
}

/// An indivisible update that gives the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub op: AtomicOp,
    pub space: Space,
    pub ty: Type,
    /// Whether it updates two 16-bit values, which share a register.
    pub paired: bool,
    pub order: Order,
    pub scope: Scope,
    /// Whether the hardware's own instruction is known to reach the memory, and to give PTX's result.
    pub is_native: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOp {
    And,
    Or,
    Xor,
    Cas,
    Exch,
    Add,
    Inc,
    Dec,
    Min,
    Max,
}

impl Atomic {
    /// An integer addition that is atomic within the block.
    pub const fn add_in_block(space: Space, ty: Type, order: Order) -> Self {
        Self {
            op: AtomicOp::Add,
            space,
            ty,
            paired: false,
            order,
            scope: Scope::Cta,
            is_native: false,
        }
    }

    pub(super) fn signature(self) -> Signature {
        let address = Type::Pointer(self.space);
        let ty = if self.paired { Type::B32 } else { self.ty };
        match self.op {
            AtomicOp::Cas => Signature::new(&[ty], &[address, ty, ty]),
            _ => Signature::new(&[ty], &[address, ty]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    /// Sequentially consistent.
    Sc,
}

impl Order {
    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::Sc)
    }

    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::Sc)
    }
}

/// The threads that an ordering holds among.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// A cluster is one block, as no launch can ask for more.
    #[strum(to_string = "cta", serialize = "cluster")]
    Cta,
    Gpu,
    Sys,
}
