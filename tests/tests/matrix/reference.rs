//! What one warp computes. The manual leaves a float sum's order open; this is the one in
//! `docs/matrix.md`.

use std::collections::HashMap;

use rustc_apfloat::{Float, Round, ieee::Double};

use crate::{
    element::Element::{F64, S32},
    form::{Family, Form, Matrix},
    layout,
};

/// Gives D. The elements of each matrix are in the order of [`places`].
pub fn multiply(form: &Form, operands: &[Vec<u64>; 3], metadata: &[u32]) -> Vec<u64> {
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
        sum(form, terms, c[&(product, row, column)])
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
