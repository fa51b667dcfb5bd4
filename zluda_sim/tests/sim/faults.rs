//! Kernels that go wrong. Where there is a bound, the last access within it comes first.

use std::{ffi::c_void, ptr::null_mut, thread};

use hip_sys::{hipError_t, hipLimit_t};

use crate::{
    host_memory::Word,
    isolated::isolated,
    support::{Array, Launch, Module},
};

pub const ILLEGAL_ADDRESS: hipError_t = hipError_t::hipErrorIllegalAddress;
pub const LAUNCH_FAILURE: hipError_t = hipError_t::hipErrorLaunchFailure;

/// `prepare` gives the arguments with which `kernel` must fail with `code` and all of `messages`.
pub fn faults(
    kernel: &str,
    code: hipError_t,
    messages: &[&str],
    prepare: impl FnOnce(Launch) -> Vec<u64>,
) {
    isolated(&[], messages, || {
        let launch = Module::of("faults").kernel(kernel);
        assert_eq!(launch.submit(&prepare(launch)), hipError_t::hipSuccess);
        assert_eq!(hip!(hipDeviceSynchronize()), code);
    });
}

/// The address of words that are never freed.
pub fn words(values: &[u32]) -> u64 {
    Box::leak(Box::new(Array::new(values))).address()
}

#[test]
fn a_store_past_an_allocation() {
    let messages = [
        "`store` failed in wave 0 of workgroup [0, 0, 0]",
        "ends 1 bytes past the 40-byte allocation",
        "at store+0x",
        "global_store_b32",
    ];
    faults("store", ILLEGAL_ADDRESS, &messages, |store| {
        let array = words(&[0; 10]);
        store.run(&[array + 36]);
        vec![array + 37]
    });
}

#[test]
fn a_load_past_an_allocation_names_its_lane() {
    faults(
        "load",
        ILLEGAL_ADDRESS,
        &["lane 31 reads 4 bytes"],
        |load| {
            let (out, short) = (words(&[0; 32]), words(&[0; 31]));
            load.shaped(1, 31).run(&[out, short]);
            vec![out, short]
        },
    );
}

#[test]
fn a_store_to_freed_memory() {
    faults("store", ILLEGAL_ADDRESS, &["in no allocation"], |store| {
        let array = Array::<u32>::zeroed(1);
        store.run(&[array.address()]);
        vec![array.address()]
    });
}

#[test]
fn a_store_to_null() {
    faults(
        "store",
        ILLEGAL_ADDRESS,
        &["address 0x0, which is in no allocation"],
        |_| vec![0],
    );
}

#[test]
fn a_store_to_a_constant() {
    faults(
        "store_constant",
        ILLEGAL_ADDRESS,
        &["read-only"],
        |_| vec![],
    );
}

#[test]
fn registered_memory_by_its_host_address() {
    faults("store", ILLEGAL_ADDRESS, &["in no allocation"], |store| {
        let word = Word::registered();
        store.run(&[word.address]);
        assert_eq!(word.get(), 1);
        vec![word.pointer().addr() as u64]
    });
}

#[test]
fn a_store_past_lds() {
    faults(
        "store_lds",
        ILLEGAL_ADDRESS,
        &["only 64 bytes of LDS"],
        |store| {
            store.run(&[15]);
            Launch { lds: 4, ..store }.run(&[16]);
            vec![16]
        },
    );
}

#[test]
fn a_store_past_scratch() {
    faults(
        "store_scratch",
        ILLEGAL_ADDRESS,
        &["bytes of scratch"],
        |store| {
            let (mut size, attribute) = (
                0,
                hip_sys::hipFunction_attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            );
            ok!(hipFuncGetAttribute(&mut size, attribute, store.function));
            store.run(&[size as u64 - 4]);
            vec![size as u64]
        },
    );
}

#[test]
fn a_stack_overflow() {
    faults(
        "recurse",
        ILLEGAL_ADDRESS,
        &["only 1024 bytes of scratch"],
        |recurse| {
            let out = Word::mapped();
            ok!(hipDeviceSetLimit(hipLimit_t::hipLimitStackSize, 1 << 16));
            recurse.run(&[out.address, 500]);
            assert_eq!(out.get(), 500);
            ok!(hipDeviceSetLimit(hipLimit_t::hipLimitStackSize, 1024));
            vec![out.address, 500]
        },
    );
}

#[test]
fn a_misaligned_atomic() {
    faults("native_add", ILLEGAL_ADDRESS, &["misaligned"], |_| {
        vec![words(&[0; 2]) + 2]
    });
}

#[test]
fn a_call_to_nowhere() {
    faults("call", ILLEGAL_ADDRESS, &["jumped to 0x40"], |_| vec![64]);
}

#[test]
fn an_unknown_instruction_once_it_is_reached() {
    faults(
        "unknown_instruction",
        LAUNCH_FAILURE,
        &["has no instruction `s_sethalt`"],
        |kernel| {
            kernel.run(&[0]);
            vec![1]
        },
    );
}

#[test]
fn an_unknown_modifier() {
    faults(
        "unknown_modifier",
        LAUNCH_FAILURE,
        &["the modifier `mul:2`"],
        |_| vec![],
    );
}

#[test]
fn bytes_that_are_no_instruction() {
    faults(
        "no_instruction",
        LAUNCH_FAILURE,
        &["0xffffffff begins no instruction"],
        |_| vec![],
    );
}

#[test]
fn a_register_that_the_kernel_was_not_given() {
    faults(
        "unallocated_register",
        LAUNCH_FAILURE,
        &["v200 is used"],
        |_| vec![],
    );
}

#[test]
fn a_matrix_whose_copies_differ() {
    faults(
        "matrix_halves",
        LAUNCH_FAILURE,
        &["differ between the halves"],
        |_| vec![],
    );
}

#[test]
fn nothing_works_after_a_trap() {
    extern "C" fn callback(_: *mut c_void) {
        std::process::abort();
    }
    isolated(
        &[("ZLUDA_SIM_DEVICES", "gfx1100,gfx1100")],
        &["the wave trapped"],
        || {
            let (trap, gate) = (Module::of("faults").kernel("trap"), Word::mapped());
            let wait = Module::of("launch").kernel("wait_for");
            assert_eq!(wait.submit(&[gate.address]), hipError_t::hipSuccess);
            assert_eq!(trap.submit(&[]), hipError_t::hipSuccess);
            ok!(hipLaunchHostFunc(null_mut(), Some(callback), null_mut()));
            gate.set(1);
            assert_eq!(hip!(hipDeviceSynchronize()), LAUNCH_FAILURE);
            assert_eq!(hip!(hipMalloc(&mut null_mut(), 4)), LAUNCH_FAILURE);
            let elsewhere = thread::spawn(|| hip!(hipSetDevice(1)));
            assert_eq!(elsewhere.join().unwrap(), LAUNCH_FAILURE);
        },
    );
}
