//! The instructions that move values between lanes or registers.

use super::{
    dpp::{Dpp, ROW_LANES},
    operands::{self, Input, RESULT, SECOND_RESULT},
    operation::{Denormals, op},
};
use crate::{
    isa::{
        block::Indexing,
        decoder::{Decoded, Decoder},
        syntax::Place,
        value::Type,
    },
    machine::{Counter, LANES, MOST_LANES, RegisterSpan, Row, Sreg, Vreg, Wave, lane_bit},
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "nop" | "pipeflush" => Ok(()),
        // It swaps the halves of a 64-lane wave, and does nothing to one of 32.
        "permlane64_b32" => decoder.vgprs(1).and_then(|_| decoder.vgprs(1)).map(drop),
        "readfirstlane_b32" => read_first_lane(decoder),
        "readlane_b32" => read_lane(decoder),
        "writelane_b32" => write_lane(decoder),
        "permlane16_b32" => permute_rows(0, decoder),
        "permlanex16_b32" => permute_rows(ROW_LANES, decoder),
        "mbcnt_lo_u32_b32" => count_lower_lanes(0, decoder),
        "mbcnt_hi_u32_b32" => count_lower_lanes(32, decoder),
        "swap_b32" => swap(Type::B32, decoder),
        "swap_b16" => swap(Type::B16, decoder),
        "movrels_b32" | "movreld_b32" | "movrelsd_b32" => {
            let (source, destination) = (name.contains('s'), name.contains('d'));
            move_relative(
                Indexing {
                    source,
                    destination,
                },
                u32::MAX,
                decoder,
            )
        }
        _ => return None,
    })
}

/// A 32-bit source of any kind, in a vector register.
fn source(position: usize, decoder: &mut Decoder) -> Decoded<Vreg> {
    let input = Input {
        operand: decoder.operand()?,
        of: Type::B32,
        high: false,
        denormals: Denormals::Kept,
    };
    input.prepare(Vreg::temporary(position), decoder)
}

fn read_first_lane(decoder: &mut Decoder) -> Decoded {
    let (destination, source) = (decoder.scalar_destination(1)?, source(0, decoder)?);
    let is_broadcast = source == Vreg::temporary(0);
    decoder.act(move |wave| {
        // With no lane active, the count wraps to lane 0.
        let lane = wave.whole_mask(Sreg::EXEC).trailing_zeros() as usize;
        let value = *wave.whole_lane(source, if is_broadcast { 0 } else { lane });
        wave.set_scalar(destination, value);
    });
    Ok(())
}

fn read_lane(decoder: &mut Decoder) -> Decoded {
    let (destination, source) = (decoder.scalar_destination(1)?, decoder.vector_source(1)?);
    let lane = decoder.scalar_source(Type::B32)?;
    decoder.act(move |wave| {
        let value = *wave.whole_lane(source, lane.word(wave) as usize);
        wave.set_scalar(destination, value);
    });
    Ok(())
}

fn write_lane(decoder: &mut Decoder) -> Decoded {
    let destination = Vreg::numbered(decoder.vgprs(1)?);
    let (value, lane) = (
        decoder.scalar_source(Type::B32)?,
        decoder.scalar_source(Type::B32)?,
    );
    decoder.act(move |wave| {
        *wave.whole_lane(destination, lane.word(wave) as usize) = value.word(wave);
    });
    Ok(())
}

/// Each lane reads a lane of its own row, or with `across` of the neighbouring row.
fn permute_rows(across: usize, decoder: &mut Decoder) -> Decoded {
    let (destination, source) = (Vreg::numbered(decoder.vgprs(1)?), decoder.vector_source(1)?);
    let (low, high) = (
        decoder.scalar_source(Type::B32)?,
        decoder.scalar_source(Type::B32)?,
    );
    let [fetch_inactive, zero_fill, ..] = decoder.switches("op_sel", false);
    decoder.act(move |wave| {
        let selects = u64::from(low.word(wave)) | (u64::from(high.word(wave)) << 32);
        let sources = std::array::from_fn(|lane| {
            let (row, place) = (lane - lane % ROW_LANES, lane % ROW_LANES);
            Some((row ^ across) as u8 + ((selects >> (4 * place)) & 15) as u8)
        });
        let dpp = Dpp {
            sources,
            enabled: u64::MAX,
            fetch_inactive,
            zero_fill,
        };
        let (row, written) = dpp.read(wave, source);
        wave.write_whole(destination, row, written);
    });
    Ok(())
}

/// Counts the bits of a mask that belong to lower lanes. Its bit 0 belongs to `first_lane`.
fn count_lower_lanes(first_lane: u32, decoder: &mut Decoder) -> Decoded {
    let destination = Vreg::numbered(decoder.vgprs(1)?);
    let inputs = [source(0, decoder)?, source(1, decoder)?, Vreg::temporary(2)];
    let in_wave = |lane: usize| (lane + LANES * usize::from(decoder.block.pass.half())) as u32;
    let lower =
        Row::from_fn(|lane| !u32::MAX.unbounded_shl(in_wave(lane).saturating_sub(first_lane)));
    decoder.act(move |wave| *wave.row_mut(inputs[2]) = lower);
    let count =
        op(|mask: u32, base: u32, lower: u32| (mask & lower).count_ones().wrapping_add(base));
    operands::apply(count, destination, &inputs, decoder);
    Ok(())
}

