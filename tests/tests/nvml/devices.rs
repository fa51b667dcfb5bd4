//! Finding and describing devices, with the driver as the reference.

use zluda_tests::{Context, api as cuda};

use crate::support::*;

fn cuda_attribute(attribute: cuda::CUdevice_attribute, ordinal: i32) -> i32 {
    get!(|value| cuda::cuDeviceGetAttribute(value, attribute, ordinal))
}

fn cuda_buses() -> Vec<i32> {
    ok!(cuda::cuInit(0));
    let bus = |ordinal| cuda_attribute(cuda::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, ordinal);
    let count = get!(|count| cuda::cuDeviceGetCount(count));
    (0..count).map(bus).collect()
}

fn buses() -> Vec<u32> {
    let bus = |index| {
        let info: nvmlPciInfo_t = get!(|info| nvmlDeviceGetPciInfo_v3(device(index), info));
        info.bus
    };
    let count = get!(|count| nvmlDeviceGetCount_v2(count));
    (0..count).map(bus).collect()
}

#[test]
fn each_device_is_described_as_the_driver_describes_it() {
    initialised(&[], || {
        ok!(cuda::cuInit(0));
        for ordinal in 0..3 {
            let device = device(ordinal as u32);
            assert_eq!(
                get_text!(|name| nvmlDeviceGetName(device, name, 96)),
                get_text!(|name| cuda::cuDeviceGetName(name, 96, ordinal))
            );

            let uuid: cuda::CUuuid = get!(|uuid| cuda::cuDeviceGetUuid_v2(uuid, ordinal));
            let digits = uuid.bytes.map(|byte| format!("{byte:02x}"));
            let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|bytes| digits[bytes].concat());
            assert_eq!(
                get_text!(|uuid| nvmlDeviceGetUUID(device, uuid, 96)),
                format!("GPU-{}", groups.join("-"))
            );

            let address = get_text!(|id| cuda::cuDeviceGetPCIBusId(id, 96, ordinal));
            let pci: nvmlPciInfo_t = get!(|pci| nvmlDeviceGetPciInfo_v3(device, pci));
            assert_eq!(text(&pci.busIdLegacy), address);
            assert_eq!(text(&pci.busId), format!("0000{address}"));
            assert_eq!(
                [pci.domain, pci.bus, pci.device],
                [0, ordinal as u32 + 1, 0]
            );
            let id = pci.busId.as_ptr();
            assert_eq!(get!(|it| cuda::cuDeviceGetByPCIBusId(it, id)), ordinal);

            let [mut major, mut minor] = [0, 0];
            ok!(nvmlDeviceGetCudaComputeCapability(
                device, &mut major, &mut minor
            ));
            let capability = [
                cuda::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                cuda::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            ];
            assert_eq!(
                [major, minor],
                capability.map(|part| cuda_attribute(part, ordinal))
            );
        }
    });
}

#[test]
fn a_device_is_found_by_uuid_and_by_address() {
    initialised(&[], || {
        let second = device(1);
        let uuid = CString::new(get_text!(|uuid| nvmlDeviceGetUUID(second, uuid, 96))).unwrap();
        assert_eq!(
            get!(|found| nvmlDeviceGetHandleByUUID(uuid.as_ptr(), found)),
            second
        );

        let mut spelt = [0; 41];
        spelt.copy_from_slice(bytemuck::cast_slice(uuid.as_bytes_with_nul()));
        let bytes = *b"zluda-sim-000001";
        for (type_, value) in [
            (NVML_UUID_TYPE_ASCII.0, nvmlUUIDValue_t { str_: spelt }),
            (NVML_UUID_TYPE_BINARY.0, nvmlUUIDValue_t { bytes }),
        ] {
            let version = version::<nvmlUUID_t>(1);
            let uuid = nvmlUUID_t {
                version,
                type_,
                value,
            };
            assert_eq!(get!(|it| nvmlDeviceGetHandleByUUIDV(&uuid, it)), second);
        }

        for id in [c"00000000:02:00.0", c"0:2:0", c"02:00.0"] {
            let found = get!(|found| nvmlDeviceGetHandleByPciBusId_v2(id.as_ptr(), found));
            assert_eq!(found, second);
        }
    });
}

#[test]
fn memory_follows_the_drivers_allocations() {
    initialised(&[], || {
        let memory =
            |index| -> nvmlMemory_t { get!(|it| nvmlDeviceGetMemoryInfo(device(index), it)) };
        let _context = Context::new().unwrap();
        let before = memory(0);
        ok!(cuda::cuMemAlloc_v2(&mut 0, 64 << 20));

        let (now, mut free, mut total) = (memory(0), 0, 0);
        ok!(cuda::cuMemGetInfo_v2(&mut free, &mut total));
        assert_eq!([now.free, now.total], [free as u64, total as u64]);
        assert_eq!(total, get!(|total| cuda::cuDeviceTotalMem_v2(total, 0)));
        assert_eq!(now.used, before.used + (64 << 20));
        assert_eq!(memory(1).used, 0);

        let mut new = nvmlMemory_v2_t {
            version: version::<nvmlMemory_v2_t>(2),
            ..Default::default()
        };
        ok!(nvmlDeviceGetMemoryInfo_v2(device(0), &mut new));
        assert_eq!([new.total, new.free], [now.total, now.free]);
        assert_eq!(new.used + new.reserved, now.used);
    });
}

