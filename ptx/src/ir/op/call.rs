//! Calls through pointers, and the stack that `alloca` draws on.

use strum::Display;

use super::Signature;
use crate::ir::{
    Prototype, Space,
    Type::{self, U32, U64},
};

impl Prototype {
    /// The signature of a [`Call`](super::Call) in PTX's form.
    pub(crate) fn direct_signature(&self) -> Signature {
        let slots = self.returns.len() + self.params.len();
        Signature::new(&[], &vec![Type::Pointer(Space::Local); slots])
    }

    pub(super) fn indirect_signature(&self) -> Signature {
        let mut signature = self.direct_signature();
        signature.operands.insert(0, U64);
        signature
    }
}

/// The stack pointer is a thread's own address in local memory. A function starts with its
/// caller's, and cannot change that one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum StackOp {
    Save,
    Restore,
}

impl StackOp {
    pub(super) fn signature(self) -> Signature {
        match self {
            Self::Save => Signature::new(&[U32], &[]),
            Self::Restore => Signature::new(&[], &[U32]),
        }
    }
}
