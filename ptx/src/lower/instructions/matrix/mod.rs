//! The matrix instructions of a warp.

mod forms;
mod product;
mod transfer;

pub use product::mma;
pub use transfer::{ldmatrix, movmatrix, stmatrix};

use ptx_parser::ast;

use super::Decoder;
use crate::{
    Error, Result,
    ir::{MatrixFamily, Op, Operands, Results, Type},
    lower::operands::Width,
};

/// What only architectures after sm_90 have: 4- and 6-bit floats, block scaling, tiles of bytes.
const LATER: [&str; 6] = [
    "kind",
    "block_scale",
    "scale_vec",
    "m8n16",
    "m16n8",
    "m16n16",
];

pub fn wmma(d: &mut Decoder) -> Result<()> {
    strictly(d, |d| {
        let aligned = d.modifiers.flag("aligned") || d.function.module.version < (6, 3);
        let present = d.modifiers.flag("sync") && aligned;
        if d.modifiers.flag("load") {
            transfer::wmma_load(d)?;
        } else if d.modifiers.flag("store") {
            transfer::wmma_store(d)?;
        } else if d.modifiers.flag("mma") {
            product::multiply(d, MatrixFamily::Wmma)?;
        } else {
            return Err(d.modifiers.missing("`.load`, `.store` or `.mma`"));
        }
        require(d, present, "`.sync.aligned`")
    })
}

/// Lowers an instruction that needs `.sync.aligned`.
fn collective(d: &mut Decoder, lower: impl FnOnce(&mut Decoder) -> Result<()>) -> Result<()> {
    let stem = |word: &'_ str| word.split("::").next().is_some_and(|x| LATER.contains(&x));
    if let Some(word) = d.modifiers.unused().find(|word| stem(word)) {
        return Err(d.unsupported(format!(
            "matrix instructions with `.{word}` are not supported"
        )));
    }
    strictly(d, |d| {
        let present = d.modifiers.flag("sync") & d.modifiers.flag("aligned");
        lower(d)?;
        require(d, present, "`.sync.aligned`")
    })
}

/// We know every form in the manual, so a modifier that `lower` leaves over is a mistake.
fn strictly(d: &mut Decoder, lower: impl FnOnce(&mut Decoder) -> Result<()>) -> Result<()> {
    let outcome = lower(d);
    match d.modifiers.unused().next() {
        Some(word) if !d.function.module.newer_than_manual => {
            while d.modifiers.take_with(|_| Some(())).is_some() {}
            outcome.and(Err(d.invalid(format!("`.{word}` cannot stand here"))))
        }
        _ => outcome,
    }
}

fn require(d: &Decoder, present: bool, what: &str) -> Result<()> {
    present
        .then_some(())
        .ok_or_else(|| d.modifiers.missing(what))
}

/// Even a fragment of one register has braces.
fn require_vector(d: &mut Decoder, operand: &ast::Operand) -> Result<()> {
    match matches!(operand.kind, ast::OperandKind::Vector(_)) || d.count_of(operand) > 1 {
        true => Ok(()),
        false => Err(Error::invalid(operand.span, "expected a vector")),
    }
}

/// Reads a vector of `registers`, which are all of one type.
fn fragment(d: &mut Decoder, operand: &ast::Operand, registers: &[Type]) -> Result<Operands> {
    require_vector(d, operand)?;
    d.vector_source(operand, registers[0], registers.len() as u8, Width::Exact)
}

/// Applies `op`, whose results are all of one type, into the vector `destination`.
fn push_into(
    d: &mut Decoder,
    destination: &ast::Operand,
    op: Op,
    operands: Operands,
) -> Result<()> {
    require_vector(d, destination)?;
    let types = op.signature().results;
    let results = d.vector_destination(destination, types[0], types.len() as u8, Width::Exact)?;
    let results: Results = results.iter().map(|result| result.register).collect();
    d.builder().push(op, results, operands);
    Ok(())
}
