//! How the bytes of a texel become the four values of a fetch.

use super::*;

const FETCH: &str = "tex.1d.v4.u32.s32 {o0, o1, o2, o3}, [image, {i0}];";

/// Fetches every texel of so many bytes.
fn fetch_all<O: Pod>(
    probe: &Probe,
    bytes: &[u8],
    format: Format,
    size: usize,
    flags: u32,
) -> Result<Vec<[O; 4]>> {
    let buffer = probe.context.upload(bytes)?;
    let texture = texture(
        &of_linear(buffer.address, format, bytes.len()),
        &nearest(flags),
    );
    let indices: Vec<_> = (0..(bytes.len() / size) as u32)
        .map(|index| [index])
        .collect();
    probe.run(texture, &indices)
}

#[test]
fn integers_are_extended_in_every_channel() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(&context, FETCH)?;
    let bytes: Vec<_> = (0..64_u32).map(|n| (n * 73 + 5) as u8).collect();
    for (format, size, signed) in [
        (CU_AD_FORMAT_UNSIGNED_INT8, 1, false),
        (CU_AD_FORMAT_UNSIGNED_INT16, 2, false),
        (CU_AD_FORMAT_UNSIGNED_INT32, 4, false),
        (CU_AD_FORMAT_SIGNED_INT8, 1, true),
        (CU_AD_FORMAT_SIGNED_INT16, 2, true),
        (CU_AD_FORMAT_SIGNED_INT32, 4, true),
    ] {
        let extend = |channel: &[u8]| {
            let mut word = [if signed && channel[size - 1] >= 0x80 {
                0xff
            } else {
                0
            }; 4];
            word[..size].copy_from_slice(channel);
            u32::from_le_bytes(word)
        };
        let expected: Vec<_> = bytes.chunks(size).map(extend).collect();
        for channels in [1, 2, 4] {
            let format = (format, channels as u32);
            let texels = fetch_all::<u32>(
                &probe,
                &bytes,
                format,
                size * channels,
                CU_TRSF_READ_AS_INTEGER,
            )?;
            let found: Vec<_> = texels
                .iter()
                .flat_map(|texel| &texel[..channels])
                .copied()
                .collect();
            assert_eq!(found, expected, "{format:?}");
        }
    }
    Ok(())
}

#[test]
fn every_narrow_value_becomes_the_nearest_float() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(&context, FETCH)?;
    let bytes: Vec<u8> = (0..=u8::MAX).collect();
    let pairs: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    let half = |bits: usize| {
        let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f32 / 1024.0);
        let magnitude = match exponent {
            0 => fraction * 2_f32.powi(-14),
            31 if fraction == 0.0 => f32::INFINITY,
            31 => f32::NAN,
            _ => (1.0 + fraction) * 2_f32.powi(exponent - 15),
        };
        if bits >> 15 == 0 {
            magnitude
        } else {
            -magnitude
        }
    };
    type Decode<'a> = &'a dyn Fn(usize) -> f32;
    let cases: [(_, _, Decode); 6] = [
        (CU_AD_FORMAT_UNSIGNED_INT8, 1, &|n| n as f32 / 255.0),
        (CU_AD_FORMAT_UNORM_INT8X4, 1, &|n| n as f32 / 255.0),
        (CU_AD_FORMAT_SIGNED_INT8, 1, &|n| {
            (f32::from(n as i8) / 127.0).max(-1.0)
        }),
        (CU_AD_FORMAT_UNSIGNED_INT16, 2, &|n| n as f32 / 65535.0),
        (CU_AD_FORMAT_SIGNED_INT16, 2, &|n| {
            (f32::from(n as i16) / 32767.0).max(-1.0)
        }),
        (CU_AD_FORMAT_HALF, 2, &half),
    ];
    for (format, size, decode) in cases {
        let all = if size == 1 { &bytes } else { &pairs };
        let found = fetch_all::<f32>(&probe, all, (format, 4), 4 * size, 0)?;
        for (n, found) in found.into_iter().flatten().enumerate() {
            let same =
                found.to_bits() == decode(n).to_bits() || (found.is_nan() && decode(n).is_nan());
            assert!(same, "{n:#x} in {format:?} gave {found}");
        }
    }
    Ok(())
}

#[test]
fn ten_bit_channels_start_at_the_low_end() -> Result {
    let context = Context::new()?;
    let words: Vec<u32> = (0..1024)
        .map(|n| n | (1023 - n) << 10 | 5 << 20 | n << 30)
        .collect();
    let format = (CU_AD_FORMAT_UNORM_INT_101010_2, 4);
    let found = fetch_all::<f32>(
        &Probe::new(&context, FETCH)?,
        bytemuck::cast_slice(&words),
        format,
        4,
        0,
    )?;
    for (n, found) in (0..1024_u16).zip(found) {
        let [r, g, b] = [n, 1023 - n, 5].map(|colour| f32::from(colour) / 1023.0);
        assert_eq!(found, [r, g, b, f32::from(n % 4) / 3.0]);
    }
    Ok(())
}

#[test]
fn srgb_is_undone_on_all_channels_but_alpha() -> Result {
    let context = Context::new()?;
    let bytes: Vec<u8> = (0..=u8::MAX).flat_map(|n| [n; 4]).collect();
    let format = (CU_AD_FORMAT_UNSIGNED_INT8, 4);
    let found = fetch_all::<f32>(
        &Probe::new(&context, FETCH)?,
        &bytes,
        format,
        4,
        CU_TRSF_SRGB,
    )?;
    for (n, [r, g, b, alpha]) in (0..=u8::MAX).zip(found) {
        let x = f64::from(n) / 255.0;
        let linear = if x <= 0.04045 {
            x / 12.92
        } else {
            ((x + 0.055) / 1.055).powf(2.4)
        };
        assert!((f64::from(r) - linear).abs() < 1e-6, "{n} gave {r}");
        assert_eq!([g, b, alpha], [r, r, f32::from(n) / 255.0]);
    }
    Ok(())
}

#[test]
fn results_can_be_halves() -> Result {
    let context = Context::new()?;
    let array = array(
        [1, 0, 0],
        (CU_AD_FORMAT_FLOAT, 4),
        0,
        &[1.0_f32, -2.0, 0.5, 65504.0],
    );
    let probe = Probe::new(
        &context,
        "tex.1d.v2.f16x2.f32 {o0, o1}, [image, {i0}];
        tex.1d.v4.f16.f32 {h0, h1, h2, h3}, [image, {i0}];
        mov.b32 o2, {h0, h1};
        mov.b32 o3, {h2, h3};",
    )?;
    let found = probe.run::<_, u32, 1>(texture(&of_array(array), &nearest(0)), &[[0.5_f32]])?;
    assert_eq!(
        found,
        [[0xc000_3c00, 0x7bff_3800, 0xc000_3c00, 0x7bff_3800]]
    );
    Ok(())
}
