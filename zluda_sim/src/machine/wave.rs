//! A wave's registers.
//!
//! A wave of 64 lanes runs an instruction on one half and then on the other, so a step sees 32 lanes
//! in a wave of any width. The methods with `whole` in their names are for what crosses the halves.

use super::{
    Allocation, Barrier, FIRST_ACCUMULATOR, GARBAGE, LANES, LaneMask, MOST_LANES, Row, Scoreboard,
    Sreg, Vreg, WholeRow, lane_bit,
};
use crate::{float::Mode, tally::LaneUse};

pub struct Wave {
    /// The half that runs.
    rows: Vec<Row>,
    /// The other half, which a wave of 32 lanes lacks.
    other_rows: Vec<Row>,
    allocation: Allocation,
    scalars: [u32; 256],
    /// Holds the lanes that a step may write. Between instructions it is the low word of EXEC.
    pub active: Sreg,
    pub scc: bool,
    pub pc: u64,
    pub mode: Mode,
    pub scoreboard: Scoreboard,
    pub barrier: Barrier,
    /// The value of `HW_REG_HW_ID1`.
    pub hardware_id: u32,
    /// How often the wave has looked for a change from outside since it last gave way.
    pub polls: u32,
    /// Of all the waves that have run here.
    pub lane_use: LaneUse,
}

impl Wave {
    pub fn new(lanes: usize, allocation: Allocation) -> Self {
        let end = match allocation.accumulators {
            0 => allocation.vgprs,
            accumulators => FIRST_ACCUMULATOR + accumulators,
        };
        let rows = vec![Row::ZERO; Vreg::numbered(end).index()];
        Self {
            other_rows: if lanes > LANES {
                rows.clone()
            } else {
                Vec::new()
            },
            rows,
            allocation,
            scalars: [0; 256],
            active: Sreg::EXEC,
            scc: false,
            pc: 0,
            mode: Mode(0),
            scoreboard: Scoreboard::default(),
            barrier: Barrier::Away,
            hardware_id: 0,
            polls: 0,
            lane_use: LaneUse::default(),
        }
    }

    /// Forgets the wave that ran here before.
    pub fn restart(&mut self, pc: u64, mode: Mode) {
        let Allocation {
            vgprs,
            accumulators,
        } = self.allocation;
        for (first, count) in [(0, vgprs), (FIRST_ACCUMULATOR, accumulators)] {
            let range = Vreg::numbered(first).index()..Vreg::numbered(first + count).index();
            for half in [&mut self.rows, &mut self.other_rows] {
                if let Some(rows) = half.get_mut(range.clone()) {
                    rows.fill(Row::splat(GARBAGE));
                }
            }
        }
        self.scalars[..Sreg::ZERO.index()].fill(GARBAGE);
        self.set_scalar_pair(Sreg::FLAT_SCRATCH, GARBAGE.into());
        self.scoreboard.clear();
        (self.active, self.barrier) = (Sreg::EXEC, Barrier::Away);
        (self.pc, self.mode, self.scc, self.polls) = (pc, mode, true, 0);
    }

    #[inline(always)]
    pub fn lanes(&self) -> usize {
        if self.other_rows.is_empty() {
            LANES
        } else {
            MOST_LANES
        }
    }

    /// The vector registers that the wave was given.
    #[inline(always)]
    pub fn allocation(&self) -> Allocation {
        self.allocation
    }

    /// Lets the other half of a wave of 64 lanes run.
    #[inline(always)]
    pub fn switch_halves(&mut self) {
        std::mem::swap(&mut self.rows, &mut self.other_rows);
        self.active.0 ^= 1;
    }

    #[inline(always)]
    pub fn exec(&self) -> LaneMask {
        self.scalar(self.active)
    }

    #[inline(always)]
    pub fn scalar(&self, register: Sreg) -> u32 {
        self.scalars[register.index()]
    }

    #[inline(always)]
    pub fn scalar_pair(&self, register: Sreg) -> u64 {
        u64::from(self.scalar(register)) | (u64::from(self.scalar(register.plus(1))) << 32)
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, register: Sreg, value: u32) {
        self.scalars[register.index()] = value;
    }

    #[inline(always)]
    pub fn set_scalar_pair(&mut self, register: Sreg, value: u64) {
        self.set_scalar(register, value as u32);
        self.set_scalar(register.plus(1), (value >> 32) as u32);
    }

    #[inline(always)]
    pub fn row(&self, register: Vreg) -> &Row {
        &self.rows[register.index()]
    }

    /// All lanes of a register, whatever EXEC says.
    #[inline(always)]
    pub fn row_mut(&mut self, register: Vreg) -> &mut Row {
        &mut self.rows[register.index()]
    }

    /// Writes the active lanes of a register.
    #[inline(always)]
    pub fn write(&mut self, register: Vreg, value: &Row) {
        let exec = self.exec();
        blend(self.row_mut(register), value, exec);
    }

    /// A bit for each lane, from a register or a pair.
    #[inline(always)]
    pub fn whole_mask(&self, register: Sreg) -> u64 {
        self.scalar_pair(register) & (u64::MAX >> (MOST_LANES - self.lanes()))
    }

    #[inline(always)]
    pub fn whole_row(&self, register: Vreg) -> WholeRow {
        let upper = self.other_rows.get(register.index()).unwrap_or(&Row::ZERO);
        bytemuck::cast([self.row(register).0, upper.0])
    }

    /// Writes the lanes of `mask`.
    #[inline(always)]
    pub fn write_whole(&mut self, register: Vreg, value: WholeRow, mask: u64) {
        let [lower, upper]: [[u32; LANES]; 2] = bytemuck::cast(value);
        blend(self.row_mut(register), &Row(lower), mask as LaneMask);
        if let Some(row) = self.other_rows.get_mut(register.index()) {
            blend(row, &Row(upper), (mask >> LANES) as LaneMask);
        }
    }

    /// One lane of the whole wave, counted modulo its width.
    #[inline(always)]
    pub fn whole_lane(&mut self, register: Vreg, lane: usize) -> &mut u32 {
        let half = match lane & (self.lanes() - 1) {
            ..LANES => &mut self.rows,
            _ => &mut self.other_rows,
        };
        &mut half[register.index()].0[lane % LANES]
    }
}

#[inline(always)]
fn blend(row: &mut Row, value: &Row, mask: LaneMask) {
    if mask == LaneMask::MAX {
        *row = *value;
    } else {
        for lane in 0..LANES {
            let chosen = u32::from(mask & lane_bit(lane) != 0).wrapping_neg();
            row.0[lane] = (value.0[lane] & chosen) | (row.0[lane] & !chosen);
        }
    }
}
