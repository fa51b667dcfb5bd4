//! Runs one of NVIDIA's products on a [`Unit`]: deals A and B out to it, and collects D.
//!
//! B's columns are the unit's first factor and A's rows its second, so a lane gets part of one row
//! of D. Which line has which number, and the order of k, are ours to choose. They are chosen so
//! that few lanes want different registers of one source, which costs an exchange for each.

use super::{
    arithmetic::prepare,
    exchange::Held,
    unit::{SIDE, Unit},
};
use crate::{
    emit::{
        builder::Builder,
        ops::lanes,
        value::{Value, Values},
    },
    ir::{
        Bit::{self, Column, Row},
        Distribution, Element, MatrixFamily, MatrixProduct, Position, WarpLayout,
    },
};

pub struct Tiling {
    product: MatrixProduct,
    unit: Unit,
    /// Each half of the unit's lines serves one warp of a pair. The products of one warp's lines
    /// with the other's are dropped.
    paired: bool,
}

impl Tiling {
    /// `None` if the GPU has no instruction for this.
    pub fn new(builder: &Builder, product: MatrixProduct) -> Option<Self> {
        let is_single =
            product.shape.k > 4 && !matches!(product.family, MatrixFamily::Sparse { .. });
        let elements = [product.b.0, product.a.0].map(|element| match element {
            Element::E4M3 | Element::E5M2 => Element::F16,
            _ => element,
        });
        let unit = Unit::find(builder.target.family, elements)?;
        // MFMA reads and writes all 64 lanes, active or not.
        (is_single && builder.warps != WarpLayout::Alone).then_some(Self {
            product,
            unit,
            paired: builder.warps == WarpLayout::Paired,
        })
    }

    /// For each of a lane's elements of D, the bits of its sum of products. The whole wave must be
    /// active.
    pub fn multiply<'b>(&self, left: &[Value<'b>], right: &[Value<'b>]) -> Values<'b> {
        let builder = left[0].builder;
        let [a, b, _, d] = self.product.fragments();
        let (element, left) = prepare(a.element, left);
        let right = prepare(b.element, right).1;
        let held = |distribution, registers| {
            Held::new(self.in_wave(distribution), element.bits(), registers)
        };
        let mut rows = held(a.distribution(), &left);
        let mut columns = held(b.distribution().transposed(), &right);

        let (run, (height, width)) = (element.per_register(), d.size());
        let steps = (a.size().1).div_ceil(run * self.unit.groups * self.unit.registers);
        let mut sums = Values::new();
        for top in (0..height).step_by(self.side() as usize) {
            for start in (0..width).step_by(self.side() as usize) {
                let steps = (0..steps).map(|step| {
                    [
                        self.deal(builder, &mut columns, run, step, |line| {
                            self.column(start, line)
                        }),
                        self.deal(builder, &mut rows, run, step, |line| self.row(top, line)),
                    ]
                });
                sums.extend(self.own_products(self.unit.multiply(builder, &[], steps)));
            }
        }

        let mut sums = Held::new(self.tile().across(width).down(height), 32, &sums);
        let wanted = &self.in_wave(d.distribution());
        (0..wanted.elements())
            .map(|index| sums.read(|lane| wanted.position(lane, index)))
            .collect()
    }

    /// Of the square of one warp's D that an instruction gives.
    fn side(&self) -> u32 {
        if self.paired { SIDE / 2 } else { SIDE }
    }

    fn in_wave(&self, distribution: Distribution) -> Distribution {
        match self.paired {
            true => distribution.in_both_warps(),
            false => distribution,
        }
    }

    /// Where that square lies, after [`Self::own_products`]. [`Self::row`] and [`Self::column`]
    /// bring this about.
    fn tile(&self) -> Distribution {
        match self.paired {
            true => Distribution::new(
                &[Row(0), Row(1), Row(2), Bit::WARP, Column(1), Column(2)],
                &[Column(0)],
            ),
            false => Distribution::new(
                &[Row(0), Row(1), Row(2), Row(3), Column(2)],
                &[Column(0), Column(1), Column(3)],
            ),
        }
    }

    /// The row of A and the warp for a line of the second factor.
    fn row(&self, top: u32, line: u32) -> (u32, u32) {
        (top + line % self.side(), line / self.side())
    }

    /// The column of B and the warp for a line of the first.
    fn column(&self, start: u32, line: u32) -> (u32, u32) {
        let (group, register) = self.unit.place_of_sums(line);
        match self.paired {
            true => (start + 2 * group + register % 2, register / 2),
            false => (start + register / 4 * 8 + 4 * group + register % 4, 0),
        }
    }

    /// Keeps the products with the columns of the warp whose row the lane has.
    fn own_products<'b>(&self, sums: Values<'b>) -> Values<'b> {
        if !self.paired {
            return sums;
        }
        let is_upper = (lanes::in_wave(sums[0].builder) & i64::from(self.side())).ne(0);
        (0..2)
            .map(|index| is_upper.select(sums[2 + index], sums[index]))
            .collect()
    }

    /// A lane's registers of one factor for one step along k, each with `run` elements. A product
    /// that is shallower than the unit's is filled up with zeros.
    fn deal<'b>(
        &self,
        builder: &'b Builder<'b>,
        factor: &mut Held<'b>,
        run: u32,
        step: u32,
        line: impl Fn(u32) -> (u32, u32),
    ) -> Values<'b> {
        let Unit {
            groups, registers, ..
        } = self.unit;
        let firsts = (0..registers).map(|register| (step * registers + register) * groups * run);
        firsts
            .map(|first| match first < self.product.shape.k.into() {
                true => factor.read(|lane| {
                    let (row, warp) = line(lane % SIDE);
                    let column = first + lane / SIDE % groups * run;
                    Position::in_warp(warp, row, column)
                }),
                false => builder.u32(0),
            })
            .collect()
    }
}
