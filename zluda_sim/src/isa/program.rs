//! A module's code, translated block by block as waves reach it.

use std::sync::{Arc, OnceLock};

use llvm_zluda::{Disassembler, probe::Probe};
use parking_lot::Mutex;

use super::{
    block::{Block, BlockBuilder},
    instruction::translate,
    probe,
};
use crate::{architecture::Architecture, float::Mode, machine::Fault};

const WORD: u64 = 4;

/// The translations of one address, one for each mode that it was reached in.
#[derive(Default)]
struct Translations(OnceLock<Box<(Block, Translations)>>);

pub struct Program {
    pub architecture: &'static Architecture,
    address: u64,
    code: Box<[u8]>,
    /// One for each word of `code`.
    blocks: Box<[Translations]>,
    disassembler: Arc<Mutex<Disassembler>>,
}

impl Program {
    pub fn new(
        address: u64,
        code: &[u8],
        architecture: &'static Architecture,
        disassembler: Arc<Mutex<Disassembler>>,
    ) -> Self {
        let blocks = code
            .chunks_exact(WORD as usize)
            .map(|_| Translations::default())
            .collect();
        Self {
            architecture,
            address,
            code: code.into(),
            blocks,
            disassembler,
        }
    }

    pub fn holds(&self, address: u64) -> bool {
        self.translations(address).is_some()
    }

    #[inline]
    pub fn block(&self, address: u64, mode: Mode) -> Option<&Block> {
        let mut translations = self.translations(address)?;
        loop {
            let (block, others) = &**translations
                .0
                .get_or_init(|| Box::new((self.translate(address, mode), Translations::default())));
            if block.mode == mode {
                return Some(block);
            }
            translations = others;
        }
    }

    /// The text and size of the instruction at `address`.
    pub fn disassemble(&self, address: u64) -> Option<(String, usize)> {
        self.disassembler
            .lock()
            .decode(self.code_at(address)?, address)
    }

    #[inline]
    fn translations(&self, address: u64) -> Option<&Translations> {
        let offset = address.wrapping_sub(self.address);
        self.blocks
            .get((offset / WORD) as usize)
            .filter(|_| offset.is_multiple_of(WORD))
    }

    fn code_at(&self, address: u64) -> Option<&[u8]> {
        self.code.get(address.checked_sub(self.address)? as usize..)
    }

    /// The probe that starts with the instruction `text`, and the text that names its operands.
    fn probe_at(&self, address: u64, text: &str) -> Option<(Probe, String)> {
        let probe = probe::recognise(text, self.code_at(address)?)?;
        Some((probe, self.disassemble(address + Probe::OPERANDS_OFFSET)?.0))
    }

    #[cold]
    fn translate(&self, address: u64, mode: Mode) -> Block {
        let mut block = BlockBuilder::new(self.architecture, address, mode);
        loop {
            let word = self.code_at(block.next).and_then(<[u8]>::first_chunk);
            match (
                word.copied().map(u32::from_le_bytes),
                self.disassemble(block.next),
            ) {
                (_, Some((text, _)))
                    if let Some((probe, operands)) = self.probe_at(block.next, &text) =>
                {
                    block.instruction(Probe::BYTES, |it| probe::translate(probe, &operands, it));
                }
                (Some(word), Some((text, size))) => {
                    block.instruction(size as u64, |block| translate(&text, word, block));
                }
                (Some(word), None) => block.instruction(WORD, |_| {
                    Err(Fault::Unsupported(format!(
                        "{word:#010x} begins no instruction"
                    )))
                }),
                (None, _) => block.instruction(WORD, |block| Err(Fault::NoCode(block.address))),
            }
            if let Some(flow) = block.flow {
                return block.finish(flow);
            }
        }
    }
}
