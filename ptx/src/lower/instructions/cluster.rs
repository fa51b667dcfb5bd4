//! Clusters and dependent grids. A cluster is one block, and a grid starts when the one before it
//! has ended.

use super::Decoder;
use crate::{
    Result,
    ir::{
        Operand,
        Type::{U32, U64},
    },
};

pub fn mapa(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("shared::cluster");
    let ty = d.modifiers.ty(&[U32, U64])?;
    d.computed(ty, &[ty, U32], |_, x| x[0])
}

pub fn getctarank(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("shared::cluster");
    let ty = d.modifiers.ty(&[U32, U64])?;
    d.computed(U32, &[ty], |_, _| Operand::Immediate(0))
}

pub fn griddepcontrol(d: &mut Decoder) -> Result<()> {
    if !d.modifiers.any_flag(&["launch_dependents", "wait"]) {
        return Err(d.modifiers.missing("`.launch_dependents` or `.wait`"));
    }
    d.exactly::<0>().map(drop)
}
