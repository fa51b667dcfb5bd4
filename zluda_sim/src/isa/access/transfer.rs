//! Moves data between registers and the places that the bus has selected.

use crate::{
    host::Quadword,
    isa::{
        block::Step,
        decoder::{Decoded, Decoder},
    },
    machine::{Access, Intent, LANES, RegisterSpan, Row, Vreg},
    memory::Unit,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Whole,
    LowHalf,
    HighHalf,
}

/// The size of a load or store, and the part of the register that it concerns.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub bytes: u32,
    pub signed: bool,
    part: Part,
}

impl Transfer {
    /// From what follows `load_` or `store_`, such as `d16_hi_i8` or `u8_d16`.
    pub fn parse(suffix: &str) -> Option<Self> {
        let mut transfer = Self {
            bytes: 0,
            signed: false,
            part: Part::Whole,
        };
        for word in suffix.split('_') {
            match word {
                "d16" => transfer.part = Part::LowHalf,
                "hi" => transfer.part = Part::HighHalf,
                "b8" | "u8" | "i8" => transfer.bytes = 1,
                "b16" | "u16" | "i16" => transfer.bytes = 2,
                "b32" => transfer.bytes = 4,
                "b64" => transfer.bytes = 8,
                "b96" => transfer.bytes = 12,
                "b128" => transfer.bytes = 16,
                _ => return None,
            }
            transfer.signed |= word.starts_with('i');
        }
        (transfer.bytes != 0).then_some(transfer)
    }

    pub fn access(self, intent: Intent) -> Access {
        Access {
            bytes: self.bytes,
            intent,
        }
    }

    pub fn registers(self) -> u16 {
        self.bytes.div_ceil(4) as u16
    }

    /// What a load into the register `number` writes.
    pub fn written(self, number: u16) -> RegisterSpan {
        match self.part {
            Part::Whole => RegisterSpan::vectors(number, self.registers()),
            half => RegisterSpan::half(number, half == Part::HighHalf),
        }
    }

    /// Takes the operand that a store reads.
    pub fn data(self, decoder: &mut Decoder) -> Decoded<Vreg> {
        if self.bytes > 2 {
            return decoder.vector_source(self.registers());
        }
        let number = decoder.vgprs(1)?;
        decoder
            .block
            .reads(RegisterSpan::half(number, self.part == Part::HighHalf));
        Ok(Vreg::numbered(number))
    }

    pub fn load(self, into: Vreg) -> Step {
        match (self.bytes, self.signed) {
            (1, false) => self.load_as(into, |unit: u8| [unit.into()]),
            (1, true) => self.load_as(into, |unit: i8| [unit as u32]),
            (2, false) => self.load_as(into, |unit: u16| [unit.into()]),
            (2, true) => self.load_as(into, |unit: i16| [unit as u32]),
            (4, _) => self.load_as(into, |unit: u32| [unit]),
            (8, _) => self.load_as(into, bytemuck::cast::<u64, [u32; 2]>),
            (12, _) => self.load_as(into, |unit: [u32; 3]| unit),
            _ => self.load_as(into, bytemuck::cast::<Quadword, [u32; 4]>),
        }
    }

    pub fn store(self, from: Vreg) -> Step {
        let shift = if self.part == Part::HighHalf { 16 } else { 0 };
        match self.bytes {
            1 => store_as(from, move |[word]: [u32; 1]| (word >> shift) as u8),
            2 => store_as(from, move |[word]: [u32; 1]| (word >> shift) as u16),
            4 => store_as(from, |[word]: [u32; 1]| word),
            8 => store_as(from, bytemuck::cast::<[u32; 2], u64>),
            12 => store_as(from, |words: [u32; 3]| words),
            _ => store_as(from, bytemuck::cast::<[u32; 4], Quadword>),
        }
    }

    fn load_as<T: Unit, const WORDS: usize>(
        self,
        into: Vreg,
        words: impl Fn(T) -> [u32; WORDS] + Send + Sync + 'static,
    ) -> Step {
        let (shift, kept) = match self.part {
            Part::Whole => (0, 0),
            Part::LowHalf => (0, 0xffff_0000),
            Part::HighHalf => (16, 0xffff),
        };
        Step::vectorised(
            #[inline(always)]
            move |wave, bus| {
                let mut rows = [Row::ZERO; WORDS];
                for lane in 0..LANES {
                    for (row, word) in rows.iter_mut().zip(words(bus.load(lane))) {
                        row.0[lane] = word;
                    }
                }
                if size_of::<T>() <= 2 {
                    for (new, old) in rows[0].0.iter_mut().zip(wave.row(into).0) {
                        *new = (old & kept) | ((*new << shift) & !kept);
                    }
                }
                for (index, row) in (0..).zip(&rows) {
                    wave.write(into.plus(index), row);
                }
                Ok(())
            },
        )
    }
}

fn store_as<T: Unit, const WORDS: usize>(
    from: Vreg,
    unit: impl Fn([u32; WORDS]) -> T + Send + Sync + 'static,
) -> Step {
    Step::new(move |wave, bus| {
        let rows: [_; WORDS] = std::array::from_fn(|index| wave.row(from.plus(index as u16)));
        for lane in 0..LANES {
            bus.store(lane, unit(rows.map(|row| row.0[lane])));
        }
        Ok(())
    })
}
