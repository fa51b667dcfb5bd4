//! Fills.

use crate::support::*;

#[test]
fn each_element_size_fills_its_count() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u32; 5])?;
    ok!(cuMemsetD8_v2(buffer.address + 1, 0xaa, 2));
    ok!(cuMemsetD16Async(buffer.address + 6, 0x1234, 2, null_mut()));
    ok!(cuMemsetD32_v2(buffer.address + 12, 0xdead_beef, 1));
    let expected = [0x00aa_aa00, 0x1234_0000, 0x0000_1234, 0xdead_beef, 0];
    assert_eq!(buffer.download::<u32>()?, expected);
    Ok(())
}

#[test]
fn a_2d_fill_leaves_the_padding() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u16; 11])?;
    ok!(cuMemsetD2D16_v2(buffer.address, 8, 7, 3, 3));
    assert_eq!(buffer.download::<u16>()?, [7, 7, 7, 0, 7, 7, 7, 0, 7, 7, 7]);
    Ok(())
}

#[test]
fn a_fill_must_be_aligned_and_inside_its_allocation() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u32; 4])?;
    let address = buffer.address;
    gives!(cuMemsetD32_v2(address + 2, 1, 1), CUDA_ERROR_INVALID_VALUE);
    gives!(cuMemsetD32_v2(address, 1, 5), CUDA_ERROR_INVALID_VALUE);
    gives!(
        cuMemsetD32_v2(address, 1, 1 << 62),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemsetD2D32_v2(address, 6, 1, 1, 2),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(cuMemsetD8_v2(0, 1, 1), CUDA_ERROR_INVALID_VALUE);
    assert_eq!(buffer.download::<u32>()?, [0; 4]);
    Ok(())
}

#[test]
fn a_2d_fill_of_any_height_fills_exactly_its_rows() -> Result {
    let context = Context::new()?;
    for height in [1, 2, 3, 8, 37] {
        let buffer = context.upload(&[0_u16; 5 * 40])?;
        ok!(cuMemsetD2D16Async(
            buffer.address + 2,
            10,
            0x1234,
            3,
            height,
            null_mut()
        ));
        let inside = |i: usize| i / 5 < height && (1..4).contains(&(i % 5));
        let expected: Vec<u16> = (0..200)
            .map(|i| if inside(i) { 0x1234 } else { 0 })
            .collect();
        assert_eq!(buffer.download::<u16>()?, expected);
    }
    Ok(())
}

#[test]
fn narrow_fills_keep_to_their_elements_and_rows() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u8; 16])?;
    let start = buffer.address;
    ok!(cuMemsetD16_v2(start, 0x0201, 2));
    ok!(cuMemsetD2D8_v2(start + 4, 4, 3, 1, 2));
    ok!(cuMemsetD2D8Async(start + 10, 4, 4, 2, 2, null_mut()));
    assert_eq!(
        buffer.download::<u8>()?,
        [1, 2, 1, 2, 3, 0, 0, 0, 3, 0, 4, 4, 0, 0, 4, 4]
    );

    gives!(cuMemsetD16_v2(start + 1, 0, 1), CUDA_ERROR_INVALID_VALUE);
    gives!(cuMemsetD2D8_v2(start, 2, 0, 3, 2), CUDA_ERROR_INVALID_VALUE);
    gives!(
        cuMemsetD2D8Async(start, 2, 0, 3, 2, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}