#[test]
fn a_program_can_choose_its_gpu_before_it_starts_cuda() {
    initialised(&[("CUDA_VISIBLE_DEVICES", &"0")], || {
        assert_eq!(buses(), [1, 2, 3]);
        assert_eq!(std::env::var("CUDA_VISIBLE_DEVICES").unwrap(), "0");
        gives!(
            cuda::cuDeviceGetCount(&mut 0),
            cuda::CUDA_ERROR_NOT_INITIALIZED
        );

        let uuid = get_text!(|uuid| nvmlDeviceGetUUID(device(2), uuid, 96));
        code!(std::env::set_var("CUDA_VISIBLE_DEVICES", uuid + ",1"));
        assert_eq!(cuda_buses(), [3, 2]);
    });
}

#[test]
fn devices_that_cuda_has_hidden_are_still_there() {
    fresh(&[("CUDA_VISIBLE_DEVICES", &"1")], || {
        assert_eq!(cuda_buses(), [2]);
        ok!(nvmlInit_v2());
        assert_eq!(buses(), [1, 2, 3]);
    });
}

#[test]
fn both_libraries_can_start_at_once() {
    fresh(&[("CUDA_VISIBLE_DEVICES", &"1")], || {
        ok!(cuda::cuDriverGetVersion(&mut 0));
        ok!(nvmlSystemGetCudaDriverVersion(&mut 0));
        std::thread::scope(|scope| {
            scope.spawn(|| assert_eq!(cuda_buses(), [2]));
            ok!(nvmlInit_v2());
        });
        assert_eq!(buses(), [1, 2, 3]);
        assert_eq!(std::env::var("CUDA_VISIBLE_DEVICES").unwrap(), "1");
    });
}

#[test]
fn old_revisions_write_only_their_own_fields() {
    initialised(&[], || {
        let mut pci = nvmlPciInfo_t {
            pciSubSystemId: 7,
            busId: [7; 32],
            ..Default::default()
        };
        ok!(nvmlDeviceGetPciInfo(device(1), &mut pci));
        assert_eq!((pci.bus, pci.pciSubSystemId), (2, 7));
        ok!(nvmlDeviceGetPciInfo_v2(device(2), &mut pci));
        assert_eq!((pci.bus, pci.pciSubSystemId, pci.busId), (3, 0, [7; 32]));
    });
}

#[test]
fn bad_arguments_give_the_documented_codes() {
    initialised(&[], || {
        let (first, mut out) = (device(0), null_mut());
        let mut unterminated = nvmlUUID_t {
            version: version::<nvmlUUID_t>(1),
            type_: NVML_UUID_TYPE_ASCII.0,
            value: nvmlUUIDValue_t { str_: [65; 41] },
        };
        let invalid = code!([
            nvmlDeviceGetCount_v2(null_mut()),
            nvmlDeviceGetHandleByIndex_v2(3, &mut out),
            nvmlDeviceGetHandleByUUID(null_mut(), &mut out),
            nvmlDeviceGetHandleByUUIDV(&unterminated, &mut out),
            nvmlDeviceGetHandleByPciBusId_v2(c"nowhere".as_ptr(), &mut out),
            nvmlDeviceGetIndex(null_mut(), &mut 0),
            nvmlDeviceGetIndex(first.wrapping_byte_add(1), &mut 0),
            nvmlDeviceGetName(first, null_mut(), 96),
            nvmlDeviceGetMemoryInfo_v2(first, null_mut()),
        ]);
        assert_eq!(invalid, [NVML_ERROR_INVALID_ARGUMENT; 9]);

        let missing = code!([
            nvmlDeviceGetHandleByUUID(c"GPU-1234".as_ptr(), &mut out),
            nvmlDeviceGetHandleByPciBusId_v2(c"0:9:0.0".as_ptr(), &mut out),
        ]);
        assert_eq!(missing, [NVML_ERROR_NOT_FOUND; 2]);

        unterminated.version = version::<nvmlUUID_t>(2);
        let mismatched = code!([
            nvmlDeviceGetHandleByUUIDV(&unterminated, &mut out),
            nvmlDeviceGetMemoryInfo_v2(first, &mut Default::default()),
        ]);
        assert_eq!(mismatched, [NVML_ERROR_ARGUMENT_VERSION_MISMATCH; 2]);

        // A UUID has 40 characters.
        let mut buffer = [7; 42];
        gives!(
            nvmlDeviceGetUUID(first, buffer.as_mut_ptr(), 40),
            NVML_ERROR_INSUFFICIENT_SIZE
        );
        assert_eq!(buffer, [7; 42]);
        ok!(nvmlDeviceGetUUID(first, buffer.as_mut_ptr(), 41));
        assert_eq!(buffer[40..], [0, 7]);
    });
}
