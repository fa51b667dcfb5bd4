//! LLVM values with operators. Integer arithmetic wraps, and `>>` is logical.

use std::ops;

use inkwell::{
    FloatPredicate, IntPredicate,
    llvm_sys::core::LLVMBuildFreeze,
    types::{BasicType, BasicTypeEnum},
    values::{
        AsValueRef, BasicValue, BasicValueEnum, FloatValue, InstructionOpcode as Opcode,
        InstructionValue, IntValue, PointerValue,
    },
};
use smallvec::SmallVec;

use super::builder::{Builder, Fault};
use crate::ir::{Space, Type};

#[derive(Clone, Copy)]
pub struct Value<'b> {
    pub builder: &'b Builder<'b>,
    pub raw: BasicValueEnum<'b>,
}

pub type Values<'b> = SmallVec<[Value<'b>; 4]>;

/// A value, or a literal that takes the type of the value beside it.
pub trait Beside<'b> {
    fn beside(self, other: Value<'b>) -> Value<'b>;
}

impl<'b> Beside<'b> for Value<'b> {
    fn beside(self, _: Value<'b>) -> Value<'b> {
        self
    }
}

impl<'b> Beside<'b> for i64 {
    fn beside(self, other: Value<'b>) -> Value<'b> {
        other.builder.value(|| {
            Ok(other
                .int()?
                .get_type()
                .const_int(self.cast_unsigned(), true))
        })
    }
}

impl<'b> Beside<'b> for f64 {
    fn beside(self, other: Value<'b>) -> Value<'b> {
        other
            .builder
            .value(|| Ok(other.float()?.get_type().const_float(self)))
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $integer:ident, $float:ident;)*) => {$(
        impl<'b, T: Beside<'b>> ops::$trait<T> for Value<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let float = self.raw.is_float_value();
                self.binary(if float { Opcode::$float } else { Opcode::$integer }, other)
            }
        }
    )*};
}

// A shift by the width or more is poison. It may only be an arm of a `select` that is not taken.
operators! {
    Add::add => Add, FAdd;
    Sub::sub => Sub, FSub;
    Mul::mul => Mul, FMul;
    BitAnd::bitand => And, And;
    BitOr::bitor => Or, Or;
    BitXor::bitxor => Xor, Xor;
    Shl::shl => Shl, Shl;
    Shr::shr => LShr, LShr;
}

impl ops::Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.builder
            .value(|| Ok(self.builder.raw.build_not(self.int()?, "")?))
    }
}

impl ops::Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        match self.raw {
            BasicValueEnum::FloatValue(x) => self
                .builder
                .value(|| Ok(self.builder.raw.build_float_neg(x, "")?)),
            _ => self.like(0) - self,
        }
    }
}

macro_rules! comparisons {
    ($($method:ident => $integer:ident, $float:ident;)*) => {$(
        pub fn $method(self, other: impl Beside<'b>) -> Self {
            if self.raw.is_float_value() {
                self.compare_floats(FloatPredicate::$float, other)
            } else {
                self.compare_integers(IntPredicate::$integer, other)
            }
        }
    )*};
}

impl<'b> Value<'b> {
    // Unsigned for integers, and false for NaNs.
    comparisons! {
        eq => EQ, OEQ;
        ne => NE, ONE;
        lt => ULT, OLT;
        gt => UGT, OGT;
        ge => UGE, OGE;
    }

