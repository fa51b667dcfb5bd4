//! Operations and their signatures. Unless a comment says more, each means what the PTX instruction
//! of its name means.

mod call;
mod float;
mod integer;
mod matrix;
mod memory;
mod thread;

pub use call::*;
pub use float::*;
pub use integer::*;
pub use matrix::*;
pub use memory::*;
pub use thread::*;

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};
use zluda_target::probe::Probe;

use super::{FunctionId, Prototype, Space, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Move(Type),
    /// Joins so many operands, the least significant first, into a value of the type.
    Pack(Type, u8),
    Unpack(Type, u8),
    /// The first operand if the third is set, else the second.
    Select(Type),
    Integer(IntegerOp, Type),
    Bits(BitOp, Type),
    Float(FloatOp, Type),
    Compare(Comparison, Type),
    Classify(FloatClass, Type),
    Convert(Conversion),
    Matrix(MatrixOp),

    CastPointer {
        from: Space,
        to: Space,
    },
    /// A pointer plus an integer of the same width.
    OffsetPointer(Space),
    /// Whether a generic pointer points into the space.
    PointsInto(Space),
    Load(Access),
    Store(Access),
    Atomic(Atomic),
    Fence(Order, Scope),

    Special(SpecialRegister),
    Warp(WarpOp),
    /// The lanes that execute this together. It waits for none.
    ActiveMask,
    /// Waits for all threads of the block that have not ended, and orders memory among them.
    Barrier,
    NamedBarrier(NamedBarrier),
    /// A note for the software GPU, with addresses in this space. One for an access takes the
    /// address, the start of its object, and the digest.
    Probe(Probe, Space),

    /// Starts the first block of a loop that is to stay rolled. It does nothing.
    NoUnroll,
    Call(Box<Call>),
    /// As a [`Call`] in PTX's form, with the function's address before the other operands.
    CallIndirect(Box<Prototype>),
    FunctionAddress(FunctionId, Type),
    Stack(StackOp),
    Library(Box<LibraryCall>),
    /// Stands for PTX that we cannot run, and holds the reason.
    Unsupported(Box<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: FunctionId,
    /// In PTX's form a call has no results. Its operands are the addresses of locals: first those
    /// that receive the return values, then those that hold the arguments.
    pub signature: Signature,
}

/// A call into the device library, `device/<file>.c`. Operands are the function's scalar arguments.
/// Several results come back as the elements of one vector. The function runs in its caller's
/// floating-point mode, so what it promises must hold with f32 subnormals flushed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LibraryCall {
    pub file: &'static str,
    pub function: Cow<'static, str>,
    pub signature: Signature,
}

pub type Types = SmallVec<[Type; 8]>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub results: Types,
    pub operands: Types,
}

impl Signature {
    pub fn new(results: &[Type], operands: &[Type]) -> Self {
        Self {
            results: Types::from_slice(results),
            operands: Types::from_slice(operands),
        }
    }

    /// One result and `arity` operands, all of one type.
    fn uniform(ty: Type, arity: usize) -> Self {
        Self {
            results: smallvec![ty],
            operands: smallvec![ty; arity],
        }
    }
}

impl Op {
    pub fn library(
        file: &'static str,
        function: impl Into<Cow<'static, str>>,
        signature: Signature,
    ) -> Self {
        let function = function.into();
        Self::Library(Box::new(LibraryCall {
            file,
            function,
            signature,
        }))
    }

