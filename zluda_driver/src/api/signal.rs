//! Waiting for values in a stream, and writing them. Each call's two revisions behave alike.

use super::prelude::*;
use crate::objects::graph::Task;
use crate::objects::stream::{Signal, Word};

pub fn cuStreamWaitValue32_v2(
    _: &Driver,
    stream: Arc<Stream>,
    address: CUdeviceptr,
    value: u32,
    flags: c_uint,
) -> Result {
    stream.submit(&Operation::Signal(Signal::wait(
        address,
        Word::Narrow(value),
        flags,
    )?))
}

pub fn cuStreamWaitValue64_v2(
    _: &Driver,
    stream: Arc<Stream>,
    address: CUdeviceptr,
    value: u64,
    flags: c_uint,
) -> Result {
    stream.submit(&Operation::Signal(Signal::wait(
        address,
        Word::Wide(value),
        flags,
    )?))
}

pub fn cuStreamWriteValue32_v2(
    _: &Driver,
    stream: Arc<Stream>,
    address: CUdeviceptr,
    value: u32,
    flags: c_uint,
) -> Result {
    stream.submit(&Operation::Signal(Signal::write(
        address,
        Word::Narrow(value),
        flags,
    )?))
}

pub fn cuStreamWriteValue64_v2(
    _: &Driver,
    stream: Arc<Stream>,
    address: CUdeviceptr,
    value: u64,
    flags: c_uint,
) -> Result {
    stream.submit(&Operation::Signal(Signal::write(
        address,
        Word::Wide(value),
        flags,
    )?))
}

pub unsafe fn cuStreamBatchMemOp_v2(
    _: &Driver,
    stream: Arc<Stream>,
    count: c_uint,
    operations: *mut CUstreamBatchMemOpParams,
    flags: c_uint,
) -> Result {
    // SAFETY: The contract is the same.
    Task::signals(stream.context, unsafe { batch(operations, count, flags) }?).submit(&stream)
}

pub(super) unsafe fn batch(
    operations: *mut CUstreamBatchMemOpParams,
    count: c_uint,
    flags: c_uint,
) -> Result<Vec<Signal>> {
    require_flags(flags, 0)?;
    require(count < 256, "the batch has 256 operations or more")?;
    // SAFETY: There are `count` operations, each with the member that its type names.
    let signals = unsafe {
        ffi::slice(operations, count)?
            .iter()
            .map(|operation| signal(operation))
    };
    signals.collect()
}

unsafe fn signal(operation: &CUstreamBatchMemOpParams) -> Result<Signal> {
    // SAFETY: The caller vouches for the member.
    unsafe {
        match operation.operation {
            kind @ (CU_STREAM_MEM_OP_WAIT_VALUE_32 | CU_STREAM_MEM_OP_WAIT_VALUE_64) => {
                let wait = &operation.waitValue;
                let value = match kind {
                    CU_STREAM_MEM_OP_WAIT_VALUE_32 => Word::Narrow(wait.__bindgen_anon_1.value),
                    _ => Word::Wide(wait.__bindgen_anon_1.value64),
                };
                Signal::wait(wait.address, value, wait.flags)
            }
            kind @ (CU_STREAM_MEM_OP_WRITE_VALUE_32 | CU_STREAM_MEM_OP_WRITE_VALUE_64) => {
                let write = &operation.writeValue;
                let value = match kind {
                    CU_STREAM_MEM_OP_WRITE_VALUE_32 => Word::Narrow(write.__bindgen_anon_1.value),
                    _ => Word::Wide(write.__bindgen_anon_1.value64),
                };
                Signal::write(write.address, value, write.flags)
            }
            CU_STREAM_MEM_OP_BARRIER => Signal::barrier(operation.memoryBarrier.flags),
            CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES | CU_STREAM_MEM_OP_ATOMIC_REDUCTION => Err(
                Error::unsupported("flushing remote writes, or a reduction, in a stream"),
            ),
            _ => Err(Error::InvalidValue("unknown operation")),
        }
    }
}

pub use cuStreamBatchMemOp_v2 as cuStreamBatchMemOp;
pub use cuStreamWaitValue32_v2 as cuStreamWaitValue32;
pub use cuStreamWaitValue64_v2 as cuStreamWaitValue64;
pub use cuStreamWriteValue32_v2 as cuStreamWriteValue32;
pub use cuStreamWriteValue64_v2 as cuStreamWriteValue64;
