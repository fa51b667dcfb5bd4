//! Loads, stores and reductions on surfaces.

use super::*;

fn surface<T: Pod>(
    extent: [usize; 3],
    format: Format,
    flags: u32,
    texels: &[T],
) -> (CUarray, CUsurfObject) {
    let array = array(extent, format, flags | CUDA_ARRAY3D_SURFACE_LDST, texels);
    (
        array,
        get!(|surface| cuSurfObjectCreate(surface, &of_array(array))),
    )
}

fn numbers(count: u32) -> Vec<u32> {
    (100..100 + count).collect()
}

#[test]
fn x_counts_bytes_in_each_geometry() -> Result {
    let context = Context::new()?;
    for (geometry, extent, flags, coordinates, expected) in [
        ("1d", [24, 0, 0], 0, "{12}", 103),
        ("2d", [4, 6, 0], 0, "{12, 2}", 111),
        ("3d", [4, 3, 2], 0, "{12, 2, 1, 9}", 123),
        ("a1d", [8, 0, 3], CUDA_ARRAY3D_LAYERED, "{2, 12}", 119),
        ("a2d", [4, 2, 3], CUDA_ARRAY3D_LAYERED, "{1, 8, 1, 9}", 114),
        ("a2d", [2, 2, 6], CUDA_ARRAY3D_CUBEMAP, "{5, 4, 0, 9}", 121),
    ] {
        let (array, surface) = surface(extent, WORD, flags, &numbers(24));
        let instructions = format!(
            "suld.b.{geometry}.b32.trap {{o0}}, [image, {coordinates}];
            sust.b.{geometry}.b32.trap [image, {coordinates}], {{i0}};"
        );
        assert_eq!(
            Probe::new(&context, &instructions)?.first::<_, u32, 1>(surface, &[[7]])?,
            [expected]
        );
        let mut changed = numbers(24);
        changed[expected as usize - 100] = 7;
        assert_eq!(contents::<u32>(array, 24), changed, "{geometry}");
    }
    Ok(())
}

#[test]
fn narrow_and_wide_accesses_move_their_own_size() -> Result {
    let context = Context::new()?;
    let (wide, wide_surface) = surface([2, 0, 0], (CU_AD_FORMAT_UNSIGNED_INT32, 4), 0, &numbers(8));
    let swap = "suld.b.1d.v4.b32.trap {o0, o1, o2, o3}, [image, {16}]; sust.b.1d.v4.b32.trap [image, {0}], {o3, o2, o1, o0};";
    Probe::new(&context, swap)?.run::<_, u32, 1>(wide_surface, &[[0]])?;
    assert_eq!(
        contents::<u32>(wide, 8),
        [107, 106, 105, 104, 104, 105, 106, 107]
    );

    let (narrow, narrow_surface) = surface(
        [3, 0, 0],
        (CU_AD_FORMAT_UNSIGNED_INT8, 1),
        0,
        &[1_u8, 0xfe, 3],
    );
    let copy = "suld.b.1d.b8.trap {h0}, [image, {1}]; sust.b.1d.b8.trap [image, {0}], {h0}; cvt.u32.u16 o0, h0;";
    assert_eq!(
        Probe::new(&context, copy)?.first::<_, u32, 1>(narrow_surface, &[[0]])?,
        [0xfe]
    );
    assert_eq!(contents::<u8>(narrow, 3), [0xfe, 0xfe, 3]);
    Ok(())
}

#[test]
fn outside_is_clamped_or_zero() -> Result {
    let context = Context::new()?;
    let (array, surface) = surface([3, 2, 0], WORD, 0, &numbers(6));
    let loads =
        "suld.b.2d.b32.clamp {o0}, [image, {i0, i1}]; suld.b.2d.b32.zero {o1}, [image, {i0, i1}];";
    let found = Probe::new(&context, loads)?
        .run::<_, u32, 2>(surface, &[[4, 1], [-4, 0], [12, 0], [4, 2], [4, -9]])?;
    let found: Vec<_> = found.iter().map(|output| [output[0], output[1]]).collect();
    assert_eq!(found, [[104, 104], [100, 0], [102, 0], [104, 0], [101, 0]]);

    let stores =
        "sust.b.2d.b32.clamp [image, {400, 400}], {1}; sust.b.2d.b32.zero [image, {12, 0}], {2};";
    Probe::new(&context, stores)?.run::<_, u32, 1>(surface, &[[0]])?;
    assert_eq!(contents::<u32>(array, 6), [100, 101, 102, 103, 104, 1]);
    Ok(())
}

#[test]
fn outside_traps_if_asked_to() {
    isolated(&[], || {
        let context = Context::new()?;
        let (_, surface) = surface([3, 2, 0], WORD, 0, &numbers(6));
        let probe = Probe::new(&context, "suld.b.2d.b32.trap {o0}, [image, {i0, i1}];")?;
        assert_eq!(probe.first::<_, u32, 2>(surface, &[[8, 1]])?, [105]);
        let fault = probe.first::<_, u32, 2>(surface, &[[12, 1]]).unwrap_err();
        gives!(cuCtxSynchronize(), fault.code);
        Ok(())
    });
}

#[test]
fn a_formatted_store_converts_to_the_format() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(
        &context,
        "sust.p.1d.v4.b32.trap [image, {1}], {i0, i1, i2, i3};",
    )?;
    let floats = [0.2_f32, 2.0, -1.0, 0.6].map(f32::to_bits);
    for (format, input, expected) in [
        ((CU_AD_FORMAT_UNORM_INT8X4, 4), floats, 0x9900_ff33),
        ((CU_AD_FORMAT_SNORM_INT8X4, 4), floats, 0x4c81_7f19),
        ((CU_AD_FORMAT_HALF, 2), floats, 0x4000_3266),
        ((CU_AD_FORMAT_FLOAT, 1), floats, floats[0]),
        (
            (CU_AD_FORMAT_SIGNED_INT16, 2),
            [5, -6_i32 as u32, 7, 8],
            0xfffa_0005,
        ),
    ] {
        let (array, surface) = surface([3, 0, 0], format, 0, &[1_u32; 3]);
        probe.run::<_, u32, 4>(surface, &[input])?;
        assert_eq!(contents::<u32>(array, 3), [1, expected, 1], "{format:?}");
    }
    Ok(())
}

#[test]
fn reductions_are_atomic_and_take_their_sign_from_the_format() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(
        &context,
        "sured.b.add.1d.u32.trap [image, {0}], i0; sured.p.min.1d.b32.trap [image, {1}], i0;",
    )?;
    let inputs: Vec<_> = (-50..=149).map(|n| [n]).collect();
    for (format, least) in [
        (CU_AD_FORMAT_SIGNED_INT32, -50),
        (CU_AD_FORMAT_UNSIGNED_INT32, 0),
    ] {
        let (array, surface) = surface([2, 0, 0], (format, 1), 0, &[1, 1000]);
        probe.run::<_, u32, 1>(surface, &inputs)?;
        assert_eq!(contents::<i32>(array, 2), [1 + 99 * 100, least]);
    }
    Ok(())
}

#[test]
fn queries_describe_the_surface() -> Result {
    let context = Context::new()?;
    let (_, surface) = surface([4, 2, 3], WORD, CUDA_ARRAY3D_LAYERED, &numbers(24));
    let asks =
        "suq.width.b32 o0, [image]; suq.height.b32 o1, [image]; suq.array_size.b32 o2, [image];";
    assert_eq!(
        Probe::new(&context, asks)?.run::<_, u32, 1>(surface, &[[0]])?,
        [[4, 2, 3, 0]]
    );
    Ok(())
}
