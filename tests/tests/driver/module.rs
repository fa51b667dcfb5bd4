//! Modules: loading, variables, and bad images.

use crate::support::*;

const MALFORMED: &str = ".visible .entry broken()\n{\n    add.u32 %r1, %r2 %r3;\n}\n";

fn variable(module: CUmodule, name: &CStr) -> (CUdeviceptr, usize) {
    let mut size = 0;
    let address = get!(|address| cuModuleGetGlobal_v2(address, &mut size, module, name.as_ptr()));
    (address, size)
}

fn loading_states(module: CUmodule) -> Vec<CUfunctionLoadingState> {
    let count = get!(|count| cuModuleGetFunctionCount(count, module));
    let mut functions = vec![null_mut(); count as usize];
    ok!(cuModuleEnumerateFunctions(
        functions.as_mut_ptr(),
        count,
        module
    ));
    let state = |function| get!(|state| cuFuncIsLoaded(state, function));
    functions.into_iter().map(state).collect()
}

/// A fat binary with one entry, of a kind that is 1 for PTX and 2 for machine code.
pub fn fat_binary(kind: u16, payload: &[u8]) -> Vec<u8> {
    let size = payload.len().next_multiple_of(8);
    let mut bytes = vec![0; 16 + 64 + size];
    let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
    put(0, &[0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0]);
    put(8, &(64 + size).to_le_bytes());
    put(16, &kind.to_le_bytes());
    put(16 + 2, &[1, 1, 64, 0, 0, 0]);
    put(16 + 8, &size.to_le_bytes());
    put(16 + 24, &[0, 0, 8, 0, 75, 0, 0, 0]);
    put(16 + 40, &[0x11]);
    put(16 + 64, payload);
    bytes
}

#[test]
fn variables_start_with_their_initialisers() -> Result {
    let context = Context::new()?;
    let module = kernels(&context)?.0;
    let words = |name| {
        let (address, size) = variable(module, name);
        let offsets = (0..size as u64).step_by(4);
        offsets
            .map(|offset| read_u32(address + offset))
            .collect::<Vec<_>>()
    };
    assert_eq!(words(c"counter"), [7]);
    assert_eq!(words(c"table"), [10, 20, 0, 0]);
    assert_eq!(words(c"zeroed"), [0; 64]);
    let (counter, _) = variable(module, c"counter");
    assert_eq!(
        words(c"counter_address"),
        [counter as u32, (counter >> 32) as u32]
    );
    gives!(cuMemFree_v2(counter), CUDA_ERROR_INVALID_VALUE);
    Ok(())
}

#[test]
fn the_host_and_kernels_share_the_variables_of_one_module() -> Result {
    let context = Context::new()?;
    let (module, twin) = (kernels(&context)?, kernels(&context)?);
    ok!(cuMemsetD32_v2(variable(module.0, c"table").0 + 4, 100, 1));
    module.function("count")?.launch(Shape::linear(1, 3), &[])?;
    assert_eq!(read_u32(variable(module.0, c"counter").0), 307);
    assert_eq!(read_u32(variable(twin.0, c"counter").0), 7);
    Ok(())
}

#[test]
fn a_variable_has_its_alignment() -> Result {
    let context = Context::new()?;
    let module = context.load(format!("{HEADER}.visible .global .align 4096 .b8 page[3];"))?;
    let (address, size) = variable(module.0, c"page");
    assert_eq!((address % 4096, size), (0, 3));
    Ok(())
}

#[test]
fn unknown_names_are_not_found() -> Result {
    let context = Context::new()?;
    let module = kernels(&context)?.0;
    let (function, nothing) = (&mut null_mut(), c"nothing".as_ptr());
    gives!(
        cuModuleGetFunction(function, module, nothing),
        CUDA_ERROR_NOT_FOUND
    );
    gives!(
        cuModuleGetFunction(function, module, null()),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuModuleGetGlobal_v2(&mut 0, &mut 0, module, nothing),
        CUDA_ERROR_NOT_FOUND
    );
    gives!(
        cuModuleGetFunction(function, null_mut(), nothing),
        CUDA_ERROR_INVALID_HANDLE
    );
    Ok(())
}

