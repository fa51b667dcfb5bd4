//! The rules of HIP's launches.

use std::{
    ffi::c_void,
    ptr::{self, null_mut},
    sync::LazyLock,
};

use hip_sys::{
    HIP_LAUNCH_PARAM_BUFFER_POINTER as POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE as SIZE,
    HIP_LAUNCH_PARAM_END as END, hipError_t, hipLimit_t,
};

use crate::{
    host_memory::Word,
    isolated::isolated,
    support::{self, Array, Launch, Module},
};

const SUCCESS: hipError_t = hipError_t::hipSuccess;
const INVALID: hipError_t = hipError_t::hipErrorInvalidValue;

static MODULE: LazyLock<Module> = LazyLock::new(|| Module::of("launch"));

fn pointer<T: ?Sized>(value: &T) -> *mut c_void {
    ptr::from_ref(value).cast_mut().cast()
}

fn submit_packed(launch: Launch, buffer: &[u64], size: usize) -> hipError_t {
    launch.submit_raw(
        null_mut(),
        [POINTER, pointer(buffer), SIZE, pointer(&size), END].as_mut_ptr(),
    )
}

#[test]
fn impossible_shapes() {
    let messages = [
        "is empty",
        "does not fit 32 bits",
        "above its bound of 1024",
        "above its bound of 64",
    ];
    isolated(&[], &messages, || {
        let (any, small) = (MODULE.kernel("nothing"), MODULE.kernel("small_blocks"));
        any.shaped(1, 1024).run(&[]);
        small.shaped(1, 64).run(&[]);
        let too_many = Launch {
            block: [32, 32, 2],
            ..any
        };
        for launch in [
            any.shaped(0, 1),
            any.shaped(1, 0),
            any.shaped(1 << 22, 1024),
            too_many,
            small.shaped(1, 65),
        ] {
            assert_eq!(launch.submit(&[]), INVALID);
        }
    });
}

#[test]
fn static_and_dynamic_lds_count_together() {
    let launch = MODULE.kernel("static_lds");
    Launch {
        lds: 5536,
        ..launch
    }
    .run(&[65535]);
    assert_eq!(
        Launch {
            lds: 5537,
            ..launch
        }
        .submit(&[0]),
        INVALID
    );
}

#[test]
fn a_cooperative_launch_has_one_workgroups_lds_on_each_multiprocessor() {
    let function = MODULE.kernel("nothing").function;
    let launch = |blocks| {
        let (stream, none) = (null_mut(), null_mut());
        hip!(hipModuleLaunchCooperativeKernel(
            function, blocks, 1, 1, 32, 1, 1, 40_000, stream, none
        ))
    };
    assert_eq!(launch(8), SUCCESS);
    assert_eq!(launch(9), hipError_t::hipErrorCooperativeLaunchTooLarge);
}

#[test]
fn arguments_come_one_by_one_or_packed() {
    let (sum, out) = (MODULE.kernel("sum"), Array::<u64>::zeroed(1));
    sum.run(&[out.address(), 0x101, 1 << 40, 0x1_0200]);
    assert_eq!(out.read(), [(1 << 40) + 0x201]);
    // Excess is dropped, and does not reach the hidden arguments.
    for (value, size) in [(10, 26), (20, 64)] {
        assert_eq!(
            submit_packed(sum, &[out.address(), 1, value, 2, 9, 9, 9, 9], size),
            SUCCESS
        );
        assert_eq!(out.read(), [value + 3]);
    }
    let launch = MODULE.kernel("block_count").shaped(3, 1);
    assert_eq!(submit_packed(launch, &[out.address(), 9], 16), SUCCESS);
    assert_eq!(out.read(), [3]);
}

#[test]
fn malformed_extra() {
    let messages = [
        "parameter 3 is missing",
        "has no parameters",
        "pointer, size, end",
        "both",
    ];
    isolated(&[], &messages, || {
        let (sum, buffer, size) = (MODULE.kernel("sum"), [0u64; 4], 32usize);
        assert_eq!(submit_packed(sum, &buffer, 25), INVALID);
        assert_eq!(submit_packed(MODULE.kernel("nothing"), &buffer, 4), INVALID);
        let mut swapped = [SIZE, pointer(&size), POINTER, pointer(&buffer), END];
        assert_eq!(sum.submit_raw(null_mut(), swapped.as_mut_ptr()), INVALID);
        let mut extra = [POINTER, pointer(&buffer), SIZE, pointer(&size), END];
        assert_eq!(
            sum.submit_raw([pointer(&buffer); 4].as_mut_ptr(), extra.as_mut_ptr()),
            INVALID
        );
    });
}

