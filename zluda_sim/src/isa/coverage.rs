//! Holds `missing.txt` against every opcode that LLVM can decode.

use std::collections::BTreeSet;

use llvm_zluda::{Disassembler, Target};

use super::{block::BlockBuilder, program::translate};
use crate::{float::Mode, machine::Fault};

/// For each encoding: its fixed bits with harmless operands, and its opcode field's offset and
/// size. From AMD's RDNA 3 manual.
const ENCODINGS: [([u32; 2], u32, u32); 20] = [
    ([0x8000_0000, 0], 23, 6),            // SOP2
    ([0xb000_0001, 0], 23, 5),            // SOPK
    ([0xbe80_0000, 0], 8, 8),             // SOP1
    ([0xbe80_0083, 0], 8, 8),             // SOP1, asking for the time
    ([0xbf00_0000, 0], 16, 7),            // SOPC
    ([0xbf80_0000, 0], 16, 7),            // SOPP
    ([0xbf80_0003, 0], 16, 7),            // SOPP, giving up registers
    ([0xf400_0000, 0], 18, 8),            // SMEM
    ([0x0000_0100, 0], 25, 6),            // VOP2
    ([0x7e00_0100, 0], 9, 8),             // VOP1
    ([0x7c00_0100, 0], 17, 8),            // VOPC
    ([0xd400_0000, 0x0000_0100], 16, 10), // VOP3, with a vector register
    ([0xd400_0000, 0], 16, 10),           // VOP3, with scalar registers
    ([0xcc00_4000, 0x1802_0100], 16, 7),  // VOP3P, two sources
    ([0xcc00_4000, 0x1c02_0100], 16, 7),  // VOP3P, three sources
    ([0xd800_0000, 0], 18, 8),            // DS
    ([0xdc00_4000, 0x007c_0000], 18, 7),  // FLAT
    ([0xdc01_0000, 0x007c_0000], 18, 7),  // SCRATCH
    ([0xdc02_4000, 0x007c_0000], 18, 7),  // GLOBAL
    ([0xc810_0100, 0x0000_0100], 17, 5),  // VOPD
];

#[test]
fn the_missing_instructions_are_the_listed_ones() {
    let disassembler = Disassembler::new(Target::find("gfx1100").unwrap()).unwrap();
    let (mut all, mut present) = (BTreeSet::new(), BTreeSet::new());
    for ([first, second], offset, size) in ENCODINGS {
        for opcode in 0..1 << size {
            let words = [first | (opcode << offset), second, 0];
            let Some((text, _)) = disassembler.decode(bytemuck::bytes_of(&words), 0) else {
                continue;
            };
            let mnemonic = text
                .rsplit(" :: ")
                .next()
                .unwrap()
                .split(' ')
                .next()
                .unwrap();
            let name = mnemonic.replace("_e32", "").replace("_e64", "");
            let outcome = translate(&text, words[0], &mut BlockBuilder::new(0, Mode(0xf0)));
            if matches!(outcome, Ok(()) | Err(Fault::Trap)) {
                present.insert(name.clone());
            }
            all.insert(name);
        }
    }
    let missing: BTreeSet<_> = all.difference(&present).map(String::as_str).collect();
    let lines = include_str!("missing.txt").lines();
    let listed: BTreeSet<_> = lines
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .collect();
    let wrong = Vec::from_iter(missing.symmetric_difference(&listed));
    assert!(wrong.is_empty(), "missing.txt is wrong about {wrong:?}");
}
