//! Probes, which hardware branches over and we hand to the checks.

use llvm_zluda::probe::Probe;

use super::{
    block::{BlockBuilder, Step},
    decoder::{Decoded, Decoder},
    syntax::Place,
};
use crate::{
    check,
    machine::{LANES, RegisterSpan, Row, Vreg},
};

/// The probe that `code` starts with, given the text of its first instruction.
pub fn recognise(text: &str, code: &[u8]) -> Option<Probe> {
    let skipped: u64 = text.strip_prefix("s_branch ")?.parse().ok()?;
    let words: &[u8; 12] = code.get(4..)?.first_chunk()?;
    let words = bytemuck::cast::<_, [[u8; 4]; 3]>(*words).map(u32::from_le_bytes);
    Probe::decode(words).filter(|_| 4 + 4 * skipped == Probe::BYTES)
}

/// `operands` is the text of the instruction that names them.
pub fn translate(probe: Probe, operands: &str, block: &mut BlockBuilder) -> Decoded {
    let mut decoder = Decoder::new(operands, block);
    let mut registers = [None; 4];
    for register in &mut registers {
        match decoder.place()? {
            Place::Vector { number, .. } if probe != Probe::Fence => {
                decoder.block.reads(RegisterSpan::vectors(number, 1));
                *register = Some(Vreg::numbered(number));
            }
            Place::Vector { .. } | Place::Integer(0) => {}
            _ => return Err(decoder.refuse_operand()),
        }
    }
    decoder.finish()?;
    block.check_reads();

    let (code, halves) = (block.address, block.architecture.lanes / LANES);
    block.push(Step::vectorised(
        #[inline(always)]
        move |wave, bus| {
            for _ in 0..halves {
                let rows = registers.map(|it| it.map_or(&Row::ZERO, |it| wave.row(it)));
                check::run(probe, code, rows, wave.exec(), bus)?;
                if halves > 1 {
                    wave.switch_halves();
                    bus.switch_halves();
                }
            }
            Ok(())
        },
    ));
    Ok(())
}
