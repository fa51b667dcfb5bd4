//! Several kinds of software GPU in one process. Their PCI buses count from 1.

mod zluda {
    use std::ffi::OsStr;

    use crate::support::*;

    /// Gives what the process wrote to stderr.
    fn on(devices: &str, more: &[(&str, &str)], body: impl FnOnce()) -> String {
        let variables = [
            &[("ZLUDA_DEVICE", "sim"), ("ZLUDA_SIM_DEVICES", devices)],
            more,
        ]
        .concat();
        let variables = variables
            .iter()
            .map(|(name, value)| (*name, value as &dyn AsRef<OsStr>));
        isolated(&Vec::from_iter(variables), || {
            body();
            Ok(())
        })
    }

    fn of_each_device(attribute: CUdevice_attribute) -> Vec<i32> {
        ok!(cuInit(0));
        let devices = 0..get!(|count| cuDeviceGetCount(count));
        let value = |device| get!(|value| cuDeviceGetAttribute(value, attribute, device));
        devices.map(value).collect()
    }

    fn buses() -> Vec<i32> {
        of_each_device(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)
    }

    /// The software GPU, like AMD's loader, refuses code for another processor.
    #[test]
    fn one_kernel_runs_on_each_family() {
        let stderr = on(
            "gfx1010:xnack-,gfx1030,gfx1100,gfx1201,gfx90a:sramecc+:xnack-,gfx942:xnack+",
            &[],
            || {
                assert_eq!(buses(), [1, 2, 3, 4, 5, 6]);
                let library = load_library(KERNELS);
                let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"store".as_ptr()));
                for device in 0..6 {
                    let context = get!(|context| cuDevicePrimaryCtxRetain(context, device));
                    ok!(cuCtxSetCurrent(context));
                    let (value, address) = (device as u32 + 7, allocate(4));
                    let mut arguments = [
                        (&raw const value).cast_mut().cast(),
                        (&raw const address).cast_mut().cast(),
                    ];
                    let (function, arguments) = (kernel.cast(), arguments.as_mut_ptr());
                    ok!(cuLaunchKernel(
                        function,
                        1,
                        1,
                        1,
                        1,
                        1,
                        1,
                        0,
                        null_mut(),
                        arguments,
                        null_mut()
                    ));
                    assert_eq!(read_u32(address), value);
                }
            },
        );
        assert_eq!(stderr, "");
    }

    /// Each of its warps needs a wave to itself.
    const WAITING: &str = ".version 8.8\n.target sm_80\n.address_size 64
        .entry k() { bar.sync 1, 32; }";

    #[test]
    fn a_kernel_has_each_gpus_own_limits() {
        on("gfx1100,gfx90a", &[], || {
            ok!(cuInit(0));
            for (device, limit) in [(0, 1024), (1, 512)] {
                let context = get!(|context| cuDevicePrimaryCtxRetain(context, device));
                ok!(cuCtxSetCurrent(context));
                let library = load_library(&format!("{WAITING}\0"));
                let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"k".as_ptr()));
                let function = get!(|function| cuKernelGetFunction(function, kernel));
                let attribute = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
                assert_eq!(
                    get!(|value| cuFuncGetAttribute(value, attribute, function)),
                    limit
                );

                // A multiprocessor of these has room for 64 waves, and for 32.
                let blocks = get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    blocks, function, 256, 0
                ));
                assert_eq!(blocks, [8, 4][device as usize]);
            }
        });
    }

    #[test]
    fn a_grid_that_overflows_only_with_its_idle_lanes_is_refused() {
        on("gfx942", &[], || {
            let context = Context::new().unwrap();
            let function = context.load(WAITING).unwrap().function("k").unwrap();
            function.launch(Shape::linear(2, 512), &[]).unwrap();
            context.synchronize().unwrap();
            let refusal = function
                .launch(Shape::linear(1 << 22, 512), &[])
                .unwrap_err();
            assert_eq!(refusal.code, CUDA_ERROR_NOT_SUPPORTED);
        });
    }

    const LAPTOP: &str = "gfx1036,gfx1201,gfx1030";

    #[test]
    fn discrete_gpus_come_before_an_integrated_one() {
        on(LAPTOP, &[], || {
            assert_eq!(buses(), [2, 3, 1]);
            assert_eq!(of_each_device(CU_DEVICE_ATTRIBUTE_INTEGRATED), [0, 0, 1]);
        });
    }

    #[test]
    fn visible_devices_count_in_that_order() {
        on(LAPTOP, &[("CUDA_VISIBLE_DEVICES", "2,0")], || {
            assert_eq!(buses(), [1, 2])
        });
    }

    #[test]
    fn the_order_of_the_bus_can_be_asked_for() {
        on(LAPTOP, &[("CUDA_DEVICE_ORDER", "PCI_BUS_ID")], || {
            assert_eq!(buses(), [1, 2, 3])
        });
    }

    fn assert_names_the_gpu_once(stderr: &str) {
        let [message] = Vec::from_iter(stderr.lines())[..] else {
            panic!("{stderr}");
        };
        let words = ["`gfx803` is not a supported GPU", "gfx1030", "gfx1201"];
        assert!(words.iter().all(|it| message.contains(it)), "{message}");
    }

    #[test]
    fn an_unsupported_gpu_leaves_the_others_usable() {
        assert_names_the_gpu_once(&on("gfx803,gfx1030", &[], || {
            assert_eq!(buses(), [2]);
            let _context = Context::new().unwrap();
            let address = allocate(4);
            ok!(store(address, 5));
            assert_eq!(read_u32(address), 5);
        }));
    }

    #[test]
    fn an_unsupported_gpu_alone_is_no_device() {
        assert_names_the_gpu_once(&on("gfx803", &[], || {
            gives!(cuInit(0), CUDA_ERROR_NO_DEVICE);
        }));
    }
}
