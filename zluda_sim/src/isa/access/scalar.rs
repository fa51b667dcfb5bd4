//! The scalar unit's loads.

use super::{cache::Policy, transfer::Transfer};
use crate::{
    isa::{
        block::Step,
        decoder::{Decoded, Decoder, Uniform},
        value::Type,
    },
    machine::{Counter, RegisterSpan, Sreg, Wave},
};

/// `name` lacks the `s_`.
pub fn load(name: &str, decoder: &mut Decoder) -> Decoded {
    let suffix = name.trim_start_matches("load_");
    let count: u8 = match suffix {
        "u8" | "i8" | "u16" | "i16" | "b32" => 1,
        "b64" => 2,
        "b96" => 3,
        "b128" => 4,
        "b256" => 8,
        "b512" => 16,
        _ => return Err(decoder.unknown()),
    };
    let destination = decoder.scalar_destination(count.into())?;
    let address = Address::take(decoder)?;
    if Policy::take(decoder).bypasses {
        decoder.act(|wave| wave.polls += 1);
    }
    let written = RegisterSpan::scalars(destination, count.into());
    decoder.issue(Counter::Scalar, written);
    decoder.push(match Transfer::parse(suffix) {
        Some(narrow) if narrow.bytes < 4 => load_narrow(destination, narrow, address),
        _ => load_words(destination, count, address),
    });
    Ok(())
}

#[derive(Clone, Copy)]
struct Address {
    base: Uniform,
    index: Uniform,
    offset: i64,
}

impl Address {
    fn take(decoder: &mut Decoder) -> Decoded<Self> {
        let base = decoder.scalar_source(Type::U64)?;
        // The next operand is a register, or the immediate offset if there is no register.
        let place = decoder.place()?;
        let (index, offset) = match place.integer() {
            Some(offset) => (Uniform::constant(0), offset),
            None => (
                decoder.uniform(place, Type::B32)?,
                decoder.number("offset").unwrap_or(0),
            ),
        };
        Ok(Self {
            base,
            index,
            offset,
        })
    }

    /// The hardware ignores the bits below `alignment`.
    #[inline(always)]
    fn in_wave(self, wave: &Wave, alignment: u32) -> u64 {
        let indexed = self
            .base
            .pair(wave)
            .wrapping_add(self.index.word(wave).into());
        indexed.wrapping_add_signed(self.offset) & !u64::from(alignment - 1)
    }
}

fn load_words(destination: Sreg, count: u8, address: Address) -> Step {
    Step::new(move |wave, bus| {
        let words = &mut [0; 16][..count.into()];
        bus.load_uniform(address.in_wave(wave, 4), words)?;
        for (index, &word) in (0..).zip(&*words) {
            wave.set_scalar(destination.plus(index), word);
        }
        Ok(())
    })
}

fn load_narrow(destination: Sreg, transfer: Transfer, address: Address) -> Step {
    Step::new(move |wave, bus| {
        bus.select_uniform(address.in_wave(wave, transfer.bytes), transfer.bytes)?;
        let value = match (transfer.bytes, transfer.signed) {
            (1, false) => bus.load::<u8>(0).into(),
            (1, true) => bus.load::<i8>(0) as u32,
            (_, false) => bus.load::<u16>(0).into(),
            (_, true) => bus.load::<i16>(0) as u32,
        };
        wave.set_scalar(destination, value);
        Ok(())
    })
}
