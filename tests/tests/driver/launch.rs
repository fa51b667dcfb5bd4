//! Launches: the ways to pass arguments, and the shapes that are refused.

use crate::support::*;

const POINTER: *mut c_void = CU_LAUNCH_PARAM_BUFFER_POINTER;
const SIZE: *mut c_void = CU_LAUNCH_PARAM_BUFFER_SIZE;
const END: *mut c_void = CU_LAUNCH_PARAM_END;

fn address<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

/// Launches one thread. An empty array stands for a null one.
fn launch_with(function: &Function, parameters: &[*mut c_void], extra: &[*mut c_void]) -> CUresult {
    let [parameters, extra] = [parameters, extra].map(|array| {
        array
            .first()
            .map_or(null_mut(), |_| array.as_ptr().cast_mut())
    });
    code!(cuLaunchKernel(
        function.0,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        null_mut(),
        parameters,
        extra
    ))
}

fn refusal(function: &Function, shape: Shape, arguments: &[&dyn Argument]) -> CUresult {
    function.launch(shape, arguments).unwrap_err().code
}

#[test]
fn vectors_are_added() -> Result {
    let context = Context::new()?;
    let a: Vec<f32> = (0..1000).map(|i| i as f32).collect();
    let b: Vec<f32> = a.iter().map(|x| x.sqrt()).collect();
    let expected: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a + b).collect();
    let (a, b, sum) = (
        context.upload(&a)?,
        context.upload(&b)?,
        context.upload(&[0_f32; 1000])?,
    );
    let add = kernels(&context)?.function("add")?;
    add.launch(Shape::linear(4, 256), &[&a, &b, &sum, &1000_u32])?;
    assert_eq!(sum.download::<f32>()?, expected);
    Ok(())
}

#[test]
fn arguments_come_packed_in_extra_with_the_keys_in_any_order() -> Result {
    let context = Context::new()?;
    let (store, buffer) = (
        kernels(&context)?.function("store")?,
        context.upload(&[0_u32])?,
    );
    let size = address(&16_usize);
    let [first, second] = [11, 12].map(|value| [value, buffer.address]);
    ok!(launch_with(
        &store,
        &[],
        &[POINTER, address(&first), SIZE, size, END]
    ));
    assert_eq!(buffer.download::<u32>()?, [11]);
    ok!(launch_with(
        &store,
        &[],
        &[SIZE, size, POINTER, address(&second), END]
    ));
    assert_eq!(buffer.download::<u32>()?, [12]);
    Ok(())
}

#[test]
fn a_kernel_without_parameters_accepts_an_empty_buffer() -> Result {
    let context = Context::new()?;
    let count = kernels(&context)?.function("count")?;
    ok!(launch_with(
        &count,
        &[],
        &[POINTER, address(&0_u8), SIZE, address(&0_usize), END]
    ));
    context.synchronize()
}

#[test]
fn arguments_are_copied_before_the_launch_returns() -> Result {
    let context = Context::new()?;
    let (store, buffer) = (
        kernels(&context)?.function("store")?,
        context.upload(&[0_u32])?,
    );
    let mut value = 1_u32;
    delay(null_mut());
    ok!(launch_with(
        &store,
        &[address(&value), address(&buffer.address)],
        &[]
    ));
    code!((&raw mut value).write_volatile(2));
    assert_eq!(buffer.download::<u32>()?, [1]);
    Ok(())
}

