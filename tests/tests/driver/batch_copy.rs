//! Batches of copies.

use crate::support::*;

fn in_order(order: CUmemcpySrcAccessOrder) -> CUmemcpyAttributes {
    CUmemcpyAttributes {
        srcAccessOrder: order,
        ..Default::default()
    }
}

#[test]
fn a_batch_makes_all_its_copies_or_names_the_bad_one() -> Result {
    let context = Context::new()?;
    let (to, from) = (context.upload(&[0_u8; 6])?, context.upload(&[1_u8, 2, 3])?);
    let (host, stream) = ([8_u8, 9], stream(CU_STREAM_DEFAULT));
    let mut targets = [to.address + 3, to.address, to.address + 2];
    let mut sources = [from.address, host.as_ptr() as u64, from.address + 1];
    let mut attributes = [
        in_order(CU_MEMCPY_SRC_ACCESS_ORDER_STREAM),
        in_order(CU_MEMCPY_SRC_ACCESS_ORDER_ANY),
    ];
    let (targets, sources, attributes) = (
        targets.as_mut_ptr(),
        sources.as_mut_ptr(),
        attributes.as_mut_ptr(),
    );
    let copy = |mut starts: [usize; 2], stream| {
        code!(cuMemcpyBatchAsync_v2(
            targets,
            sources,
            [3, 2, 1].as_mut_ptr(),
            3,
            attributes,
            starts.as_mut_ptr(),
            2,
            stream
        ))
    };
    for starts in [[1, 2], [0, 0], [0, 3]] {
        gives!(copy(starts, stream), CUDA_ERROR_INVALID_VALUE);
    }
    gives!(copy([0, 1], null_mut()), CUDA_ERROR_INVALID_VALUE);
    let mut failed = 0;
    gives!(
        cuMemcpyBatchAsync(
            targets,
            sources,
            [3, 2, 3].as_mut_ptr(),
            3,
            attributes,
            &mut 0,
            1,
            &mut failed,
            stream
        ),
        CUDA_ERROR_INVALID_VALUE
    );
    assert_eq!((failed, to.download::<u8>()?), (2, vec![0; 6]));

    ok!(copy([0, 1], stream));
    assert_eq!(to.download::<u8>()?, [8, 9, 2, 1, 2, 3]);
    Ok(())
}

#[test]
fn a_source_can_be_read_before_the_call_returns() -> Result {
    let _context = Context::new()?;
    let (to, stream) = (allocate(4), stream(CU_STREAM_DEFAULT));
    let pinned = get!(|pinned| cuMemAllocHost_v2(pinned, 4)).cast::<u32>();
    let copy = |order| {
        code!(cuMemcpyWithAttributesAsync(
            to,
            pinned as u64,
            4,
            &mut in_order(order),
            stream
        ))
    };
    code!(pinned.write(1));
    delay(stream);
    ok!(copy(CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL));
    code!(pinned.write(2));
    assert_eq!(read_u32(to), 1);
    gives!(
        copy(CU_MEMCPY_SRC_ACCESS_ORDER_INVALID),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_3d_operand_is_packed_unless_it_has_lengths() -> Result {
    let context = Context::new()?;
    let numbers: Vec<u8> = (0..24).collect();
    let (to, from) = (context.upload(&[0_u8; 8])?, context.upload(&numbers)?);
    let operand = |address, row, layer| {
        let mut operand = CUmemcpy3DOperand {
            type_: CU_MEMCPY_OPERAND_TYPE_POINTER,
            ..Default::default()
        };
        (
            operand.op.ptr.ptr,
            operand.op.ptr.rowLength,
            operand.op.ptr.layerHeight,
        ) = (address, row, layer);
        operand
    };
    let copy = |row, layer| CUDA_MEMCPY3D_BATCH_OP {
        src: operand(from.address + 1, row, layer),
        dst: operand(to.address, 0, 0),
        extent: CUextent3D {
            width: 2,
            height: 2,
            depth: 2,
        },
        srcAccessOrder: CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
        flags: 0,
    };
    let stream = stream(CU_STREAM_DEFAULT);
    ok!(cuMemcpy3DBatchAsync_v2(1, &mut copy(4, 3), 0, stream));
    assert_eq!(to.download::<u8>()?, [1, 2, 5, 6, 13, 14, 17, 18]);
    ok!(cuMemcpy3DWithAttributesAsync(&mut copy(3, 0), 0, stream));
    assert_eq!(to.download::<u8>()?, [1, 2, 4, 5, 7, 8, 10, 11]);
    let mut failed = 0;
    gives!(
        cuMemcpy3DBatchAsync(
            2,
            [copy(4, 3), copy(1, 3)].as_mut_ptr(),
            &mut failed,
            0,
            stream
        ),
        CUDA_ERROR_INVALID_VALUE
    );
    assert_eq!(failed, 1);
    Ok(())
}
