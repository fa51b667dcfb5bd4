//! AMD's matrix instructions: WMMA on RDNA 3 and 4, and MFMA on CDNA.
//!
//! Each multiplies 16 lines by 16 lines. The wave is cut into groups of 16 lanes, in which lane `n`
//! gives part of line `n` of both factors, and gets some products with line `n` of the second.

use inkwell::{
    types::{BasicType, BasicTypeEnum},
    values::InstructionOpcode::BitCast,
};
use zluda_target::Family;

use crate::{
    emit::{
        builder::Builder,
        ops::movement,
        value::{Value, Values},
    },
    ir::{
        Element::{self, BF16, F16, S4, S8, U4, U8},
        Type,
    },
};

pub const SIDE: u32 = 16;

#[derive(Clone, Copy)]
pub struct Unit {
    intrinsic: &'static str,
    kind: Kind,
    /// Those of the first factor and of the second.
    elements: [Element; 2],
    /// How many groups share a line's registers. Where it is 1, each group has them all.
    pub groups: u32,
    /// A lane's registers of each factor.
    pub registers: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// RDNA 3's, whose two groups take the first factor's lines in turn.
    InterleavedWmma,
    /// RDNA 4's, whose two groups take eight of them each.
    Wmma,
    /// Its four groups take four each.
    Mfma,
}

impl Unit {
    pub fn find(family: Family, elements: [Element; 2]) -> Option<Self> {
        let wmma = match elements {
            [F16, F16] => Some("llvm.amdgcn.wmma.f32.16x16x16.f16"),
            [BF16, BF16] => Some("llvm.amdgcn.wmma.f32.16x16x16.bf16"),
            [S8 | U8, S8 | U8] => Some("llvm.amdgcn.wmma.i32.16x16x16.iu8"),
            [S4 | U4, S4 | U4] => Some("llvm.amdgcn.wmma.i32.16x16x16.iu4"),
            _ => None,
        };
        let mfma = |intrinsic, depth| (Kind::Mfma, intrinsic, 4, depth);
        let (kind, intrinsic, groups, depth) = match (family, elements) {
            (Family::Rdna3, _) => (Kind::InterleavedWmma, wmma?, 1, 16),
            (Family::Rdna4, _) => (Kind::Wmma, wmma?, 2, 16),
            (Family::Cdna3, [F16, F16]) => mfma("llvm.amdgcn.mfma.f32.16x16x16f16", 16),
            (Family::Cdna3, [BF16, BF16]) => mfma("llvm.amdgcn.mfma.f32.16x16x16bf16.1k", 16),
            (Family::Cdna3, [S8, S8]) => mfma("llvm.amdgcn.mfma.i32.16x16x32.i8", 32),
            // CDNA 2's products of floats take subnormal halves for zeros, and NVIDIA's do not.
            (Family::Cdna1, [F16, F16]) => mfma("llvm.amdgcn.mfma.f32.16x16x16f16", 16),
            (Family::Cdna1 | Family::Cdna2, [S8, S8]) => {
                mfma("llvm.amdgcn.mfma.i32.16x16x16i8", 16)
            }
            _ => return None,
        };
        Some(Self {
            intrinsic,
            kind,
            elements,
            groups,
            registers: depth / groups / elements[0].per_register(),
        })
    }

    /// How many sums a lane gets.
    fn sums(self) -> u8 {
        if self.kind == Kind::Mfma { 4 } else { 8 }
    }

    /// The group that gets the products with a line of the first factor, and their register.
    pub fn place_of_sums(self, line: u32) -> (u32, u32) {
        match self.kind {
            Kind::InterleavedWmma => (line % 2, line / 2),
            Kind::Wmma => (line / 8, line % 8),
            Kind::Mfma => (line / 4, line % 4),
        }
    }

    /// The sums of products over all `steps`, each of which has the registers of both factors. They
    /// are the bits of an `f32` or an `s32`, and begin at `starts`, or else at zero.
    pub fn multiply<'b>(
        self,
        builder: &'b Builder<'b>,
        starts: &[Value<'b>],
        steps: impl Iterator<Item = [Values<'b>; 2]>,
    ) -> Values<'b> {
        let (factor, sums) = self.types(builder);
        let start = |index: usize| {
            starts
                .get(index)
                .map_or(builder.u32(0), |it| it.bits(Type::B32))
        };
        let starts: Values = (0..self.sums().into()).map(start).collect();
        let starts = movement::vector(builder, &starts).cast(BitCast, sums);
        let total = steps.fold(starts, |total, registers| {
            let [first, second] =
                registers.map(|words| movement::vector(builder, &words).cast(BitCast, factor));
            let signed = self.elements.map(|it| builder.bool(matches!(it, S4 | S8)));
            let (none, clamp) = (builder.u32(0), builder.bool(false));
            let (overloads, arguments): (&[_], &[_]) = match (self.kind, self.elements[0]) {
                (Kind::Mfma, _) => (&[], &[first, second, total, none, none, none]),
                (_, F16 | BF16) => (&[sums, factor], &[first, second, total]),
                _ => (
                    &[sums, factor],
                    &[signed[0], first, signed[1], second, total, clamp],
                ),
            };
            builder.intrinsic(self.intrinsic, overloads, arguments)
        });
        let words = movement::vector_type(builder, Type::B32, self.sums());
        movement::elements(total.cast(BitCast, words), self.sums())
    }

    /// LLVM's types for a factor and for the sums.
    fn types<'b>(self, builder: &Builder<'b>) -> (BasicTypeEnum<'b>, BasicTypeEnum<'b>) {
        let (context, registers) = (builder.context, self.registers);
        let factor = match (self.elements[0], self.kind, registers) {
            (F16, ..) => context
                .f16_type()
                .vec_type(2 * registers)
                .as_basic_type_enum(),
            (BF16, ..) => context.i16_type().vec_type(2 * registers).into(),
            (.., 1) => context.i32_type().into(),
            (_, Kind::Mfma, _) => context.i64_type().into(),
            _ => context.i32_type().vec_type(registers).into(),
        };
        let sums = match self.elements[0] {
            F16 | BF16 => context.f32_type().vec_type(self.sums().into()),
            _ => context.i32_type().vec_type(self.sums().into()),
        };
        (factor, sums.into())
    }
}
