//! Data-parallel primitives: an instruction's first source comes from another lane.

use super::operands;
use crate::{
    isa::{
        decoder::{Decoded, Decoder},
        value::Type,
    },
    machine::{LANES, LaneMask, Row, Sreg, Vreg, Wave, lane_bit},
};

pub const ROW_LANES: usize = 16;

#[derive(Clone, Copy)]
pub struct Dpp {
    /// The lane that each lane reads, if there is one.
    pub sources: [Option<u8>; LANES],
    /// The lanes that may be written.
    pub enabled: LaneMask,
    /// Reads inactive lanes as if they were active.
    pub fetch_inactive: bool,
    /// A lane without a source reads zero. Otherwise it is not written.
    pub zero_fill: bool,
}

impl Dpp {
    /// Takes the instruction's DPP modifiers, if it has any.
    pub fn take(decoder: &mut Decoder) -> Option<Self> {
        let eightfold = decoder.list("dpp8").map(|list| within_groups(8, &list));
        let sources = eightfold.or_else(|| sixteenfold(decoder))?;
        let rows = decoder.number("row_mask").unwrap_or(0xf);
        let banks = decoder.number("bank_mask").unwrap_or(0xf);
        let enabled = (0..LANES)
            .filter(|lane| (rows >> (lane / ROW_LANES)) & (banks >> (lane / 4 % 4)) & 1 != 0)
            .map(lane_bit)
            .sum();
        Some(Self {
            sources,
            enabled,
            fetch_inactive: decoder.number("fi") == Some(1),
            zero_fill: eightfold.is_some() || decoder.number("bound_ctrl").is_some(),
        })
    }

    /// The value that each lane reads from `register`, and the lanes to write.
    pub fn read(&self, wave: &Wave, register: Vreg) -> (Row, LaneMask) {
        let readable = if self.fetch_inactive {
            LaneMask::MAX
        } else {
            wave.exec()
        };
        let (from, mut row, mut written) = (wave.row(register), Row::ZERO, self.enabled);
        for (lane, source) in self.sources.iter().enumerate() {
            match source
                .map(usize::from)
                .filter(|&source| readable & lane_bit(source) != 0)
            {
                Some(source) => row.0[lane] = from.0[source],
                None if self.zero_fill => {}
                None => written &= !lane_bit(lane),
            }
        }
        (row, written & wave.exec())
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
        decoder.act(move |wave| {
            let (row, written) = self.read(wave, register);
            *wave.row_mut(temporary) = row;
            wave.set_scalar(Sreg::TEMPORARY, written);
        });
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

fn within_groups(size: usize, selects: &[u8]) -> [Option<u8>; LANES] {
    std::array::from_fn(|lane| {
        Some((lane - lane % size) as u8 + selects.get(lane % size)? % size as u8)
    })
}

fn sixteenfold(decoder: &mut Decoder) -> Option<[Option<u8>; LANES]> {
    /// From a lane's place in its row and the modifier's value, the place that it reads.
    type Pattern = fn(i64, i64) -> i64;
    const PATTERNS: [(&str, Pattern); 7] = [
        ("row_shl", |place, n| place + n),
        ("row_shr", |place, n| place - n),
        ("row_ror", |place, n| (place - n) & 15),
        ("row_share", |_, n| n),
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
