//! The state of a wave, and the ways in which its execution can fail.

mod barrier;
pub mod clock;
mod fault;
mod registers;
mod scoreboard;
pub mod scratch;

pub use barrier::Barrier;
pub use fault::Fault;
pub use registers::{LANES, LaneMask, Row, Sreg, Vreg, active_lanes, lane_bit};
pub use scoreboard::{Counter, RegisterSet, RegisterSpan, Scoreboard};

use crate::float::Mode;

/// What registers and memory hold before they are written: a NaN in every width, and no address.
pub const GARBAGE: u32 = 0xfffb_fdad;

pub struct Wave {
    rows: Vec<Row>,
    scalars: [u32; 256],
    pub scc: bool,
    pub pc: u64,
    pub mode: Mode,
    pub scoreboard: Scoreboard,
    pub barrier: Barrier,
    /// The value of `HW_REG_HW_ID1`.
    pub hardware_id: u32,
    /// How often the wave has looked for a change from outside since it last gave way.
    pub polls: u32,
}

impl Wave {
    pub fn new(vgprs: u16) -> Self {
        Self {
            rows: vec![Row::ZERO; Vreg::numbered(vgprs).index()],
            scalars: [0; 256],
            scc: false,
            pc: 0,
            mode: Mode(0),
            scoreboard: Scoreboard::default(),
            barrier: Barrier::Away,
            hardware_id: 0,
            polls: 0,
        }
    }

    /// Forgets the wave that ran here before.
    pub fn restart(&mut self, pc: u64, mode: Mode) {
        self.rows[Vreg::numbered(0).index()..].fill(Row::splat(GARBAGE));
        self.scalars[..Sreg::ZERO.index()].fill(GARBAGE);
        self.set_scalar_pair(Sreg::FLAT_SCRATCH, GARBAGE.into());
        self.scoreboard.clear();
        self.barrier = Barrier::Away;
        (self.pc, self.mode, self.scc, self.polls) = (pc, mode, true, 0);
    }

    /// How many vector registers the wave was given.
    #[inline(always)]
    pub fn vgprs(&self) -> u16 {
        (self.rows.len() - Vreg::numbered(0).index()) as u16
    }

    #[inline(always)]
    pub fn exec(&self) -> LaneMask {
        self.scalar(Sreg::EXEC)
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
        let row = self.row_mut(register);
        if exec == LaneMask::MAX {
            *row = *value;
        } else {
            for lane in 0..LANES {
                let chosen = u32::from(exec & lane_bit(lane) != 0).wrapping_neg();
                row.0[lane] = (value.0[lane] & chosen) | (row.0[lane] & !chosen);
            }
        }
    }
}
