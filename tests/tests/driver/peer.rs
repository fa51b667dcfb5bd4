//! Several devices, and access and copies between contexts.

use crate::support::*;

#[test]
fn a_device_and_a_context_are_not_their_own_peers() -> Result {
    let (other, context) = (Context::new()?, Context::new()?);
    assert_eq!(get!(|can| cuDeviceCanAccessPeer(can, 0, 0)), 0);
    gives!(
        cuDeviceCanAccessPeer(&mut 0, 0, 99),
        CUDA_ERROR_INVALID_DEVICE
    );
    gives!(
        cuDeviceGetP2PAttribute(&mut 0, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0),
        CUDA_ERROR_INVALID_DEVICE
    );
    gives!(
        cuCtxEnablePeerAccess(context.0, 0),
        CUDA_ERROR_INVALID_CONTEXT
    );
    gives!(
        cuCtxEnablePeerAccess(null_mut(), 0),
        CUDA_ERROR_INVALID_CONTEXT
    );
    gives!(
        cuCtxEnablePeerAccess(other.0, 0),
        CUDA_ERROR_PEER_ACCESS_UNSUPPORTED
    );
    gives!(
        cuCtxDisablePeerAccess(other.0),
        CUDA_ERROR_PEER_ACCESS_NOT_ENABLED
    );
    Ok(())
}

