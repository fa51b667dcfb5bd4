//! Calls that come while a thread or the process ends.

mod zluda {
    use std::sync::atomic::{AtomicU64, Ordering};

    use crate::support::*;

    /// The handler is registered before the driver starts, as the CUDA runtime's is.
    #[test]
    fn an_exit_handler_still_has_its_context_and_can_release_it() {
        static MEMORY: AtomicU64 = AtomicU64::new(0);
        extern "C" fn clean_up() {
            let memory = MEMORY.load(Ordering::Relaxed);
            ok!(cuMemsetD32_v2_ptds(memory, 3, 1));
            assert_eq!(read_u32(memory), 3);
            ok!(cuMemFree_v2(memory));
            ok!(cuDevicePrimaryCtxRelease_v2(0));
            eprintln!("cleaned up");
        }
        let stderr = isolated(&[("ZLUDA_DEVICE", &"sim")], || {
            code!(libc::atexit(clean_up));
            ok!(cuInit(0));
            ok!(cuCtxSetCurrent(get!(|context| cuDevicePrimaryCtxRetain(
                context, 0
            ))));
            ok!(cuStreamSynchronize(CU_STREAM_PER_THREAD));
            MEMORY.store(get!(|address| cuMemAlloc_v2(address, 4)), Ordering::Relaxed);
            Ok(())
        });
        assert_eq!(stderr, "cleaned up\n");
    }

    #[test]
    fn the_process_can_exit_while_work_is_pending() {
        isolated(&[], || {
            let context = Context::new()?;
            let count = kernels(&context)?.function("count")?;
            std::mem::forget(gate(null_mut()));
            ok!(launch_one(count.0));
            std::mem::forget(context);
            Ok(())
        });
    }
}
