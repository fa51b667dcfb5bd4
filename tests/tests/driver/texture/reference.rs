//! Texture and surface references, which came before objects.

use super::*;

const FETCH: &str = "tex.1d.v4.u32.s32 {o0, o1, o2, o3}, [tex_ref, {i0}];";
const SAMPLE: &str = "tex.level.2d.v4.f32.f32 {o0, o1, o2, o3}, [tex_ref, {i0, i1}], i2;";

fn reference(probe: &Probe) -> CUtexref {
    get!(|reference| cuModuleGetTexRef(reference, probe.module.0, c"tex_ref".as_ptr()))
}

#[test]
fn a_reference_keeps_its_settings() -> Result {
    let _context = Context::new()?;
    let reference = get!(|reference| cuTexRefCreate(reference));
    ok!(cuTexRefSetAddressMode(
        reference,
        1,
        CU_TR_ADDRESS_MODE_BORDER
    ));
    assert_eq!(
        get!(|mode| cuTexRefGetAddressMode(mode, reference, 1)),
        CU_TR_ADDRESS_MODE_BORDER
    );
    ok!(cuTexRefSetFilterMode(reference, CU_TR_FILTER_MODE_LINEAR));
    assert_eq!(
        get!(|mode| cuTexRefGetFilterMode(mode, reference)),
        CU_TR_FILTER_MODE_LINEAR
    );
    ok!(cuTexRefSetMipmapFilterMode(
        reference,
        CU_TR_FILTER_MODE_LINEAR
    ));
    assert_eq!(
        get!(|mode| cuTexRefGetMipmapFilterMode(mode, reference)),
        CU_TR_FILTER_MODE_LINEAR
    );
    ok!(cuTexRefSetFlags(reference, CU_TRSF_NORMALIZED_COORDINATES));
    assert_eq!(
        get!(|flags| cuTexRefGetFlags(flags, reference)),
        CU_TRSF_NORMALIZED_COORDINATES
    );
    ok!(cuTexRefSetMaxAnisotropy(reference, 4));
    assert_eq!(get!(|ratio| cuTexRefGetMaxAnisotropy(ratio, reference)), 4);
    ok!(cuTexRefSetMipmapLevelBias(reference, 0.5));
    assert_eq!(
        get!(|bias| cuTexRefGetMipmapLevelBias(bias, reference)),
        0.5
    );

    let (mut least, mut channels, mut colour) = (0.0, 0, [1.0, 2.0, 3.0, 4.0]);
    ok!(cuTexRefSetMipmapLevelClamp(reference, 1.0, 3.0));
    assert_eq!(
        get!(|most| cuTexRefGetMipmapLevelClamp(&mut least, most, reference)),
        3.0
    );
    ok!(cuTexRefSetFormat(reference, CU_AD_FORMAT_HALF, 2));
    assert_eq!(
        get!(|format| cuTexRefGetFormat(format, &mut channels, reference)),
        CU_AD_FORMAT_HALF
    );
    ok!(cuTexRefSetBorderColor(reference, colour.as_mut_ptr()));
    colour = [0.0; 4];
    ok!(cuTexRefGetBorderColor(colour.as_mut_ptr(), reference));
    assert_eq!((least, channels, colour), (1.0, 2, [1.0, 2.0, 3.0, 4.0]));
    ok!(cuTexRefDestroy(reference));
    Ok(())
}

