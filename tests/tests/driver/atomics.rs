//! Atomics arrive on every kind of memory, though the hardware's own reach only the device's.

use crate::support::*;

/// Each of 32 threads sets its bit in one word behind each of two pointers, and adds 1 to the next.
const PTX: &str = "
    .version 8.0
    .target sm_80
    .address_size 64
    .entry mark(.param .align 8 .b8 pointers[16]) {
        .reg .b32 lane, bit;
        .reg .b64 first, second;
        mov.u32 lane, %tid.x;
        shl.b32 bit, 1, lane;
        ld.param.u64 first, [pointers];
        ld.param.u64 second, [pointers+8];
        red.global.or.b32 [first], bit;
        red.global.add.f32 [first+4], 1.0;
        red.or.b32 [second], bit;
        red.add.f32 [second+4], 1.0;
    }";

/// Gives the compare-and-swaps that the software GPU executed.
fn mark(context: &Context, kernel: &Function, addresses: [CUdeviceptr; 2]) -> Result<u64> {
    for address in addresses {
        ok!(cuMemsetD32_v2(address, 0, 2));
    }
    context.synchronize()?;
    let before = counters().compare_and_swaps;
    let pointers = addresses.map(u64::to_le_bytes).concat();
    kernel.launch(Shape::linear(1, 32), &[&pointers])?;
    context.synchronize()?;
    for address in addresses {
        assert_eq!(read_u32(address), u32::MAX);
        assert_eq!(f32::from_bits(read_u32(address + 4)), 32.0);
    }
    Ok(counters().compare_and_swaps - before)
}

mod zluda {
    use super::*;

    #[test]
    #[cfg_attr(all(windows, target_env = "gnu"), ignore = "that build has LLVM 21")]
    fn only_memory_that_is_not_the_devices_own_needs_loops() {
        on_two_devices(|[_, other]| {
            let peer = within(other, || allocate(8));
            let context = Context::new().unwrap();
            ok!(cuCtxEnablePeerAccess(other, 0));
            let host = get!(|host| cuMemHostAlloc(host, 8, CU_MEMHOSTALLOC_DEVICEMAP));
            let pinned = get!(|address| cuMemHostGetDevicePointer_v2(address, host, 0));
            let managed =
                get!(|address| cuMemAllocManaged(address, 8, CU_MEM_ATTACH_GLOBAL.0 as _));
            let pooled = get!(|address| cuMemAllocAsync(address, 8, null_mut()));
            let own = allocate(64) + 32;

            let kernel = context.load(PTX).unwrap().function("mark").unwrap();
            let swaps = |addresses| mark(&context, &kernel, addresses).unwrap();
            assert_eq!(swaps([own, pooled]), 0);
            for far in [pinned, managed, peer] {
                assert_ne!(swaps([own, far]), 0);
                assert_ne!(swaps([far, own]), 0);
            }
            assert_eq!(swaps([pooled, own]), 0);
        });
    }
}
