//! What one warp computes. The manual leaves a float sum's order open. `docs/matrix.md` gives it for
//! most forms, and for the others any order will do.

use std::collections::HashMap;

use rustc_apfloat::{Float, Round, ieee::Double};

use crate::{
    element::Element::{self, BF16, E4M3, E5M2, F16, F64, S32},
    form::{Family, Form, Matrix},
    layout,
};

#[derive(Debug)]
pub enum Expected {
    Bits(u64),
    /// From the first value to the second.
    Between(f64, f64),
    /// The sum overflows in some orders.
    Anything,
}

impl Expected {
    pub fn accepts(&self, element: Element, found: u64) -> bool {
        match *self {
            Self::Bits(bits) => element.same(found, bits),
            Self::Between(least, most) => (least..=most).contains(&element.float(found)),
            Self::Anything => true,
        }
    }
}

/// Gives D. The elements of each matrix are in the order of [`places`].
pub fn multiply(form: &Form, operands: &[Vec<u64>; 3], metadata: &[u32]) -> Vec<Expected> {
    let [a, b, c] = [Matrix::A, Matrix::B, Matrix::C].map(|matrix| {
        let elements = operands[matrix as usize].iter().copied();
        let by_place: HashMap<_, _> = places(form, matrix).into_iter().zip(elements).collect();
        assert_eq!(by_place.len(), form.elements(matrix), "{form}: {matrix:?}");
        by_place
    });
    let element = |(product, row, column)| {
        let terms = (0..form.size(Matrix::A).1).map(|stored| {
            let k = match form.family {
                Family::Sparse { selector } => {
                    layout::sparse_column(form, selector, metadata, (row, stored))
                }
                _ => stored,
            };
            (a[&(product, row, stored)], b[&(product, k, column)])
        });
        let addend = c[&(product, row, column)];
        match may_use_matrix_unit(form) {
            true => sum_in_any_order(form, terms, addend),
            false => Expected::Bits(sum(form, terms, addend)),
        }
    };
    places(form, Matrix::D).into_iter().map(element).collect()
}

/// The product, row and column of each element: lane after lane, or for `wmma` as in memory.
pub fn places(form: &Form, matrix: Matrix) -> Vec<(usize, usize, usize)> {
    let ((rows, columns), count) = (form.size(matrix), form.elements(matrix));
    let place = |n: usize| match form.family {
        Family::Wmma if memory_layout(form, matrix) == "row" => (0, n / columns, n % columns),
        Family::Wmma => (0, n % rows, n / rows),
        _ => {
            let (lane, i) = (n / (count / 32), n % (count / 32));
            let (row, column) = layout::mma(form, matrix, lane, i);
            (layout::product(form, lane), row, column)
        }
    };
    (0..count).map(place).collect()
}

/// C lies like A and D like B, so that each is tried both ways.
pub fn memory_layout(form: &Form, matrix: Matrix) -> &'static str {
    form.layouts[matrix as usize % 2]
}

fn may_use_matrix_unit(form: &Form) -> bool {
    let is_dense = !matches!(form.family, Family::Sparse { .. });
    is_dense && form.products() == 1 && matches!(form.types[0], F16 | BF16 | E4M3 | E5M2)
}

/// All that a sum in `f32` can give. Each addition errs by less than a unit in the last place of the
/// sum of the magnitudes, and none does if all terms are small integers.
fn sum_in_any_order(form: &Form, terms: impl Iterator<Item = (u64, u64)>, addend: u64) -> Expected {
    let [a, b, c, d] = form.types;
    let products = terms.map(|(x, y)| a.float(x) * b.float(y));
    let terms: Vec<_> = products.chain([c.float(addend)]).collect();
    let finite = terms.iter().filter(|term| term.is_finite());
    let (exact, magnitude): (f64, f64) = (terms.iter().sum(), finite.map(|it| it.abs()).sum());
    if magnitude > f64::from(f32::MAX) / 2.0 && !exact.is_nan() {
        return Expected::Anything;
    }
    if !exact.is_finite() {
        return Expected::Bits(d.nearest(exact));
    }
    let last_place = magnitude * f64::from(f32::EPSILON) + f64::from(f32::from_bits(1));
    let error = match last_place < 1.0 && terms.iter().all(|term| term.fract() == 0.0) {
        true => 0.0,
        false => terms.len() as f64 * last_place,
    };
    let rounded = |value| d.float(d.nearest(value));
    Expected::Between(rounded(exact - error), rounded(exact + error))
}

fn sum(form: &Form, terms: impl Iterator<Item = (u64, u64)>, addend: u64) -> u64 {
    let [a, b, c, d] = form.types;
    match d {
        S32 => {
            let products = terms.map(|(x, y)| match form.modifier {
                ".xor.popc" => i64::from(x != y),
                _ => a.integer(x) * b.integer(y),
            });
            let whole = products.sum::<i64>() + c.integer(addend);
            let kept = match form.modifier {
                ".satfinite" => whole.clamp(i32::MIN.into(), i32::MAX.into()),
                _ => whole,
            };
            (kept as u32).into()
        }
        F64 => {
            let mode = match form.modifier {
                ".rz" => Round::TowardZero,
                ".rm" => Round::TowardNegative,
                ".rp" => Round::TowardPositive,
                _ => Round::NearestTiesToEven,
            };
            let double = |bits: u64| Double::from_bits(bits.into());
            let step = |sum, (x, y)| double(x).mul_add_r(double(y), sum, mode).value;
            terms.fold(double(addend), step).to_bits() as u64
        }
        _ => {
            let step = |sum, (x, y)| (a.float(x) as f32).mul_add(b.float(y) as f32, sum);
            d.nearest(terms.fold(c.float(addend) as f32, step).into())
        }
    }
}
