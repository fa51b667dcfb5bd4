//! Addressing, filters, layers and mipmaps, against the model.

use super::model::{Image, assert_close, points};
use super::*;

const MODES: [CUaddress_mode; 4] = [
    CU_TR_ADDRESS_MODE_WRAP,
    CU_TR_ADDRESS_MODE_CLAMP,
    CU_TR_ADDRESS_MODE_MIRROR,
    CU_TR_ADDRESS_MODE_BORDER,
];

/// Each mode on each axis, with each filter and each kind of coordinates.
fn samplers() -> impl Iterator<Item = CUDA_TEXTURE_DESC> {
    (0..16).map(|n| CUDA_TEXTURE_DESC {
        addressMode: [0, 1, 2].map(|axis| MODES[(n + axis) % 4]),
        filterMode: [CU_TR_FILTER_MODE_POINT, CU_TR_FILTER_MODE_LINEAR][n / 4 % 2],
        flags: [0, CU_TRSF_NORMALIZED_COORDINATES][n / 8],
        borderColor: [-77.0; 4],
        ..Default::default()
    })
}

fn points_for(sampler: &CUDA_TEXTURE_DESC) -> Vec<[f32; 3]> {
    points(256, if sampler.flags == 0 { 8 } else { 3 })
}

fn upload(image: &Image) -> CUarray {
    let extent = std::array::from_fn(|axis| image.extent[axis] * usize::from(axis < image.axes));
    array(extent, FLOAT, 0, &image.texels)
}

fn check(image: &Image, instruction: &str, offset: [i64; 3]) -> Result {
    let context = Context::new()?;
    let (probe, resource) = (Probe::new(&context, instruction)?, of_array(upload(image)));
    for sampler in samplers() {
        let points = points_for(&sampler);
        let found = probe.first(texture(&resource, &sampler), &points)?;
        for (at, found) in points.into_iter().zip(found) {
            assert_close(found, image.sample(&sampler, at, offset), (at, sampler));
        }
    }
    Ok(())
}

#[test]
fn in_one_dimension() -> Result {
    let image = Image::scrambled(1, [5, 1, 1], 1);
    check(
        &image,
        "tex.1d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0}];",
        [0; 3],
    )
}

#[test]
fn in_two_dimensions_with_an_offset() -> Result {
    let image = Image::scrambled(2, [5, 6, 1], 2);
    let instruction = "tex.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}], {-8, 7};";
    check(&image, instruction, [-8, 7, 0])
}

#[test]
fn in_three_dimensions() -> Result {
    let image = Image::scrambled(3, [5, 6, 3], 3);
    check(
        &image,
        "tex.3d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1, i2, i2}];",
        [0; 3],
    )
}

#[test]
fn from_pitched_memory() -> Result {
    let context = Context::new()?;
    let image = Image::scrambled(2, [5, 6, 1], 4);
    let pitch = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) as usize;
    let mut rows = vec![f32::NAN; 6 * pitch / 4];
    for (row, texels) in rows.chunks_mut(pitch / 4).zip(image.texels.chunks(5)) {
        row[..5].copy_from_slice(texels);
    }
    let mut resource = CUDA_RESOURCE_DESC {
        resType: CU_RESOURCE_TYPE_PITCH2D,
        ..Default::default()
    };
    resource.res.pitch2D.devPtr = context.upload(&rows)?.address;
    resource.res.pitch2D.format = CU_AD_FORMAT_FLOAT;
    resource.res.pitch2D.numChannels = 1;
    resource.res.pitch2D.width = 5;
    resource.res.pitch2D.height = 6;
    resource.res.pitch2D.pitchInBytes = pitch;

    let probe = Probe::new(
        &context,
        "tex.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}];",
    )?;
    let sampler = sampler(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_LINEAR, 0);
    let points = points_for(&sampler);
    for (&at, found) in points
        .iter()
        .zip(probe.first(texture(&resource, &sampler), &points)?)
    {
        assert_close(found, image.sample(&sampler, at, [0; 3]), at);
    }
    Ok(())
}

#[test]
fn a_layer_is_chosen_and_never_blended() -> Result {
    let context = Context::new()?;
    let sampler = sampler(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_LINEAR, 0);
    for (axes, rows, coordinates) in [(1, 0, "{i2, i0}"), (2, 6, "{i2, i0, i1, i1}")] {
        let layers = [0, 50, 100].map(|seed| Image::scrambled(axes, [5, rows.max(1), 1], seed));
        let texels: Vec<_> = layers
            .iter()
            .flat_map(|layer| layer.texels.clone())
            .collect();
        let array = array([5, rows, 3], FLOAT, CUDA_ARRAY3D_LAYERED, &texels);
        let instruction =
            format!("tex.a{axes}d.v4.f32.f32 {{o0, o1, o2, o3}}, [image, {coordinates}];");

        let mut points = points(96, 8);
        points
            .iter_mut()
            .zip(0..)
            .for_each(|(at, n)| at[2] = f32::from_bits(n % 3));
        let found = Probe::new(&context, &instruction)?
            .first(texture(&of_array(array), &sampler), &points)?;
        for (n, (at, found)) in points.into_iter().zip(found).enumerate() {
            assert_close(found, layers[n % 3].sample(&sampler, at, [0; 3]), (n, at));
        }
    }
    Ok(())
}

