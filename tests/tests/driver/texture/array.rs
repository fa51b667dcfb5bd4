//! Creating, describing and copying arrays.

use super::*;

#[test]
fn an_array_keeps_its_description() -> Result {
    let _context = Context::new()?;
    let flat = CUDA_ARRAY_DESCRIPTOR {
        Width: 7,
        Height: 3,
        Format: CU_AD_FORMAT_HALF,
        NumChannels: 2,
    };
    let array = get!(|array| cuArrayCreate_v2(array, &flat));
    let found = get!(|found| cuArrayGetDescriptor_v2(found, array));
    assert_eq!(
        (found.Width, found.Height, found.Format, found.NumChannels),
        (7, 3, CU_AD_FORMAT_HALF, 2)
    );
    let found = get!(|found| cuArray3DGetDescriptor_v2(found, array));
    assert_eq!(
        (found.Width, found.Height, found.Depth, found.Flags),
        (7, 3, 0, 0)
    );

    // It is neither planar, nor sparse, nor mapped later.
    gives!(
        cuArrayGetPlane(&mut null_mut(), array, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuArrayGetSparseProperties(&mut Default::default(), array),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuArrayGetMemoryRequirements(&mut Default::default(), array, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuArrayDestroy(array));
    Ok(())
}

#[test]
fn impossible_shapes_are_refused() -> Result {
    let _context = Context::new()?;
    let (layered, cube) = (CUDA_ARRAY3D_LAYERED, CUDA_ARRAY3D_CUBEMAP);
    let too_wide = attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH) as usize + 1;
    for shape in [
        describe([0, 0, 0], FLOAT, 0),
        describe([4, 0, 4], FLOAT, 0),
        describe([4, 4, 0], FLOAT, layered),
        describe([4, 5, 6], FLOAT, cube),
        describe([4, 4, 12], FLOAT, cube),
        describe([4, 4, 7], FLOAT, cube | layered),
        describe([4, 4, 4], FLOAT, CUDA_ARRAY3D_TEXTURE_GATHER),
        describe([too_wide, 1, 0], FLOAT, 0),
        describe([4, 0, 0], FLOAT, 1 << 30),
        describe([4, 0, 0], (CU_AD_FORMAT_FLOAT, 3), 0),
        describe([4, 0, 0], (CUarray_format(0x7777), 1), 0),
    ] {
        gives!(
            cuArray3DCreate_v2(&mut null_mut(), &shape),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuMipmappedArrayCreate(&mut null_mut(), &shape, 1),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    gives!(
        cuArrayCreate_v2(&mut null_mut(), null()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_mipmap_halves_down_to_one_texel() -> Result {
    let _context = Context::new()?;
    for (flags, depths) in [(0, [5, 2, 1, 1]), (CUDA_ARRAY3D_LAYERED, [5; 4])] {
        let mipmap =
            get!(|mipmap| cuMipmappedArrayCreate(mipmap, &describe([9, 3, 5], FLOAT, flags), 99));
        for (level, (width, height)) in [(9, 3), (4, 1), (2, 1), (1, 1)].into_iter().enumerate() {
            let array = get!(|array| cuMipmappedArrayGetLevel(array, mipmap, level as u32));
            let found = get!(|found| cuArray3DGetDescriptor_v2(found, array));
            assert_eq!(
                [found.Width, found.Height, found.Depth],
                [width, height, depths[level]]
            );
        }
        gives!(
            cuMipmappedArrayGetLevel(&mut null_mut(), mipmap, 4),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuMipmappedArrayGetSparseProperties(&mut Default::default(), mipmap),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuMipmappedArrayGetMemoryRequirements(&mut Default::default(), mipmap, 0),
            CUDA_ERROR_INVALID_VALUE
        );
        ok!(cuMipmappedArrayDestroy(mipmap));
    }
    Ok(())
}

#[test]
fn linear_copies_reach_an_offset_in_bytes() -> Result {
    let context = Context::new()?;
    let [first, second] = [0_u32, 9].map(|filler| array([6, 0, 0], WORD, 0, &[filler; 6]));
    let (buffer, mut back) = (context.upload(&[3_u32, 0])?, [0_u32; 2]);
    ok!(cuMemcpyHtoA_v2(first, 4, [1_u32].as_ptr().cast(), 4));
    ok!(cuMemcpyHtoAAsync_v2(
        first,
        8,
        [2_u32].as_ptr().cast(),
        4,
        null_mut()
    ));
    ok!(cuMemcpyDtoA_v2(first, 12, buffer.address, 4));
    ok!(cuMemcpyAtoA_v2(second, 8, first, 4, 12));
    assert_eq!(contents::<u32>(second, 6), [9, 9, 1, 2, 3, 9]);

    ok!(cuMemcpyAtoD_v2(buffer.address, second, 8, 8));
    assert_eq!(buffer.download::<u32>()?, [1, 2]);
    ok!(cuMemcpyAtoH_v2(back.as_mut_ptr().cast(), second, 16, 4));
    ok!(cuMemcpyAtoHAsync_v2(
        back[1..].as_mut_ptr().cast(),
        second,
        20,
        4,
        null_mut()
    ));
    context.synchronize()?;
    assert_eq!(back, [3, 9]);

    let host = back.as_mut_ptr().cast::<c_void>();
    gives!(
        cuMemcpyHtoA_v2(first, 20, host, 8),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyHtoAAsync_v2(first, 24, host, 4, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyAtoH_v2(host, first, 20, 8),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyAtoHAsync_v2(host, first, usize::MAX, 8, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyDtoA_v2(first, 20, buffer.address, 8),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyAtoD_v2(buffer.address, first, 20, 8),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyAtoA_v2(first, 0, second, 4, 24),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_box_is_copied_within_the_bounds_of_each_axis() -> Result {
    let _context = Context::new()?;
    let from = array([3, 3, 2], WORD, 0, &Vec::from_iter(0..18_u32));
    let to = array([4, 2, 0], WORD, 0, &[99_u32; 8]);
    let copy = CUDA_MEMCPY3D {
        srcXInBytes: 4,
        srcY: 1,
        srcZ: 1,
        srcArray: from,
        dstXInBytes: 8,
        WidthInBytes: 8,
        Height: 2,
        ..whole(to, 32)
    };
    ok!(cuMemcpy3DAsync_v2(&copy, null_mut()));
    gives!(
        cuMemcpy3DAsync_v2(null(), null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    assert_eq!(contents::<u32>(to, 8), [99, 99, 13, 14, 99, 99, 16, 17]);

    let mut column = [0_u32; 2];
    ok!(cuMemcpy2D_v2(&CUDA_MEMCPY2D {
        srcMemoryType: CU_MEMORYTYPE_ARRAY,
        srcArray: to,
        srcXInBytes: 12,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: column.as_mut_ptr().cast(),
        dstPitch: 4,
        WidthInBytes: 4,
        Height: 2,
        ..Default::default()
    }));
    assert_eq!(column, [14, 17]);

    // Each of these would stay inside the array's memory, and run into the next row or slice.
    gives!(
        cuMemcpy3D_v2(&CUDA_MEMCPY3D {
            srcXInBytes: 8,
            srcZ: 0,
            ..copy
        }),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpy3D_v2(&CUDA_MEMCPY3D {
            srcY: 2,
            srcZ: 0,
            ..copy
        }),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_batch_counts_in_texels() -> Result {
    let context = Context::new()?;
    let from = array([3, 3, 0], WORD, 0, &Vec::from_iter(0..9_u32));
    let to = context.upload(&[99_u32; 6])?;
    let mut copy = CUDA_MEMCPY3D_BATCH_OP {
        extent: CUextent3D {
            width: 2,
            height: 2,
            depth: 1,
        },
        srcAccessOrder: CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
        ..Default::default()
    };
    copy.src.type_ = CU_MEMCPY_OPERAND_TYPE_ARRAY;
    copy.src.op.array.array = from;
    copy.src.op.array.offset = CUoffset3D { x: 1, y: 1, z: 0 };
    copy.dst.type_ = CU_MEMCPY_OPERAND_TYPE_POINTER;
    copy.dst.op.ptr.ptr = to.address;
    copy.dst.op.ptr.rowLength = 3;
    let stream = stream(CU_STREAM_DEFAULT);
    ok!(cuMemcpy3DBatchAsync_v2(1, &mut copy, 0, stream));
    assert_eq!(to.download::<u32>()?, [4, 5, 99, 7, 8, 99]);

    copy.extent.width = 3;
    gives!(
        cuMemcpy3DBatchAsync_v2(1, &mut copy, 0, stream),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn stale_handles_are_refused() -> Result {
        let context = Context::new()?;
        let shape = describe([4, 4, 0], FLOAT, 0);
        let mipmap = get!(|mipmap| cuMipmappedArrayCreate(mipmap, &shape, 2));
        let level = get!(|array| cuMipmappedArrayGetLevel(array, mipmap, 1));
        gives!(cuArrayDestroy(level), CUDA_ERROR_INVALID_HANDLE);
        ok!(cuMipmappedArrayDestroy(mipmap));
        gives!(cuMipmappedArrayDestroy(mipmap), CUDA_ERROR_INVALID_HANDLE);
        gives!(
            cuArrayGetDescriptor_v2(&mut Default::default(), level),
            CUDA_ERROR_INVALID_HANDLE
        );

        let array = get!(|array| cuArray3DCreate_v2(array, &shape));
        drop(context);
        let _context = Context::new()?;
        gives!(
            cuArray3DGetDescriptor_v2(&mut Default::default(), array),
            CUDA_ERROR_INVALID_HANDLE
        );
        gives!(cuArrayDestroy(array), CUDA_ERROR_INVALID_HANDLE);
        Ok(())
    }

    #[test]
    fn an_array_has_its_memory_until_it_is_destroyed() {
        on_two_devices(|_| {
            let (before, huge) = (free_memory(), describe([16_384; 3], FLOAT, 0));
            gives!(
                cuArray3DCreate_v2(&mut null_mut(), &huge),
                CUDA_ERROR_OUT_OF_MEMORY
            );
            gives!(
                cuMipmappedArrayCreate(&mut null_mut(), &huge, 3),
                CUDA_ERROR_OUT_OF_MEMORY
            );
            let array =
                get!(|array| cuArray3DCreate_v2(array, &describe([1024, 1024, 0], FLOAT, 0)));
            assert_eq!(free_memory(), before - (4 << 20));
            ok!(cuArrayDestroy(array));
            assert_eq!(free_memory(), before);
            gives!(cuArrayDestroy(array), CUDA_ERROR_INVALID_HANDLE);
        });
    }

    #[test]
    fn compressed_planar_and_sparse_arrays_are_not_supported() -> Result {
        let _context = Context::new()?;
        for shape in [
            describe([4, 4, 0], (CU_AD_FORMAT_BC1_UNORM, 4), 0),
            describe([4, 4, 0], (CU_AD_FORMAT_NV12, 3), 0),
            describe([4, 4, 0], FLOAT, CUDA_ARRAY3D_SPARSE),
        ] {
            gives!(
                cuArray3DCreate_v2(&mut null_mut(), &shape),
                CUDA_ERROR_NOT_SUPPORTED
            );
        }
        Ok(())
    }
}