#[test]
fn missing_or_doubled_arguments_are_refused() -> Result {
    let context = Context::new()?;
    let store = kernels(&context)?.function("store")?;
    let packed = address(&[0_u64; 2]);
    let extra = [POINTER, packed, SIZE, address(&16_usize), END];
    gives!(launch_with(&store, &[], &[]), CUDA_ERROR_INVALID_VALUE);
    gives!(
        launch_with(&store, &[packed, packed], &extra),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        launch_with(&store, &[], &[address(&0), packed, END]),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(launch_one(null_mut()), CUDA_ERROR_INVALID_HANDLE);
    Ok(())
}

#[test]
fn impossible_shapes_are_refused_and_leave_the_context_usable() -> Result {
    let context = Context::new()?;
    let count = kernels(&context)?.function("count")?;
    for (grid, block) in [
        ([0, 1, 1], [1, 1, 1]),
        ([1, 1, 1], [1, 0, 1]),
        ([1 << 31, 1, 1], [1, 1, 1]),
        ([1, 65536, 1], [1, 1, 1]),
        ([1, 1, 1], [1025, 1, 1]),
        ([1, 1, 1], [1, 1, 65]),
        ([1, 1, 1], [32, 32, 2]),
        ([1, 1, 1], [u32::MAX; 3]),
    ] {
        let shape = Shape {
            grid,
            block,
            shared_bytes: 0,
        };
        assert_eq!(
            refusal(&count, shape, &[]),
            CUDA_ERROR_INVALID_VALUE,
            "{shape:?}"
        );
    }
    count.launch(Shape::linear(1, 1024), &[])?;
    context.synchronize()
}

#[test]
fn a_kernels_own_bounds_on_the_block_hold() -> Result {
    let context = Context::new()?;
    let module = kernels(&context)?;
    let (share, exact) = (module.function("share")?, module.function("exact")?);
    assert_eq!(
        refusal(&share, Shape::linear(1, 129), &[&0_u64, &0_u32]),
        CUDA_ERROR_INVALID_VALUE
    );
    assert_eq!(
        refusal(&exact, Shape::linear(1, 32), &[]),
        CUDA_ERROR_INVALID_VALUE
    );
    exact.launch(
        Shape {
            block: [8, 4, 1],
            ..Shape::linear(1, 1)
        },
        &[],
    )?;
    context.synchronize()
}

#[test]
fn static_and_dynamic_shared_memory_count_together() -> Result {
    let context = Context::new()?;
    let (share, buffer) = (
        kernels(&context)?.function("share")?,
        context.upload(&[0_u32])?,
    );
    let spare = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) as u32 - 1024;
    let with = |shared_bytes| Shape {
        shared_bytes,
        ..Shape::linear(1, 1)
    };
    share.launch(with(spare), &[&buffer, &(spare - 4)])?;
    assert_eq!(buffer.download::<u32>()?, [3]);
    assert_eq!(
        refusal(&share, with(spare + 1), &[&buffer, &0_u32]),
        CUDA_ERROR_INVALID_VALUE
    );

    ok!(cuFuncSetAttribute(
        share.0,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        64
    ));
    assert_eq!(
        refusal(&share, with(65), &[&buffer, &0_u32]),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn the_stack_limit_makes_room_for_deep_recursion() -> Result {
    let context = Context::new()?;
    let module = context.load(include_str!("recursion.ptx"))?;
    let buffer = context.upload(&[0_u32])?;
    ok!(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 15 * 1024));
    module
        .function("deep")?
        .launch(Shape::linear(1, 1), &[&buffer, &100_u32])?;
    assert_eq!(buffer.download::<u32>()?, [5050]);
    Ok(())
}

#[test]
fn a_function_runs_only_in_its_own_context() -> Result {
    let first = Context::new()?;
    let count = kernels(&first)?.function("count")?;
    let _second = Context::new()?;
    gives!(launch_one(count.0), CUDA_ERROR_INVALID_HANDLE);
    Ok(())
}

#[test]
fn a_configuration_launches_as_the_arguments_do() -> Result {
    let context = Context::new()?;
    let (store, buffer) = (
        kernels(&context)?.function("store")?,
        context.upload(&[0_u32])?,
    );
    let config = CUlaunchConfig {
        gridDimX: 1,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: 1,
        blockDimY: 1,
        blockDimZ: 1,
        attrs: &mut CUlaunchAttribute::default(),
        numAttrs: 1,
        ..Default::default()
    };
    let mut parameters = [address(&21_u32), address(&buffer.address)];
    ok!(cuLaunchKernelEx(
        &config,
        store.0,
        parameters.as_mut_ptr(),
        null_mut()
    ));
    assert_eq!(buffer.download::<u32>()?, [21]);
    gives!(
        cuLaunchKernelEx(null(), store.0, null_mut(), null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_blocking_launch_waits_for_its_kernel() {
    isolated(&[("CUDA_LAUNCH_BLOCKING", &"1")], || {
        let context = Context::new()?;
        let count = kernels(&context)?.function("count")?;
        delay(null_mut());
        ok!(launch_one(count.0));
        ok!(cuStreamQuery(null_mut()));
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn a_short_buffer_or_a_null_argument_is_never_read() -> Result {
        let context = Context::new()?;
        let store = kernels(&context)?.function("store")?;
        let packed = address(&[0_u64; 2]);
        let short = [POINTER, packed, SIZE, address(&15_usize), END];
        gives!(launch_with(&store, &[], &short), CUDA_ERROR_INVALID_VALUE);
        gives!(
            launch_with(&store, &[packed, null_mut()], &[]),
            CUDA_ERROR_INVALID_VALUE
        );
        Ok(())
    }

    #[test]
    fn a_grid_that_amd_cannot_count_is_refused() -> Result {
        let context = Context::new()?;
        let count = kernels(&context)?.function("count")?;
        assert_eq!(
            refusal(&count, Shape::linear(1 << 22, 1024), &[]),
            CUDA_ERROR_NOT_SUPPORTED
        );
        Ok(())
    }

    #[test]
    fn each_launch_is_logged_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("launches");
        std::fs::write(&log, "earlier\n").unwrap();
        isolated(&[("ZLUDA_LAUNCH_LOG", &log)], || {
            let _context = Context::new()?;
            let address = allocate(4);
            ok!(store(address, 1));
            ok!(cuStreamWriteValue32_v2(null_mut(), address, 2, 0));
            ok!(store(address, 3));
            Ok(())
        });
        let expected = "earlier\n# zluda launch log, version 1\nstore\nstore\n";
        assert_eq!(std::fs::read_to_string(log).unwrap(), expected);
    }
}
