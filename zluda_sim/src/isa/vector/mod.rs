//! The vector unit's instructions.
//!
//! The tables (`integer`, `float`, `extremes`, `convert`, `compare`, `graphics`) say what an
//! operation does to one lane.
//! The forms (`plain`, `packed`, `sdwa`, `uniform`) say how an encoding feeds it, with
//! `operands` and `dpp` adding a step for each modifier. `cross_lane`, `matrix` and `mfma` have what is no
//! function of one lane.

mod compare;
mod convert;
mod cross_lane;
mod dpp;
mod extremes;
mod float;
mod graphics;
mod integer;
mod matrix;
mod mfma;
mod operands;
mod operation;
mod packed;
mod plain;
mod sdwa;
mod trigonometry;
mod uniform;

pub use cross_lane::{permute, swizzle};
pub use plain::translate_dual;
pub use uniform::translate as uniform;

use super::decoder::{Decoded, Decoder};
use operation::Operation;

/// `name` lacks the `v_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    if let Some(indexing) = decoder.block.indexing {
        return match name {
            "mov_b32_e32" => cross_lane::move_relative(indexing, 0xff, decoder),
            _ => Err(decoder.refuse("an index of registers")),
        };
    }
    if let Some(name) = name.strip_suffix("_sdwa") {
        return sdwa::translate(name, decoder);
    }
    let name = name
        .trim_end_matches("_dpp")
        .trim_end_matches("_e32")
        .trim_end_matches("_e64");
    cross_lane::translate(name, decoder)
        .or_else(|| Some(matrix::translate(name.strip_prefix("wmma_")?, decoder)))
        .or_else(|| Some(mfma::translate(name.strip_prefix("mfma_")?, decoder)))
        .or_else(|| packed::translate(name, decoder))
        .unwrap_or_else(|| plain::translate(name, decoder))
}

/// Looks `name` up in the tables, and takes the `clamp` modifier into account.
fn find(name: &str, decoder: &mut Decoder) -> Decoded<Operation> {
    let mode = decoder.block.mode;
    let operation = integer::find(name)
        .or_else(|| float::find(name, mode))
        .or_else(|| extremes::find(name))
        .or_else(|| convert::find(name, mode))
        .or_else(|| compare::find(name))
        .or_else(|| packed::find(name))
        .or_else(|| graphics::find(name, mode))
        .ok_or_else(|| decoder.unknown())?;
    match operation.output {
        _ if !decoder.flag("clamp") => Ok(operation),
        Some(output) if output.is_float() => Ok(operation.clamped()),
        _ => integer::saturating(name).ok_or_else(|| decoder.refuse("the modifier `clamp`")),
    }
}
