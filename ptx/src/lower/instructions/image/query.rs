//! `txq`, `suq` and `istypep`. The device library has a function for each of their modifiers.

use ptx_parser::ast::{self, OperandKind};

use super::{Decoder, IMAGE, ZERO, image};
use crate::{
    Error, Result,
    ir::{
        Comparison, Op, Operand, Signature,
        Type::{B32, Pred, U32, U64},
    },
};

const EXTENTS: &[&str] = &["width", "height", "depth"];
const OF_ANY_IMAGE: &[&str] = &["channel_data_type", "channel_order", "array_size"];
const OF_TEXTURES: &[&str] = &[
    "normalized_coords",
    "num_mipmap_levels",
    "num_samples",
    "filter_mode",
    "addr_mode_0",
    "addr_mode_1",
    "addr_mode_2",
];

pub fn txq(d: &mut Decoder) -> Result<()> {
    if !d.modifiers.flag("level") {
        return query(d, OF_TEXTURES);
    }
    let op = take_question(d, &[EXTENTS])?;
    d.modifiers.ty(&[B32])?;
    let [result, subject, level] = d.exactly()?;
    let level = d.source(level, U32)?;
    answer(d, op, result, subject, level)
}

pub fn suq(d: &mut Decoder) -> Result<()> {
    query(d, &["memory_layout"])
}

pub fn istypep(d: &mut Decoder) -> Result<()> {
    let op = take_question(d, &[&["texref", "samplerref", "surfref"]])?;
    d.computed(Pred, &[U64], |builder, sources| {
        let is = builder.value(op, [sources[0], ZERO]);
        builder.value(Op::Compare(Comparison::Ne, U32), [is, ZERO])
    })
}

fn query(d: &mut Decoder, own_questions: &[&'static str]) -> Result<()> {
    let op = take_question(d, &[EXTENTS, OF_ANY_IMAGE, own_questions])?;
    d.modifiers.ty(&[B32])?;
    let [result, subject] = d.exactly()?;
    answer(d, op, result, subject, ZERO)
}

fn take_question(d: &mut Decoder, lists: &[&[&'static str]]) -> Result<Op> {
    let questions = || lists.iter().copied().flatten().copied();
    let question = d
        .modifiers
        .take_with(|word| questions().find(|question| *question == word));
    let question = question.ok_or_else(|| d.modifiers.missing("a property to ask for"))?;
    Ok(Op::library(
        "image_query",
        question,
        Signature::new(&[U32], &[IMAGE, U32]),
    ))
}

fn answer(
    d: &mut Decoder,
    op: Op,
    result: &ast::Operand,
    subject: &ast::Operand,
    level: Operand,
) -> Result<()> {
    let OperandKind::Address {
        base: Some(name),
        offset: 0,
        ..
    } = subject.kind
    else {
        return Err(Error::invalid(
            subject.span,
            "expected an image in brackets",
        ));
    };
    let image = image(
        d,
        &ast::Operand {
            kind: OperandKind::Name(name),
            ..*subject
        },
    )?;
    let result = d.destination(result, B32)?;
    d.builder().push(op, [result], [image, level]);
    Ok(())
}
