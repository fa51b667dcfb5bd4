//! Linear and 2D fills, with elements of one, two and four bytes.

use super::prelude::*;
use crate::hip::Pattern;
use crate::objects::transfer::{Extent, Mode, Region};

/// Defines the four fills of one element type.
macro_rules! fills {
    ($element:ty as $pattern:path: $linear:ident, $linear_async:ident, $rows:ident, $rows_async:ident) => {
        pub fn $linear(stream: Arc<Stream>, to: u64, value: $element, count: usize) -> Result {
            $rows(stream, to, 0, value, count, 1)
        }

        pub fn $linear_async(
            driver: &Driver,
            to: u64,
            value: $element,
            count: usize,
            stream: Arc<Stream>,
        ) -> Result {
            $rows_async(driver, to, 0, value, count, 1, stream)
        }

        pub fn $rows(
            stream: Arc<Stream>,
            to: u64,
            pitch: usize,
            value: $element,
            width: usize,
            height: usize,
        ) -> Result {
            let size = [width, height];
            fill(&stream, to, pitch, $pattern(value), size, Mode::Synchronous)
        }

        pub fn $rows_async(
            _: &Driver,
            to: u64,
            pitch: usize,
            value: $element,
            width: usize,
            height: usize,
            stream: Arc<Stream>,
        ) -> Result {
            let size = [width, height];
            fill(
                &stream,
                to,
                pitch,
                $pattern(value),
                size,
                Mode::Asynchronous,
            )
        }
    };
}

fills! { u8 as Pattern::U8: cuMemsetD8_v2, cuMemsetD8Async, cuMemsetD2D8_v2, cuMemsetD2D8Async }
fills! { u16 as Pattern::U16: cuMemsetD16_v2, cuMemsetD16Async, cuMemsetD2D16_v2, cuMemsetD2D16Async }
fills! { u32 as Pattern::U32: cuMemsetD32_v2, cuMemsetD32Async, cuMemsetD2D32_v2, cuMemsetD2D32Async }

fn fill(
    stream: &Stream,
    to: CUdeviceptr,
    pitch: usize,
    pattern: Pattern,
    size: [usize; 2],
    mode: Mode,
) -> Result {
    let (to, extent) = rows(to, pitch, pattern, size);
    stream.fill(to, pattern, extent, mode)
}

pub(super) fn rows(
    to: CUdeviceptr,
    pitch: usize,
    pattern: Pattern,
    [elements, height]: [usize; 2],
) -> (Region, Extent) {
    let extent = Extent {
        // A width that saturates fits in no allocation.
        width: elements.saturating_mul(pattern.size()),
        height,
        depth: 1,
    };
    (Region::device(to).pitched(pitch, height), extent)
}
