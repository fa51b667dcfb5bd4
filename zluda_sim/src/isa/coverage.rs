//! Holds `missing.txt` against every opcode that LLVM can decode.

use std::collections::BTreeSet;

use llvm_zluda::{Disassembler, TargetId};

use super::{block::BlockBuilder, instruction::translate};
use crate::{architecture::Architecture, float::Mode, machine::Fault};

/// An encoding's fixed bits with harmless operands, and its opcode field's offset and size. From
/// AMD's manuals.
type Encoding = ([u32; 2], u32, u32);

const COMMON: &[Encoding] = &[
    ([0x8000_0000, 0], 23, 7),            // SOP2
    ([0xb000_0001, 0], 23, 5),            // SOPK
    ([0xbe80_0000, 0], 8, 8),             // SOP1
    ([0xbe80_0083, 0], 8, 8),             // SOP1, asking for the time
    ([0xbe80_00c1, 0], 8, 8),             // SOP1, with the workgroup's barrier
    ([0xbf00_0000, 0], 16, 7),            // SOPC
    ([0xbf80_0000, 0], 16, 7),            // SOPP
    ([0xbf80_0003, 0], 16, 7),            // SOPP, giving up registers
    ([0xbf80_ffff, 0], 16, 7),            // SOPP, with the workgroup's barrier
    ([0x0000_0100, 0], 25, 6),            // VOP2
    ([0x7e00_0100, 0], 9, 8),             // VOP1
    ([0x7c00_0100, 0], 17, 8),            // VOPC
    ([0xd400_0000, 0x0000_0100], 16, 10), // VOP3, with a vector register
    ([0xd400_0000, 0], 16, 10),           // VOP3, with scalar registers
    ([0xcc00_4000, 0x1802_0100], 16, 7),  // VOP3P, two sources
    ([0xcc00_4000, 0x1c02_0100], 16, 7),  // VOP3P, three sources
    ([0xd800_0000, 0], 18, 8),            // DS
];

const CDNA: &[Encoding] = &[
    ([0xbf00_0100, 0], 16, 7),            // SOPC, indexing the first source
    ([0xd000_0000, 0x0000_0100], 16, 10), // VOP3, with a vector register
    ([0xd000_0000, 0], 16, 10),           // VOP3, with scalar registers
    ([0xd380_4000, 0x1802_0100], 16, 7),  // VOP3P, two sources
    ([0xd380_4000, 0x1c02_0100], 16, 7),  // VOP3P, three sources
    ([0xd380_4000, 0x1800_0100], 16, 7),  // VOP3P, one source
    ([0xd380_0000, 0x0402_0100], 16, 7),  // VOP3P, matrices
    ([0xd800_0000, 0], 17, 8),            // DS
    ([0xc002_0000, 0], 18, 8),            // SMEM
    ([0xdc01_0000, 0], 18, 7),            // FLAT
    ([0xdc00_4000, 0], 18, 7),            // SCRATCH
    ([0xdc01_8000, 0x007f_0000], 18, 7),  // GLOBAL
];

const RDNA1_AND_2: &[Encoding] = &[
    ([0xf400_0000, 0], 18, 8),           // SMEM
    ([0xdc00_0001, 0x007d_0000], 18, 7), // FLAT
    ([0xdc00_4000, 0], 18, 7),           // SCRATCH
    ([0xdc00_8001, 0x007d_0000], 18, 7), // GLOBAL
    ([0xe000_0000, 0], 18, 7),           // MUBUF
];

const RDNA3: &[Encoding] = &[
    ([0xf400_0000, 0], 18, 8),           // SMEM
    ([0xdc00_4000, 0x007c_0000], 18, 7), // FLAT
    ([0xdc01_0000, 0x007c_0000], 18, 7), // SCRATCH
    ([0xdc02_4000, 0x007c_0000], 18, 7), // GLOBAL
    ([0xc810_0100, 0x0000_0100], 17, 5), // VOPD
];

const RDNA4: &[Encoding] = &[
    ([0xf400_0000, 0], 13, 6),           // SMEM
    ([0xec00_007c, 0x0010_0000], 14, 8), // VFLAT
    ([0xed00_007c, 0], 14, 8),           // VSCRATCH
    ([0xee00_007c, 0x0010_0000], 14, 8), // VGLOBAL
    ([0xc810_0100, 0x0000_0100], 17, 5), // VOPD
];

/// Between them, these have the instructions of all others but gfx950.
const PROCESSORS: [(&str, &[Encoding]); 7] = [
    ("gfx90a", CDNA),
    ("gfx942", CDNA),
    ("gfx1012", RDNA1_AND_2),
    ("gfx1030", RDNA1_AND_2),
    ("gfx1100", RDNA3),
    ("gfx1151", RDNA3),
    ("gfx1201", RDNA4),
];

/// The names of the opcodes that the software GPU runs in some form, and of the others.
fn present_and_missing(processor: &str, encodings: &[Encoding]) -> [BTreeSet<String>; 2] {
    let target = TargetId::parse(processor).unwrap().target;
    let architecture = Architecture::of(target.family).unwrap();
    let disassembler = Disassembler::new(target).unwrap();
    let (mut all, mut present) = (BTreeSet::new(), BTreeSet::new());
    for &([first, second], offset, size) in COMMON.iter().chain(encodings) {
        for opcode in 0..1 << size {
            let words = [first | (opcode << offset), second, 0];
            let Some((text, _)) = disassembler.decode(bytemuck::bytes_of(&words), 0) else {
                continue;
            };
            let last = text.rsplit(" :: ").next().unwrap();
            let mnemonic = architecture
                .spelling
                .canonical(last.split(' ').next().unwrap());
            let name = mnemonic.replace("_e32", "").replace("_e64", "");
            let block = &mut BlockBuilder::new(architecture, 0, Mode(0xf0));
            if matches!(translate(&text, words[0], block), Ok(()) | Err(Fault::Trap)) {
                present.insert(name.clone());
            }
            all.insert(name);
        }
    }
    let missing = &all - &present;
    [present, missing]
}

fn covers(entry: &str, processor: &str, name: &str) -> bool {
    let (processors, pattern) = entry.split_once(':').unwrap_or(("", entry));
    let matches = match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    };
    matches && processor.starts_with(processors)
}

#[test]
fn the_missing_instructions_are_the_listed_ones() {
    let lines = include_str!("missing.txt").lines();
    let entries = lines.filter(|line| !line.starts_with('#'));
    let entries: BTreeSet<_> = entries.flat_map(str::split_whitespace).collect();

    let (mut wrong, mut idle) = (BTreeSet::new(), entries.clone());
    for (processor, encodings) in PROCESSORS {
        let is_listed = |name: &&String| entries.iter().any(|it| covers(it, processor, name));
        let [present, missing] = present_and_missing(processor, encodings);
        let unlisted = missing.iter().filter(|name| !is_listed(name));
        let names = present.iter().filter(is_listed).chain(unlisted);
        wrong.extend(names.map(|name| format!("{processor}:{name}")));
        idle.retain(|entry| !missing.iter().any(|name| covers(entry, processor, name)));
    }
    wrong.extend(idle.into_iter().map(String::from));
    assert!(wrong.is_empty(), "missing.txt is wrong about {wrong:?}");
}
