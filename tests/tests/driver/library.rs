//! Libraries and their kernels.

use crate::support::*;

fn kernel(library: CUlibrary, name: &CStr) -> CUkernel {
    get!(|kernel| cuLibraryGetKernel(kernel, library, name.as_ptr()))
}

fn counter(library: CUlibrary) -> u32 {
    read_u32(get!(|address| cuLibraryGetGlobal(
        address,
        null_mut(),
        library,
        c"counter".as_ptr()
    )))
}

#[test]
fn a_library_and_its_kernels_need_no_context() {
    let library = load_library(KERNELS);
    let store = kernel(library, c"store");
    assert_eq!(text(get!(|name| cuKernelGetName(name, store))), "store");
    assert_eq!(get!(|owner| cuKernelGetLibrary(owner, store)), library);
    assert_eq!(
        get!(|offset| cuKernelGetParamInfo(store, 1, offset, &mut 0)),
        8
    );
    let threads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    assert_eq!(
        get!(|value| cuKernelGetAttribute(value, threads, store, 0)),
        1024
    );

    let mut all = [null_mut(); 5];
    assert_eq!(get!(|count| cuLibraryGetKernelCount(count, library)), 5);
    ok!(cuLibraryEnumerateKernels(all.as_mut_ptr(), 5, library));
    assert!(all.contains(&store));

    gives!(
        cuLibraryGetKernel(&mut null_mut(), library, c"x".as_ptr()),
        CUDA_ERROR_NOT_FOUND
    );
    gives!(
        cuKernelGetFunction(&mut null_mut(), store),
        CUDA_ERROR_INVALID_CONTEXT
    );
    ok!(cuLibraryUnload(library));
}

#[test]
fn a_kernel_runs_with_the_variables_of_the_current_context() -> Result {
    let library = load_library(KERNELS);
    let count = kernel(library, c"count");
    let _first = Context::new()?;
    ok!(launch_one(count.cast()));
    let second = Context::new()?;
    assert_eq!(counter(library), 7);
    ok!(launch_one(count.cast()));
    ok!(launch_one(get!(|function| cuKernelGetFunction(
        function, count
    ))));
    assert_eq!(counter(library), 47);
    drop(second);
    assert_eq!(counter(library), 27);
    Ok(())
}

#[test]
fn a_librarys_module_has_its_functions_and_is_not_the_programs_to_unload() -> Result {
    let _context = Context::new()?;
    let library = load_library(KERNELS);
    let module = get!(|module| cuLibraryGetModule(module, library));
    assert_eq!(
        get!(|function| cuModuleGetFunction(function, module, c"add".as_ptr())),
        get!(|function| cuKernelGetFunction(function, kernel(library, c"add")))
    );
    gives!(cuModuleUnload(module), CUDA_ERROR_NOT_PERMITTED);
    Ok(())
}

#[test]
fn a_functions_attribute_overrides_its_kernels() -> Result {
    let _context = Context::new()?;
    let share = kernel(load_library(KERNELS), c"share");
    let function = get!(|function| cuKernelGetFunction(function, share));
    let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    ok!(cuKernelSetAttribute(limit, 100, share, 0));
    assert_eq!(
        get!(|value| cuFuncGetAttribute(value, limit, function)),
        100
    );
    ok!(cuFuncSetAttribute(function, limit, 200));
    ok!(cuKernelSetAttribute(limit, 300, share, 0));
    assert_eq!(
        get!(|value| cuFuncGetAttribute(value, limit, function)),
        200
    );
    assert_eq!(
        get!(|value| cuKernelGetAttribute(value, limit, share, 0)),
        300
    );
    Ok(())
}

#[test]
fn a_managed_variable_exists_before_any_context_and_serves_them_all() -> Result {
    let library = load_library(&format!(
        "{HEADER}.visible .global .attribute(.managed) .align 4 .u32 total = 5;
        .visible .entry bump() {{ red.global.add.u32 [total], 1; ret; }}\0"
    ));
    let total =
        get!(|address| cuLibraryGetManaged(address, null_mut(), library, c"total".as_ptr()));
    for expected in [6, 7] {
        let context = Context::new()?;
        ok!(launch_one(kernel(library, c"bump").cast()));
        context.synchronize()?;
        assert_eq!(code!((total as *const u32).read()), expected);
    }
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn unloading_makes_the_kernels_and_their_functions_stale() -> Result {
        let _context = Context::new()?;
        let library = load_library(KERNELS);
        let count = kernel(library, c"count");
        let function = get!(|function| cuKernelGetFunction(function, count));
        ok!(cuLibraryUnload(library));
        gives!(launch_one(count.cast()), CUDA_ERROR_INVALID_HANDLE);
        gives!(launch_one(function), CUDA_ERROR_INVALID_HANDLE);
        gives!(cuLibraryUnload(library), CUDA_ERROR_INVALID_HANDLE);
        Ok(())
    }

    #[test]
    fn an_unsupported_kernel_can_be_looked_up_and_fails_at_its_launch() -> Result {
        let context = Context::new()?;
        let library = load_library(HALF_SUPPORTED);
        let module = get!(|module| cuLibraryGetModule(module, library));
        let tensor = get!(|function| cuModuleGetFunction(function, module, c"tensor".as_ptr()));
        gives!(launch_one(tensor), CUDA_ERROR_NOT_SUPPORTED);
        ok!(launch_one(kernel(library, c"plain").cast()));
        context.synchronize()
    }
}
