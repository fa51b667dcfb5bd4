//! The table of conversions. Rust's casts saturate and send NaN to zero, as the hardware does.

use super::{
    float::inlined,
    operation::{Operation, op},
};
use crate::float::{F16, Float, Mode, Rounding};

pub fn find(name: &str, mode: Mode) -> Option<Operation> {
    let (single, other) = (mode.rounding::<f32>(), mode.rounding::<f64>());
    let nearest = single == Rounding::Nearest;
    Some(match name {
        "cvt_f32_f16" => widen_f16(),
        "cvt_f16_f32" => narrow_f32(mode),
        "cvt_f64_f32" => op(f32::widen),
        // The field of the wider type governs, going by LLVM's `llvm.fptrunc.round`.
        "cvt_f32_f64" => inlined!(|a: f64| f32::narrow(a, other)),

        "cvt_f16_u16" => inlined!(|a: u16| F16::narrow(a.into(), other)),
        "cvt_f16_i16" => inlined!(|a: i16| F16::narrow(a.into(), other)),
        "cvt_f32_u32" if nearest => op(|a: u32| a as f32),
        "cvt_f32_i32" if nearest => op(|a: i32| a as f32),
        "cvt_f32_u32" => inlined!(|a: u32| f32::narrow(a.into(), single)),
        "cvt_f32_i32" => inlined!(|a: i32| f32::narrow(a.into(), single)),
        "cvt_f64_u32" => op(|a: u32| f64::from(a)),
        "cvt_f64_i32" => op(|a: i32| f64::from(a)),
        "cvt_f32_ubyte0" => byte_to_f32(0),
        "cvt_f32_ubyte1" => byte_to_f32(1),
        "cvt_f32_ubyte2" => byte_to_f32(2),
        "cvt_f32_ubyte3" => byte_to_f32(3),

        "cvt_u16_f16" => inlined!(|a: F16| a.widen() as u16),
        "cvt_i16_f16" => inlined!(|a: F16| a.widen() as i16),
        "cvt_u32_f32" => op(|a: f32| a as u32),
        "cvt_i32_f32" => op(|a: f32| a as i32),
        "cvt_u32_f64" => op(|a: f64| a as u32),
        "cvt_i32_f64" => op(|a: f64| a as i32),
        "cvt_floor_i32_f32" => floor_after_adding(0.0),
        "cvt_nearest_i32_f32" => floor_after_adding(0.5),

        "cvt_u32_u16" => op(|a: u16| u32::from(a)),
        "cvt_i32_i16" => op(|a: i16| i32::from(a)),
        "cvt_pk_u16_u32" => op(|a: u32, b: u32| a.min(0xffff) | (b.min(0xffff) << 16)),
        "cvt_pk_i16_i32" => op(|a: i32, b: i32| {
            let saturated = |a: i32| a.clamp(i16::MIN.into(), i16::MAX.into()) as u16;
            join(saturated(a), saturated(b))
        }),
        "sat_pk_u8_i16" => op(|a: u32| {
            let saturated = |a: u32| (a as i16).clamp(0, 0xff) as u16;
            saturated(a) | (saturated(a >> 16) << 8)
        }),
        "cvt_pk_u16_f32" => op(|a: f32, b: f32| join(a as u16, b as u16)),
        "cvt_pk_i16_f32" => op(|a: f32, b: f32| join(a as i16 as u16, b as i16 as u16)),
        "pack_b32_f16" => op(|a: F16, b: F16| join(a.quieted().0, b.quieted().0)),
        "cvt_pk_rtz_f16_f32" => {
            let flushes = mode.flushes_results(false);
            let half = move |a: f32| {
                let half = F16::narrow(a.widen(), Rounding::Zero);
                if flushes { half.flushed().0 } else { half.0 }
            };
            op(move |a, b| join(half(a), half(b)))
        }
        _ => return None,
    })
}

pub fn widen_f16() -> Operation {
    inlined!(|a: F16| a.quieted().widen() as f32)
}

pub fn narrow_f32(mode: Mode) -> Operation {
    let rounding = mode.rounding::<F16>();
    inlined!(|a: f32| F16::narrow(a.widen(), rounding))
}

fn byte_to_f32(index: u32) -> Operation {
    op(move |a: u32| f32::from((a >> (8 * index)) as u8))
}

/// Unlike the other conversions, these saturate a NaN by its sign.
fn floor_after_adding(addend: f64) -> Operation {
    op(move |a: f32| {
        let a = if a.is_nan() {
            f32::INFINITY.copysign(a)
        } else {
            a
        };
        (a.widen() + addend).floor() as i32
    })
}

#[inline(always)]
pub fn join(low: u16, high: u16) -> u32 {
    u32::from(low) | (u32::from(high) << 16)
}
