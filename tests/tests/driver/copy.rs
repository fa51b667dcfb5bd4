//! Copies, and when their memory is the program's again.

use crate::support::*;

#[test]
fn bytes_go_through_every_direction() -> Result {
    let context = Context::new()?;
    let (a, b) = (context.upload(b"abcdefgh")?, context.upload(b"--------")?);
    ok!(cuMemcpyDtoD_v2(b.address + 1, a.address + 5, 3));
    ok!(cuMemcpy(b.address + 5, b"XY".as_ptr() as u64, 2));
    let mut host = [0_u8; 8];
    ok!(cuMemcpy(host.as_mut_ptr() as u64, b.address, 8));
    ok!(cuMemcpy(host.as_mut_ptr() as u64, b"!".as_ptr() as u64, 1));
    assert_eq!(&host, b"!fgh-XY-");
    Ok(())
}

#[test]
fn a_copy_must_stay_inside_its_allocation() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[1_u8; 16])?;
    let (device, mut host) = (buffer.address, [0_u8; 32]);
    let host = host.as_mut_ptr().cast::<c_void>();
    gives!(cuMemcpyHtoD_v2(device, host, 17), CUDA_ERROR_INVALID_VALUE);
    gives!(
        cuMemcpyDtoH_v2(host, device + 8, 9),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemcpyDtoH_v2(host, device, usize::MAX),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(cuMemcpyHtoD_v2(0, host, 4), CUDA_ERROR_INVALID_VALUE);
    gives!(cuMemcpyHtoD_v2(device, null(), 4), CUDA_ERROR_INVALID_VALUE);
    ok!(cuMemcpyHtoD_v2(0, null(), 0));
    assert_eq!(buffer.download::<u8>()?, [1; 16]);
    Ok(())
}

#[test]
fn pageable_memory_is_done_with_when_an_asynchronous_copy_returns() -> Result {
    let context = Context::new()?;
    let device = context.upload(&[0_u32])?.address;
    let stream = get!(|stream| cuStreamCreate(stream, 0));
    let mut value = 5_u32;
    delay(stream);
    ok!(cuMemcpyHtoDAsync_v2(
        device,
        (&raw const value).cast(),
        4,
        stream
    ));
    code!((&raw mut value).write_volatile(6));
    delay(stream);
    ok!(cuMemcpyDtoHAsync_v2(
        (&raw mut value).cast(),
        device,
        4,
        stream
    ));
    assert_eq!(value, 5);
    Ok(())
}

#[test]
fn an_asynchronous_copy_of_pinned_memory_does_not_wait() {
    isolated(&[], || {
        let context = Context::new()?;
        let buffer = context.upload(&[0_u32])?;
        let pinned = get!(|address| cuMemAllocHost_v2(address, 4));
        let gate = gate(null_mut());
        ok!(cuMemcpyHtoDAsync_v2(buffer.address, pinned, 4, null_mut()));
        code!(pinned.cast::<u32>().write(9));
        drop(gate);
        assert_eq!(buffer.download::<u32>()?, [9]);
        Ok(())
    });
}

#[test]
fn a_synchronous_copy_to_pinned_memory_waits() -> Result {
    let context = Context::new()?;
    let device = context.upload(&[3_u32])?.address;
    let pinned = get!(|address| cuMemAllocHost_v2(address, 4));
    delay(null_mut());
    ok!(cuMemcpyDtoH_v2(pinned, device, 4));
    assert_eq!(code!(pinned.cast::<u32>().read()), 3);
    Ok(())
}

#[test]
fn a_2d_copy_moves_a_rectangle() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[b'.'; 15])?;
    let copy = CUDA_MEMCPY2D {
        srcMemoryType: CU_MEMORYTYPE_HOST,
        srcHost: b"abcdefghijkl".as_ptr().cast(),
        srcPitch: 4,
        srcXInBytes: 1,
        srcY: 1,
        dstMemoryType: CU_MEMORYTYPE_DEVICE,
        dstDevice: buffer.address,
        dstPitch: 5,
        dstXInBytes: 3,
        WidthInBytes: 2,
        Height: 2,
        ..Default::default()
    };
    ok!(cuMemcpy2DUnaligned_v2(&copy));
    assert_eq!(buffer.download::<u8>()?, b"...fg...jk.....");
    let to_the_left = CUDA_MEMCPY2D {
        dstXInBytes: 0,
        dstY: 1,
        ..copy
    };
    ok!(cuMemcpy2DAsync_v2(&to_the_left, null_mut()));
    assert_eq!(buffer.download::<u8>()?, b"...fgfg.jkjk...");

    for bad in [
        CUDA_MEMCPY2D { dstY: 2, ..copy },
        CUDA_MEMCPY2D {
            srcPitch: 1,
            ..copy
        },
        CUDA_MEMCPY2D {
            dstPitch: usize::MAX,
            ..copy
        },
        CUDA_MEMCPY2D {
            srcHost: null(),
            ..copy
        },
        CUDA_MEMCPY2D {
            srcMemoryType: CUmemorytype(0),
            ..copy
        },
    ] {
        gives!(cuMemcpy2D_v2(&bad), CUDA_ERROR_INVALID_VALUE);
    }
    gives!(
        cuMemcpy2DAsync_v2(null(), null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

/// Whole rows and whole slices are cases of their own, because they can be merged.
#[test]
fn a_3d_copy_moves_a_box_of_any_size() -> Result {
    let context = Context::new()?;
    let cube: Vec<u8> = (0..27).collect();
    let source = context.upload(&cube)?;
    for [width, height, depth] in [[2, 2, 2], [3, 2, 2], [3, 3, 2], [2, 1, 3], [3, 1, 1]] {
        let [x, y, z] = [3 - width, 3 - height, 3 - depth];
        let mut packed = vec![0_u8; width * height * depth];
        ok!(cuMemcpy3D_v2(&CUDA_MEMCPY3D {
            srcMemoryType: CU_MEMORYTYPE_DEVICE,
            srcDevice: source.address,
            srcPitch: 3,
            srcHeight: 3,
            srcXInBytes: x,
            srcY: y,
            srcZ: z,
            dstMemoryType: CU_MEMORYTYPE_HOST,
            dstHost: packed.as_mut_ptr().cast(),
            dstPitch: width,
            dstHeight: height,
            WidthInBytes: width,
            Height: height,
            Depth: depth,
            ..Default::default()
        }));
        let in_box = |i: &usize| i % 3 >= x && i / 3 % 3 >= y && i / 9 >= z;
        let expected: Vec<_> = (0..27).filter(in_box).map(|i| cube[i]).collect();
        assert_eq!(packed, expected);
    }
    Ok(())
}
