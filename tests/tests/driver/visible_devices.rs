//! `CUDA_VISIBLE_DEVICES`, on three software GPUs. Their PCI buses are 1, 2 and 3.

mod zluda {
    use crate::support::*;

    /// The UUIDs are the texts `zluda-sim-000000` to `zluda-sim-000002`, and differ in their last digit.
    const SHARED: &str = "GPU-7a6c7564-612d-7369-6d2d-30303030303";

    fn assert_visible(list: &str, buses: &[i32]) {
        let variables = [
            ("ZLUDA_DEVICE", &"sim" as _),
            ("ZLUDA_SIM_DEVICES", &"gfx1100,gfx1100,gfx1100" as _),
            ("CUDA_VISIBLE_DEVICES", &list as _),
        ];
        let stderr = isolated(&variables, || {
            if buses.is_empty() {
                gives!(cuInit(0), CUDA_ERROR_NO_DEVICE);
                return Ok(());
            }
            ok!(cuInit(0));
            let bus = |device| {
                get!(|bus| cuDeviceGetAttribute(bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device))
            };
            let found: Vec<_> = (0..get!(|count| cuDeviceGetCount(count)))
                .map(bus)
                .collect();
            assert_eq!(found, buses);
            assert_eq!(std::env::var("CUDA_VISIBLE_DEVICES").unwrap(), list);
            let _context = Context::new()?;
            store(allocate(4), 1).check()
        });
        assert_eq!(stderr, "");
    }

    #[test]
    fn indices_choose_and_order_the_devices() {
        assert_visible("2,1", &[3, 2]);
    }

    #[test]
    fn the_list_ends_at_an_invalid_index() {
        assert_visible("0,2,-1,1", &[1, 3]);
    }

    #[test]
    fn a_uuid_names_a_device() {
        assert_visible(&format!("{SHARED}2,{SHARED}0"), &[3, 1]);
    }

    #[test]
    fn the_list_ends_at_a_uuid_that_is_too_short_to_be_unique() {
        assert_visible(&format!("1,{SHARED},2"), &[2]);
    }

    #[test]
    fn an_empty_list_hides_all_devices() {
        assert_visible("", &[]);
    }
}
