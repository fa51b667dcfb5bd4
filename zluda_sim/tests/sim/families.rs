//! What differs between the families: how a wave starts, its waits, its barrier and its scratch.

use std::ptr::null_mut;

use hip_sys::hipError_t;

use crate::{
    faults::{ILLEGAL_ADDRESS, LAUNCH_FAILURE, words},
    host_memory::Word,
    isolated::isolated,
    support::{self, Module},
    workgroups,
};

fn on(device: &str, messages: &[&str], body: impl FnOnce()) {
    isolated(&[("ZLUDA_SIM_DEVICES", device)], messages, body);
}

#[test]
fn workgroups_work_in_each_family() {
    for device in ["gfx90a", "gfx942", "gfx1030", "gfx1201"] {
        on(device, &[], || {
            workgroups::each_thread_knows_its_place();
            workgroups::barriers_order_a_scan();
            workgroups::a_barrier_does_not_wait_for_waves_that_have_ended();
            workgroups::a_waiting_workgroup_does_not_starve_later_ones();
        });
    }
}

macro_rules! faults {
    ($($kernel:ident on $device:literal with $arguments:expr => $message:literal;)*) => {$(
        #[test]
        fn $kernel() {
            on($device, &[$message], || {
                let launch = Module::of("families").kernel(stringify!($kernel));
                assert_eq!(launch.submit(&$arguments), hipError_t::hipSuccess);
                assert_eq!(hip!(hipDeviceSynchronize()), LAUNCH_FAILURE);
            });
        }
    )*};
}

fn seven_and_nine() -> [u64; 2] {
    [words(&[0]), words(&[7, 9])]
}

faults! {
    other_resource on "gfx1030" with [0] => "the buffer resource is not the wave's own";
    unscaled_offset on "gfx1030" with [0] => "shifts the lanes' words";
    no_flat_scratch on "gfx1030" with [0] => "FLAT_SCRATCH does not hold";
    load_after_store on "gfx942" with seven_and_nine() => "v20 is read before";
    unallocated_accumulator on "gfx90a" with [] => "a200 is used";
    newer on "gfx1201" with seven_and_nine() => "v21 is read before";
    scalar_by_lds_counter on "gfx1201" with seven_and_nine() => "s20 is read before";
    lds_by_scalar_counter on "gfx1201" with seven_and_nine() => "v22 is read before";
    load_by_store_counter on "gfx1201" with seven_and_nine() => "v20 is read before";
    wait_alone on "gfx1201" with [] => "that it has not signalled";
    signal_twice on "gfx1201" with [] => "signals the barrier again";
    system_max on "gfx1201" with [Word::mapped().address] => "loses in fine-grained memory";
}

#[test]
fn a_kernel_may_ask_for_its_arguments_in_registers() {
    on("gfx942", &[], || {
        let flags = ["-O2", "-mllvm", "-amdgpu-kernarg-preload-count=2"];
        let module = Module::load(support::compile("tests/kernels/families.c", &flags));
        let out = Word::mapped();
        module.kernel("store").run(&[out.address, 7]);
        assert_eq!(out.get(), 7);
    });
}

#[test]
fn rdna4_passes_what_is_just_enough() {
    on("gfx1201", &[], || {
        let module = Module::of("families");
        let kernels = [
            ("older_and_lds", 32, 7),
            ("scalar", 32, 7),
            ("work_between_halves", 64, 7),
            ("device_max", 32, 31),
        ];
        for (kernel, threads, expected) in kernels {
            let out = Word::mapped();
            let launch = module.kernel(kernel).shaped(1, threads);
            launch.run(&[out.address, words(&[7, 9])]);
            assert_eq!(out.get(), expected, "{kernel}");
        }
    });
}

#[test]
fn cdna_counts_an_access_once_and_a_store_too() {
    on("gfx942", &[], || {
        let out = Word::mapped();
        let launch = Module::of("families")
            .kernel("store_after_load")
            .shaped(1, 64);
        launch.run(&[out.address, words(&[7, 9])]);
        assert_eq!(out.get(), 7);
    });
}

#[test]
fn a_fault_names_a_lane_of_the_upper_half() {
    on("gfx90a", &["wave 1 of", "lane 40 reads 4 bytes"], || {
        let launch = Module::of("families").kernel("load").shaped(1, 128);
        let arguments = [words(&[0; 128]), words(&[0; 64 + 40])];
        assert_eq!(launch.submit(&arguments), hipError_t::hipSuccess);
        assert_eq!(hip!(hipDeviceSynchronize()), ILLEGAL_ADDRESS);
    });
}

#[test]
fn code_needs_the_setting_of_xnack_that_it_was_built_for() {
    on("gfx1010:xnack-", &["not for gfx1010:xnack-"], || {
        let load = |processor| {
            let image = support::compile("tests/kernels/launch.c", &["-O2", processor]).leak();
            hip!(hipModuleLoadData(&mut null_mut(), image.as_ptr().cast()))
        };
        assert_eq!(load("-mcpu=gfx1010"), hipError_t::hipSuccess);
        assert_eq!(load("-mcpu=gfx1010:xnack-"), hipError_t::hipSuccess);
        assert_eq!(
            load("-mcpu=gfx1010:xnack+"),
            hipError_t::hipErrorNoBinaryForGpu
        );
    });
}

#[test]
fn a_device_of_an_older_family_loads_no_code() {
    on("gfx906", &["runs no code for gfx906"], || {
        let image = support::compile("tests/kernels/launch.c", &["-O2"]);
        let code = hip!(hipModuleLoadData(&mut null_mut(), image.as_ptr().cast()));
        assert_eq!(code, hipError_t::hipErrorInvalidImage);
    });
}