#[test]
fn a_gather_gives_the_four_texels_of_a_filter() -> Result {
    let context = Context::new()?;
    let image = Image::scrambled(2, [5, 6, 1], 5);
    let pairs: Vec<_> = image.texels.iter().map(|&green| [-1.0, green]).collect();
    let array = array(
        [5, 6, 0],
        (CU_AD_FORMAT_FLOAT, 2),
        CUDA_ARRAY3D_TEXTURE_GATHER,
        &pairs,
    );
    let probe = Probe::new(
        &context,
        "tld4.g.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}];",
    )?;

    // The Guide's example: a fraction that rounds up to 1 moves the footprint on.
    let cases = [
        ([1.75_f32, 2.25], [1, 1]),
        ([0.25, 5.75], [-1, 5]),
        ([2.498_05, 1.0], [2, 0]),
    ];
    let found = probe.run::<_, f32, 2>(
        texture(&of_array(array), &nearest(0)),
        &cases.map(|case| case.0),
    )?;
    for ((at, [i, j]), found) in cases.into_iter().zip(found) {
        let corners = [[i, j + 1, 0], [i + 1, j + 1, 0], [i + 1, j, 0], [i, j, 0]];
        assert_eq!(
            found.map(f64::from),
            corners.map(|index| image.texel(&nearest(0), index)),
            "{at:?}"
        );
    }
    Ok(())
}

#[test]
fn integer_coordinates_read_zero_outside_linear_memory() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[10_u32, 11, 12, 13])?;
    let texture = texture(&of_linear(buffer.address, WORD, 12), &nearest(0));
    let probe = Probe::new(
        &context,
        "tex.1d.v4.u32.s32 {o0, o1, o2, o3}|p, [image, {i0}]; @!p mov.b32 o0, 99;",
    )?;
    assert_eq!(
        probe.first::<_, u32, 1>(texture, &[[0], [2], [3], [-1], [i32::MIN]])?,
        [10, 12, 0, 0, 0]
    );
    Ok(())
}

#[test]
fn no_coordinate_leaves_the_array() -> Result {
    let context = Context::new()?;
    let resource = of_array(array([3, 3, 3], FLOAT, 0, &[7.0_f32; 27]));
    let probe = Probe::new(
        &context,
        "tex.3d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1, i2, i2}];",
    )?;
    let wild = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        f32::MIN,
        1e-42,
        3e9,
    ];
    for sampler in samplers() {
        let sampler = CUDA_TEXTURE_DESC {
            borderColor: [7.0; 4],
            ..sampler
        };
        let found: Vec<f32> = probe.first(texture(&resource, &sampler), &wild.map(|x| [x; 3]))?;
        assert_eq!(found, [7.0; 7], "{sampler:?}");
    }
    Ok(())
}

/// 12 by 6, 6 by 3, 3 by 1 and 1 by 1.
fn mipmap() -> (CUDA_RESOURCE_DESC, Vec<Image>) {
    let mipmap = get!(|mipmap| cuMipmappedArrayCreate(mipmap, &describe([12, 6, 0], FLOAT, 0), 4));
    let levels = (0..4).map(|level| {
        let image = Image::scrambled(2, [12 >> level, (6 >> level).max(1), 1], 40 * level);
        fill(
            get!(|array| cuMipmappedArrayGetLevel(array, mipmap, level as u32)),
            &image.texels,
        );
        image
    });
    (of_mipmap(mipmap), levels.collect())
}

fn trilinear() -> CUDA_TEXTURE_DESC {
    CUDA_TEXTURE_DESC {
        mipmapFilterMode: CU_TR_FILTER_MODE_LINEAR,
        maxMipmapLevelClamp: 16.0,
        ..sampler(
            CU_TR_ADDRESS_MODE_WRAP,
            CU_TR_FILTER_MODE_LINEAR,
            CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION,
        )
    }
}

fn between_levels(levels: &[Image], at: [f32; 3], level: f32) -> f64 {
    let sample = |level: f32| levels[level as usize].sample(&trilinear(), at, [0; 3]);
    let share = f64::from(level.fract());
    (1.0 - share) * sample(level.floor()) + share * sample(level.ceil())
}

