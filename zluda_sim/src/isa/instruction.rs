//! Hands an instruction to its unit: once, or once for each half of a wave of 64 lanes.

use super::{
    access,
    block::{BlockBuilder, Pass, Step},
    decoder::{Decoded, Decoder},
    scalar, vector,
};
use crate::machine::{LANES, Sreg};

pub fn translate(text: &str, first_word: u32, block: &mut BlockBuilder) -> Decoded {
    if let Some((x, y)) = text.split_once(" :: ") {
        count_lanes(block);
        return vector::translate_dual(x, y, block);
    }
    let mnemonic = text.split(' ').next().unwrap_or_default();
    let mnemonic = block.architecture.spelling.canonical(mnemonic);
    let (unit, name) = mnemonic.split_once('_').unwrap_or_default();
    let once = |block: &mut BlockBuilder| {
        if !is_for_whole_wave(unit, name) {
            count_lanes(block);
        }
        let mut decoder = Decoder::new(text, block);
        dispatch(unit, name, first_word, &mut decoder)?;
        decoder.finish()
    };
    if block.architecture.lanes == LANES || is_for_whole_wave(unit, name) {
        return once(block);
    }
    for pass in [Pass::Lower, Pass::Upper] {
        block.pass = pass;
        once(block)?;
        block.push(Step::new(|wave, bus| {
            wave.switch_halves();
            bus.switch_halves();
            Ok(())
        }));
    }
    block.pass = Pass::Only;
    if let Some(register) = block.postponed_mask.take() {
        block.push(Step::new(move |wave, _| {
            wave.set_scalar(register, wave.scalar(Sreg::POSTPONED));
            Ok(())
        }));
    }
    Ok(())
}

fn count_lanes(block: &mut BlockBuilder) {
    if crate::tally::counts_lanes() {
        block.push(Step::new(|wave, _| {
            wave.lane_use.lanes += LANES as u64;
            wave.lane_use.active += u64::from(wave.exec().count_ones());
            Ok(())
        }));
    }
}

fn is_for_whole_wave(unit: &str, name: &str) -> bool {
    match unit {
        "s" => true,
        "v" => name.contains("lane_") || name.starts_with("mfma_"),
        "ds" => name.contains("permute_"),
        _ => access::is_cache_control(name),
    }
}

fn dispatch(unit: &str, name: &str, first_word: u32, decoder: &mut Decoder) -> Decoded {
    match unit {
        "s" if name.starts_with("load_") => access::scalar_load(name, decoder),
        "s" if name.contains("_f16") || name.contains("_f32") => vector::uniform(name, decoder),
        "v" if let Some(name) = name.strip_prefix("s_") => vector::uniform(name, decoder),
        "s" => scalar::translate(name, decoder),
        "v" => vector::translate(name, decoder),
        "ds" if name == "swizzle_b32" => vector::swizzle(first_word as u16, decoder),
        "ds" if name.contains("permute_") => vector::permute(name, decoder),
        "ds" => access::lds(name, decoder),
        "buffer" | "global" if access::is_cache_control(name) => {
            access::cache_control(unit, name, decoder)
        }
        "flat" | "global" | "scratch" => access::flat(unit, name, decoder),
        "buffer" => access::buffer(name, decoder),
        _ => Err(decoder.unknown()),
    }
}
