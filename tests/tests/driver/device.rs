//! Devices and their attributes.

use crate::support::*;

#[test]
fn an_ordinal_outside_the_count_is_no_device() {
    ok!(cuInit(0));
    let count = get!(|count| cuDeviceGetCount(count));
    assert_eq!(get!(|device| cuDeviceGet(device, count - 1)), count - 1);
    gives!(cuDeviceGet(&mut 0, count), CUDA_ERROR_INVALID_DEVICE);
    gives!(cuDeviceGet(&mut 0, -1), CUDA_ERROR_INVALID_DEVICE);
    gives!(
        cuDeviceTotalMem_v2(&mut 0, count),
        CUDA_ERROR_INVALID_DEVICE
    );
    gives!(cuDeviceGetCount(null_mut()), CUDA_ERROR_INVALID_VALUE);
}

#[test]
fn a_name_is_cut_to_its_buffer() {
    ok!(cuInit(0));
    let (mut whole, mut cut) = ([1; 256], [1; 8]);
    ok!(cuDeviceGetName(whole.as_mut_ptr(), 256, 0));
    ok!(cuDeviceGetName(cut.as_mut_ptr(), 4, 0));
    assert_eq!(text(cut.as_ptr()), text(whole.as_ptr())[..3]);
    assert_eq!(cut[4..], [1; 4]);
}

#[test]
fn a_device_is_found_by_its_pci_address() {
    ok!(cuInit(0));
    let mut id = [0; 16];
    ok!(cuDeviceGetPCIBusId(id.as_mut_ptr(), 16, 0));
    let bus = format!(":{:02X}:", attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
    assert!(text(id.as_ptr()).to_uppercase().contains(&bus));
    assert_eq!(get!(|device| cuDeviceGetByPCIBusId(device, id.as_ptr())), 0);
    gives!(
        cuDeviceGetByPCIBusId(&mut 0, c"7fff:fe:1f.0".as_ptr()),
        CUDA_ERROR_INVALID_DEVICE
    );
    gives!(
        cuDeviceGetByPCIBusId(&mut 0, c"gpu".as_ptr()),
        CUDA_ERROR_INVALID_VALUE
    );
}

#[test]
fn the_total_memory_is_what_a_context_sees() -> Result {
    let _context = Context::new()?;
    let total = get!(|total| cuDeviceTotalMem_v2(total, 0));
    assert_eq!(get!(|total| cuMemGetInfo_v2(&mut 0, total)), total);
    assert!((1..=total).contains(&free_memory()));
    Ok(())
}

#[test]
fn launch_limits_are_those_of_every_cuda_device() {
    ok!(cuInit(0));
    let properties = get!(|properties| cuDeviceGetProperties(properties, 0));
    assert_eq!(properties.SIMDWidth, 32);
    assert_eq!(properties.maxThreadsPerBlock, 1024);
    assert_eq!(properties.maxThreadsDim, [1024, 1024, 64]);
    assert_eq!(properties.maxGridSize, [i32::MAX, 65535, 65535]);
    assert!(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) > 0);
}

#[test]
fn an_unknown_attribute_is_refused() {
    ok!(cuInit(0));
    for unknown in [0, 10_000] {
        gives!(
            cuDeviceGetAttribute(&mut 0, CUdevice_attribute(unknown), 0),
            CUDA_ERROR_INVALID_VALUE
        );
    }
}

mod zluda {
    use super::*;

    #[test]
    fn the_device_has_capability_8_0_and_amds_shared_memory() {
        assert_eq!(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), 8);
        assert_eq!(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR), 0);
        assert_eq!(
            attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            64 * 1024
        );
    }

    #[test]
    fn every_attribute_of_the_header_has_a_value() {
        for number in 1..CU_DEVICE_ATTRIBUTE_MAX.0 {
            assert!(attribute(CUdevice_attribute(number)) >= -1);
        }
    }

    #[test]
    fn a_feature_is_announced_exactly_if_its_functions_exist() -> Result {
        let _context = Context::new()?;
        // A function that exists complains of these arguments.
        let no = null_mut();
        for (feature, code) in [
            (
                CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
                code!(cuMemAllocManaged(null_mut(), 0, 0)),
            ),
            (
                CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
                code!(cuMemHostRegister_v2(null_mut(), 0, 0)),
            ),
            (
                CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
                code!(cuMemAllocAsync(null_mut(), 0, no)),
            ),
            (
                CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                code!(cuMemUnmap(0, 0)),
            ),
            (
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH,
                code!(cuArrayCreate_v2(null_mut(), null())),
            ),
            (
                CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED,
                code!(cuIpcGetEventHandle(null_mut(), null_mut())),
            ),
            (
                CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
                code!(cuLaunchCooperativeKernel(
                    null_mut(),
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    no,
                    null_mut()
                )),
            ),
        ] {
            assert_eq!(
                attribute(feature) != 0,
                code != CUDA_ERROR_NOT_SUPPORTED,
                "{feature:?}"
            );
        }
        Ok(())
    }
}

#[test]
fn only_windows_has_a_luid_which_takes_eight_bytes() {
    ok!(cuInit(0));
    let (mut luid, mut node_mask) = ([b'#' as c_char; 9], u32::MAX);
    let result = code!(cuDeviceGetLuid(luid.as_mut_ptr(), &mut node_mask, 0));
    if cfg!(windows) {
        assert_eq!(result, CUDA_SUCCESS);
        assert!(luid[..8] != [b'#' as c_char; 8] && luid[8] == b'#' as c_char);
        assert!(node_mask.count_ones() <= 1);
        gives!(
            cuDeviceGetLuid(null_mut(), &mut node_mask, 0),
            CUDA_ERROR_INVALID_VALUE
        );
    } else {
        assert_eq!(result, CUDA_ERROR_NOT_SUPPORTED);
    }
}
