//! Data-parallel primitives: an instruction's first source comes from another lane.

use super::operands;
use crate::{
    isa::{
        block::Pass,
        decoder::{Decoded, Decoder},
        value::Type,
    },
    machine::{MOST_LANES, Sreg, Vreg, Wave, WholeRow},
};

pub const ROW_LANES: usize = 16;

/// The lane that each lane reads, if there is one.
type Sources = [Option<u8>; MOST_LANES];

#[derive(Clone, Copy)]
pub struct Dpp {
    pub sources: Sources,
    /// The lanes that may be written.
    pub enabled: u64,
    /// Reads inactive lanes as if they were active.
    pub fetch_inactive: bool,
    /// A lane without a source reads zero. Otherwise it is not written.
    pub zero_fill: bool,
}

impl Dpp {
    /// Takes the instruction's DPP modifiers, if it has any.
    pub fn take(decoder: &mut Decoder) -> Option<Self> {
        let eightfold = decoder.list("dpp8").map(|list| within_groups(8, &list));
        let sources = eightfold
            .or_else(|| sixteenfold(decoder))
            .or_else(|| across_rows(decoder))?;
        let rows = decoder.number("row_mask").unwrap_or(0xf);
        let banks = decoder.number("bank_mask").unwrap_or(0xf);
        let enabled = (0..MOST_LANES)
            .filter(|lane| (rows >> (lane / ROW_LANES)) & (banks >> (lane / 4 % 4)) & 1 != 0)
            .map(|lane| 1_u64 << lane)
            .sum();
        Some(Self {
            sources,
            enabled,
            fetch_inactive: decoder.number("fi") == Some(1),
            zero_fill: eightfold.is_some() || decoder.number("bound_ctrl").is_some(),
        })
    }

    /// The value that each lane reads from `register`, and the lanes to write.
    pub fn read(&self, wave: &Wave, register: Vreg) -> (WholeRow, u64) {
        let exec = wave.whole_mask(Sreg::EXEC);
        let readable = if self.fetch_inactive { u64::MAX } else { exec };
        let (from, mut row, mut written) = (wave.whole_row(register), [0; _], self.enabled);
        for (lane, source) in self.sources[..wave.lanes()].iter().enumerate() {
            match source.filter(|source| (readable >> source) & 1 != 0) {
                Some(source) => row[lane] = from[usize::from(source)],
                None if self.zero_fill => {}
                None => written &= !(1 << lane),
            }
        }
        (row, written & exec)
    }

    /// Moves `register` between lanes into `temporary`, and keeps the lanes to write for
    /// [`Self::restricted`].
    pub fn gather(
        self,
        register: Vreg,
        of: Type,
        temporary: Vreg,
        decoder: &mut Decoder,
    ) -> Decoded<Vreg> {
        // A high half was moved down in active lanes only.
        if of.is_wide() || (self.fetch_inactive && register == temporary) {
            return Err(decoder.refuse("DPP"));
        }
        // Both halves read before either writes.
        if decoder.block.pass != Pass::Upper {
            decoder.act(move |wave| {
                let (row, written) = self.read(wave, register);
                wave.write_whole(temporary, row, u64::MAX);
                wave.set_scalar_pair(Sreg::TEMPORARY, written);
            });
        }
        Ok(temporary)
    }

    /// Lets the steps that `emit` adds write only the lanes that [`Self::gather`] chose.
    pub fn restricted(dpp: Option<Self>, decoder: &mut Decoder, emit: impl FnOnce(&mut Decoder)) {
        match dpp {
            Some(_) => operands::in_chosen_lanes(decoder, emit),
            None => emit(decoder),
        }
    }
}

fn within_groups(size: usize, selects: &[u8]) -> Sources {
    std::array::from_fn(|lane| {
        Some((lane - lane % size) as u8 + selects.get(lane % size)? % size as u8)
    })
}

fn sixteenfold(decoder: &mut Decoder) -> Option<Sources> {
    /// From a lane's place in its row and the modifier's value, the place that it reads.
    type Pattern = fn(i64, i64) -> i64;
    const PATTERNS: [(&str, Pattern); 8] = [
        ("row_shl", |place, n| place + n),
        ("row_shr", |place, n| place - n),
        ("row_ror", |place, n| (place - n) & 15),
        ("row_share", |_, n| n),
        ("row_newbcast", |_, n| n),
        ("row_xmask", |place, n| place ^ n),
        ("row_mirror", |place, _| place ^ 15),
        ("row_half_mirror", |place, _| place ^ 7),
    ];
    if let Some(selects) = decoder.list("quad_perm") {
        return Some(within_groups(4, &selects));
    }
    let (pattern, n) = PATTERNS.iter().find_map(|&(name, pattern)| {
        Some((
            pattern,
            decoder
                .number(name)
                .or_else(|| decoder.flag(name).then_some(0))?,
        ))
    })?;
    Some(std::array::from_fn(|lane| {
        let place = usize::try_from(pattern((lane % ROW_LANES) as i64, n)).ok()?;
        (place < ROW_LANES).then_some((lane - lane % ROW_LANES + place) as u8)
    }))
}

/// The patterns that only waves of 64 lanes have.
fn across_rows(decoder: &mut Decoder) -> Option<Sources> {
    /// From a lane, the one that it reads.
    type Pattern = fn(u8) -> Option<u8>;
    const PATTERNS: [(&str, Pattern); 6] = [
        ("wave_shl:1", |lane| (lane < 63).then_some(lane + 1)),
        ("wave_rol:1", |lane| Some((lane + 1) % 64)),
        ("wave_shr:1", |lane| lane.checked_sub(1)),
        ("wave_ror:1", |lane| Some((lane + 63) % 64)),
        ("row_bcast:15", |lane| (lane & !15).checked_sub(1)),
        ("row_bcast:31", |lane| (lane & !31).checked_sub(1)),
    ];
    let (_, pattern) = PATTERNS.iter().find(|(name, _)| decoder.flag(name))?;
    Some(std::array::from_fn(|lane| pattern(lane as u8)))
}