#[test]
fn bad_settings_are_refused() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(&context, FETCH)?;
    let reference = reference(&probe);
    for code in [
        code!(cuTexRefSetAddressMode(
            reference,
            3,
            CU_TR_ADDRESS_MODE_WRAP
        )),
        code!(cuTexRefSetAddressMode(reference, 0, CUaddress_mode(9))),
        code!(cuTexRefGetAddressMode(
            &mut CU_TR_ADDRESS_MODE_WRAP.clone(),
            reference,
            -1
        )),
        code!(cuTexRefSetFilterMode(reference, CUfilter_mode(9))),
        code!(cuTexRefSetMipmapFilterMode(reference, CUfilter_mode(9))),
        code!(cuTexRefSetFlags(reference, 1 << 30)),
        code!(cuTexRefSetFormat(reference, CU_AD_FORMAT_FLOAT, 3)),
        code!(cuTexRefSetBorderColor(reference, null_mut())),
        code!(cuTexRefGetBorderColor(null_mut(), reference)),
        code!(cuTexRefGetFilterMode(null_mut(), reference)),
        code!(cuTexRefGetMipmapFilterMode(null_mut(), reference)),
        code!(cuTexRefGetFlags(null_mut(), reference)),
        code!(cuTexRefGetMaxAnisotropy(null_mut(), reference)),
        code!(cuTexRefGetMipmapLevelBias(null_mut(), reference)),
        code!(cuTexRefGetMipmapLevelClamp(
            null_mut(),
            null_mut(),
            reference
        )),
        code!(cuTexRefGetFormat(null_mut(), null_mut(), null_mut())),
        code!(cuTexRefSetMaxAnisotropy(null_mut(), 1)),
        code!(cuTexRefSetMipmapLevelBias(null_mut(), 1.0)),
        code!(cuTexRefSetMipmapLevelClamp(null_mut(), 0.0, 1.0)),
        code!(cuTexRefCreate(null_mut())),
        code!(cuTexRefDestroy(null_mut())),
        // It is bound to nothing.
        code!(cuTexRefGetAddress_v2(&mut 0, reference)),
        code!(cuTexRefGetArray(&mut null_mut(), reference)),
        code!(cuTexRefGetMipmappedArray(&mut null_mut(), reference)),
    ] {
        assert_eq!(code, CUDA_ERROR_INVALID_VALUE);
    }
    gives!(
        cuModuleGetTexRef(&mut null_mut(), probe.module.0, c"surf_ref".as_ptr()),
        CUDA_ERROR_NOT_FOUND
    );
    gives!(
        cuModuleGetSurfRef(&mut null_mut(), probe.module.0, c"tex_ref".as_ptr()),
        CUDA_ERROR_NOT_FOUND
    );
    gives!(
        cuModuleGetGlobal_v2(&mut 0, &mut 0, probe.module.0, c"tex_ref".as_ptr()),
        CUDA_ERROR_NOT_FOUND
    );
    Ok(())
}