fn swap(of: Type, decoder: &mut Decoder) -> Decoded {
    let pair = [decoder.operand()?, decoder.operand()?];
    for (operand, temporary) in pair.into_iter().zip([RESULT, SECOND_RESULT]) {
        let input = Input {
            operand,
            of,
            high: false,
            denormals: Denormals::Kept,
        };
        operands::copy(temporary, input.prepare(temporary, decoder)?, decoder);
    }
    for (operand, value) in pair.into_iter().zip([SECOND_RESULT, RESULT]) {
        match operand.place {
            Place::Vector { number, high, .. } if of.is_half() => {
                operands::write_half(Vreg::numbered(number), high, value, decoder);
            }
            Place::Vector { number, .. } => operands::copy(Vreg::numbered(number), value, decoder),
            _ => return Err(decoder.refuse_operand()),
        }
    }
    Ok(())
}

/// Adds the `index_bits` of M0 to a register's number. Beyond the wave's registers, a read gives `v0`
/// and a write is dropped.
pub fn move_relative(indexing: Indexing, index_bits: u32, decoder: &mut Decoder) -> Decoded {
    let indexed = move |wave: &Wave, base: u16, relative: bool| {
        let index = if relative {
            wave.scalar(Sreg::M0) & index_bits
        } else {
            0
        };
        let number = index.saturating_add(base.into());
        (number < wave.allocation().vgprs.into()).then_some(Vreg::numbered(number as u8 as u16))
    };
    let destination = decoder.vgprs(1)?;
    if indexing.source {
        let base = decoder.vgprs(1)?;
        decoder.act(move |wave| {
            let source = indexed(wave, base, true).unwrap_or(Vreg::numbered(0));
            *wave.row_mut(RESULT) = *wave.row(source);
        });
    } else {
        operands::copy(RESULT, source(0, decoder)?, decoder);
    }
    decoder.act(move |wave| {
        if let Some(destination) = indexed(wave, destination, indexing.destination) {
            let value = *wave.row(RESULT);
            wave.write(destination, &value);
        }
    });
    Ok(())
}

/// Each lane reads lane `source(lane)` of `data`, or zero if that lane is inactive.
fn pull(wave: &Wave, data: Vreg, source: impl Fn(usize) -> usize) -> Row {
    let (data, exec) = (wave.row(data), wave.exec());
    Row::from_fn(|lane| {
        let source = source(lane) % LANES;
        if exec & lane_bit(source) != 0 {
            data.0[source]
        } else {
            0
        }
    })
}

/// `ds_bpermute_b32` and `ds_permute_b32`. They use the LDS unit, but no LDS.
pub fn permute(name: &str, decoder: &mut Decoder) -> Decoded {
    let destination = decoder.vgprs(1)?;
    let (address, data) = (decoder.vector_source(1)?, decoder.vector_source(1)?);
    let offset = decoder.number("offset").unwrap_or(0) as u32;
    let backward = name.starts_with("bpermute_");
    let fetch_inactive = name.ends_with("_fi_b32");
    decoder.issue(Counter::Lds, RegisterSpan::vectors(destination, 1));
    decoder.act(move |wave| {
        let (addresses, data) = (wave.whole_row(address), wave.whole_row(data));
        let (lanes, exec) = (wave.lanes(), wave.whole_mask(Sreg::EXEC));
        let readable = if fetch_inactive { u64::MAX } else { exec };
        let mut row = [0; MOST_LANES];
        for (lane, address) in addresses[..lanes].iter().enumerate() {
            let partner = (address.wrapping_add(offset) / 4) as usize & (lanes - 1);
            let (from, to) = if backward {
                (partner, lane)
            } else {
                (lane, partner)
            };
            if (readable >> from) & 1 != 0 {
                row[to] = data[from];
            }
        }
        wave.write_whole(Vreg::numbered(destination), row, exec);
    });
    Ok(())
}

/// `ds_swizzle_b32`. Its `pattern` is simpler to read from the encoding than from the text.
pub fn swizzle(pattern: u16, decoder: &mut Decoder) -> Decoded {
    let (destination, data) = (decoder.vgprs(1)?, decoder.vector_source(1)?);
    decoder.modifier("offset", |_| Some(()));
    let field = |shift: usize| usize::from(pattern >> shift) & 31;
    let sources: [usize; LANES] = match pattern {
        ..0x8000 => std::array::from_fn(|lane| ((lane & field(0)) | field(5)) ^ field(10)),
        0x8000..0xc000 => std::array::from_fn(|lane| (lane & !3) | (field(2 * (lane & 3)) & 3)),
        0xc000..0xe000 => std::array::from_fn(|lane| {
            let step = if field(10) & 1 == 0 {
                field(5)
            } else {
                LANES - field(5)
            };
            (lane & field(0)) | ((lane + step) & !field(0))
        }),
        0xe000.. => std::array::from_fn(|lane| {
            let reversed = usize::from((lane as u8).reverse_bits() >> 3);
            (reversed >> field(0).count_ones()) | (lane & field(0))
        }),
    };
    decoder.issue(Counter::Lds, RegisterSpan::vectors(destination, 1));
    decoder.act(move |wave| {
        let row = pull(wave, data, |lane| sources[lane]);
        wave.write(Vreg::numbered(destination), &row);
    });
    Ok(())
}
