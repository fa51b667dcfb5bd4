//! What differs between the runtimes that `ZLUDA_SIM_RUNTIME` chooses.

use std::ptr::null_mut;

use hip_sys::{hipDeviceProp_tR0600, hipError_t, hipLimit_t, hipMemAttachGlobal};

use crate::{
    isolated::{aborts, isolated},
    support::{Array, Launch, Module},
};

const RUNTIME: &str = "ZLUDA_SIM_RUNTIME";

/// Checks the major version, managed memory, and what a stack of 20,000 bytes becomes.
fn behaves_as(runtime: &str, major: i32, managed: i32, stack: u32) {
    isolated(&[(RUNTIME, runtime)], &[], || {
        let (mut version, mut properties) = (0, hipDeviceProp_tR0600::default());
        ok!(hipRuntimeGetVersion(&mut version));
        assert_eq!(version / 10_000_000, major);

        ok!(hipGetDevicePropertiesR0600(&mut properties, 0));
        assert_eq!(properties.managedMemory, managed);
        assert_eq!(properties.concurrentManagedAccess, managed);

        let mut word = null_mut();
        ok!(hipMallocManaged(&mut word, 4, hipMemAttachGlobal));
        ok!(hipDeviceSetLimit(hipLimit_t::hipLimitStackSize, 20_000));
        let kernel = Module::of("launch").kernel("stack_size");
        kernel.run(&[word.addr() as u64, 4]);
        // SAFETY: the host can read this memory, and the kernel has ended.
        assert_eq!(unsafe { *word.cast::<u32>() }, stack);
    });
}

#[test]
fn hip_7_gives_the_whole_stack() {
    behaves_as("hip7", 7, 1, 20_000);
}

#[test]
fn hip_6_cuts_the_stack_in_silence() {
    behaves_as("hip6", 6, 1, 16_384);
}

#[test]
fn windows_reports_no_managed_memory_but_still_gives_some() {
    behaves_as("windows", 6, 0, 16_384);
}

#[test]
fn only_windows_lacks_cooperative_launch() {
    for runtime in ["hip7", "hip6", "windows"] {
        isolated(&[(RUNTIME, runtime)], &[], || {
            let expected = match std::env::var(RUNTIME).unwrap().as_str() {
                "windows" => (0, hipError_t::hipErrorNotSupported),
                _ => (1, hipError_t::hipSuccess),
            };
            let mut properties = hipDeviceProp_tR0600::default();
            ok!(hipGetDevicePropertiesR0600(&mut properties, 0));
            let function = Module::of("launch").kernel("nothing").function;
            let (stream, parameters) = (null_mut(), null_mut());
            let code = hip!(hipModuleLaunchCooperativeKernel(
                function, 1, 1, 1, 32, 1, 1, 0, stream, parameters
            ));
            assert_eq!((properties.cooperativeLaunch, code), expected);
            ok!(hipDeviceSynchronize());
        });
    }
}

#[test]
fn a_page_fault_aborts_hip_6_and_windows() {
    for runtime in ["hip6", "windows"] {
        aborts(&[(RUNTIME, runtime)], "`store` failed", || {
            let array = Array::<u32>::zeroed(1);
            let store = Module::of("faults").kernel("store");
            store.run(&[array.address() + 4]);
        });
    }
}

#[test]
fn a_look_up_on_the_wrong_device_aborts_hip_6() {
    let variables = [(RUNTIME, "hip6"), ("ZLUDA_SIM_DEVICES", "gfx1100,gfx1100")];
    aborts(&variables, "its device is not current", || {
        let module = Module::of("launch");
        ok!(hipSetDevice(1));
        module.kernel("nothing");
    });
}

#[test]
fn hip_6_accepts_too_great_a_sum_of_lds_and_then_aborts() {
    aborts(&[(RUNTIME, "hip6")], "65537 bytes of LDS", || {
        let kernel = Module::of("launch").kernel("static_lds");
        let with = |lds| Launch { lds, ..kernel };
        assert_eq!(with(70_000).submit(&[0]), hipError_t::hipErrorInvalidValue);
        with(5537).run(&[0]);
    });
}

#[test]
fn an_unknown_runtime_is_refused_with_the_known_ones() {
    isolated(&[(RUNTIME, "hip5")], &["hip7, hip6, windows"], || {
        assert_eq!(hip!(hipInit(0)), hipError_t::hipErrorNoDevice);
    });
}
