//! The names of registers, and the shape of a vector register.

/// The lanes that a step works on: a whole wave of 32, or half a wave of 64.
pub const LANES: usize = 32;
pub const MOST_LANES: usize = 2 * LANES;

/// A vector register in all lanes of a wave. Those that the wave lacks are zero.
pub type WholeRow = [u32; MOST_LANES];

/// The number that stands for the accumulator `a0` among the vector registers.
pub const FIRST_ACCUMULATOR: u16 = 256;

/// How many vector registers a wave has or needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocation {
    pub vgprs: u16,
    pub accumulators: u16,
}

impl Allocation {
    /// Grows to hold the register of this number.
    pub fn include(&mut self, number: u16) {
        match number.checked_sub(FIRST_ACCUMULATOR) {
            Some(accumulator) => self.accumulators = self.accumulators.max(accumulator + 1),
            None => self.vgprs = self.vgprs.max(number + 1),
        }
    }
}

/// One bit for each lane.
pub type LaneMask = u32;

/// Unlike a shift, a table look-up turns into a constant vector.
#[inline(always)]
pub fn lane_bit(lane: usize) -> LaneMask {
    const BITS: [LaneMask; LANES] = {
        let mut bits = [1; LANES];
        let mut lane = 0;
        while lane < LANES {
            bits[lane] <<= lane;
            lane += 1;
        }
        bits
    };
    BITS[lane]
}

#[inline(always)]
pub fn active_lanes(mut mask: LaneMask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// The contents of a vector register.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Row(pub [u32; LANES]);

impl Row {
    pub const ZERO: Self = Self::splat(0);

    #[inline(always)]
    pub const fn splat(value: u32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> u32) -> Self {
        let mut row = Self::ZERO;
        for lane in 0..LANES {
            row.0[lane] = value(lane);
        }
        row
    }
}

/// A vector register, or one of the temporaries that hold values inside an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vreg(u16);

impl Vreg {
    /// Each has room for 64 bits.
    const TEMPORARIES: u16 = 6;

    pub const fn temporary(number: usize) -> Self {
        assert!(number < Self::TEMPORARIES as usize);
        Self(2 * number as u16)
    }

    /// `v0`, `v1` and so on.
    #[inline(always)]
    pub const fn numbered(number: u16) -> Self {
        Self(2 * Self::TEMPORARIES + number)
    }

    #[inline(always)]
    pub const fn plus(self, offset: u16) -> Self {
        Self(self.0 + offset)
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// A scalar register, by the number that encodes it; the numbers above those are our own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sreg(pub u8);

impl Sreg {
    /// The first after the general registers.
    pub const VCC: Self = Self(106);
    pub const TTMP0: Self = Self(108);
    pub const M0: Self = Self(125);
    pub const EXEC: Self = Self(126);
    /// A pair that always holds zero.
    pub const ZERO: Self = Self(128);
    /// A pair that holds a lane mask inside an instruction.
    pub const TEMPORARY: Self = Self(130);
    /// A pair with the address of the wave's scratch memory, if the kernel has to set that.
    pub const FLAT_SCRATCH: Self = Self(132);
    /// Holds the lower half of a resulting lane mask, while the upper lanes may still read the old.
    pub const POSTPONED: Self = Self(134);
    /// Takes what is written to `null`, in any width.
    pub const SINK: Self = Self(136);

    #[inline(always)]
    pub const fn plus(self, offset: u8) -> Self {
        Self(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}
