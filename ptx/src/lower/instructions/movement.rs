//! Moves between registers, and conversions of addresses.

use ptx_parser::ast::OperandKind;

use super::{Decoder, memory};
use crate::{
    Result,
    ir::{
        Conversion, Op, Operands, Space,
        Type::{self, *},
    },
    lower::operands::Width,
};

const TYPES: &[Type] = &[
    Pred, B16, B32, B64, B128, U16, U32, U64, S16, S32, S64, F32, F64,
];

pub fn mov(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(TYPES)?;
    let vector = if matches!(ty, Pred | B128) {
        1
    } else {
        memory::take_vector(d)
    };
    let [result, source] = d.exactly()?;

    let (op, results, sources) = match (vector, d.count_of(result), d.count_of(source)) {
        (1, 1, 1) => (Op::Move(ty), 1, 1),
        (1, 1, count @ (2 | 4)) => (Op::Pack(ty, count), 1, count),
        (1, count @ (2 | 4), 1) => (Op::Unpack(ty, count), count, 1),
        (1, ..) => return Err(d.invalid("these vectors do not go together")),
        (count, ..) => return move_vector(d, ty, count),
    };
    let signature = op.signature();
    let (result_type, source_type) = (signature.results[0], signature.operands[0]);
    if results + sources > 2 && (result_type == Pred || source_type == Pred) {
        return Err(d.invalid(format!("`.{ty}` has too few bits for this vector")));
    }
    if results + sources > 2 && !matches!(ty, B16 | B32 | B64 | B128) {
        return Err(d.invalid("only untyped bits are packed and unpacked"));
    }
    if let OperandKind::Vector(parts) = result.kind
        && parts.iter().all(|part| part.kind == OperandKind::Sink)
    {
        return Err(d.invalid("this instruction has no result"));
    }
    let sources = d.vector_source(source, source_type, sources, Width::Exact)?;
    let results = d.vector_destination(result, result_type, results, Width::Exact)?;
    d.builder()
        .push(op, results.iter().map(|result| result.register), sources);
    Ok(())
}

fn move_vector(d: &mut Decoder, ty: Type, count: u8) -> Result<()> {
    let [result, source] = d.exactly()?;
    let sources = d.vector_source(source, ty, count, Width::Exact)?;
    let results = d.vector_destination(result, ty, count, Width::Exact)?;
    let mut b = d.builder();
    // All are read before any is written, so that a vector can be permuted in place.
    let copies: Operands = sources
        .into_iter()
        .map(|x| b.value(Op::Move(ty), [x]))
        .collect();
    for (result, copy) in results.iter().zip(copies) {
        b.push(Op::Move(ty), [result.register], [copy]);
    }
    Ok(())
}

pub fn cvta(d: &mut Decoder) -> Result<()> {
    let leaves_generic = d.modifiers.flag("to");
    let space = window(d)?;
    d.modifiers.ty(&[U64])?;
    let (from, to) = match d.operands.get(1).and_then(|source| d.space_of(source)) {
        _ if leaves_generic => (Space::Generic, space),
        // The parameters of a device function lie in local memory.
        Some(Space::Local) if space == Space::KernelParam => (Space::Local, Space::Generic),
        _ => (space, Space::Generic),
    };
    d.plain(Op::CastPointer { from, to })
}

pub fn isspacep(d: &mut Decoder) -> Result<()> {
    let space = window(d)?;
    let [_, address] = d.exactly()?;
    if d.register_type(address).is_none_or(|ty| ty.bits() != 32) {
        return d.plain(Op::PointsInto(space));
    }
    d.computed(Pred, &[U32], |b, x| {
        let address = b.value(Op::Convert(Conversion::resize(U64, U32)), [x[0]]);
        b.value(Op::PointsInto(space), [address])
    })
}

/// A space that generic addresses can point into.
fn window(d: &mut Decoder) -> Result<Space> {
    if d.modifiers.any_flag(&["param", "param::entry"]) {
        return Ok(Space::KernelParam);
    }
    memory::take_space(d).ok_or_else(|| d.modifiers.missing("a state space"))
}
