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
        let stderr = on("gfx1010:xnack-,gfx1030,gfx1100,gfx1201", &[], || {
            assert_eq!(buses(), [1, 2, 3, 4]);
            let library = load_library(KERNELS);
            let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"store".as_ptr()));
            for device in 0..4 {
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
        });
        assert_eq!(stderr, "");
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
        let words = [
            "`gfx906:xnack-` is not a supported GPU",
            "gfx1030",
            "gfx1201",
        ];
        assert!(words.iter().all(|it| message.contains(it)), "{message}");
    }

    #[test]
    fn an_unsupported_gpu_leaves_the_others_usable() {
        assert_names_the_gpu_once(&on("gfx906:xnack-,gfx1030", &[], || {
            assert_eq!(buses(), [2]);
            let _context = Context::new().unwrap();
            let address = allocate(4);
            ok!(store(address, 5));
            assert_eq!(read_u32(address), 5);
        }));
    }

    #[test]
    fn an_unsupported_gpu_alone_is_no_device() {
        assert_names_the_gpu_once(&on("gfx906:xnack-", &[], || {
            gives!(cuInit(0), CUDA_ERROR_NO_DEVICE);
        }));
    }
}