    pub fn int(self) -> Result<IntValue<'b>, Fault> {
        self.raw.try_into().map_err(|()| Fault::Type)
    }

    pub fn float(self) -> Result<FloatValue<'b>, Fault> {
        self.raw.try_into().map_err(|()| Fault::Type)
    }

    pub fn pointer(self) -> Result<PointerValue<'b>, Fault> {
        self.raw.try_into().map_err(|()| Fault::Type)
    }

    /// The instruction that computes this value, unless it was folded to a constant.
    pub fn instruction(self) -> Option<InstructionValue<'b>> {
        self.raw.as_instruction_value()
    }

    /// The bits of an integer that is known already.
    pub fn as_constant(self) -> Option<u64> {
        self.int().ok()?.get_zero_extended_constant()
    }

    pub fn ty(self) -> BasicTypeEnum<'b> {
        self.raw.get_type()
    }

    /// A literal of this value's type.
    pub fn like(self, literal: impl Beside<'b>) -> Self {
        literal.beside(self)
    }

    /// `other`, checked to be of this value's type.
    fn peer(self, other: impl Beside<'b>) -> Self {
        let other = other.beside(self);
        self.builder.value(|| {
            (other.ty() == self.ty())
                .then_some(other.raw)
                .ok_or(Fault::Type)
        })
    }

    pub fn binary(self, opcode: Opcode, other: impl Beside<'b>) -> Self {
        let other = self.peer(other);
        self.builder.value(|| {
            Ok(self
                .builder
                .raw
                .build_binop(opcode, self.raw, other.raw, "")?)
        })
    }

    /// Shifts right, and keeps the sign if `signed`.
    pub fn shift_right(self, amount: impl Beside<'b>, signed: bool) -> Self {
        self.binary(if signed { Opcode::AShr } else { Opcode::LShr }, amount)
    }

    pub fn compare_integers(self, predicate: IntPredicate, other: impl Beside<'b>) -> Self {
        let (raw, other) = (self.builder.raw, self.peer(other));
        self.builder
            .value(|| Ok(raw.build_int_compare(predicate, self.int()?, other.int()?, "")?))
    }

    pub fn compare_floats(self, predicate: FloatPredicate, other: impl Beside<'b>) -> Self {
        let (raw, other) = (self.builder.raw, self.peer(other));
        self.builder
            .value(|| Ok(raw.build_float_compare(predicate, self.float()?, other.float()?, "")?))
    }

    pub fn is_negative(self) -> Self {
        self.compare_integers(IntPredicate::SLT, 0)
    }

    /// `self ? then : otherwise`
    pub fn select(self, then: Self, otherwise: impl Beside<'b>) -> Self {
        let (raw, otherwise) = (self.builder.raw, then.peer(otherwise));
        self.builder
            .value(|| Ok(raw.build_select(self.int()?, then.raw, otherwise.raw, "")?))
    }

    /// As [`Self::select`], but only the chosen arm runs.
    pub fn branch(
        self,
        then: impl FnOnce() -> Values<'b>,
        otherwise: impl FnOnce() -> Values<'b>,
    ) -> Values<'b> {
        let Builder { context, raw, .. } = self.builder;
        let joined = self.builder.run(|| {
            let current = || raw.get_insert_block().ok_or(Fault::Missing("block"));
            let function = current()?.get_parent().ok_or(Fault::Missing("function"))?;
            let [first, second, join] = [(); 3].map(|()| context.append_basic_block(function, ""));
            raw.build_conditional_branch(self.int()?, first, second)?;
            raw.position_at_end(first);
            let (firsts, first) = (then(), current()?);
            raw.build_unconditional_branch(join)?;
            raw.position_at_end(second);
            let (seconds, second) = (otherwise(), current()?);
            raw.build_unconditional_branch(join)?;
            raw.position_at_end(join);
            let merge = |(x, y): (Self, Self)| {
                let phi = raw.build_phi(x.ty(), "")?;
                phi.add_incoming(&[(&x.raw, first), (&y.raw, second)]);
                Ok(self.builder.wrap(phi.as_basic_value()))
            };
            firsts.into_iter().zip(seconds).map(merge).collect()
        });
        joined.unwrap_or_default()
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument, which is `self`.
    pub fn apply(self, intrinsic: &'static str, others: &[Self]) -> Self {
        self.builder
            .intrinsic(intrinsic, &[self.ty()], &[&[self], others].concat())
    }

    pub fn min(self, other: impl Beside<'b>, signed: bool) -> Self {
        self.apply(
            if signed { "llvm.smin" } else { "llvm.umin" },
            &[self.peer(other)],
        )
    }

    pub fn max(self, other: impl Beside<'b>, signed: bool) -> Self {
        self.apply(
            if signed { "llvm.smax" } else { "llvm.umax" },
            &[self.peer(other)],
        )
    }

    pub fn fabs(self) -> Self {
        self.apply("llvm.fabs", &[])
    }

    pub fn fma(self, factor: Self, addend: Self) -> Self {
        self.apply("llvm.fma", &[factor, addend])
    }

    /// This magnitude with the sign of `sign`.
    pub fn copysign(self, sign: Self) -> Self {
        self.apply("llvm.copysign", &[sign])
    }

    pub fn is_nan(self) -> Self {
        self.compare_floats(FloatPredicate::UNO, self)
    }

    /// `self * 2^exponent`
    pub fn ldexp(self, exponent: Self) -> Self {
        self.builder
            .intrinsic("llvm.ldexp", &[self.ty(), exponent.ty()], &[self, exponent])
    }

    /// A significand from 0.5 up to 1, and an exponent. Zeros, infinities and NaNs are their own
    /// significands.
    pub fn frexp(self) -> (Self, Self) {
        let overloads = [self.ty(), self.builder.ty(Type::S32)];
        let parts = self.builder.intrinsic("llvm.frexp", &overloads, &[self]);
        (parts.field(0), parts.field(1).freeze())
    }

    /// A field of a structure.
    pub fn field(self, index: u32) -> Self {
        self.builder.value(|| match self.raw {
            BasicValueEnum::StructValue(x) => {
                Ok(self.builder.raw.build_extract_value(x, index, "")?)
            }
            _ => Err(Fault::Type),
        })
    }

    pub fn cast(self, opcode: Opcode, to: impl BasicType<'b>) -> Self {
        self.builder
            .value(|| Ok(self.builder.raw.build_cast(opcode, self.raw, to, "")?))
    }

    /// Truncates or extends an integer to the width of `ty`.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        let (raw, to) = (self.builder.raw, self.builder.integer(ty));
        self.builder
            .value(|| Ok(raw.build_int_cast_sign_flag(self.int()?, to, signed, "")?))
    }

    /// The same bits as a `ty`. Integers and pointers of unlike widths are cut or zero-extended.
    pub fn reinterpret(self, ty: Type) -> Self {
        let to = self.builder.ty(ty);
        match (self.raw, to) {
            _ if self.ty() == to => self,
            (BasicValueEnum::PointerValue(_), BasicTypeEnum::PointerType(_)) => {
                self.cast(Opcode::AddrSpaceCast, to)
            }
            // In one step, LLVM 22 would fold the distance from it to its generic address to zero.
            (BasicValueEnum::PointerValue(_), _) if ty.bits() > 32 && self.is_short_pointer() => {
                self.reinterpret(Type::B32)
                    .resize(ty, false)
                    .reinterpret(ty)
            }
            (BasicValueEnum::PointerValue(_), _) => self
                .cast(Opcode::PtrToInt, self.builder.integer(ty))
                .reinterpret(ty),
            (BasicValueEnum::FloatValue(x), BasicTypeEnum::PointerType(_)) => {
                let bits = Type::with_bits(x.get_type().get_bit_width()).unwrap_or(Type::B64);
                self.reinterpret(bits).reinterpret(ty)
            }
            (_, BasicTypeEnum::PointerType(_)) => self.cast(Opcode::IntToPtr, to),
            _ => self.cast(Opcode::BitCast, to),
        }
    }

    fn is_short_pointer(self) -> bool {
        let pointers = [Space::Shared, Space::Local].map(|it| self.builder.ty(Type::Pointer(it)));
        pointers.contains(&self.ty())
    }

    /// The bits of a `ty`, as an integer.
    pub fn bits(self, ty: Type) -> Self {
        self.cast(Opcode::BitCast, self.builder.integer(ty))
    }

    /// A pointer so many bytes further on, which may wrap and may leave its object.
    pub fn offset(self, bytes: Self) -> Self {
        let (raw, byte) = (self.builder.raw, self.builder.context.i8_type());
        // SAFETY: one index into bytes fits any pointer.
        self.builder
            .value(|| Ok(unsafe { raw.build_gep(byte, self.pointer()?, &[bytes.int()?], "") }?))
    }

    /// Pins a value that may be undefined to some ordinary value.
    pub fn freeze(self) -> Self {
        let (builder, value) = (self.builder.raw.as_mut_ptr(), self.raw.as_value_ref());
        self.builder.value(|| {
            // SAFETY: the builder is positioned and the value is live. inkwell has no `freeze`.
            Ok(unsafe { BasicValueEnum::new(LLVMBuildFreeze(builder, value, c"".as_ptr())) })
        })
    }
}