#[test]
fn a_level_is_biased_clamped_and_filtered() -> Result {
    let context = Context::new()?;
    let (resource, levels) = mipmap();
    let probe = Probe::new(
        &context,
        "tex.level.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}], i2;",
    )?;
    let stepped = CUDA_TEXTURE_DESC {
        mipmapFilterMode: CU_TR_FILTER_MODE_POINT,
        ..trilinear()
    };
    let narrowed = CUDA_TEXTURE_DESC {
        mipmapLevelBias: 0.5,
        minMipmapLevelClamp: 0.75,
        maxMipmapLevelClamp: 2.25,
        ..trilinear()
    };
    let asked = [-1.0, 0.0, 0.375, 1.0, 1.625, 2.75, 9.0];
    for (sampler, used) in [
        (trilinear(), [0.0, 0.0, 0.375, 1.0, 1.625, 2.75, 3.0]),
        (stepped, [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 3.0]),
        (narrowed, [0.75, 0.75, 0.875, 1.5, 2.125, 2.25, 2.25]),
    ] {
        let mut points = points(70, 2);
        points
            .iter_mut()
            .zip(asked.iter().cycle())
            .for_each(|(at, &level)| at[2] = level);
        let found = probe.first(texture(&resource, &sampler), &points)?;
        for (n, (at, found)) in points.into_iter().zip(found).enumerate() {
            assert_close(
                found,
                between_levels(&levels, at, used[n % 7]),
                (at, sampler),
            );
        }
    }
    Ok(())
}

#[test]
fn the_longer_gradient_selects_the_level() -> Result {
    let context = Context::new()?;
    let (resource, levels) = mipmap();
    let instruction =
        "tex.grad.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}], {i2, i3}, {i4, i5};";
    let at = points(1, 1)[0];
    // Steps in texels of the first level, and the logarithm of the longer one.
    let cases = [
        ([0.0, 0.0, 0.0, 0.0], 0.0),
        ([2.0, 0.0, 0.0, 1.0], 1.0),
        ([1.0, 0.0, 0.0, -4.0], 2.0),
        ([2.0, 2.0, 0.0, 0.0], 1.5),
    ];
    let inputs = cases.map(|(step, _)| {
        [
            at[0],
            at[1],
            step[0] / 12.0,
            step[1] / 6.0,
            step[2] / 12.0,
            step[3] / 6.0,
        ]
    });
    let found =
        Probe::new(&context, instruction)?.first(texture(&resource, &trilinear()), &inputs)?;
    for ((steps, level), found) in cases.into_iter().zip(found) {
        assert_close(found, between_levels(&levels, at, level), steps);
    }
    Ok(())
}

#[test]
fn a_view_has_its_own_first_level() -> Result {
    let context = Context::new()?;
    let (resource, levels) = mipmap();
    let view = CUDA_RESOURCE_VIEW_DESC {
        format: CU_RES_VIEW_FORMAT_FLOAT_1X32,
        width: 12,
        height: 6,
        firstMipmapLevel: 1,
        lastMipmapLevel: 2,
        ..Default::default()
    };
    let texture = get!(|texture| cuTexObjectCreate(texture, &resource, &trilinear(), &view));
    let probe = Probe::new(
        &context,
        "tex.level.2d.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1}], i2;",
    )?;
    let [x, y, _] = points(1, 1)[0];
    let found = probe.first(texture, &[[x, y, 0.0], [x, y, 0.5], [x, y, 5.0]])?;
    for (found, level) in found.into_iter().zip([1.0, 1.5, 2.0]) {
        assert_close(found, between_levels(&levels, [x, y, 0.0], level), level);
    }
    Ok(())
}

#[test]
fn queries_describe_the_texture() -> Result {
    let context = Context::new()?;
    let sampler = CUDA_TEXTURE_DESC {
        addressMode: [MODES[2], MODES[3], MODES[1]],
        ..trilinear()
    };
    let texture = texture(&mipmap().0, &sampler);
    for (questions, expected) in [
        (
            ["width", "height", "num_mipmap_levels", "array_size"],
            [12, 6, 4, 0],
        ),
        (
            [
                "normalized_coords",
                "filter_mode",
                "addr_mode_0",
                "addr_mode_1",
            ],
            [1, 1, 1, 4],
        ),
    ] {
        let asks = questions
            .iter()
            .zip(0..)
            .map(|(question, n)| format!("txq.{question}.b32 o{n}, [image];"));
        let probe = Probe::new(&context, &asks.collect::<String>())?;
        assert_eq!(probe.run::<_, u32, 1>(texture, &[[0]])?, [expected]);
    }
    let probe = Probe::new(
        &context,
        "txq.level.width.b32 o0, [image], i0; txq.level.height.b32 o1, [image], i0;",
    )?;
    assert_eq!(
        probe.run::<_, u32, 1>(texture, &[[1], [3]])?,
        [[6, 3, 0, 0], [1, 1, 0, 0]]
    );
    Ok(())
}
