//! Every product that the manual lists, but for those with a `.kind`.

use std::fmt;

use crate::element::Element::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Mma,
    Sparse { selector: usize },
    Wmma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    C,
    D,
}

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub family: Family,
    pub shape: [usize; 3],
    /// Of A, B, C and D.
    pub types: [Element; 4],
    /// Of A and B.
    pub layouts: [&'static str; 2],
    /// `.satfinite`, a rounding mode or a bit operation.
    pub modifier: &'static str,
}

impl Form {
    pub fn element(&self, matrix: Matrix) -> Element {
        self.types[matrix as usize]
    }

    /// The rows and columns that are stored.
    pub fn size(&self, matrix: Matrix) -> (usize, usize) {
        let [m, n, k] = self.shape;
        match (matrix, self.family) {
            (Matrix::A, Family::Sparse { .. }) => (m, k / 2),
            (Matrix::A, _) => (m, k),
            (Matrix::B, _) => (k, n),
            _ => (m, n),
        }
    }

    /// How many products a warp computes at once.
    pub fn products(&self) -> usize {
        match (self.shape, self.types[0]) {
            ([8, 8, 4], F16) => 4,
            _ => 1,
        }
    }

    /// How many elements a warp has of `matrix`, without copies.
    pub fn elements(&self, matrix: Matrix) -> usize {
        let (rows, columns) = self.size(matrix);
        self.products() * rows * columns
    }

    pub fn registers(&self, matrix: Matrix) -> usize {
        match (self.family, matrix, self.element(matrix)) {
            (Family::Wmma, Matrix::A | Matrix::B, F16) => 8,
            (_, _, element) => self.elements(matrix) / 32 / element.per_register(),
        }
    }

    pub fn shape_name(&self) -> String {
        let [m, n, k] = self.shape;
        format!("m{m}n{n}k{k}")
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([a, b, c, d], shape) = (self.types, self.shape_name());
        let opcode = match self.family {
            Family::Mma => "mma",
            Family::Sparse { selector: 0 } if a != E4M3 || d == F16 => "mma.sp::ordered_metadata",
            Family::Sparse { .. } => "mma.sp",
            Family::Wmma => "wmma.mma",
        };
        write!(
            f,
            "{opcode}.sync.aligned.{shape}.{}",
            self.layouts.join(".")
        )?;
        match (self.family, a) {
            (Family::Wmma, F16) => write!(f, ".{d}.{c}"),
            _ => write!(f, ".{d}.{a}.{b}.{c}{}", self.modifier),
        }
    }
}

/// A form for each shape and each choice of A and B among `factors`, with each modifier.
fn forms(
    family: Family,
    shapes: &[[usize; 3]],
    factors: &[Element],
    cd: [Element; 2],
) -> Vec<Form> {
    let modifiers: &[_] = match factors[0] {
        B1 => &[".and.popc", ".xor.popc"],
        U4 | S4 | U8 | S8 => &["", ".satfinite"],
        F64 => &["", ".rn", ".rz", ".rm", ".rp"],
        _ => &[""],
    };
    let mut forms = Vec::new();
    for &shape in shapes {
        for &a in factors {
            for &b in factors {
                forms.extend(modifiers.iter().map(|&modifier| Form {
                    family,
                    shape,
                    types: [a, b, cd[0], cd[1]],
                    layouts: ["row", "col"],
                    modifier,
                }));
            }
        }
    }
    forms
}

fn in_all_layouts(forms: Vec<Form>) -> Vec<Form> {
    let layouts = [
        ["row", "col"],
        ["row", "row"],
        ["col", "row"],
        ["col", "col"],
    ];
    let variants = |form| layouts.map(|layouts| Form { layouts, ..form });
    forms.into_iter().flat_map(variants).collect()
}

pub fn dense() -> Vec<Form> {
    let mma = |shapes: &[_], factors: &[_], cd| forms(Family::Mma, shapes, factors, cd);
    let m16n8 = |k| [16, 8, k];
    [
        in_all_layouts(mma(&[[8, 8, 4]], &[F16], [F16; 2])),
        in_all_layouts(mma(&[[8, 8, 4]], &[F16], [F16, F32])),
        in_all_layouts(mma(&[[8, 8, 4]], &[F16], [F32; 2])),
        mma(&[8, 16].map(m16n8), &[F16], [F16; 2]),
        mma(&[8, 16].map(m16n8), &[F16], [F32; 2]),
        mma(&[8, 16].map(m16n8), &[BF16], [F32; 2]),
        mma(&[4, 8].map(m16n8), &[TF32], [F32; 2]),
        mma(&[16, 32].map(m16n8), &[E4M3, E5M2], [F16; 2]),
        mma(&[16, 32].map(m16n8), &[E4M3, E5M2], [F32; 2]),
        mma(
            &[[8, 8, 4], m16n8(4), m16n8(8), m16n8(16)],
            &[F64],
            [F64; 2],
        ),
        mma(&[[8, 8, 16], m16n8(16), m16n8(32)], &[U8, S8], [S32; 2]),
        mma(&[[8, 8, 32], m16n8(32), m16n8(64)], &[U4, S4], [S32; 2]),
        mma(&[[8, 8, 128], m16n8(128), m16n8(256)], &[B1], [S32; 2]),
    ]
    .concat()
}

pub fn sparse() -> Vec<Form> {
    // With the number of selectors.
    let table: [(usize, &[Element], Element, usize); 14] = [
        (16, &[F16], F16, 4),
        (16, &[F16], F32, 4),
        (16, &[BF16], F32, 4),
        (32, &[F16], F16, 2),
        (32, &[F16], F32, 2),
        (32, &[BF16], F32, 2),
        (8, &[TF32], F32, 4),
        (16, &[TF32], F32, 2),
        (64, &[E4M3, E5M2], F16, 1),
        (64, &[E4M3, E5M2], F32, 1),
        (32, &[U8, S8], S32, 2),
        (64, &[U8, S8], S32, 1),
        (64, &[U4, S4], S32, 2),
        (128, &[U4, S4], S32, 1),
    ];
    let row = |(k, factors, sum, selectors)| {
        let families = (0..selectors).map(|selector| Family::Sparse { selector });
        families.flat_map(move |family| forms(family, &[[16, 8, k]], factors, [sum; 2]))
    };
    table.into_iter().flat_map(row).collect()
}

pub fn wmma() -> Vec<Form> {
    let wmma = |shapes: &[_], factor, cd| forms(Family::Wmma, shapes, &[factor], cd);
    let k16 = [[16, 16, 16], [8, 32, 16], [32, 8, 16]];
    let whole_bytes = [
        wmma(&k16, F16, [F16, F16]),
        wmma(&k16, F16, [F16, F32]),
        wmma(&k16, F16, [F32, F16]),
        wmma(&k16, F16, [F32, F32]),
        wmma(&k16, BF16, [F32; 2]),
        wmma(&k16, U8, [S32; 2]),
        wmma(&k16, S8, [S32; 2]),
        wmma(&[[16, 16, 8]], TF32, [F32; 2]),
        wmma(&[[8, 8, 4]], F64, [F64; 2]),
    ];
    [
        in_all_layouts(whole_bytes.concat()),
        wmma(&[[8, 8, 32]], U4, [S32; 2]),
        wmma(&[[8, 8, 32]], S4, [S32; 2]),
        wmma(&[[8, 8, 128]], B1, [S32; 2]),
    ]
    .concat()
}
