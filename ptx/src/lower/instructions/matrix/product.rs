//! `mma`, `mma.sp` and `wmma.mma`.

use std::iter;

use super::{Decoder, collective, forms, fragment, push_into};
use crate::{
    Result,
    ir::{
        Accumulation, Element, MatrixFamily, MatrixOp, MatrixProduct, Op, Operand, Operands,
        Rounding, Type,
    },
};

pub fn mma(d: &mut Decoder) -> Result<()> {
    // Ordered metadata is a promise of the program's, which we have no use for.
    let family = match d.modifiers.any_flag(&["sp", "sp::ordered_metadata"]) {
        true => MatrixFamily::Sparse { selector: 0 },
        false => MatrixFamily::Mma,
    };
    collective(d, |d| multiply(d, family))
}

pub fn multiply(d: &mut Decoder, family: MatrixFamily) -> Result<()> {
    let mut product = take_product(d, family)?;
    let fragments = product.fragments();

    let (result, matrices, metadata) = match &mut product.family {
        MatrixFamily::Sparse { selector } => {
            let [result, a, b, c, metadata, chosen] = d.exactly()?;
            let count = fragments[0].selectors();
            *selector = match d.source(chosen, Type::U32)? {
                Operand::Immediate(chosen) if chosen < count.into() => chosen as u8,
                _ => return Err(d.invalid(format!("expected a constant selector below {count}"))),
            };
            (result, [a, b, c], Some(d.source(metadata, Type::B32)?))
        }
        _ => {
            let [result, a, b, c] = d.exactly()?;
            (result, [a, b, c], None)
        }
    };
    let mut operands = Operands::new();
    for (operand, matrix) in iter::zip(matrices, fragments) {
        operands.extend(fragment(d, operand, &matrix.registers())?);
    }
    operands.extend(metadata);
    push_into(d, result, Op::Matrix(MatrixOp::Multiply(product)), operands)
}

fn take_product(d: &mut Decoder, family: MatrixFamily) -> Result<MatrixProduct> {
    let modifiers = &mut d.modifiers;
    let shape = modifiers.take();
    let majors = modifiers.take().zip(modifiers.take());
    let types: Vec<Element> = iter::from_fn(|| modifiers.take()).collect();
    let rounding: Option<Rounding> = modifiers.take();
    let saturate = modifiers.flag("satfinite");
    let count = modifiers.take_with(|word| match word {
        "and" => Some(Accumulation::CountAnd),
        "xor" => Some(Accumulation::CountXor),
        _ => None,
    });
    let popc = modifiers.flag("popc");

    let shape = shape.ok_or_else(|| modifiers.missing("a shape"))?;
    let (a_major, b_major) = majors.ok_or_else(|| modifiers.missing("two layouts"))?;
    let [result, a, b, c] = match (family, &types[..]) {
        (MatrixFamily::Wmma, &[result, c]) => [result, Element::F16, Element::F16, c],
        (MatrixFamily::Wmma, [_, Element::F16, ..]) => {
            return Err(d.invalid("on `.f16`, only the types of D and C are named"));
        }
        (_, &[result, a, b, c]) => [result, a, b, c],
        _ => return Err(modifiers.missing("four types")),
    };
    if saturate && (family, a) == (MatrixFamily::Wmma, Element::F16) {
        return Err(match d.function.module.version < (6, 5) {
            true => d.unsupported("`.satfinite` on floats is not supported"),
            false => d.invalid("PTX 6.5 removed `.satfinite` on floats"),
        });
    }
    let accumulation = match (rounding, saturate, count, popc) {
        (None, false, None, false) if c == Element::S32 => Some(Accumulation::Wrapping),
        (None, false, None, false) => Some(Accumulation::Float(Rounding::Nearest)),
        (Some(mode), false, None, false) if c == Element::F64 => Some(Accumulation::Float(mode)),
        (None, true, None, false) => Some(Accumulation::Saturating),
        (None, false, count, true) => count,
        _ => None,
    };
    let product = accumulation.map(|accumulation| MatrixProduct {
        family,
        shape,
        a: (a, a_major),
        b: (b, b_major),
        c,
        d: result,
        accumulation,
    });
    let product = product.filter(|&product| forms::admit_product(product));
    product.ok_or_else(|| d.invalid(format!("`.{shape}` has no form with these modifiers")))
}
