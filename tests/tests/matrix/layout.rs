//! The row and column of element `i` of each lane, by the manual's formulas. As there, `g` is the
//! lane's group of four and `t` its place in the group.

use crate::{
    element::Element::{F16, TF32},
    form::{Family, Form, Matrix},
};

/// For a sparse A, the column counts only the elements that are stored.
pub fn mma(form: &Form, matrix: Matrix, lane: usize, i: usize) -> (usize, usize) {
    let (g, t) = (lane >> 2, lane % 4);
    let ([m, _, k], bits) = (form.shape, form.types[0].bits());
    match (matrix, form.family) {
        _ if form.products() == 4 => m8n8k4_half(form, matrix, lane, i),
        (Matrix::A, Family::Sparse { .. }) => sparse_a(bits, g, t, i),
        (Matrix::A, _) if m == 8 => (g, t * k / 4 + i),
        (Matrix::A, _) => m16_a(bits, g, t, i),
        (Matrix::B, _) => (b_row(bits, t, i), g),
        _ => (if i < 2 { g } else { g + 8 }, t * 2 + (i & 1)),
    }
}

/// Which of the warp's products a lane works on.
pub fn product(form: &Form, lane: usize) -> usize {
    lane % 16 / 4 % form.products()
}

fn m8n8k4_half(form: &Form, matrix: Matrix, lane: usize, i: usize) -> (usize, usize) {
    let high = if lane < 16 { 0 } else { 4 };
    match (matrix, form.layouts) {
        (Matrix::A, ["row", _]) => (lane % 4 + high, i),
        (Matrix::A, _) => (i % 4 + high, lane % 4),
        (Matrix::B, [_, "row"]) => (lane % 4, i + high),
        (Matrix::B, _) => (i, lane % 4 + high),
        _ if form.element(matrix) == F16 => (lane % 4 + high, i),
        _ => ((lane & 1) + (i & 2) + high, (i & 4) + (lane & 2) + (i & 1)),
    }
}

/// The formulas of a type's largest k. Those of a smaller k are the same with fewer elements.
fn m16_a(bits: usize, g: usize, t: usize, i: usize) -> (usize, usize) {
    let (upper, column) = match bits {
        64 | 32 if i.is_multiple_of(2) => (true, i * 2 + t),
        64 | 32 => (false, i * 2 - 2 + t),
        16 => (matches!(i, 0..2 | 4..6), t * 2 + (i & 1) + plus(8, i >= 4)),
        8 => (
            matches!(i, 0..4 | 8..12),
            t * 4 + (i & 3) + plus(16, i >= 8),
        ),
        4 => (
            matches!(i, 0..8 | 16..24),
            t * 8 + (i & 7) + plus(32, i >= 16),
        ),
        _ => (
            matches!(i, 0..32 | 64..96),
            t * 32 + (i & 31) + plus(128, i >= 64),
        ),
    };
    (g + plus(8, !upper), column)
}

/// The largest sparse shapes continue the pattern.
fn b_row(bits: usize, t: usize, i: usize) -> usize {
    match bits {
        64 | 32 => t + i * 4,
        16 => t * 2 + (i & 1) + i / 2 * 8,
        8 => t * 4 + (i & 3) + i / 4 * 16,
        4 => t * 8 + (i & 7) + i / 8 * 32,
        _ => t * 32 + (i & 31) + i / 32 * 128,
    }
}

fn sparse_a(bits: usize, g: usize, t: usize, i: usize) -> (usize, usize) {
    let (upper, first_column) = match bits {
        32 => (matches!(i, 0 | 2), t * 2 + plus(8, i >= 2)),
        16 => (matches!(i, 0..2 | 4..6), t * 4 + plus(16, i >= 4)),
        8 => (matches!(i, 0..4 | 8..12), t * 8 + plus(32, i >= 8)),
        _ => (matches!(i, 0..8 | 16..24), t * 16 + plus(64, i >= 16)),
    };
    (g + plus(8, !upper), first_column / 2 + i % (32 / bits))
}

/// The true column of a stored element of a sparse A, given each lane's metadata.
///
/// Which lane describes which chunk is shown only in the manual's figures. The formulas here agree
/// with the metadata layouts that CUTLASS gives for a warp of `wgmma.sp`.
pub fn sparse_column(
    form: &Form,
    selector: usize,
    metadata: &[u32],
    (row, stored): (usize, usize),
) -> usize {
    let element = form.types[0];
    let width = match element.bits() {
        32 => 2,
        4 => 8,
        _ => 4,
    };
    let (chunk, slot) = (stored / (width / 2), stored % (width / 2));
    let (t, nibble) = match element.bits() {
        16 | 32 => {
            let lanes = form.shape[2] / width / 4;
            (selector * lanes + chunk / 4, chunk % 4 + row / 8 * 4)
        }
        _ => (selector * 2 + chunk / 8 * 2 + row / 8, chunk % 8),
    };
    let indices = metadata[row % 8 * 4 + t] as usize >> (4 * nibble) & 0xf;
    let index = |n: usize| indices >> (2 * n) & 3;
    let within = match element.bits() {
        _ if element == TF32 => usize::from(indices == 0b1110),
        4 => index(slot / 2) * 2 + slot % 2,
        _ => index(slot),
    };
    chunk * width + within
}

/// Where sm_80 keeps the elements of `wmma`'s square shapes, which the manual leaves open: in the
/// fragments of one `mma`, or of two side by side. Halves of A and B come twice.
pub fn square_wmma(form: &Form, matrix: Matrix, lane: usize, i: usize) -> (usize, usize) {
    let [m, _, k] = form.shape;
    let half = Form {
        family: Family::Mma,
        shape: [m, 8, k],
        ..*form
    };
    let i = i % (form.elements(matrix) / 32);
    let count = half.elements(matrix) / 32;
    let (row, column) = mma(&half, matrix, lane, i % count);
    (row, column + i / count * 8)
}

fn plus(amount: usize, condition: bool) -> usize {
    if condition { amount } else { 0 }
}
