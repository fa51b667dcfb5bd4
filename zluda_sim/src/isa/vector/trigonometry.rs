//! Sine and cosine of an angle in turns, and the table behind the reduction of large angles.

use std::f64::consts::TAU;

use crate::float::{Float, Rounding};

/// The first 1,201 bits of the fraction of 2/π, which is all that the hardware has.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

pub fn sin_of_turns(turns: f64) -> f64 {
    if turns == 0.0 {
        return turns;
    }
    // Folding into the first quarter is exact, so the zeros are exactly zero.
    let angle = turns - turns.round();
    let folded = angle.abs().min(0.5 - angle.abs());
    (TAU * folded.copysign(angle)).sin() + 0.0
}

pub fn cos_of_turns(turns: f64) -> f64 {
    sin_of_turns(0.25 - (turns - turns.round()).abs())
}

/// `v_trig_preop_f64`: the 53 bits of 2/π that matter to `angle`, or a later `segment` of 53.
pub fn segment_of_two_over_pi(angle: f64, segment: u32) -> f64 {
    let exponent = angle.exponent_field();
    let skipped = 53 * (segment as i32 & 31) + (exponent - 1077).max(0);
    let word = |index: usize| u128::from(TWO_OVER_PI.get(index).copied().unwrap_or(0));
    let first = skipped as usize / 64;
    let bits = ((word(first) << 64) | word(first + 1)) << (skipped % 64) >> (128 - 53);
    let rescue = if exponent >= 1968 { 128 } else { 0 };
    (bits as f64).ldexp(rescue - 53 - skipped, Rounding::Zero)
}
