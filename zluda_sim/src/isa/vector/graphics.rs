//! The table of operations that were made for shaders: cube maps, normalised integers, and
//! products in which zero beats infinity and NaN.

use super::{
    convert::join,
    operation::{Operation, op},
};
use crate::float::{F16, Float, Mode};

pub fn find(name: &str, mode: Mode) -> Option<Operation> {
    let rounding = mode.rounding::<f32>();
    Some(match name {
        "mul_dx9_zero_f32" => op(move |a: f32, b: f32| {
            if a == 0.0 || b == 0.0 {
                0.0
            } else {
                a.product(b, rounding)
            }
        }),
        "fma_dx9_zero_f32" => op(move |a: f32, b: f32, c: f32| {
            if a == 0.0 || b == 0.0 {
                c
            } else {
                a.fma(b, c, rounding)
            }
        }),
        "fmac_dx9_zero_f32" => find("fma_dx9_zero_f32", mode)?.accumulating(),

        "cubeid_f32" => cube(0),
        "cubesc_f32" => cube(1),
        "cubetc_f32" => cube(2),
        "cubema_f32" => cube(3),

        "cvt_off_f32_i4" => op(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        "cvt_norm_i16_f16" => op(signed_normal::<F16>),
        "cvt_norm_u16_f16" => op(unsigned_normal::<F16>),
        "cvt_pk_norm_i16_f16" => op(|a: F16, b: F16| join(signed_normal(a), signed_normal(b))),
        "cvt_pk_norm_i16_f32" => op(|a: f32, b: f32| join(signed_normal(a), signed_normal(b))),
        "cvt_pk_norm_u16_f16" => op(|a: F16, b: F16| join(unsigned_normal(a), unsigned_normal(b))),
        "cvt_pk_norm_u16_f32" => op(|a: f32, b: f32| join(unsigned_normal(a), unsigned_normal(b))),
        _ => return None,
    })
}

/// One of: the face that a direction meets, the two coordinates on it, and twice the major axis.
fn cube(part: usize) -> Operation {
    op(move |x: f32, y: f32, z: f32| {
        let parts = if z.abs() >= x.abs() && z.abs() >= y.abs() {
            if z < 0.0 {
                [5.0, -x, -y, 2.0 * z]
            } else {
                [4.0, x, -y, 2.0 * z]
            }
        } else if y.abs() >= x.abs() {
            if y < 0.0 {
                [3.0, x, -z, 2.0 * y]
            } else {
                [2.0, x, z, 2.0 * y]
            }
        } else if x < 0.0 {
            [1.0, z, -y, 2.0 * x]
        } else {
            [0.0, -z, -y, 2.0 * x]
        };
        parts[part]
    })
}

fn signed_normal<F: Float>(a: F) -> u16 {
    (a.widen().clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_normal<F: Float>(a: F) -> u16 {
    (a.widen() * 65535.0).round_ties_even() as u16
}
