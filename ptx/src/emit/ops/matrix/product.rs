//! `D = A × B + C`. Where the GPU has no instruction for it, each lane gathers the rows of A and the
//! columns of B for its own part of D.

use std::iter;

use inkwell::values::InstructionOpcode::BitCast;

use super::{
    arithmetic::{accumulate, finish, prepare, start},
    exchange::{Held, join},
    tiling::Tiling,
};
use crate::{
    emit::{
        builder::{Builder, Fault},
        ops::lanes,
        subroutine,
        value::{Value, Values},
    },
    ir::{Element, Fragment, MatrixFamily, MatrixOp, MatrixProduct, Op, Position, WarpLayout},
};

/// A product takes dozens of instructions or more, and a kernel may have hundreds of products. So
/// each form is a function of its own.
pub fn call<'b>(
    builder: &'b Builder<'b>,
    product: MatrixProduct,
    operands: &[Value<'b>],
) -> Result<Values<'b>, Fault> {
    let op = Op::Matrix(MatrixOp::Multiply(product));
    subroutine::call(builder, &op, operands, |x| multiply(product, x))
}

fn multiply<'b>(product: MatrixProduct, mut operands: &[Value<'b>]) -> Values<'b> {
    let [a, b, c, d] = product.fragments();
    let [left, right, addend] = [a, b, c].map(|fragment| {
        let (registers, rest) = operands.split_at(fragment.registers().len());
        operands = rest;
        registers
    });
    let mut addend = Held::new(c.distribution(), c.element.bits(), addend);
    let distribution = &d.distribution();
    let own = |index| move |lane| distribution.position(lane, index);
    let addends = (0..distribution.elements()).map(|index| addend.read(own(index)));
    let addends: Values = addends.collect();
    let starts = || addends.iter().map(|&c| start(product, c));

    let by_lanes = || {
        let mut factors = Factors::new([(a, left), (b, right)], operands);
        let mut sums: Values = starts().collect();
        // With k outermost, little of A and B is live at a time.
        let (elements, run) = (factors.elements, factors.run);
        for k in (0..a.size().1).step_by(run as usize) {
            for (sum, index) in iter::zip(&mut sums, 0..) {
                let terms = factors.read(own(index), k);
                *sum = accumulate(product.accumulation, *sum, terms, elements, run);
            }
        }
        sums
    };
    let by_unit = |tiling: Tiling| {
        let sums = iter::zip(starts(), tiling.multiply(left, right));
        sums.map(|(start, products)| start + products.cast(BitCast, start.ty()))
            .collect()
    };
    let builder = left[0].builder;
    let sums = match Tiling::new(builder, product) {
        None => by_lanes(),
        Some(tiling) if builder.warps == WarpLayout::Whole => by_unit(tiling),
        // The other warp of the pair may be elsewhere.
        Some(tiling) => {
            let both_are_here = lanes::ballot_in_wave(builder.bool(true)).eq(-1);
            both_are_here.branch(|| by_unit(tiling), by_lanes)
        }
    };

    let elements = iter::zip(sums, addends).map(|(sum, c)| finish(product, sum, c));
    let elements: Values = elements.collect();
    let registers = elements.chunks(d.element.per_register() as usize);
    registers
        .map(|parts| join(parts, d.element.bits()))
        .collect()
}

/// A, and the transpose of B, so that k runs along the rows of both.
struct Factors<'b> {
    a: Held<'b>,
    b: Held<'b>,
    elements: [Element; 2],
    /// How many elements of each are read at once.
    run: u32,
    sparsity: Option<Sparsity<'b>>,
}

struct Sparsity<'b> {
    metadata: Held<'b>,
    selector: u32,
    unit_bytes: u32,
}

impl<'b> Factors<'b> {
    fn new(factors: [(Fragment, &[Value<'b>]); 2], metadata: &[Value<'b>]) -> Self {
        let fragment = factors[0].0;
        let [(a_element, a), (b_element, mut b)] = factors.map(|(fragment, registers)| {
            let (element, registers) = prepare(fragment.element, registers);
            let held = Held::new(fragment.distribution(), element.bits(), &registers);
            (element, held)
        });
        b.distribution = b.distribution.transposed();
        let most = a_element.per_register();
        let run = a.distribution.run(most).min(b.distribution.run(most));
        let sparsity = match fragment.family {
            MatrixFamily::Sparse { selector } => Some(Sparsity {
                metadata: Held::new(fragment.metadata(), 2, metadata),
                selector: selector.into(),
                unit_bytes: fragment.sparse_unit() * a_element.bits() / fragment.element.bits() / 8,
            }),
            _ => None,
        };
        Self {
            a,
            b,
            elements: [a_element, b_element],
            run,
            sparsity,
        }
    }

    /// The run of A that starts at `k`, and the elements of B that it meets, for an element of D.
    fn read(&mut self, result: impl Fn(u32) -> Position + Copy, k: u32) -> [Value<'b>; 2] {
        let in_a = |column| {
            move |lane| Position {
                column,
                ..result(lane)
            }
        };
        let in_b = |column| {
            move |lane| Position {
                row: result(lane).column,
                column,
                ..result(lane)
            }
        };
        let a = self.a.read(in_a(k));
        let Some(sparsity) = &mut self.sparsity else {
            return [a, self.b.read(in_b(k))];
        };
        let [low, high] = [2 * k, 2 * k + self.run].map(|k| self.b.read(in_b(k)));
        let picks = sparsity.picks(in_a(0), k / self.run);
        let builder = a.builder;
        let b = builder.intrinsic("llvm.amdgcn.perm", &[], &[high, low, picks]);
        [a, b]
    }
}

impl<'b> Sparsity<'b> {
    /// A register of A stands for eight bytes of its row. This gives, for each of its four bytes,
    /// which of those it is.
    fn picks(&mut self, row: impl Fn(u32) -> Position, register: u32) -> Value<'b> {
        let (unit_bytes, instance) = (self.unit_bytes, self.selector);
        let indices = self.metadata.read(|lane| Position {
            column: register * 4 / unit_bytes,
            instance,
            ..row(lane)
        });
        let picks = [0, 1, 2, 3].map(|byte| {
            let (unit, within) = (byte / unit_bytes, byte % unit_bytes);
            let group = unit / 2 * 4 * unit_bytes;
            let index = (indices >> i64::from(2 * unit)) & 3;
            index * i64::from(unit_bytes) + i64::from(group + within)
        });
        join(&picks, 8)
    }
}
