//! Loads that NVIDIA's compiler has widened past the end of what the program reads.
//!
//! It puts `.pragma "used_bytes_mask MASK"` before each. The rest may lie outside the object, where
//! hardware would not mind, but where a check of bounds would blame a correct program.

use ptx_parser::ast::Pragma;

use crate::ir::{Access, Builder, Op, Operand, Register, Space, Strength, Type};

/// How many bytes at the start of the next load's memory hold all that is used.
pub fn used_bytes(pragma: &Pragma) -> Option<u32> {
    pragma.strings.iter().find_map(|string| {
        let mask = str::from_utf8(string)
            .ok()?
            .strip_prefix("used_bytes_mask")?;
        let mask = match mask.trim().strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => mask.trim().parse(),
        };
        Some(u32::BITS - mask.ok()?.leading_zeros())
    })
}

pub(super) fn can_narrow(access: Access, used: u32) -> bool {
    // A kernel's parameters have room after them, and a strong load must stay in one piece.
    used < access.bytes() && access.strength == Strength::Weak && access.space != Space::KernelParam
}

/// Loads only the first `used` bytes of `access`. The others become zero.
pub(super) fn load(b: &mut Builder, access: Access, start: Operand, used: u32, into: &[Register]) {
    let size = access.ty.bytes();
    let part = Part {
        access,
        start,
        used,
    };
    let offsets = (0..).step_by(size as usize).take(into.len());
    // All of them first, as a result may be the register with the address.
    let values = Vec::from_iter(offsets.map(|offset| part.load(b, access.ty, offset)));
    for (&register, value) in into.iter().zip(values) {
        b.push(Op::Move(access.ty), [register], [value]);
    }
}

struct Part {
    access: Access,
    start: Operand,
    used: u32,
}

impl Part {
    fn load(&self, b: &mut Builder, ty: Type, offset: u32) -> Operand {
        let size = ty.bytes();
        if offset >= self.used {
            return Operand::Immediate(0);
        }
        if let Some(half) = Type::with_bits(ty.bits() / 2).filter(|_| offset + size > self.used) {
            let halves = [offset, offset + size / 2].map(|offset| self.load(b, half, offset));
            return b.value(Op::Pack(ty, 2), halves);
        }
        let offset = Operand::Immediate(offset.into());
        let address = b.value(Op::OffsetPointer(self.access.space), [self.start, offset]);
        b.value(
            Op::Load(Access {
                ty,
                count: 1,
                ..self.access
            }),
            [address],
        )
    }
}