    pub fn signature(&self) -> Signature {
        use Type::{Pointer, Pred, U32, U64};
        let parts = |whole: Type, count: u8| -> Types {
            let part = whole.bits().checked_div(count.into());
            smallvec![part.and_then(Type::with_bits).unwrap_or(Pred); count.into()]
        };
        match *self {
            Self::Move(ty) => Signature::uniform(ty, 1),
            Self::Pack(ty, count) => Signature::new(&[ty], &parts(ty, count)),
            Self::Unpack(ty, count) => Signature::new(&parts(ty, count), &[ty]),
            Self::Select(ty) => Signature::new(&[ty], &[ty, ty, Pred]),
            Self::Integer(op, ty) => op.signature(ty),
            Self::Bits(op, ty) => op.signature(ty),
            Self::Float(op, ty) => Signature::uniform(ty, op.arity()),
            Self::Compare(_, ty) => Signature::new(&[Pred], &[ty, ty]),
            Self::Classify(_, ty) => Signature::new(&[Pred], &[ty]),
            Self::Convert(Conversion { to, from, .. }) => Signature::new(&[to], &[from]),
            Self::Matrix(op) => op.signature(),
            Self::CastPointer { from, to } => Signature::new(&[Pointer(to)], &[Pointer(from)]),
            Self::OffsetPointer(space) => {
                let offset = if space.address_bits() == 32 { U32 } else { U64 };
                Signature::new(&[Pointer(space)], &[Pointer(space), offset])
            }
            Self::PointsInto(_) => Signature::new(&[Pred], &[Pointer(Space::Generic)]),
            Self::Load(access) => access.load_signature(),
            Self::Store(access) => access.store_signature(),
            Self::Atomic(atomic) => atomic.signature(),
            Self::Special(register) => Signature::new(&[register.ty()], &[]),
            Self::Warp(op) => op.signature(),
            Self::ActiveMask => Signature::new(&[U32], &[]),
            Self::NamedBarrier(barrier) => barrier.signature(),
            Self::Probe(probe, space) => match probe {
                Probe::Access(_) => Signature::new(&[], &[Pointer(space), Pointer(space), U32]),
                Probe::Acquire(_) => Signature::new(&[], &[Pointer(space)]),
                Probe::Fence => Signature::default(),
                Probe::Meet { .. } | Probe::Wait | Probe::Pass | Probe::EndUnless => {
                    Signature::new(&[], &[U32])
                }
                Probe::Arrive { .. } => Signature::new(&[], &[U32, U32]),
            },
            Self::Call(ref call) => call.signature.clone(),
            Self::CallIndirect(ref prototype) => prototype.indirect_signature(),
            Self::FunctionAddress(_, ty) => Signature::new(&[ty], &[]),
            Self::Stack(op) => op.signature(),
            Self::Library(ref call) => call.signature.clone(),
            Self::Fence(..) | Self::Barrier | Self::NoUnroll | Self::Unsupported(_) => {
                Signature::default()
            }
        }
    }

    /// The function that a direct call leads to.
    pub fn callee(&self) -> Option<FunctionId> {
        match self {
            Self::Call(call) => Some(call.callee),
            _ => None,
        }
    }

    /// Whether the operation is needed only for its results, though it may not be free to move.
    pub fn is_removable(&self) -> bool {
        match self {
            Self::Matrix(op) => !op.signature().results.is_empty(),
            _ => self.is_pure(),
        }
    }

    /// Whether the operation does nothing but compute its results.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Move(_)
            | Self::Pack(..)
            | Self::Unpack(..)
            | Self::Select(_)
            | Self::Integer(..)
            | Self::Bits(..)
            | Self::Float(..)
            | Self::Compare(..)
            | Self::Classify(..)
            | Self::Convert(_)
            | Self::CastPointer { .. }
            | Self::OffsetPointer(_)
            | Self::PointsInto(_)
            | Self::FunctionAddress(..)
            | Self::Special(_) => true,
            Self::Load(_)
            | Self::Store(_)
            | Self::Matrix(_)
            | Self::Atomic(_)
            | Self::Fence(..)
            | Self::Warp(_)
            | Self::Barrier
            | Self::ActiveMask
            | Self::NamedBarrier(_)
            | Self::Probe(..)
            | Self::NoUnroll
            | Self::Call(_)
            | Self::CallIndirect(_)
            | Self::Stack(_)
            | Self::Library(_)
            | Self::Unsupported(_) => false,
        }
    }
}
