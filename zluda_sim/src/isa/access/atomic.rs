//! The atomic operations, for LDS and global memory alike.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{
    float::{Bf16, F16, Float, Mode, Rounding},
    isa::block::Step,
    machine::{Access, Intent, Vreg, Wave, active_lanes},
};

static COMPARE_AND_SWAPS: AtomicU64 = AtomicU64::new(0);

/// How many wave-instructions of that kind the process has executed.
pub fn compare_and_swaps() -> u64 {
    COMPARE_AND_SWAPS.load(Ordering::Relaxed)
}

/// From what memory holds, the data and the second data, what memory holds next.
type Change = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy)]
pub struct Atomic {
    change: Change,
    pub registers: u16,
    pub has_second_data: bool,
    crosses_pcie: bool,
    compares: bool,
}

impl Atomic {
    /// `name` is the operation and its type, such as `min_i64`. Without a type it has 32 bits.
    pub fn find(name: &str) -> Option<Self> {
        let (stem, of) = name.rsplit_once('_').unwrap_or((name, "b32"));
        // Values are zero-extended, and a result is cut to size.
        let change: Change = match (stem, of) {
            ("add", "f32") => |old, data, _| (float::<f32>(old) + float::<f32>(data)).encoding(),
            ("add", "f64") => |old, data, _| (float::<f64>(old) + float::<f64>(data)).encoding(),
            ("min", "f32") => |old, data, _| extreme::<f32>(old, data, true),
            ("max", "f32") => |old, data, _| extreme::<f32>(old, data, false),
            ("min", "f64") => |old, data, _| extreme::<f64>(old, data, true),
            ("max", "f64") => |old, data, _| extreme::<f64>(old, data, false),
            ("pk_add", "f16") => |old, data, _| pairwise_sum::<F16>(old, data),
            ("pk_add", "bf16") => |old, data, _| pairwise_sum::<Bf16>(old, data),
            (_, "f32" | "f64") => return None,
            ("min", "i32") => |old, data, _| (old as i32).min(data as i32) as u64,
            ("max", "i32") => |old, data, _| (old as i32).max(data as i32) as u64,
            ("min", "i64") => |old, data, _| (old as i64).min(data as i64) as u64,
            ("max", "i64") => |old, data, _| (old as i64).max(data as i64) as u64,
            ("min", _) => |old, data, _| old.min(data),
            ("max", _) => |old, data, _| old.max(data),
            ("swap" | "storexchg", _) => |_, data, _| data,
            ("cmpswap" | "cmpstore", _) => {
                |old, data, expected| if old == expected { data } else { old }
            }
            ("cmpst", _) => |old, expected, data| if old == expected { data } else { old },
            ("add", _) => |old, data, _| old.wrapping_add(data),
            ("sub", _) => |old, data, _| old.wrapping_sub(data),
            ("rsub", _) => |old, data, _| data.wrapping_sub(old),
            ("csub", _) => |old, data, _| old.saturating_sub(data),
            ("cond_sub", _) => |old, data, _| old.checked_sub(data).unwrap_or(old),
            ("and", _) => |old, data, _| old & data,
            ("or", _) => |old, data, _| old | data,
            ("xor", _) => |old, data, _| old ^ data,
            ("mskor", _) => |old, mask, data| (old & !mask) | data,
            ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
            ("dec", _) => |old, limit, _| {
                if old == 0 || old > limit {
                    limit
                } else {
                    old - 1
                }
            },
            _ => return None,
        };
        Some(Self {
            change,
            registers: if of.ends_with("64") { 2 } else { 1 },
            has_second_data: matches!(stem, "cmpswap" | "cmpstore" | "cmpst" | "mskor"),
            crosses_pcie: matches!(stem, "add" | "swap" | "cmpswap") && !of.starts_with('f'),
            compares: stem.starts_with("cmps"),
        })
    }

    /// As [`Self::find`], but LDS adds floats under the wave's denormal mode.
    pub fn find_for_lds(name: &str, mode: Mode) -> Option<Self> {
        let mut atomic = Self::find(name)?;
        if name == "add_f32" && mode.flushes_inputs(true) {
            atomic.change = |old, data, _| {
                (float::<f32>(old).flushed() + float::<f32>(data).flushed())
                    .flushed()
                    .encoding()
            };
        }
        Some(atomic)
    }

    /// With `reaches`, the atomic works on fine-grained memory whatever its operation.
    pub fn reaching_fine_grained(mut self, reaches: bool) -> Self {
        self.crosses_pcie |= reaches;
        self
    }

    pub fn access(self) -> Access {
        let intent = Intent::Update {
            crosses_pcie: self.crosses_pcie,
        };
        Access {
            bytes: 4 * u32::from(self.registers),
            intent,
        }
    }

    /// Updates the selected places lane by lane. The old values go to `result`.
    pub fn step(self, data: Vreg, second_data: Option<Vreg>, result: Option<Vreg>) -> Step {
        let read = move |wave: &Wave, register: Vreg, lane: usize| {
            let words = (0..self.registers)
                .rev()
                .map(|index| wave.row(register.plus(index)).0[lane]);
            words.fold(0, |value, word| (value << 32) | u64::from(word))
        };
        Step::new(move |wave, bus| {
            if self.compares {
                COMPARE_AND_SWAPS.fetch_add(1, Ordering::Relaxed);
            }
            for lane in active_lanes(wave.exec()) {
                let first = read(wave, data, lane);
                let second = second_data.map_or(0, |register| read(wave, register, lane));
                let old = bus.update(lane, |old| (self.change)(old, first, second));
                if let Some(result) = result {
                    for index in 0..self.registers {
                        wave.row_mut(result.plus(index)).0[lane] = (old >> (32 * index)) as u32;
                    }
                }
            }
            Ok(())
        })
    }
}

fn float<F: Float>(bits: u64) -> F {
    F::from_encoding(bits)
}

fn pairwise_sum<F: Float>(old: u64, data: u64) -> u64 {
    let sum = |shift: u32| {
        let sum = float::<F>(old >> shift).sum(float(data >> shift), Rounding::Nearest);
        sum.encoding() << shift
    };
    sum(0) | sum(16)
}

/// A NaN loses to a number, and -0 is less than +0.
fn extreme<F: Float>(old: u64, data: u64, least: bool) -> u64 {
    let (held, offered) = (float::<F>(old), float::<F>(data));
    let wins = offered.widen().total_cmp(&held.widen()).is_lt() == least;
    if !offered.nan() && (held.nan() || wins) {
        data
    } else {
        old
    }
}
