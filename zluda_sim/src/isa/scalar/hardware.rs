//! Hardware registers, messages, and registers chosen by M0.

use crate::{
    float::Mode,
    isa::{
        block::{Flow, Step},
        decoder::{Decoded, Decoder},
        syntax,
        value::Type,
    },
    machine::{Counter, Fault, RegisterSpan, Sreg, Wave, clock},
};

/// The rest of MODE: DX10_CLAMP and IEEE are set, and nothing may change them.
const FIXED_MODE: u32 = 0x300;

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "round_mode" => set_mode_nibble(decoder, 0),
        "denorm_mode" => set_mode_nibble(decoder, 4),
        "getreg_b32" => get_register(decoder),
        "setreg_b32" | "setreg_imm32_b32" => set_register(decoder),
        "sendmsg" => expect_message(decoder, "MSG_DEALLOC_VGPRS"),
        "sendmsg_rtn_b32" => read_real_time(decoder, 1),
        "sendmsg_rtn_b64" => read_real_time(decoder, 2),
        "movrels_b32" => move_relative(decoder, 1, false),
        "movrels_b64" => move_relative(decoder, 2, false),
        "movreld_b32" => move_relative(decoder, 1, true),
        "movreld_b64" => move_relative(decoder, 2, true),
        _ => return None,
    })
}

fn set_mode_nibble(decoder: &mut Decoder, shift: u32) -> Decoded {
    let nibble = decoder.immediate()? as u8 & 0xf;
    let mode = Mode((decoder.block.mode.0 & !(0xf << shift)) | (nibble << shift));
    decoder.block.mode = mode;
    decoder.act(move |wave| wave.mode = mode);
    Ok(())
}

/// `hwreg(NAME)` or `hwreg(NAME, offset, size)`.
struct Field<'a> {
    register: &'a str,
    offset: u32,
    /// In place, not shifted down.
    mask: u32,
}

impl<'a> Field<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = syntax::call(text, "hwreg")?.split(", ");
        let register = parts.next()?;
        let offset = parts.next().map_or(Ok(0), str::parse).ok()?;
        let size = parts.next().map_or(Ok(32), str::parse).ok()?;
        Some(Self {
            register,
            offset,
            mask: (!u32::MAX.unbounded_shl(size)).checked_shl(offset)?,
        })
    }
}

fn get_register(decoder: &mut Decoder) -> Decoded {
    let destination = decoder.scalar_destination(1)?;
    let Field {
        register,
        offset,
        mask,
    } = Field::parse(decoder.text()?).ok_or_else(|| decoder.refuse_operand())?;
    let read: fn(&mut Wave) -> u32 = match register {
        "HW_REG_MODE" => |wave| FIXED_MODE | u32::from(wave.mode.0),
        "HW_REG_HW_ID1" => |wave| wave.hardware_id,
        "HW_REG_SHADER_CYCLES" => |wave| {
            wave.polls += 1;
            clock::ticks(clock::SHADER_KHZ) as u32 & 0xf_ffff
        },
        _ => return Err(decoder.refuse_operand()),
    };
    decoder.act(move |wave| {
        let value = read(wave);
        wave.set_scalar(destination, (value & mask) >> offset);
    });
    Ok(())
}

fn set_register(decoder: &mut Decoder) -> Decoded {
    let Some(Field {
        register: "HW_REG_MODE",
        offset,
        mask,
    }) = Field::parse(decoder.text()?)
    else {
        return Err(decoder.refuse_operand());
    };
    let source = decoder.scalar_source(Type::B32)?;
    decoder.push(Step::new(move |wave, _| {
        let old = FIXED_MODE | u32::from(wave.mode.0);
        let new = (old & !mask) | ((source.word(wave) << offset) & mask);
        if new & !0xff != FIXED_MODE {
            let reason = format!("the software GPU cannot run with {new:#x} in MODE");
            return Err(Fault::Unsupported(reason).into());
        }
        wave.mode = Mode(new as u8);
        Ok(())
    }));
    // What follows is translated once the mode is known.
    decoder.block.flow = Some(Flow::Continue);
    Ok(())
}

fn expect_message(decoder: &mut Decoder, message: &str) -> Decoded {
    if syntax::call(decoder.text()?, "sendmsg") != Some(message) {
        return Err(decoder.refuse_operand());
    }
    Ok(())
}

fn read_real_time(decoder: &mut Decoder, words: u16) -> Decoded {
    let destination = decoder.scalar_destination(words)?;
    expect_message(decoder, "MSG_RTN_GET_REALTIME")?;
    decoder.issue(Counter::Scalar, RegisterSpan::scalars(destination, words));
    decoder.act(move |wave| {
        let ticks = clock::ticks(clock::REAL_TIME_KHZ);
        for word in 0..words as u8 {
            wave.set_scalar(destination.plus(word), (ticks >> (32 * word)) as u32);
        }
        wave.polls += 1;
    });
    Ok(())
}

/// Beyond the general registers, a read gives `s0` and a write is dropped.
fn move_relative(decoder: &mut Decoder, words: u16, into: bool) -> Decoded {
    let indexed = |wave: &Wave, base: Sreg| {
        let number = wave.scalar(Sreg::M0).saturating_add(base.0.into());
        (number < Sreg::VCC.0.into()).then_some(Sreg(number as u8))
    };
    let write = move |wave: &mut Wave, register, value: u64| match words {
        1 => wave.set_scalar(register, value as u32),
        _ => wave.set_scalar_pair(register, value),
    };
    let destination = decoder.scalar_destination(words)?;
    if into {
        let source = decoder.scalar_source(if words == 1 { Type::B32 } else { Type::U64 })?;
        decoder.act(move |wave| {
            write(
                wave,
                indexed(wave, destination).unwrap_or(Sreg::SINK),
                source.pair(wave),
            );
        });
    } else {
        let base = decoder.scalar_destination(words)?;
        decoder.act(move |wave| {
            write(
                wave,
                destination,
                wave.scalar_pair(indexed(wave, base).unwrap_or(Sreg(0))),
            );
        });
    }
    Ok(())
}
