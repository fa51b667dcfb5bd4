//! The instructions that access memory.
//!
//! `flat` and `lds` turn addresses into a selection on the bus. `transfer` and `atomic` then move
//! the data, the same way for every space.

mod atomic;
mod flat;
mod lds;
mod transfer;

use std::sync::atomic::{Ordering, fence};

pub use flat::translate as flat;
pub use lds::translate as lds;

use super::{
    block::Step,
    decoder::{Decoded, Decoder, Uniform},
    value::Type,
};
use crate::machine::{Counter, RegisterSpan};

/// `name` lacks the `s_`.
pub fn scalar_load(name: &str, decoder: &mut Decoder) -> Decoded {
    let count: u8 = match name {
        "load_b32" => 1,
        "load_b64" => 2,
        "load_b128" => 4,
        "load_b256" => 8,
        "load_b512" => 16,
        _ => return Err(decoder.unknown()),
    };
    let destination = decoder.scalar_destination(count.into())?;
    let base = decoder.scalar_source(Type::U64)?;
    // The third operand is a register, or the immediate offset if there is no register.
    let place = decoder.place()?;
    let (index, offset) = match place.integer() {
        Some(offset) => (Uniform::constant(0), offset),
        None => (
            decoder.uniform(place, Type::B32)?,
            decoder.number("offset").unwrap_or(0),
        ),
    };
    let polls = u32::from(bypasses_cache(decoder));
    decoder.issue(
        Counter::Scalar,
        RegisterSpan::scalars(destination, count.into()),
    );
    decoder.push(Step::new(move |wave, bus| {
        let address = base.pair(wave).wrapping_add(index.word(wave).into());
        let words = &mut [0; 16][..count.into()];
        bus.load_uniform(address.wrapping_add_signed(offset) & !3, words)?;
        for (index, &word) in (0..).zip(&*words) {
            wave.set_scalar(destination.plus(index), word);
        }
        wave.polls += polls;
        Ok(())
    }));
    Ok(())
}

/// `name` lacks the `buffer_`.
pub fn cache_control(name: &str, decoder: &mut Decoder) -> Decoded {
    if !matches!(name, "gl0_inv" | "gl1_inv") {
        return Err(decoder.unknown());
    }
    decoder.act(|_| fence(Ordering::Acquire));
    Ok(())
}

/// Takes the cache policy. We have no caches, but a load that goes around them may be a poll.
fn bypasses_cache(decoder: &mut Decoder) -> bool {
    decoder.flag("slc");
    decoder.flag("dlc");
    decoder.flag("glc")
}
