//! The log's lines. Their names are those in `cuda.h`.

use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::{dangling, dangling_mut, null_mut};
use std::thread;

use serde_json::{Value, json};
use zluda_tests::api::*;
use zluda_tests::{Check, Context, Shape, os, output};

use crate::support::{PTX, traced, tracer};

#[test]
fn the_tracer_exports_the_table_and_nothing_else() {
    let exported = HashSet::<_>::from_iter(os::exported_names(&tracer()));
    let table = ENTRY_POINTS.iter().map(|entry| entry.symbol.to_owned());
    assert_eq!(exported, table.collect());
}

#[test]
fn a_call_has_its_arguments_result_thread_and_duration() {
    let dump = traced(|| {
        let context = Context::new()?;
        assert_eq!(context.upload(&[5_u32; 6])?.download::<u32>()?, [5; 6]);
        Ok(())
    });
    let (header, call) = (&dump.lines()[0], dump.call("cuMemAlloc_v2"));
    assert_eq!(
        [&header["format"], &header["format_version"]],
        [&json!("zluda_dump"), &json!(1)]
    );
    assert_eq!(call["args"], json!({"bytesize": 24}));
    assert_eq!(call["result"], "CUDA_SUCCESS");
    assert!(
        call["thread"].is_u64() && call["duration"].as_u64() > Some(0),
        "{call}"
    );
    let copy = dump.call("cuMemcpyDtoH_v2");
    assert_eq!(copy["args"]["srcDevice"], call["out"]["dptr"]);
    assert!(copy["time"].as_u64() > call["time"].as_u64());
    assert!(
        dump.logs()[0].ends_with("}\n"),
        "the spaces are cut off at exit"
    );
}

#[test]
fn values_are_shown_by_their_types() {
    let dump = traced(|| {
        let _context = Context::new()?;
        let description = CUDA_ARRAY_DESCRIPTOR {
            Width: 8,
            Height: 2,
            Format: CU_AD_FORMAT_FLOAT,
            NumChannels: 1,
        };
        let (mut name, unknown) = ([0; 9], CUdevice_attribute(99_999));
        // SAFETY: The pointers are to locals, or null.
        unsafe {
            output(|array| cuArrayCreate_v2(array, &description))?;
            cuDeviceGetName(name.as_mut_ptr(), 9, 0).check()?;
            cuGetErrorName(CUDA_ERROR_NOT_READY, &mut dangling()).check()?;
            assert_ne!(cuDeviceGetAttribute(null_mut(), unknown, -2), CUDA_SUCCESS);
        }
        Ok(())
    });
    assert_eq!(
        dump.call("cuArrayCreate_v2")["args"]["pAllocateArray"],
        json!({"Width": 8, "Height": 2, "Format": "CU_AD_FORMAT_FLOAT", "NumChannels": 1})
    );
    assert_eq!(
        dump.call("cuDeviceGetName")["out"],
        json!({"name": "Software"})
    );
    assert_eq!(
        dump.call("cuGetErrorName")["out"],
        json!({"pStr": "CUDA_ERROR_NOT_READY"})
    );
    let failed = dump.call("cuDeviceGetAttribute");
    assert_eq!(
        failed["args"],
        json!({"pi": null, "attrib": 99_999, "dev": -2})
    );
    assert_eq!(failed["out"], Value::Null);
}

#[test]
fn an_array_is_read_as_far_as_its_count() {
    let dump = traced(|| {
        let _context = Context::new()?;
        // SAFETY: Each array is as long as its count.
        unsafe {
            let graph = output(|graph| cuGraphCreate(graph, 0))?;
            cuGraphGetNodes(graph, dangling_mut(), &mut 0).check()?;
            let add = |after: &[CUgraphNode]| {
                output(|node| cuGraphAddEmptyNode(node, graph, after.as_ptr(), after.len()))
            };
            let roots: Vec<_> = (0..65).map(|_| add(&[])).collect::<Result<_, _>>()?;
            add(&roots[..2]).and(add(&roots)).map(drop)
        }
    });
    let calls = dump.calls("cuGraphAddEmptyNode");
    let node = |index: usize| &calls[index]["out"]["phGraphNode"];
    let after = |index: usize| &calls[index]["args"]["dependencies"];
    assert_eq!(after(0), &json!([]));
    assert_eq!(after(65), &json!([node(0), node(1)]));
    assert_eq!([&after(66)[63], &after(66)[64]], [node(63), &json!("...")]);
}

#[test]
fn a_launch_has_its_kernel_and_the_kernels_arguments() {
    let dump = traced(|| {
        let context = Context::new()?;
        let (module, word) = (context.load(PTX)?, context.upload(&[0_u32])?);
        let kernel = module.function("store")?;
        kernel.launch(
            Shape::linear(1, 2),
            &[&word, &0xbeef_u32, &Vec::from_iter(1..=12_u8)],
        )?;
        assert_eq!(word.download::<u32>()?, [0xbeef]);

        let (mut buffer, mut size) = ([word.address, 7, 0], 24_usize);
        let mut extra = [
            CU_LAUNCH_PARAM_BUFFER_POINTER,
            buffer.as_mut_ptr().cast(),
            CU_LAUNCH_PARAM_BUFFER_SIZE,
            (&raw mut size).cast(),
            CU_LAUNCH_PARAM_END,
        ];
        let (none, extra) = (null_mut(), extra.as_mut_ptr());
        // SAFETY: The buffer holds the kernel's arguments.
        unsafe { cuLaunchKernel(kernel.0, 1, 1, 1, 1, 1, 1, 0, none, null_mut(), extra) }.check()
    });
    let [separate, packed] = dump.calls("cuLaunchKernel").try_into().unwrap();
    let address = &dump.call("cuMemAlloc_v2")["out"]["dptr"];
    assert_eq!(separate["kernel"], "store");
    assert_eq!(separate["args"]["blockDimX"], 2);
    assert_eq!(
        separate["args"]["kernelParams"],
        json!([address, "0xbeef", "0102030405060708090a0b0c"])
    );
    assert_eq!(
        &packed["args"]["extra"].as_str().unwrap()[16..],
        format!("07{:030}", 0)
    );
}

