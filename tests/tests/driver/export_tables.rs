//! The private tables through which the CUDA runtime starts.

use std::sync::Mutex;

use crate::support::*;

const RUNTIME: u128 = 0x6bd5fb6c_5bf4_e74a_8987_d93912fd9df9;
const CONTEXT_STORAGE: u128 = 0xc693336e_1121_df11_a8c3_68f355d89593;
const THREAD_STATE: u128 = 0x42d85a81_23f6_cb47_8298_f6e78a3aecdc;
const CONTEXT_QUERIES: u128 = 0x21318c60_9714_3248_8ca6_41ff7324c8f2;

type Destructor = extern "C" fn(CUcontext, usize, usize);
type Store = unsafe extern "C" fn(CUcontext, usize, usize, Destructor) -> CUresult;

fn uuid(id: u128) -> CUuuid {
    let bytes = id.to_be_bytes().map(|byte| byte as c_char);
    CUuuid { bytes }
}

/// The word at `index` of a table, as a number or a function.
fn slot<T: Copy>(id: u128, index: usize) -> T {
    let table = get!(|table| cuGetExportTable(table, &uuid(id)));
    code!(*table.cast::<usize>().add(index).cast())
}

#[test]
fn an_unknown_table_is_refused() {
    gives!(
        cuGetExportTable(&mut null(), &uuid(1)),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuGetExportTable(&mut null(), null()),
        CUDA_ERROR_INVALID_VALUE
    );
}

#[test]
fn a_library_can_tell_one_current_context_from_another() -> Result {
    let current: unsafe extern "C" fn(*mut CUcontext) -> CUresult = slot(THREAD_STATE, 2);
    let identify: unsafe extern "C" fn(CUcontext, *mut u64) -> CUresult = slot(CONTEXT_QUERIES, 4);
    let key = || {
        let context = get!(|context| current(context));
        get!(|id| identify(context, id))
    };
    let _outer = Context::new()?;
    let outer_key = key();
    let _inner = Context::new()?;
    assert_ne!(key(), outer_key);
    assert_eq!(key(), key());
    Ok(())
}

#[test]
fn a_library_can_tell_one_stream_from_another() -> Result {
    type Query<T> = unsafe extern "C" fn(CUcontext, CUstream, *mut T) -> CUresult;
    let find: Query<CUstream> = slot(CONTEXT_QUERIES, 51);
    let identify: Query<u64> = slot(CONTEXT_QUERIES, 39);
    let context = Context::new()?;
    let key = |stream| {
        let found = get!(|found| find(context.0, stream, found));
        get!(|id| identify(context.0, found, id))
    };
    assert_eq!(key(null_mut()), key(CU_STREAM_LEGACY));
    assert_ne!(key(null_mut()), key(stream(CU_STREAM_DEFAULT)));
    Ok(())
}

#[test]
fn the_runtime_can_bind_a_primary_context_before_it_retains_it() {
    isolated(&[], || {
        ok!(cuInit(0));
        let peek: unsafe extern "C" fn(*mut CUcontext, CUdevice) -> CUresult = slot(RUNTIME, 2);
        let context = get!(|context| peek(context, 0));
        assert_eq!(
            get!(|active| cuDevicePrimaryCtxGetState(0, &mut 0, active)),
            0
        );
        ok!(cuCtxSetCurrent(context));
        assert_eq!(get!(|device| cuCtxGetDevice(device)), 0);
        assert_eq!(
            get!(|retained| cuDevicePrimaryCtxRetain(retained, 0)),
            context
        );
        Ok(())
    });
}

#[test]
fn context_storage_runs_the_destructors_of_the_entries_that_remain() -> Result {
    static DESTROYED: Mutex<Vec<[usize; 3]>> = Mutex::new(Vec::new());
    extern "C" fn destroy(context: CUcontext, key: usize, value: usize) {
        DESTROYED
            .lock()
            .unwrap()
            .push([context as usize, key, value]);
    }
    let store: Store = slot(CONTEXT_STORAGE, 0);
    let remove: unsafe extern "C" fn(CUcontext, usize) -> CUresult = slot(CONTEXT_STORAGE, 1);
    let fetch: unsafe extern "C" fn(*mut usize, CUcontext, usize) -> CUresult =
        slot(CONTEXT_STORAGE, 2);

    let context = Context::new()?;
    let handle = context.0;
    ok!(store(null_mut(), 1, 10, destroy));
    ok!(store(handle, 2, 20, destroy));
    assert_eq!(get!(|value| fetch(value, handle, 1)), 10);
    ok!(remove(null_mut(), 1));
    gives!(fetch(&mut 0, null_mut(), 1), CUDA_ERROR_INVALID_HANDLE);

    drop(context);
    assert_eq!(*DESTROYED.lock().unwrap(), [[handle as usize, 2, 20]]);
    gives!(fetch(&mut 0, null_mut(), 2), CUDA_ERROR_INVALID_CONTEXT);
    Ok(())
}

#[test]
fn the_callback_hooks_are_switched_off() {
    for (index, length) in [(2, 1024), (6, 14)] {
        let hooks: unsafe extern "C" fn(&mut *const u32, &mut usize) =
            slot(0xa094798c_2e74_2e74_93f2_0800200c0a66, index);
        let (mut array, mut count) = (null(), 0);
        code!(hooks(&mut array, &mut count));
        assert_eq!(
            code!(std::slice::from_raw_parts(array, count)),
            vec![0; length]
        );
    }
}

mod zluda {
    use super::*;

    #[test]
    fn a_destructor_can_wait_for_another_thread_that_uses_the_primary_context() {
        extern "C" fn destroy(_: CUcontext, _: usize, _: usize) {
            let (done, wait) = std::sync::mpsc::channel();
            std::thread::spawn(move || {
                done.send(code!(cuDevicePrimaryCtxRetain(&mut null_mut(), 0)))
            });
            let retained = wait.recv_timeout(std::time::Duration::from_secs(60));
            eprintln!("destroyed: {}", retained.unwrap());
        }
        let stderr = isolated(&[], || {
            ok!(cuInit(0));
            let store: Store = slot(CONTEXT_STORAGE, 0);
            ok!(store(
                get!(|context| cuDevicePrimaryCtxRetain(context, 0)),
                1,
                1,
                destroy
            ));
            code!(cuDevicePrimaryCtxReset_v2(0)).check()
        });
        assert!(stderr.contains("destroyed: CUDA_SUCCESS"), "{stderr}");
    }

    #[test]
    fn a_query_that_we_do_not_know_is_refused() {
        let unknown: unsafe extern "C" fn() -> CUresult = slot(CONTEXT_QUERIES, 50);
        gives!(unknown(), CUDA_ERROR_NOT_SUPPORTED);
    }

    #[test]
    fn each_table_starts_with_its_size() {
        for (id, words) in [
            (RUNTIME, 13),
            (0xa094798c_2e74_2e74_93f2_0800200c0a66, 7),
            (THREAD_STATE, 4),
            (0x263e8860_7cd2_6143_92f6_bbd5006dfa7e, 4),
            (CONTEXT_QUERIES, 128),
            (0xd4082055_bde6_704b_8d34_ba123c66e1f2, 3),
        ] {
            assert_eq!(slot::<usize>(id, 0), words * size_of::<usize>(), "{id:x}");
        }
    }
}
