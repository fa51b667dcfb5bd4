//! `tex` and `tld4`.

use ptx_parser::ast::{self, OperandKind};

use super::{
    Decoder,
    Form::{Cube, Line, Plane, Volume},
    Geometry, IMAGE, Place, ZERO, place, take_geometry, triple,
};
use crate::{
    Result,
    ir::{
        Conversion, Op, Operand, Operands, Results, Rounding, Signature,
        Type::{self, *},
    },
    lower::{modifiers::Shape, operands::Width},
};

/// How a lookup chooses among the levels of a mipmap.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Mipmap {
    Base,
    Level,
    Grad,
}

pub fn tex(d: &mut Decoder) -> Result<()> {
    if d.modifiers.any_flag(&["2dms", "a2dms"]) {
        return Err(d.unsupported("multi-sample textures are not supported"));
    }
    let geometry = take_geometry(d, &[Line, Plane, Volume, Cube], &[Line, Plane, Cube])?;
    let mipmap = d.modifiers.take().unwrap_or(Mipmap::Base);
    let shape = take_result(d, &[U32, S32, F16, F32], &[F16])?;
    let ty = d.modifiers.ty(if geometry.form == Cube {
        &[F32]
    } else {
        &[S32, F32]
    })?;

    let (result, place, rest) = result_and_place(d, geometry, ty)?;
    let (level, rest) = match (mipmap, rest) {
        (Mipmap::Base, _) => (None, rest),
        (Mipmap::Level, [level, rest @ ..]) => (Some(d.source(level, ty)?), rest),
        (Mipmap::Grad, _) if ty == S32 => {
            return Err(d.unsupported("gradients with integer coordinates are not supported"));
        }
        (Mipmap::Grad, [along_x, along_y, rest @ ..]) => {
            (Some(detail(d, geometry, &place, [along_x, along_y])?), rest)
        }
        _ => return Err(d.invalid("expected a level or gradients")),
    };
    let (function, last) = match (ty, level) {
        (S32, _) => ("fetch", Some((level.unwrap_or(ZERO), S32))),
        (_, Some(level)) => ("sample_level", Some((level, F32))),
        (_, None) => ("sample", None),
    };
    let lookup = Lookup {
        geometry,
        place,
        ty,
        offset: offset(d, geometry, rest)?,
    };
    let texel = lookup.call(d, function, last);
    deliver(d, result, shape, &texel)
}

pub fn tld4(d: &mut Decoder) -> Result<()> {
    let channel = d
        .modifiers
        .take_with(|word| ["r", "g", "b", "a"].iter().position(|name| *name == word));
    let channel = channel.ok_or_else(|| d.modifiers.missing("a channel"))?;
    let geometry = take_geometry(d, &[Plane, Cube], &[Plane, Cube])?;
    let shape = take_result(d, &[U32, S32, F32], &[])?;
    let ty = d.modifiers.ty(&[F32])?;

    let (result, place, rest) = result_and_place(d, geometry, ty)?;
    let lookup = Lookup {
        geometry,
        place,
        ty,
        offset: offset(d, geometry, rest)?,
    };
    let channel = Operand::Immediate(channel as u64);
    let gathered = lookup.call(d, "gather", Some((channel, U32)));
    deliver(d, result, shape, &gathered)
}

fn take_result(d: &mut Decoder, scalars: &[Type], paired: &[Type]) -> Result<Shape> {
    let shape = d.modifiers.shape(scalars, paired)?;
    let vector = if shape.paired { "v2" } else { "v4" };
    if !d.modifiers.flag(vector) {
        return Err(d.modifiers.missing(&format!("`.{vector}`")));
    }
    Ok(shape)
}

fn result_and_place<'a>(
    d: &mut Decoder<'_, '_, 'a>,
    geometry: Geometry,
    ty: Type,
) -> Result<(&'a ast::Operand<'a>, Place, &'a [ast::Operand<'a>])> {
    let [result, coordinates, rest @ ..] = d.operands else {
        return Err(d.invalid("expected a destination and coordinates"));
    };
    Ok((result, place(d, coordinates, geometry, ty)?, rest))
}

/// The last operands: an offset in texels, and a depth to compare with. Both are optional.
fn offset(d: &mut Decoder, geometry: Geometry, operands: &[ast::Operand]) -> Result<[Operand; 3]> {
    let is_vector = |d: &mut Decoder, operand: &ast::Operand| {
        matches!(operand.kind, OperandKind::Vector(_)) || d.count_of(operand) > 1
    };
    match operands {
        [] => Ok([ZERO; 3]),
        [offset] if is_vector(d, offset) => match geometry.form {
            Cube => Err(d.invalid("a lookup in a cube has no offset")),
            form => triple(d, offset, form, S32),
        },
        [_] | [_, _] => Err(d.unsupported("depth comparisons are not supported")),
        _ => Err(d.invalid("too many operands")),
    }
}

/// The level of detail that two gradients select.
fn detail(
    d: &mut Decoder,
    geometry: Geometry,
    place: &Place,
    gradients: [&ast::Operand; 2],
) -> Result<Operand> {
    let mut arguments = Operands::from_slice(&[place.image]);
    arguments.extend(place.at);
    for gradient in gradients {
        arguments.extend(triple(d, gradient, geometry.form, F32)?);
    }
    let mut signature = Signature::new(&[F32], &[F32; 9]);
    signature.operands.insert(0, IMAGE);
    let op = Op::library("texture", format!("detail_{}", geometry.form), signature);
    Ok(d.builder().value(op, arguments))
}

struct Lookup {
    geometry: Geometry,
    place: Place,
    /// Of the coordinates.
    ty: Type,
    offset: [Operand; 3],
}

impl Lookup {
    /// Gives four words. `last` is an argument beyond those that all lookups have.
    fn call(self, d: &mut Decoder, function: &str, last: Option<(Operand, Type)>) -> Results {
        let Place { image, layer, at } = self.place;
        let arguments = [(image, IMAGE), (layer, U32)]
            .into_iter()
            .chain(at.map(|x| (x, self.ty)))
            .chain(self.offset.map(|x| (x, S32)))
            .chain(last);
        let (arguments, types): (Vec<_>, Vec<_>) = arguments.unzip();
        let function = format!("{function}_{}", self.geometry.form);
        let op = Op::library("texture", function, Signature::new(&[B32; 4], &types));
        d.builder().values(op, arguments)
    }
}

/// Writes `d` or `d|p`. There are no sparse images, so every texel is resident.
fn deliver(
    d: &mut Decoder,
    mut result: &ast::Operand,
    shape: Shape,
    words: &Results,
) -> Result<()> {
    if let OperandKind::Pair(values, resident) = result.kind {
        let resident = d.destination(resident, Pred)?;
        d.builder()
            .push(Op::Move(Pred), [resident], [Operand::Immediate(1)]);
        result = values;
    }
    let lanes = if shape.paired { 2 } else { 1 };
    let results = d.vector_destination(result, shape.whole(), 4 / lanes, Width::Exact)?;
    let narrow = Conversion {
        rounding: Rounding::Nearest,
        ..Conversion::resize(F16, F32)
    };

    let mut builder = d.builder();
    for (result, words) in results.iter().zip(words.chunks(lanes.into())) {
        let values = words.iter().map(|&word| match shape.ty {
            F16 => builder.value(Op::Convert(narrow), [word.into()]),
            _ => word.into(),
        });
        let values = values.collect();
        let value = shape.join(&mut builder, values);
        builder.push(Op::Move(shape.whole()), [result.register], [value]);
    }
    Ok(())
}