#[test]
fn hidden_arguments_are_filled_only_if_listed() {
    let out = Word::mapped();
    MODULE
        .kernel("block_count")
        .shaped(3, 1)
        .run(&[out.address]);
    assert_eq!(out.get(), 3);
    MODULE
        .kernel("unlisted_block_count")
        .shaped(3, 1)
        .run(&[out.address]);
    assert!(f32::from_bits(out.get()).is_nan());
}

fn asks_for(service: &str, attribute_against_the_other: &str) {
    isolated(&[], &[service], || {
        let flags = [
            "-O0",
            "-Xclang",
            "-default-function-attr",
            "-Xclang",
            attribute_against_the_other,
        ];
        let module = Module::load(support::compile_plain("tests/kernels/launch.c", &flags));
        assert_eq!(
            module.kernel("nothing").submit(&[]),
            hipError_t::hipErrorNotSupported
        );
    });
}

#[test]
fn a_kernel_that_lists_the_hostcall_buffer() {
    asks_for("HiddenHostcallBuffer", "amdgpu-no-heap-ptr");
}

#[test]
fn a_kernel_that_lists_the_heap() {
    asks_for("HiddenHeap", "amdgpu-no-hostcall-ptr");
}

#[test]
fn a_dynamic_stack_gets_the_larger_of_frame_and_limit() {
    isolated(&[], &[], || {
        let (launch, out) = (MODULE.kernel("stack_size"), Word::mapped());
        let set_limit = |bytes| hip!(hipDeviceSetLimit(hipLimit_t::hipLimitStackSize, bytes));
        assert_eq!(set_limit(1 << 20), INVALID);
        assert_eq!(set_limit(3000), SUCCESS);
        launch.run(&[out.address, 4]);
        assert_eq!(out.get(), 3000);
        // The frame alone is then all that there is, which leaves nothing for the dynamic part.
        assert_eq!(set_limit(1024), SUCCESS);
        assert_eq!(launch.submit(&[out.address, 4]), SUCCESS);
        assert_eq!(
            hip!(hipDeviceSynchronize()),
            hipError_t::hipErrorIllegalAddress
        );
    });
}

#[test]
fn a_module_belongs_to_one_device() {
    let messages = ["aborts HIP 6", "not all on one device"];
    isolated(
        &[("ZLUDA_SIM_DEVICES", "gfx1100,gfx1100")],
        &messages,
        || {
            let (launch, mut stream) = (MODULE.kernel("nothing"), null_mut());
            ok!(hipSetDevice(1));
            ok!(hipStreamCreateWithFlags(&mut stream, 0));
            let found = hip!(hipModuleGetFunction(
                &mut null_mut(),
                MODULE.0,
                c"nothing".as_ptr()
            ));
            assert_eq!(found, hipError_t::hipErrorInvalidDevice);
            assert_eq!(launch.submit(&[]), hipError_t::hipErrorInvalidHandle);
            ok!(hipSetDevice(0));
            assert_eq!(
                Launch { stream, ..launch }.submit(&[]),
                hipError_t::hipErrorInvalidHandle
            );
            launch.run(&[]);
        },
    );
}

#[test]
fn a_function_ends_with_its_module() {
    let module = Module::of("launch");
    let launch = module.kernel("nothing");
    ok!(hipModuleUnload(module.0));
    assert_eq!(launch.submit(&[]), hipError_t::hipErrorInvalidHandle);
}

#[test]
fn an_unknown_processor_is_no_device() {
    isolated(&[("ZLUDA_SIM_DEVICES", "gfx1")], &["names `gfx1`"], || {
        assert_eq!(hip!(hipInit(0)), hipError_t::hipErrorNoDevice);
    });
}
