//! Textures and surfaces. Their work is done by the device library, on a [`crate::texture::Descriptor`].

mod query;
mod surface;
mod texture;

pub use query::{istypep, suq, txq};
pub use surface::{suld, sured, sust};
pub use texture::{tex, tld4};

use ptx_parser::ast::{self, OperandKind};

use super::Decoder;
use crate::{
    Error, Result,
    ir::{Op, Operand, Space, Type},
    lower::operands::Width,
};

/// The type in which the device library takes a descriptor's address.
const IMAGE: Type = Type::Pointer(Space::Const);
const ZERO: Operand = Operand::Immediate(0);

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
enum Form {
    #[strum(serialize = "1d")]
    Line,
    #[strum(serialize = "2d")]
    Plane,
    #[strum(serialize = "3d")]
    Volume,
    #[strum(serialize = "cube")]
    Cube,
}

impl Form {
    fn axes(self) -> usize {
        match self {
            Self::Line => 1,
            Self::Plane => 2,
            Self::Volume | Self::Cube => 3,
        }
    }
}

#[derive(Clone, Copy)]
struct Geometry {
    form: Form,
    layered: bool,
}

fn take_geometry(d: &mut Decoder, forms: &[Form], layered_forms: &[Form]) -> Result<Geometry> {
    let geometry = d.modifiers.take_with(|word| {
        let (word, allowed, layered) = match word.strip_prefix('a') {
            Some(form) => (form, layered_forms, true),
            None => (word, forms, false),
        };
        let form = word.parse().ok().filter(|form| allowed.contains(form))?;
        Some(Geometry { form, layered })
    });
    geometry.ok_or_else(|| d.modifiers.missing("a geometry"))
}

/// `[image, {layer, x, y, z}]`, with zeros for what the geometry lacks.
struct Place {
    image: Operand,
    layer: Operand,
    at: [Operand; 3],
}

fn place(d: &mut Decoder, operand: &ast::Operand, geometry: Geometry, ty: Type) -> Result<Place> {
    let (handle, coordinates) = match operand.kind {
        OperandKind::Coordinates([handle, coordinates]) => (handle, coordinates),
        OperandKind::Coordinates([_, _, _]) => {
            return Err(d.unsupported("separate samplers are not supported"));
        }
        _ => {
            let message = "expected an image and coordinates in brackets";
            return Err(Error::invalid(operand.span, message));
        }
    };
    let image = image(d, handle)?;
    let first = usize::from(geometry.layered);
    let mut types = vec![Type::U32; first];
    types.resize(first + geometry.form.axes(), ty);
    let values = padded(d, coordinates, &types)?;
    Ok(Place {
        image,
        layer: if geometry.layered { values[0] } else { ZERO },
        at: std::array::from_fn(|axis| values[first + axis]),
    })
}

/// A vector with one value for each axis of a form.
fn triple(d: &mut Decoder, operand: &ast::Operand, form: Form, ty: Type) -> Result<[Operand; 3]> {
    let [x, y, z, _] = padded(d, operand, &[ty; 3][..form.axes()])?;
    Ok([x, y, z])
}

/// The first values of a vector, and then zeros. Any vector may be padded to four.
fn padded(d: &mut Decoder, operand: &ast::Operand, types: &[Type]) -> Result<[Operand; 4]> {
    let count = match d.count_of(operand) {
        4 => 4,
        _ => types.len().next_power_of_two(),
    };
    let mut values = match operand.kind {
        OperandKind::Vector(elements) if elements.len() == count => {
            d.sources(&elements[..types.len()], types)?
        }
        _ => d.vector_source(operand, types[types.len() - 1], count as u8, Width::Exact)?,
    };
    values.truncate(types.len());
    Ok(std::array::from_fn(|index| {
        values.get(index).copied().unwrap_or(ZERO)
    }))
}

/// A handle in a register, or a reference.
fn image(d: &mut Decoder, operand: &ast::Operand) -> Result<Operand> {
    let handle = d.source(operand, Type::U64)?;
    Ok(match handle {
        // As a number, a variable's address suits a pointer into any space.
        Operand::Address(..) => d.builder().value(Op::Move(Type::U64), [handle]),
        _ => handle,
    })
}
