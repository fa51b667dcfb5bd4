//! Reads a matrix from memory once more, in its resident form, if loads gave all of its fragment.

use super::{block::OpenBlock, rewriter::Matrix};
use crate::ir::{MatrixOp, Op, Operand, Resident, ResidentOp, Role};

pub struct Load {
    /// The instruction that it must stand before.
    pub index: usize,
    pub op: ResidentOp,
    pub operands: Vec<Operand>,
}

pub fn find(block: &OpenBlock, matrix: &Matrix) -> Option<Load> {
    let sources = matrix.operands.iter().map(|&value| block.source(value));
    let sources: Vec<_> = sources.collect::<Option<_>>()?;
    strided(block, matrix, &sources).or_else(|| tiled(block, matrix, &sources))
}

/// All results of one `wmma.load`, in their order.
fn strided(block: &OpenBlock, matrix: &Matrix, sources: &[(usize, usize)]) -> Option<Load> {
    let (index, lineup) = (sources.first()?.0, matrix.form.lineup);
    let load = &block.instructions[index];
    let Op::Matrix(MatrixOp::Load(fragment, space)) = load.op else {
        return None;
    };
    let is_whole = sources
        .iter()
        .zip(0..)
        .all(|(&source, place)| source == (index, place));
    (is_whole && Resident::new(fragment, lineup) == matrix.form).then(|| Load {
        index,
        op: ResidentOp::Load(Resident { fragment, lineup }, space),
        operands: load.operands.to_vec(),
    })
}

/// Any tiles of any `ldmatrix`, with nothing between them that could change memory.
fn tiled(block: &OpenBlock, matrix: &Matrix, sources: &[(usize, usize)]) -> Option<Load> {
    let mut operands = Vec::new();
    for &(index, tile) in sources {
        let load = &block.instructions[index];
        match load.op {
            Op::Matrix(MatrixOp::LoadTiles(tiles)) if !tiles.transposed => {
                operands.extend(
                    load.operands
                        .iter()
                        .copied()
                        .chain([Operand::Immediate(tile as u64)]),
                );
            }
            _ => return None,
        }
    }
    let indices = || sources.iter().map(|&(index, _)| index);
    let (first, last) = (indices().min()?, indices().max()?);
    let is_factor = matrix.form.fragment.role != Role::Accumulator;
    (is_factor && block.keeps_memory(first..last)).then_some(Load {
        index: last,
        op: ResidentOp::LoadTiles(matrix.form),
        operands,
    })
}
