//! The functions of [`Checks`], which AMD's runtime does not have.

use hip_sys::{
    hipError_t, hipStream_t,
    sim::{Checks, Maybe, Observer},
};

use super::{call, find_stream};
use crate::runtime::Runtime;

const _: Checks = Checks {
    observe: zludaSimObserve,
    watch: zludaSimWatch,
};

#[unsafe(no_mangle)]
extern "C" fn zludaSimObserve(observer: Observer) {
    if let Ok(runtime) = Runtime::get() {
        runtime.observe(observer);
    }
}

#[unsafe(no_mangle)]
extern "C" fn zludaSimWatch(address: u64, bytes: u64, stream: Maybe<hipStream_t>) -> hipError_t {
    call(|runtime| {
        let stream = stream.get().map(|stream| find_stream(runtime, stream));
        runtime.watch(address, bytes, stream.transpose()?.as_deref())
    })
}
