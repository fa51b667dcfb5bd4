//! Texture fetching as the CUDA Programming Guide defines it, in double precision.

use crate::support::*;

/// One channel. Axes that the image lacks have the extent 1.
#[derive(Clone)]
pub struct Image {
    pub axes: usize,
    pub extent: [usize; 3],
    pub texels: Vec<f32>,
}

impl Image {
    /// Whole numbers below 251, with no pattern that a wrong neighbour could hide in.
    pub fn scrambled(axes: usize, extent: [usize; 3], seed: usize) -> Self {
        let count: usize = extent.iter().product();
        let texels = (seed..seed + count).map(|n| ((n * n * 37 + n * 11) % 251) as f32);
        Self {
            axes,
            extent,
            texels: texels.collect(),
        }
    }

    pub fn sample(&self, sampler: &CUDA_TEXTURE_DESC, at: [f32; 3], offset: [i64; 3]) -> f64 {
        let mut taps = vec![([0; 3], 1.0)];
        for axis in 0..self.axes {
            let along = self.taps(sampler, axis, at[axis].into());
            let extend = |(index, weight): ([i64; 3], f64)| {
                along.iter().map(move |&(i, share)| {
                    let mut index = index;
                    index[axis] = i + offset[axis];
                    (index, weight * share)
                })
            };
            taps = taps.into_iter().flat_map(extend).collect();
        }
        taps.iter()
            .map(|&(index, weight)| weight * self.texel(sampler, index))
            .sum()
    }

    /// The indices along one axis, with their weights.
    fn taps(&self, sampler: &CUDA_TEXTURE_DESC, axis: usize, mut x: f64) -> Vec<(i64, f64)> {
        if sampler.flags & CU_TRSF_NORMALIZED_COORDINATES != 0 {
            x *= self.extent[axis] as f64;
        }
        if sampler.filterMode == CU_TR_FILTER_MODE_POINT {
            return vec![(x.floor() as i64, 1.0)];
        }
        let i = (x - 0.5).floor();
        let alpha = ((x - 0.5 - i) * 256.0).round() / 256.0;
        vec![(i as i64, 1.0 - alpha), (i as i64 + 1, alpha)]
    }

    pub fn texel(&self, sampler: &CUDA_TEXTURE_DESC, index: [i64; 3]) -> f64 {
        let normalized = sampler.flags & CU_TRSF_NORMALIZED_COORDINATES != 0;
        let mut flat = 0;
        for axis in (0..self.axes).rev() {
            let (i, n) = (index[axis], self.extent[axis] as i64);
            let inside = match sampler.addressMode[axis] {
                CU_TR_ADDRESS_MODE_BORDER if !(0..n).contains(&i) => {
                    return sampler.borderColor[0].into();
                }
                CU_TR_ADDRESS_MODE_MIRROR if normalized && i.div_euclid(n) % 2 != 0 => {
                    n - 1 - i.rem_euclid(n)
                }
                CU_TR_ADDRESS_MODE_MIRROR | CU_TR_ADDRESS_MODE_WRAP if normalized => {
                    i.rem_euclid(n)
                }
                _ => i.clamp(0, n - 1),
            };
            flat = flat * n + inside;
        }
        self.texels[flat as usize].into()
    }
}

/// Points within `reach` of the origin. Each coordinate is an odd number of 4096ths, so that no
/// filter weight lies halfway between two that 8 bits can hold.
pub fn points(count: u64, reach: u64) -> Vec<[f32; 3]> {
    let coordinate = |n: u64| {
        let scrambled = (n + 1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(n | 1)
            >> 20;
        ((scrambled % (reach * 8192)) | 1) as f32 / 4096.0 - reach as f32
    };
    (0..count)
        .map(|n| [0, 1, 2].map(|axis| coordinate(3 * n + axis)))
        .collect()
}

/// Allows for the rounding of a sum of up to sixteen products in f32. The least step of a filter
/// weight moves a result by far more.
#[track_caller]
pub fn assert_close(found: f32, expected: f64, case: impl std::fmt::Debug) {
    let tolerance = 8.0 * 256.0 * f64::from(f32::EPSILON);
    let close = (f64::from(found) - expected).abs() <= tolerance;
    assert!(close, "{case:?} gave {found}, not {expected}");
}
