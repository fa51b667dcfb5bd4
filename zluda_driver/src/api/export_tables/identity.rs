//! The tables through which cuBLAS tells contexts and streams apart. For the runtime, they only
//! have to exist.
//!
//! cuBLAS gets a handle from one function and gives it to another, for a number. It works if those
//! are the public handles and their IDs.

use super::{Word, padded_table};
use crate::api::prelude::*;
use crate::api::{cuCtxGetCurrent, cuCtxGetId};
use crate::ffi::AsGiven;

/// Libraries call a slot without a look at its value or at the table's size.
const UNKNOWN: Word = slot!(unknown());

pub(super) static THREAD_STATE: [Word; 4] = padded_table(
    UNKNOWN,
    &[(2, slot!(cuCtxGetCurrent(context: *mut CUcontext)))],
);

pub(super) static CONTEXT_QUERIES: [Word; 128] = padded_table(
    UNKNOWN,
    &[
        (4, slot!(cuCtxGetId(context: CUcontext, id: *mut u64))),
        (
            39,
            slot!(stream_id(context: CUcontext, stream: CUstream, id: *mut u64)),
        ),
        (
            51,
            slot!(find_stream(context: CUcontext, stream: CUstream, found: *mut CUstream)),
        ),
    ],
);

fn find_stream(
    _: &Driver,
    _: CUcontext,
    AsGiven(raw, _): AsGiven<CUstream, Arc<Stream>>,
    found: Out<CUstream>,
) -> Result {
    found.finish(if raw.is_null() { CU_STREAM_LEGACY } else { raw })
}

fn stream_id(_: &Driver, _: CUcontext, stream: Arc<Stream>, id: Out<u64>) -> Result {
    id.finish(stream.id)
}

fn unknown(_: Anytime) -> Result {
    Err(Error::unsupported(
        "this private function of NVIDIA's driver",
    ))
}