#[test]
fn a_module_loads_from_a_file() -> Result {
    let _context = Context::new()?;
    let path = CString::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/driver/kernels.ptx"
    ))
    .unwrap();
    let module = get!(|module| cuModuleLoad(module, path.as_ptr()));
    assert_eq!(get!(|count| cuModuleGetFunctionCount(count, module)), 5);
    gives!(
        cuModuleLoad(&mut null_mut(), c"/no/such.ptx".as_ptr()),
        CUDA_ERROR_FILE_NOT_FOUND
    );
    gives!(
        cuModuleLoadData(&mut null_mut(), null()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_module_loads_from_a_fat_binary() -> Result {
    let context = Context::new()?;
    let module = context.load(fat_binary(1, KERNELS.as_bytes()))?;
    module.function("count")?.launch(Shape::linear(1, 1), &[])?;
    assert_eq!(read_u32(variable(module.0, c"counter").0), 27);

    let image = fat_binary(1, KERNELS.as_bytes());
    let module = get!(|module| cuModuleLoadFatBinary(module, image.as_ptr().cast()));
    ok!(cuModuleGetFunction(
        &mut null_mut(),
        module,
        c"count".as_ptr()
    ));
    gives!(
        cuModuleLoadFatBinary(&mut null_mut(), null()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn the_error_log_is_cut_to_its_buffer_and_its_length_is_returned() -> Result {
    let _context = Context::new()?;
    let ptx = format!("{HEADER}{MALFORMED}\0");
    let mut log = [1 as c_char; 32];
    let mut keys = [CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER];
    let mut values = [16 as *mut c_void, log.as_mut_ptr().cast()];
    gives!(
        cuModuleLoadDataEx(
            &mut null_mut(),
            ptx.as_ptr().cast(),
            2,
            keys.as_mut_ptr(),
            values.as_mut_ptr()
        ),
        CUDA_ERROR_INVALID_PTX
    );
    assert!((1..=16).contains(&(values[0] as usize)));
    assert!((1..16).contains(&text(log.as_ptr()).len()));
    assert_eq!(log[16..], [1; 16]);
    Ok(())
}

#[test]
fn loading_is_lazy_by_default() {
    isolated(&[], || {
        let context = Context::new()?;
        assert_eq!(
            get!(|mode| cuModuleGetLoadingMode(mode)),
            CU_MODULE_LAZY_LOADING
        );
        let module = kernels(&context)?;
        module.function("store")?;
        let mut states = loading_states(module.0);
        states.retain(|&state| state == CU_FUNCTION_LOADING_STATE_LOADED);
        assert_eq!(states.len(), 1);

        let mut functions = [null_mut(); 5];
        ok!(cuModuleEnumerateFunctions(
            functions.as_mut_ptr(),
            5,
            module.0
        ));
        functions
            .into_iter()
            .for_each(|function| ok!(cuFuncLoad(function)));
        assert_eq!(
            loading_states(module.0),
            [CU_FUNCTION_LOADING_STATE_LOADED; 5]
        );
        Ok(())
    });
}

#[test]
fn eager_loading_loads_every_function() {
    isolated(&[("CUDA_MODULE_LOADING", &"EAGER")], || {
        let context = Context::new()?;
        assert_eq!(
            get!(|mode| cuModuleGetLoadingMode(mode)),
            CU_MODULE_EAGER_LOADING
        );
        assert_eq!(
            loading_states(kernels(&context)?.0),
            [CU_FUNCTION_LOADING_STATE_LOADED; 5]
        );
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn malformed_ptx_is_located_in_the_log_and_on_stderr() {
        let is_located = |message: &str| message.contains(":6:") && message.contains("%r2 %r3");
        let stderr = isolated(&[], || {
            let context = Context::new()?;
            let error = context.load(format!("{HEADER}{MALFORMED}")).err().unwrap();
            assert_eq!(error.code, CUDA_ERROR_INVALID_PTX);
            assert!(is_located(&error.log), "{error}");
            Ok(())
        });
        assert!(is_located(&stderr), "{stderr}");
    }

    #[test]
    fn a_fat_binary_without_ptx_says_what_to_rebuild_with() {
        let stderr = isolated(&[], || {
            let context = Context::new()?;
            let error = context.load(fat_binary(2, b"\x7fELF")).err().unwrap();
            assert_eq!(error.code, CUDA_ERROR_NO_BINARY_FOR_GPU);
            Ok(())
        });
        assert!(stderr.contains("compute_"), "{stderr}");
    }

    fn only_the_unsupported_kernel_fails() -> Result {
        let context = Context::new()?;
        let module = context.load(HALF_SUPPORTED.trim_end_matches('\0'))?;
        assert_eq!(
            module.function("tensor").err().unwrap().code,
            CUDA_ERROR_NOT_SUPPORTED
        );
        module.function("plain")?.launch(Shape::linear(1, 1), &[])?;
        context.synchronize()
    }

    #[test]
    fn an_unsupported_kernel_is_explained_and_its_sibling_runs() {
        let stderr = isolated(&[], only_the_unsupported_kernel_fails);
        assert!(
            stderr.contains("wgmma") && stderr.contains(":7:"),
            "{stderr}"
        );
    }

    /// Loads a module of over 256 KiB, in which only `malformed` is, without asking for a log.
    fn load_large_and_malformed(module: &mut CUmodule) -> (String, CUresult) {
        let padding = "x".repeat(256 << 10);
        let text =
            format!("{HEADER}.entry fine() {{}}\n.entry malformed() {{ ret ret; }} //{padding}");
        let image = CString::new(&*text).unwrap();
        (text, code!(cuModuleLoadData(module, image.as_ptr().cast())))
    }

    #[test]
    fn a_large_modules_bodies_are_read_when_used_or_when_a_log_is_wanted() {
        let stderr = isolated(&[], || {
            let (context, mut module) = (Context::new()?, null_mut());
            let (text, code) = load_large_and_malformed(&mut module);
            code.check()?;
            let fine = get!(|function| cuModuleGetFunction(function, module, c"fine".as_ptr()));
            launch_one(fine).check()?;
            let malformed = c"malformed".as_ptr();
            gives!(
                cuModuleGetFunction(&mut null_mut(), module, malformed),
                CUDA_ERROR_INVALID_PTX
            );
            assert!(context.load(text).err().unwrap().log.contains(":5:"));
            Ok(())
        });
        assert!(stderr.contains("ret ret;"), "{stderr}");
    }

    #[test]
    fn an_eager_load_reads_all_of_a_large_module() {
        isolated(&[("CUDA_MODULE_LOADING", &"EAGER")], || {
            let _context = Context::new()?;
            let (_, code) = load_large_and_malformed(&mut null_mut());
            assert_eq!(code, CUDA_ERROR_INVALID_PTX);
            Ok(())
        });
    }

    #[test]
    fn an_unsupported_kernel_does_not_fail_an_eager_load() {
        isolated(
            &[("CUDA_MODULE_LOADING", &"EAGER")],
            only_the_unsupported_kernel_fails,
        );
    }

    #[test]
    fn unloading_waits_for_the_kernels_and_makes_their_handles_stale() -> Result {
        let context = Context::new()?;
        let (module, buffer) = (kernels(&context)?, context.upload(&[0_u32])?);
        let store = module.function("store")?;
        delay(null_mut());
        store.launch(Shape::linear(1, 1), &[&6_u32, &buffer])?;
        ok!(cuModuleUnload(module.0));
        assert_eq!(buffer.download::<u32>()?, [6]);
        gives!(cuFuncLoad(store.0), CUDA_ERROR_INVALID_HANDLE);
        gives!(cuModuleUnload(module.0), CUDA_ERROR_INVALID_HANDLE);
        Ok(())
    }
}
