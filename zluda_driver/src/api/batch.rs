//! The arrays that batched functions take.

use super::prelude::*;

/// Gives each of `count` items its attribute, from attributes that each apply from an index onwards.
///
/// # Safety
///
/// Both arrays must be null or have `length` elements.
pub(super) unsafe fn spread<'a, T>(
    attributes: *const T,
    starts: *const usize,
    length: usize,
    count: usize,
) -> Result<impl Iterator<Item = &'a T>>
where
    T: 'a,
{
    // SAFETY: The caller vouches for the arrays.
    let (attributes, starts) =
        unsafe { (ffi::slice(attributes, length)?, ffi::slice(starts, length)?) };
    let ends = starts.iter().skip(1).copied().chain([count]);
    let runs = starts.iter().zip(ends).map(|(&start, end)| start..end);
    let valid = starts.first() == Some(&0) && runs.clone().all(|run| !run.is_empty());
    require(
        valid,
        "the indices must rise from zero and stay below the count",
    )?;
    Ok(attributes
        .iter()
        .zip(runs)
        .flat_map(|(attribute, run)| run.map(move |_| attribute)))
}

/// The legacy stream takes no batches.
pub(super) fn require_own_stream(stream: &Stream) -> Result {
    require(!stream.is_legacy(), "the stream is the legacy stream")
}