#[test]
fn a_launchs_configuration_has_its_attributes() {
    let dump = traced(|| {
        let mut attribute = CUlaunchAttribute {
            id: CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
            ..Default::default()
        };
        attribute.value.cooperative = 1;
        let configuration = CUlaunchConfig {
            attrs: &mut attribute,
            numAttrs: 1,
            ..Default::default()
        };
        // SAFETY: The configuration has its attribute.
        let result =
            unsafe { cuLaunchKernelEx(&configuration, null_mut(), null_mut(), null_mut()) };
        assert_eq!(result, CUDA_ERROR_NOT_INITIALIZED);
        Ok(())
    });
    assert_eq!(
        dump.call("cuLaunchKernelEx")["args"]["config"]["attrs"],
        json!([{"id": "CU_LAUNCH_ATTRIBUTE_COOPERATIVE", "value": "01"}])
    );
}

#[test]
fn kernels_are_known_however_they_are_found() {
    let dump = traced(|| {
        let _context = Context::new()?;
        let (ptx, none) = ([PTX.as_bytes(), &[0]].concat(), null_mut());
        // SAFETY: The image ends in NUL, and the array has room for so many kernels.
        unsafe {
            let image = ptx.as_ptr().cast();
            let library = output(|it| {
                cuLibraryLoadData(it, image, null_mut(), none, 0, null_mut(), none, 0)
            })?;
            let mut kernels = [dangling_mut(); 3];
            cuLibraryEnumerateKernels(kernels.as_mut_ptr(), 3, library).check()?;
            let function = output(|function| cuKernelGetFunction(function, kernels[0]))?;
            cuFuncLoad(function).check()
        }
    });
    assert_eq!(dump.call("cuKernelGetFunction")["kernel"], "store");
    assert_eq!(dump.call("cuFuncLoad")["kernel"], "store");
}

#[test]
fn a_function_that_is_looked_up_is_traced() {
    let dump = traced(|| {
        for entry in ENTRY_POINTS {
            let flags = match entry.default_stream {
                DefaultStream::Legacy => 1,
                DefaultStream::PerThread => 2,
            };
            let (name, mut found) = (format!("{}\0", entry.name), null_mut::<c_void>());
            // SAFETY: The name ends in NUL, and the pointer is to a local.
            unsafe { cuGetProcAddress(name.as_ptr().cast(), &mut found, entry.version, flags) }
                .check()?;
            assert_eq!(found, address_of(entry.symbol), "{}", entry.symbol);
        }
        let mut found = dangling_mut();
        // SAFETY: As above.
        unsafe { cuGetProcAddress(c"cuAbsent".as_ptr(), &mut found, 12000, 0) }.check()?;
        assert!(found.is_null());
        Ok(())
    });
    assert_eq!(dump.calls("cuGetProcAddress").len(), ENTRY_POINTS.len() + 1);
}

#[test]
fn a_failure_comes_with_the_drivers_reason() {
    let dump = traced(|| {
        let context = Context::new()?;
        let error = context.load(PTX)?.function("needs_hopper").err().unwrap();
        assert_eq!(error.code, CUDA_ERROR_NOT_SUPPORTED);
        Ok(())
    });
    let lines = dump.lines();
    let at = lines
        .iter()
        .position(|line| line["message"].is_string())
        .unwrap();
    let [begun, message, ended] = [&lines[at - 1], &lines[at], &lines[at + 1]];
    assert!(
        message["message"]
            .as_str()
            .unwrap()
            .contains("`wgmma.fence.sync.aligned` is not supported")
    );
    assert_eq!(
        [&begun["id"], &begun["result"]],
        [&ended["id"], &Value::Null]
    );
    assert_eq!(ended["result"], "CUDA_ERROR_NOT_SUPPORTED");
}

#[test]
fn no_call_of_many_threads_is_lost() {
    const THREADS: usize = 4;
    const CALLS: usize = 5000;
    let dump = traced(|| {
        // SAFETY: The pointer is to a local.
        let work =
            || (0..CALLS).for_each(|_| unsafe { cuDriverGetVersion(&mut 0) }.check().unwrap());
        thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(work)));
        Ok(())
    });
    let calls = dump.calls("cuDriverGetVersion");
    let distinct =
        |member| HashSet::<_>::from_iter(calls.iter().map(|it| it[member].as_u64())).len();
    assert_eq!(
        [calls.len(), distinct("id"), distinct("thread")],
        [THREADS * CALLS, THREADS * CALLS, THREADS]
    );
}
