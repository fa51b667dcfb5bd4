//! The shapes and types that go together.

use crate::ir::{
    Accumulation,
    Element::{self, *},
    Fragment, Major, MatrixFamily, MatrixProduct, MatrixShape, Role,
};

/// The types of A and B, those of C and D, and the shapes that they come in.
type Form = (&'static [Element], &'static [Element], &'static [[u16; 3]]);

const DENSE: &[Form] = &[
    (&[F16], &[F16, F32], &[[8, 8, 4], [16, 8, 8], [16, 8, 16]]),
    (&[BF16], &[F32], &[[16, 8, 8], [16, 8, 16]]),
    (&[TF32], &[F32], &[[16, 8, 4], [16, 8, 8]]),
    (&[E4M3, E5M2], &[F16, F32], &[[16, 8, 16], [16, 8, 32]]),
    (&[F64], &[F64], &[[8, 8, 4]]),
    (&[F64], &[F64], &[[16, 8, 4], [16, 8, 8], [16, 8, 16]]),
    (&[U8, S8], &[S32], &[[8, 8, 16], [16, 8, 16], [16, 8, 32]]),
    (&[U4, S4], &[S32], &[[8, 8, 32], [16, 8, 32], [16, 8, 64]]),
    (&[B1], &[S32], &[[8, 8, 128], [16, 8, 128], [16, 8, 256]]),
];

const SPARSE: &[Form] = &[
    (&[F16], &[F16, F32], &[[16, 8, 16], [16, 8, 32]]),
    (&[BF16], &[F32], &[[16, 8, 16], [16, 8, 32]]),
    (&[TF32], &[F32], &[[16, 8, 8], [16, 8, 16]]),
    (&[E4M3, E5M2], &[F16, F32], &[[16, 8, 64]]),
    (&[U8, S8], &[S32], &[[16, 8, 32], [16, 8, 64]]),
    (&[U4, S4], &[S32], &[[16, 8, 64], [16, 8, 128]]),
];

const WMMA_K16: &[[u16; 3]] = &[[16, 16, 16], [8, 32, 16], [32, 8, 16]];
const WMMA: &[Form] = &[
    (&[F16], &[F16, F32], WMMA_K16),
    (&[BF16], &[F32], WMMA_K16),
    (&[TF32], &[F32], &[[16, 16, 8]]),
    (&[F64], &[F64], &[[8, 8, 4]]),
    (&[U8], &[S32], WMMA_K16),
    (&[S8], &[S32], WMMA_K16),
    (&[U4], &[S32], &[[8, 8, 32]]),
    (&[S4], &[S32], &[[8, 8, 32]]),
    (&[B1], &[S32], &[[8, 8, 128]]),
];

/// Whether some form admits all these fragments, which are of one family and shape.
pub fn admit(fragments: &[Fragment]) -> bool {
    let forms = match fragments[0].family {
        MatrixFamily::Mma => DENSE,
        MatrixFamily::Sparse { .. } => SPARSE,
        MatrixFamily::Wmma => WMMA,
    };
    let admits = |form| fragments.iter().all(|&fragment| fits(fragment, form));
    forms.iter().any(admits)
}

fn fits(fragment: Fragment, &(factors, accumulators, shapes): &Form) -> bool {
    let (MatrixShape { m, n, k }, element) = (fragment.shape, fragment.element);
    let either_major = match fragment.family {
        MatrixFamily::Wmma => element.bits() >= 8,
        _ => element == F16 && k == 4,
    };
    shapes.contains(&[m, n, k])
        && match (fragment.role, fragment.major) {
            (Role::Accumulator, _) => accumulators.contains(&element),
            (Role::A, Major::Row) | (Role::B, Major::Col) => factors.contains(&element),
            _ => factors.contains(&element) && either_major,
        }
}

pub fn admit_product(product: MatrixProduct) -> bool {
    let MatrixProduct { a, c, d, .. } = product;
    let may_convert = product.family == MatrixFamily::Wmma || (product.shape.k == 4 && d == F32);
    let accumulates = match product.accumulation {
        Accumulation::Float(_) => d != S32,
        Accumulation::Wrapping | Accumulation::Saturating => d == S32 && a.0 != B1,
        Accumulation::CountAnd | Accumulation::CountXor => a.0 == B1,
    };
    admit(&product.fragments()) && (c == d || may_convert) && accumulates
}
