//! Memory and events that two processes share. The second process is the one that `isolated` starts.

use crate::support::*;

const HANDLES: &str = "ZLUDA_TEST_HANDLES";
const LAZY: u32 = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS.0;
const SHAREABLE: u32 = CU_EVENT_INTERPROCESS.0 | CU_EVENT_DISABLE_TIMING.0;

type Bytes = [c_char; 64];

/// Runs `body` in another process, which gets this one's `handles`.
pub fn elsewhere<const N: usize>(handles: [Bytes; N], body: impl FnOnce([Bytes; N])) {
    let numbers: Vec<_> = handles
        .as_flattened()
        .iter()
        .map(ToString::to_string)
        .collect();
    isolated(&[(HANDLES, &numbers.join(","))], || {
        let text = std::env::var(HANDLES).unwrap();
        let mut numbers = text.split(',').map(|number| number.parse().unwrap());
        body([(); N].map(|()| [(); 64].map(|()| numbers.next().unwrap())));
        Ok(())
    });
}

fn export(address: CUdeviceptr) -> Bytes {
    let handle: CUipcMemHandle = get!(|handle| cuIpcGetMemHandle(handle, address));
    handle.reserved
}

fn open(reserved: Bytes) -> CUdeviceptr {
    get!(|address| cuIpcOpenMemHandle_v2(address, CUipcMemHandle { reserved }, LAZY))
}

#[test]
fn two_processes_see_the_same_memory_until_the_last_close() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[1_u32, 2, 3])?;
    assert_eq!(
        pointer_attribute::<u32>(
            CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
            buffer.address
        ),
        1
    );
    elsewhere([export(buffer.address)], |[handle]| {
        let address = open(handle);
        assert_eq!(open(handle), address);
        ok!(cuIpcCloseMemHandle(address));
        ok!(store(address + 8, read_u32(address + 4) * 10));
        gives!(cuMemFree_v2(address), CUDA_ERROR_INVALID_VALUE);
        ok!(cuIpcCloseMemHandle(address));
        gives!(cuIpcCloseMemHandle(address), CUDA_ERROR_INVALID_VALUE);
    });
    assert_eq!(buffer.download::<u32>()?, [1, 2, 20]);
    Ok(())
}

#[test]
fn an_event_orders_the_work_of_two_processes() -> Result {
    let _context = Context::new()?;
    let (address, done) = (allocate(4), get!(|event| cuEventCreate(event, SHAREABLE)));
    let exported: CUipcEventHandle = get!(|handle| cuIpcGetEventHandle(handle, done));
    ok!(cuMemsetD32_v2(address, 0, 1));
    let memory = export(address);
    if !is_isolated() {
        // Long enough for the other process to start, and to read a zero unless it waits.
        on_host(null_mut(), || {
            std::thread::sleep(std::time::Duration::from_secs(1))
        });
        ok!(cuMemsetD32Async(address, 7, 1, null_mut()));
        ok!(cuEventRecord(done, null_mut()));
    }
    elsewhere([memory, exported.reserved], |[memory, reserved]| {
        let done = get!(|event| cuIpcOpenEventHandle(event, CUipcEventHandle { reserved }));
        let address = open(memory);
        ok!(cuStreamWaitEvent(null_mut(), done, 0));
        assert_eq!(read_u32(address), 7);
        ok!(cuEventQuery(done));

        // This process has not recorded it, and a capture must not take it for empty.
        let (capturing, mode) = (stream(CU_STREAM_DEFAULT), CU_STREAM_CAPTURE_MODE_RELAXED);
        ok!(cuStreamBeginCapture_v2(capturing, mode));
        gives!(
            cuStreamWaitEvent(capturing, done, 0),
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION
        );
        ok!(cuStreamDestroy_v2(capturing));

        delay(null_mut());
        ok!(cuMemsetD32Async(address, 8, 1, null_mut()));
        ok!(cuEventRecord(done, null_mut()));
        ok!(cuEventSynchronize(done));
        ok!(cuEventDestroy_v2(done));
    });
    ok!(cuEventQuery(done));
    assert_eq!(read_u32(address), 8);
    Ok(())
}

#[test]
fn only_device_memory_and_interprocess_events_have_handles() -> Result {
    let _context = Context::new()?;
    let (mut memory, mut shared) = (
        CUipcMemHandle { reserved: [0; 64] },
        CUipcEventHandle { reserved: [0; 64] },
    );
    let pinned = get!(|pinned| cuMemAllocHost_v2(pinned, 4));
    gives!(
        cuIpcGetMemHandle(&mut memory, pinned as u64),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuIpcOpenMemHandle_v2(&mut 0, memory, LAZY),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuIpcGetEventHandle(&mut shared, event()),
        CUDA_ERROR_INVALID_HANDLE
    );
    gives!(
        cuIpcOpenEventHandle(&mut null_mut(), shared),
        CUDA_ERROR_INVALID_VALUE
    );
    let address = allocate(4);
    gives!(cuIpcCloseMemHandle(address), CUDA_ERROR_INVALID_VALUE);
    memory.reserved = export(address);
    gives!(
        cuIpcOpenMemHandle_v2(&mut 0, memory, LAZY),
        CUDA_ERROR_INVALID_CONTEXT
    );
    Ok(())
}
