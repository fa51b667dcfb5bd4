//! Creating and describing texture and surface objects.

use super::*;

#[test]
fn a_texture_keeps_its_descriptions() -> Result {
    let _context = Context::new()?;
    let array = array([4, 2, 0], WORD, 0, &[0_u32; 8]);
    let wanted = sampler(
        CU_TR_ADDRESS_MODE_MIRROR,
        CU_TR_FILTER_MODE_POINT,
        CU_TRSF_NORMALIZED_COORDINATES,
    );
    let plain = texture(&of_array(array), &wanted);
    let resource = get!(|resource| cuTexObjectGetResourceDesc(resource, plain));
    assert_eq!(
        (resource.resType, code!(resource.res.array.hArray)),
        (CU_RESOURCE_TYPE_ARRAY, array)
    );
    let found = get!(|found| cuTexObjectGetTextureDesc(found, plain));
    assert_eq!(
        (found.addressMode, found.flags),
        (wanted.addressMode, wanted.flags)
    );
    gives!(
        cuTexObjectGetResourceViewDesc(&mut Default::default(), plain),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuTexObjectDestroy(plain));
    Ok(())
}

#[test]
fn a_view_reads_other_layers_in_another_format() -> Result {
    let context = Context::new()?;
    let array = array(
        [1, 0, 3],
        WORD,
        CUDA_ARRAY3D_LAYERED,
        &[0_u32, 0x0403_0201, 0x0807_0605],
    );
    let view = CUDA_RESOURCE_VIEW_DESC {
        format: CU_RES_VIEW_FORMAT_UINT_4X8,
        width: 1,
        depth: 3,
        firstLayer: 1,
        lastLayer: 2,
        ..Default::default()
    };
    let (resource, sampler) = (of_array(array), nearest(CU_TRSF_READ_AS_INTEGER));
    let texture = get!(|texture| cuTexObjectCreate(texture, &resource, &sampler, &view));
    let found = get!(|found| cuTexObjectGetResourceViewDesc(found, texture));
    assert_eq!((found.format, found.firstLayer), (view.format, 1));
    let probe = Probe::new(
        &context,
        "tex.a1d.v4.u32.f32 {o0, o1, o2, o3}, [image, {i0, 0.5}];",
    )?;
    assert_eq!(
        probe.run::<_, u32, 1>(texture, &[[0], [1]])?,
        [[1, 2, 3, 4], [5, 6, 7, 8]]
    );

    for wrong in [
        CUDA_RESOURCE_VIEW_DESC {
            format: CU_RES_VIEW_FORMAT_UINT_2X32,
            ..view
        },
        CUDA_RESOURCE_VIEW_DESC { width: 2, ..view },
        CUDA_RESOURCE_VIEW_DESC {
            lastLayer: 3,
            ..view
        },
        CUDA_RESOURCE_VIEW_DESC {
            lastMipmapLevel: 1,
            ..view
        },
    ] {
        gives!(
            cuTexObjectCreate(&mut 0, &resource, &sampler, &wrong),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    Ok(())
}

#[test]
fn bad_textures_are_refused() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u32; 1024])?;
    let most = get!(|width| cuDeviceGetTexture1DLinearMaxWidth(width, CU_AD_FORMAT_FLOAT, 1, 0));
    assert!(most >= 1 << 27);
    gives!(
        cuDeviceGetTexture1DLinearMaxWidth(&mut 0, CU_AD_FORMAT_FLOAT, 3, 0),
        CUDA_ERROR_INVALID_VALUE
    );

    let words = of_array(array([4, 0, 0], WORD, 0, &[0_u32; 4]));
    for (resource, sampler) in [
        (of_linear(buffer.address + 4, FLOAT, 16), nearest(0)),
        (of_linear(buffer.address, FLOAT, 4 * (most + 1)), nearest(0)),
        (of_linear(0, FLOAT, 16), nearest(0)),
        (CUDA_RESOURCE_DESC { flags: 1, ..words }, nearest(0)),
        (words, nearest(CU_TRSF_SEAMLESS_CUBEMAP)),
        (words, nearest(1 << 30)),
        (
            words,
            sampler(CUaddress_mode(9), CU_TR_FILTER_MODE_POINT, 0),
        ),
        // Only floats can be blended.
        (
            words,
            sampler(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_LINEAR, 0),
        ),
    ] {
        gives!(
            cuTexObjectCreate(&mut 0, &resource, &sampler, null()),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    Ok(())
}

#[test]
fn a_surface_needs_an_array() -> Result {
    let context = Context::new()?;
    let array = array([4, 0, 0], WORD, CUDA_ARRAY3D_SURFACE_LDST, &[0_u32; 4]);
    let surface = get!(|surface| cuSurfObjectCreate(surface, &of_array(array)));
    let resource = get!(|resource| cuSurfObjectGetResourceDesc(resource, surface));
    assert_eq!(code!(resource.res.array.hArray), array);
    ok!(cuSurfObjectDestroy(surface));

    let linear = of_linear(context.upload(&[0_u32; 4])?.address, WORD, 16);
    gives!(
        cuSurfObjectCreate(&mut 0, &linear),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn an_object_and_a_module_are_made_while_every_stream_is_held_up() {
    isolated(&[], || {
        let (context, address) = (Context::new()?, allocate(4));
        let gates = [(); 8].map(|()| gate(stream(CU_STREAM_NON_BLOCKING)));
        let texture = texture(&of_linear(address, WORD, 4), &nearest(0));
        let module = kernels(&context)?;
        drop(gates);
        let counter = get!(|out| cuModuleGetGlobal_v2(out, &mut 0, module.0, c"counter".as_ptr()));
        assert_eq!(read_u32(counter), 7);
        code!(cuTexObjectDestroy(texture)).check()
    });
}

mod zluda {
    use super::*;

    #[test]
    fn a_destroyed_or_foreign_object_is_refused() -> Result {
        let _context = Context::new()?;
        let resource = of_array(array(
            [4, 0, 0],
            WORD,
            CUDA_ARRAY3D_SURFACE_LDST,
            &[0_u32; 4],
        ));
        let texture = texture(&resource, &nearest(0));
        let surface = get!(|surface| cuSurfObjectCreate(surface, &resource));
        gives!(cuTexObjectDestroy(surface), CUDA_ERROR_INVALID_VALUE);
        gives!(cuSurfObjectDestroy(texture), CUDA_ERROR_INVALID_VALUE);
        gives!(
            cuSurfObjectGetResourceDesc(&mut Default::default(), texture),
            CUDA_ERROR_INVALID_VALUE
        );

        ok!(cuSurfObjectDestroy(surface));
        gives!(cuSurfObjectDestroy(surface), CUDA_ERROR_INVALID_VALUE);
        ok!(cuTexObjectDestroy(texture));
        gives!(cuTexObjectDestroy(texture), CUDA_ERROR_INVALID_VALUE);
        gives!(
            cuTexObjectGetResourceDesc(&mut Default::default(), texture),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuTexObjectGetTextureDesc(&mut Default::default(), texture),
            CUDA_ERROR_INVALID_VALUE
        );
        Ok(())
    }

    #[test]
    fn another_devices_array_is_refused() {
        on_two_devices(|[_, second]| {
            let flags = CUDA_ARRAY3D_SURFACE_LDST;
            let far = within(second, || array([1, 0, 0], WORD, flags, &[0_u32]));
            let reference = get!(|reference| cuTexRefCreate(reference));
            let codes = code!([
                cuTexObjectCreate(&mut 0, &of_array(far), &nearest(0), null()),
                cuSurfObjectCreate(&mut 0, &of_array(far)),
                cuTexRefSetArray(reference, far, CU_TRSA_OVERRIDE_FORMAT),
            ]);
            assert_eq!(codes, [CUDA_ERROR_INVALID_VALUE; 3]);
        });
    }

    #[test]
    fn a_kernel_in_flight_keeps_the_texture_that_it_was_given() -> Result {
        let context = Context::new()?;
        let probe = Probe::new(
            &context,
            "tex.1d.v4.u32.s32 {o0, o1, o2, o3}, [image, {0}];",
        )?;
        let function = probe.module.function("probe")?;
        let (inputs, mut outputs) = (context.upload(&[0_u32; 12])?, Vec::new());
        let resources = [1_u32, 2, 3].map(|n| of_array(array([1, 0, 0], WORD, 0, &[n])));
        for _ in &resources {
            outputs.push(context.upload(&[0_u32; 4])?);
        }
        for (resource, output) in resources.iter().zip(&outputs) {
            let texture = texture(resource, &nearest(0));
            delay(null_mut());
            function.launch(Shape::linear(1, 1), &[&texture, &inputs, output])?;
            ok!(cuTexObjectDestroy(texture));
        }
        for (output, expected) in outputs.iter().zip(1..) {
            assert_eq!(output.download::<u32>()?[0], expected);
        }
        Ok(())
    }
}
