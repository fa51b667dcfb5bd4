//! Hardware registers, messages, and registers chosen by M0.

use crate::{
    float::Mode,
    isa::{
        block::{Flow, Indexing, Step},
        decoder::{Decoded, Decoder},
        syntax,
        value::Type,
    },
    machine::{Counter, Fault, RegisterSpan, Sreg, Wave, clock},
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "round_mode" => set_mode_nibble(decoder, 0),
        "denorm_mode" => set_mode_nibble(decoder, 4),
        "getreg_b32" => get_register(decoder),
        "setreg_b32" | "setreg_imm32_b32" => set_register(decoder),
        "sendmsg" => expect_message(decoder, "MSG_DEALLOC_VGPRS"),
        "sendmsg_rtn_b32" => ask_for_time(decoder, 1),
        "sendmsg_rtn_b64" => ask_for_time(decoder, 2),
        "memrealtime" => read_clock(decoder, decoder.block.architecture.real_time_khz, 2),
        "memtime" => read_clock(decoder, clock::SHADER_KHZ, 2),
        "set_gpr_idx_on" => start_indexing(decoder),
        "set_gpr_idx_off" => {
            decoder.block.indexing = None;
            Ok(())
        }
        "movrels_b32" => move_relative(decoder, 1, false),
        "movrels_b64" => move_relative(decoder, 2, false),
        "movreld_b32" => move_relative(decoder, 1, true),
        "movreld_b64" => move_relative(decoder, 2, true),
        _ => return None,
    })
}

/// The rest of MODE: DX10_CLAMP and IEEE are set where they exist, and nothing may change them.
fn fixed_mode(decoder: &Decoder) -> u32 {
    0x300 * u32::from(decoder.block.architecture.has_ieee_mode)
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
    /// Without the `HW_REG_` and the `WAVE_` that LLVM may put first.
    register: &'a str,
    offset: u32,
    /// In place, not shifted down.
    mask: u32,
}

impl<'a> Field<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = syntax::call(text, "hwreg")?.split(", ");
        let register = parts.next()?.strip_prefix("HW_REG_")?;
        let register = register.trim_start_matches("WAVE_");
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
        "MODE" => |wave| wave.mode.0.into(),
        // The older register has the wave's number in 4 bits, and the multiprocessor's from bit 8 on.
        "HW_ID" => |wave| (wave.hardware_id & 0xf) | (wave.hardware_id >> 10 << 8),
        "XCC_ID" if decoder.block.architecture.has_dies => |_| 0,
        "HW_ID1" => |wave| wave.hardware_id,
        "SHADER_CYCLES" => |wave| poll_clock(wave, clock::SHADER_KHZ) as u32 & 0xf_ffff,
        "SHADER_CYCLES_LO" => |wave| poll_clock(wave, clock::SHADER_KHZ) as u32,
        "SHADER_CYCLES_HI" => |wave| (poll_clock(wave, clock::SHADER_KHZ) >> 32) as u32,
        _ => return Err(decoder.refuse_operand()),
    };
    let fixed = if register == "MODE" {
        fixed_mode(decoder)
    } else {
        0
    };
    decoder.act(move |wave| {
        let value = fixed | read(wave);
        wave.set_scalar(destination, (value & mask) >> offset);
    });
    Ok(())
}

fn set_register(decoder: &mut Decoder) -> Decoded {
    let field = Field::parse(decoder.text()?).ok_or_else(|| decoder.refuse_operand())?;
    let register = match (field.register, field.mask) {
        ("MODE", _) => return set_mode(field, decoder),
        ("FLAT_SCR_LO", u32::MAX) => Sreg::FLAT_SCRATCH,
        ("FLAT_SCR_HI", u32::MAX) => Sreg::FLAT_SCRATCH.plus(1),
        _ => return Err(decoder.refuse_operand()),
    };
    if decoder.block.architecture.architected_scratch {
        return Err(decoder.refuse_operand());
    }
    let source = decoder.scalar_source(Type::B32)?;
    decoder.act(move |wave| wave.set_scalar(register, source.word(wave)));
    Ok(())
}

fn set_mode(Field { offset, mask, .. }: Field, decoder: &mut Decoder) -> Decoded {
    let fixed = fixed_mode(decoder);
    let source = decoder.scalar_source(Type::B32)?;
    decoder.push(Step::new(move |wave, _| {
        let old = fixed | u32::from(wave.mode.0);
        let new = (old & !mask) | ((source.word(wave) << offset) & mask);
        if new & !0xff != fixed {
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

fn ask_for_time(decoder: &mut Decoder, words: u16) -> Decoded {
    read_clock(decoder, decoder.block.architecture.real_time_khz, words)?;
    expect_message(decoder, "MSG_RTN_GET_REALTIME")
}

fn read_clock(decoder: &mut Decoder, kilohertz: u32, words: u16) -> Decoded {
    let destination = decoder.scalar_destination(words)?;
    decoder.issue(Counter::Scalar, RegisterSpan::scalars(destination, words));
    decoder.act(move |wave| {
        let ticks = poll_clock(wave, kilohertz);
        for word in 0..words as u8 {
            wave.set_scalar(destination.plus(word), (ticks >> (32 * word)) as u32);
        }
    });
    Ok(())
}

/// A wave that reads a clock may be waiting.
fn poll_clock(wave: &mut Wave, kilohertz: u32) -> u64 {
    wave.polls += 1;
    clock::ticks(kilohertz)
}

/// Puts an index in M0, which the vector moves that follow add to a register's number.
fn start_indexing(decoder: &mut Decoder) -> Decoded {
    let index = decoder.scalar_source(Type::B32)?;
    let (source, destination) = match syntax::call(decoder.text()?, "gpr_idx") {
        Some("SRC0") => (true, false),
        Some("DST") => (false, true),
        Some("SRC0,DST") => (true, true),
        _ => return Err(decoder.refuse_operand()),
    };
    let operands = (u32::from(source) << 12) | (u32::from(destination) << 15);
    decoder.act(move |wave| {
        let kept = wave.scalar(Sreg::M0) & !0xf0ff;
        wave.set_scalar(Sreg::M0, kept | operands | (index.word(wave) & 0xff));
    });
    decoder.block.indexing = Some(Indexing {
        source,
        destination,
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