#[test]
fn atomic_capabilities_agree_with_the_attributes() {
    let native = attribute(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)
        | attribute(CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED);
    let (mut capability, add) = (u32::MAX, CU_ATOMIC_OPERATION_INTEGER_ADD);
    ok!(cuDeviceGetHostAtomicCapabilities(
        &mut capability,
        &add,
        1,
        0
    ));
    assert_eq!(capability != 0, native != 0);
    gives!(
        cuDeviceGetHostAtomicCapabilities(&mut 0, &add, 0, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuDeviceGetHostAtomicCapabilities(&mut 0, &CU_ATOMIC_OPERATION_MAX, 1, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuDeviceGetP2PAtomicCapabilities(&mut 0, &add, 1, 0, 0),
        CUDA_ERROR_INVALID_DEVICE
    );
}

mod zluda {
    use super::*;

    #[test]
    fn each_device_has_its_own_memory_and_runs_its_own_kernels() {
        on_two_devices(|contexts| {
            for (ordinal, context) in (0..).zip(contexts) {
                ok!(cuCtxSetCurrent(context));
                let address = allocate(4);
                ok!(store(address, 5));
                assert_eq!(read_u32(address), 5);
                let owner: i32 = pointer_attribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
                assert_eq!(
                    (owner, get!(|device| cuCtxGetDevice(device))),
                    (ordinal, ordinal)
                );
            }
        });
    }

    #[test]
    fn devices_differ_in_uuid_and_promise_only_the_atomics_that_they_announce() {
        on_two_devices(|_| {
            let uuid = |device| get!(|uuid| cuDeviceGetUuid_v2(uuid, device)).bytes;
            assert!(uuid(0) == uuid(0) && uuid(0) != uuid(1));
            let (mut capability, add) = (u32::MAX, CU_ATOMIC_OPERATION_INTEGER_ADD);
            ok!(cuDeviceGetP2PAtomicCapabilities(
                &mut capability,
                &add,
                1,
                0,
                1
            ));
            let announced = [
                CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
                CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED,
            ]
            .map(|attribute| get!(|value| cuDeviceGetP2PAttribute(value, attribute, 0, 1)));
            assert_eq!(capability != 0, announced != [0, 0]);
        });
    }

    #[test]
    fn peer_access_goes_one_way() {
        on_two_devices(|[first, second]| {
            assert_eq!(get!(|can| cuDeviceCanAccessPeer(can, 0, 1)), 1);
            assert_eq!(
                get!(|can| cuDeviceGetP2PAttribute(
                    can,
                    CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED,
                    0,
                    1
                )),
                1
            );
            let (near, far) = (allocate(4), within(second, || allocate(4)));
            gives!(cuCtxEnablePeerAccess(second, 1), CUDA_ERROR_INVALID_VALUE);
            ok!(cuCtxEnablePeerAccess(second, 0));
            gives!(
                cuCtxEnablePeerAccess(second, 0),
                CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
            );
            ok!(store(far, 9));
            assert_eq!(read_u32(far), 9);

            ok!(cuCtxSetCurrent(second));
            gives!(
                cuCtxDisablePeerAccess(first),
                CUDA_ERROR_PEER_ACCESS_NOT_ENABLED
            );
            expect_illegal_access();
            gives!(store(near, 9), CUDA_ERROR_ILLEGAL_ADDRESS);
        });
    }

    #[test]
    fn peer_access_ends_when_it_is_disabled_or_the_peer_is_reset() {
        on_two_devices(|[_, second]| {
            ok!(cuCtxEnablePeerAccess(second, 0));
            ok!(cuCtxDisablePeerAccess(second));
            gives!(
                cuCtxDisablePeerAccess(second),
                CUDA_ERROR_PEER_ACCESS_NOT_ENABLED
            );
            ok!(cuCtxEnablePeerAccess(second, 0));
            ok!(cuDevicePrimaryCtxReset_v2(1));
            gives!(
                cuCtxDisablePeerAccess(second),
                CUDA_ERROR_PEER_ACCESS_NOT_ENABLED
            );
        });
    }

    #[test]
    fn a_peer_copy_needs_no_access_and_follows_the_work_of_both_contexts() {
        on_two_devices(|[first, second]| {
            let (near, far) = (allocate(8), within(second, || allocate(8)));
            within(second, || {
                delay(null_mut());
                ok!(cuMemsetD32Async(far, 3, 2, null_mut()));
            });
            ok!(cuMemcpyPeer(near, first, far, second, 8));
            assert_eq!(read_u32(near + 4), 3);

            ok!(cuMemsetD32_v2(near, 4, 1));
            ok!(cuMemcpyPeerAsync(
                far + 4,
                second,
                near,
                first,
                4,
                null_mut()
            ));
            assert_eq!([read_u32(far), read_u32(far + 4)], [3, 4]);
            gives!(
                cuMemcpyPeer(near, first, far, second, 9),
                CUDA_ERROR_INVALID_VALUE
            );
            gives!(
                cuMemcpyPeer(near, first, far, 16 as CUcontext, 8),
                CUDA_ERROR_INVALID_CONTEXT
            );
        });
    }

    #[test]
    fn a_3d_peer_copy_moves_a_box() {
        on_two_devices(|[first, second]| {
            let (near, far) = (allocate(16), within(second, || allocate(48)));
            let numbers: Vec<u32> = (0..12).collect();
            ok!(cuMemcpyHtoD_v2(far, numbers.as_ptr().cast(), 48));
            // One column of two slices, each of three rows of two numbers.
            let mut copy = CUDA_MEMCPY3D_PEER {
                srcMemoryType: CU_MEMORYTYPE_DEVICE,
                srcDevice: far,
                srcContext: second,
                srcPitch: 8,
                srcHeight: 3,
                srcY: 1,
                dstMemoryType: CU_MEMORYTYPE_DEVICE,
                dstDevice: near,
                dstContext: first,
                dstPitch: 4,
                dstHeight: 2,
                WidthInBytes: 4,
                Height: 2,
                Depth: 2,
                ..Default::default()
            };
            let copied = || [0, 4, 8, 12].map(|offset| read_u32(near + offset));
            ok!(cuMemcpy3DPeer(&copy));
            assert_eq!(copied(), [2, 4, 8, 10]);
            copy.srcXInBytes = 4;
            ok!(cuMemcpy3DPeerAsync(&copy, null_mut()));
            assert_eq!(copied(), [3, 5, 9, 11]);
        });
    }

    #[test]
    fn a_stream_waits_for_an_event_of_another_device() {
        on_two_devices(|[_, second]| {
            let (far, done) = within(second, || (allocate(4), event()));
            within(second, || {
                delay(null_mut());
                ok!(cuMemsetD32Async(far, 6, 1, null_mut()));
                ok!(cuEventRecord(done, null_mut()));
            });
            ok!(cuStreamWaitEvent(null_mut(), done, 0));
            assert_eq!(read_u32(far), 6);
        });
    }
}
