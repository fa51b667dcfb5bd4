//! A function's attributes, parameters and occupancy.

use crate::support::*;

fn function_attribute(function: &Function, attribute: CUfunction_attribute) -> i32 {
    get!(|value| cuFuncGetAttribute(value, attribute, function.0))
}

fn resident_blocks(function: &Function, threads: i32, shared: usize) -> i32 {
    get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function.0, threads, shared))
}

#[test]
fn attributes_follow_the_ptx() -> Result {
    let context = Context::new()?;
    let share = kernels(&context)?.function("share")?;
    for (attribute, expected) in [
        (CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 128),
        (CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1024),
        (CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 16),
        (CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0),
        (CU_FUNC_ATTRIBUTE_PTX_VERSION, 75),
        (CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1),
    ] {
        assert_eq!(
            function_attribute(&share, attribute),
            expected,
            "{attribute:?}"
        );
    }
    assert!(function_attribute(&share, CU_FUNC_ATTRIBUTE_NUM_REGS) > 0);
    gives!(
        cuFuncGetAttribute(&mut 0, CUfunction_attribute(99), share.0),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn only_possible_values_of_writable_attributes_can_be_set() -> Result {
    let context = Context::new()?;
    let share = kernels(&context)?.function("share")?.0;
    let spare = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - 1024;
    ok!(cuFuncSetAttribute(
        share,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        spare
    ));
    for (attribute, value) in [
        (CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, spare + 1),
        (CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101),
        (CU_FUNC_ATTRIBUTE_NUM_REGS, 8),
    ] {
        gives!(
            cuFuncSetAttribute(share, attribute, value),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    Ok(())
}

#[test]
fn a_function_knows_its_name_module_and_parameters() -> Result {
    let context = Context::new()?;
    let module = kernels(&context)?;
    let store = module.function("store")?.0;
    assert_eq!(text(get!(|name| cuFuncGetName(name, store))), "store");
    assert_eq!(get!(|owner| cuFuncGetModule(owner, store)), module.0);
    for (index, expected) in [(0, 4), (8, 8)].into_iter().enumerate() {
        let mut size = 0;
        let offset = get!(|offset| cuFuncGetParamInfo(store, index, offset, &mut size));
        assert_eq!((offset, size), expected);
    }
    gives!(
        cuFuncGetParamInfo(store, 2, &mut 0, &mut 0),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn occupancy_is_bound_by_threads_blocks_or_shared_memory() -> Result {
    let context = Context::new()?;
    let store = kernels(&context)?.function("store")?;
    let threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    let blocks = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    let shared = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    assert_eq!(resident_blocks(&store, 512, 0), threads / 512);
    assert_eq!(resident_blocks(&store, 1, 0), blocks);
    assert_eq!(resident_blocks(&store, 32, 40_000), shared / 40_000);
    assert_eq!(resident_blocks(&store, 32, 1 << 20), 0);

    let available = get!(|bytes| cuOccupancyAvailableDynamicSMemPerBlock(bytes, store.0, 8, 32));
    assert!(available > 0 && resident_blocks(&store, 32, available) == 8);
    Ok(())
}

#[test]
fn the_suggested_block_fills_the_device_within_its_limits() -> Result {
    extern "C" fn too_much_above_64(threads: i32) -> usize {
        if threads > 64 { 1 << 20 } else { 0 }
    }
    let context = Context::new()?;
    let share = kernels(&context)?.function("share")?;
    let multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    for (sizer, limit, expected) in [
        (None, 0, 128),
        (None, 32, 32),
        (Some(too_much_above_64 as _), 0, 64),
    ] {
        let mut grid = 0;
        let block = get!(|block| cuOccupancyMaxPotentialBlockSize(
            &mut grid, block, share.0, sizer, 0, limit
        ));
        assert_eq!(block, expected);
        assert_eq!(grid, resident_blocks(&share, block, 0) * multiprocessors);
    }
    Ok(())
}
