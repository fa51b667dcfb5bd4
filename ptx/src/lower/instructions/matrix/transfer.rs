//! Loads, stores and the transposition of matrices.

use ptx_parser::ast;
use smallvec::smallvec;

use super::{Decoder, collective, forms, fragment, push_into, require};
use crate::{
    Result,
    ir::{
        Fragment, Major, MatrixFamily, MatrixOp, Op, Operand, Operands, Role, Space, Tiles, Type,
    },
};

pub fn wmma_load(d: &mut Decoder) -> Result<()> {
    let role = d.modifiers.take_with(|word| match word {
        "a" => Some(Role::A),
        "b" => Some(Role::B),
        "c" => Some(Role::Accumulator),
        _ => None,
    });
    let (matrix, space) = take_stored_fragment(d, role)?;
    let stride = take_stride(d, matrix)?;
    let [result, address] = d.exactly()?;
    let operands = smallvec![d.address(address, space)?, stride];
    push_into(
        d,
        result,
        Op::Matrix(MatrixOp::Load(matrix, space)),
        operands,
    )
}

pub fn wmma_store(d: &mut Decoder) -> Result<()> {
    let role = d.modifiers.flag("d").then_some(Role::Accumulator);
    let (matrix, space) = take_stored_fragment(d, role)?;
    let stride = take_stride(d, matrix)?;
    let [address, registers] = d.exactly()?;
    let mut operands: Operands = smallvec![d.address(address, space)?, stride];
    operands.extend(fragment(d, registers, &matrix.registers())?);
    let op = Op::Matrix(MatrixOp::Store(matrix, space));
    d.builder().push(op, [], operands);
    Ok(())
}

fn take_stored_fragment(d: &mut Decoder, role: Option<Role>) -> Result<(Fragment, Space)> {
    let space = match d.modifiers.flag("global") {
        true => Space::Global,
        false => take_shared(d),
    };
    let modifiers = &mut d.modifiers;
    let (shape, element, major) = (modifiers.take(), modifiers.take(), modifiers.take());
    let matrix = Fragment {
        family: MatrixFamily::Wmma,
        shape: shape.ok_or_else(|| modifiers.missing("a shape"))?,
        role: role.ok_or_else(|| modifiers.missing("the name of a matrix"))?,
        element: element.ok_or_else(|| modifiers.missing("a type"))?,
        major: major.ok_or_else(|| modifiers.missing("a layout"))?,
    };
    if !forms::admit(&[matrix]) {
        let shape = matrix.shape;
        return Err(d.invalid(format!("`.{shape}` has no form with these modifiers")));
    }
    Ok((matrix, space))
}

/// Takes the third operand. Without it, the rows or columns lie next to each other.
fn take_stride(d: &mut Decoder, matrix: Fragment) -> Result<Operand> {
    if let [_, _, stride] = d.operands {
        d.operands = &d.operands[..2];
        return d.source(stride, Type::U32);
    }
    let (rows, columns) = matrix.size();
    Ok(Operand::Immediate(match matrix.major {
        Major::Row => columns.into(),
        Major::Col => rows.into(),
    }))
}

pub fn ldmatrix(d: &mut Decoder) -> Result<()> {
    collective(d, |d| {
        let (tiles, space) = take_tiles(d)?;
        let [result, address] = d.exactly()?;
        let operands = row_address(d, address, space)?;
        push_into(d, result, Op::Matrix(MatrixOp::LoadTiles(tiles)), operands)
    })
}

pub fn stmatrix(d: &mut Decoder) -> Result<()> {
    collective(d, |d| {
        let (tiles, space) = take_tiles(d)?;
        let [address, registers] = d.exactly()?;
        let mut operands = row_address(d, address, space)?;
        operands.extend(fragment(
            d,
            registers,
            &[Type::B32; 4][..tiles.count.into()],
        )?);
        let op = Op::Matrix(MatrixOp::StoreTiles(tiles));
        d.builder().push(op, [], operands);
        Ok(())
    })
}

pub fn movmatrix(d: &mut Decoder) -> Result<()> {
    collective(d, |d| {
        let transposed = d.modifiers.flag("trans");
        require_tile_shape(d)?;
        require(d, transposed, "`.trans`")?;
        d.plain(Op::Matrix(MatrixOp::Transpose))
    })
}

fn take_tiles(d: &mut Decoder) -> Result<(Tiles, Space)> {
    let count = d.modifiers.take_with(|word| match word {
        "x1" => Some(1),
        "x2" => Some(2),
        "x4" => Some(4),
        _ => None,
    });
    let (transposed, space) = (d.modifiers.flag("trans"), take_shared(d));
    require_tile_shape(d)?;
    let count = count.ok_or_else(|| d.modifiers.missing("`.x1`, `.x2` or `.x4`"))?;
    Ok((Tiles { count, transposed }, space))
}

fn require_tile_shape(d: &mut Decoder) -> Result<()> {
    let present = d.modifiers.flag("m8n8") & d.modifiers.flag("b16");
    require(d, present, "`.m8n8` and `.b16`")
}

fn take_shared(d: &mut Decoder) -> Space {
    match d.modifiers.any_flag(&["shared", "shared::cta"]) {
        true => Space::Shared,
        false => Space::Generic,
    }
}

/// An address in shared memory and its constant offset. They stay apart, so that instructions with
/// one base can share its exchange among the lanes.
fn row_address(d: &mut Decoder, operand: &ast::Operand, from: Space) -> Result<Operands> {
    let (mut base, offset) = match d.address(operand, from)? {
        Operand::Displaced(base, offset) => (base.into(), offset as u32),
        whole => (whole, 0),
    };
    let to = Space::Shared;
    if from != to {
        base = d.builder().value(Op::CastPointer { from, to }, [base]);
    }
    Ok(smallvec![base, Operand::Immediate(offset.into())])
}