#[test]
fn linear_memory_is_bound_from_an_aligned_address() -> Result {
    let context = Context::new()?;
    let (probe, buffer) = (
        Probe::new(&context, FETCH)?,
        context.upload(&[10_u32, 11, 12, 13])?,
    );
    let reference = reference(&probe);
    ok!(cuTexRefSetFormat(reference, CU_AD_FORMAT_UNSIGNED_INT32, 1));
    let offset = get!(|offset| cuTexRefSetAddress_v2(offset, reference, buffer.address + 4, 8));
    assert_eq!(
        get!(|address| cuTexRefGetAddress_v2(address, reference)) + offset as u64,
        buffer.address + 4
    );
    let first = offset as u32 / 4;
    assert_eq!(
        probe.first::<_, u32, 1>(0, &[[first], [first + 1], [first + 2]])?,
        [11, 12, 0]
    );
    gives!(
        cuTexRefSetAddress_v2(&mut 0, reference, buffer.address, usize::MAX),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_launch_sees_the_binding_of_its_own_time() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(&context, FETCH)?;
    let (reference, function) = (reference(&probe), probe.module.function("probe")?);
    let (inputs, early, late) = (
        context.upload(&[0_u32; 12])?,
        context.upload(&[0_u32; 4])?,
        context.upload(&[0_u32; 4])?,
    );
    let arrays = [1_u32, 2].map(|n| array([1, 0, 0], WORD, 0, &[n]));

    delay(null_mut());
    for (array, output) in arrays.into_iter().zip([&early, &late]) {
        ok!(cuTexRefSetArray(reference, array, CU_TRSA_OVERRIDE_FORMAT));
        assert_eq!(get!(|bound| cuTexRefGetArray(bound, reference)), array);
        function.launch(Shape::linear(1, 1), &[&0_u64, &inputs, output])?;
    }
    assert_eq!(
        [early.download::<u32>()?[0], late.download::<u32>()?[0]],
        [1, 2]
    );
    gives!(
        cuTexRefSetArray(reference, arrays[0], 8),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn pitched_memory_and_mipmaps_are_sampled_with_the_settings() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(&context, SAMPLE)?;
    let reference = reference(&probe);
    let pitch = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) as usize;
    let rows: Vec<_> = [2.0_f32, 6.0]
        .iter()
        .flat_map(|&value| vec![value; pitch / 4])
        .collect();
    let (buffer, shape) = (
        context.upload(&rows)?,
        CUDA_ARRAY_DESCRIPTOR {
            Width: 2,
            Height: 2,
            Format: CU_AD_FORMAT_FLOAT,
            NumChannels: 1,
        },
    );
    gives!(
        cuTexRefSetAddress2D_v3(reference, &shape, buffer.address, pitch + 4),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuTexRefSetAddress2D_v3(
        reference,
        &shape,
        buffer.address,
        pitch
    ));
    assert_eq!(probe.first::<_, f32, 3>(0, &[[0.5_f32, 1.25, 0.0]])?, [6.0]);
    ok!(cuTexRefSetFilterMode(reference, CU_TR_FILTER_MODE_LINEAR));
    assert_eq!(probe.first::<_, f32, 3>(0, &[[0.5_f32, 1.25, 0.0]])?, [5.0]);

    let mipmap = get!(|mipmap| cuMipmappedArrayCreate(mipmap, &describe([2, 2, 0], FLOAT, 0), 2));
    fill(
        get!(|array| cuMipmappedArrayGetLevel(array, mipmap, 1)),
        &[9.0_f32],
    );
    gives!(
        cuTexRefSetMipmappedArray(reference, mipmap, 8),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuTexRefSetMipmappedArray(
        reference,
        mipmap,
        CU_TRSA_OVERRIDE_FORMAT
    ));
    ok!(cuTexRefSetFlags(reference, CU_TRSF_NORMALIZED_COORDINATES));
    ok!(cuTexRefSetMipmapLevelClamp(reference, 0.0, 1.0));
    assert_eq!(
        get!(|bound| cuTexRefGetMipmappedArray(bound, reference)),
        mipmap
    );
    assert_eq!(probe.first::<_, f32, 3>(0, &[[0.5_f32, 0.5, 1.0]])?, [9.0]);
    Ok(())
}

#[test]
fn a_surface_reference_works_by_name_and_by_address() -> Result {
    let context = Context::new()?;
    let probe = Probe::new(
        &context,
        "mov.u64 wide, surf_ref;
        sust.b.1d.b32.trap [wide, {4}], {i0};
        suq.width.b32 o0, [surf_ref];
        istypep.surfref p, wide;
        selp.b32 o1, 1, 0, p;
        istypep.texref p, wide;
        selp.b32 o2, 1, 0, p;",
    )?;
    let reference =
        get!(|reference| cuModuleGetSurfRef(reference, probe.module.0, c"surf_ref".as_ptr()));
    gives!(
        cuSurfRefGetArray(&mut null_mut(), reference),
        CUDA_ERROR_INVALID_VALUE
    );
    let [plain, writable] =
        [0, CUDA_ARRAY3D_SURFACE_LDST].map(|flags| array([2, 0, 0], WORD, flags, &[0_u32; 2]));
    gives!(
        cuSurfRefSetArray(reference, plain, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuSurfRefSetArray(reference, writable, 0));
    assert_eq!(get!(|bound| cuSurfRefGetArray(bound, reference)), writable);

    assert_eq!(probe.run::<_, u32, 1>(0, &[[5]])?, [[2, 1, 0, 0]]);
    assert_eq!(contents::<u32>(writable, 2), [0, 5]);
    Ok(())
}
