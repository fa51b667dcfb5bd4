//! Cubemaps. Each texel holds its own number, and its place follows the Programming Guide's table.

use super::*;

const SIDE: usize = 4;
const TEXELS: usize = 6 * SIDE * SIDE;

/// The point of a face that has these coordinates in [-1, 1].
fn direction(face: usize, s: f32, t: f32) -> [f32; 3] {
    [
        [1.0, -t, -s],
        [-1.0, -t, s],
        [s, 1.0, t],
        [s, -1.0, -t],
        [s, -t, 1.0],
        [-s, -t, -1.0],
    ][face]
}

fn middle(index: usize) -> f32 {
    (2 * index + 1) as f32 / SIDE as f32 - 1.0
}

fn centre(texel: usize) -> [f32; 3] {
    direction(
        texel / SIDE / SIDE,
        middle(texel % SIDE),
        middle(texel / SIDE % SIDE),
    )
}

fn numbers(count: usize) -> Vec<f32> {
    (0..count).map(|number| number as f32).collect()
}

#[test]
fn a_direction_of_any_length_finds_its_texel_in_each_layer() -> Result {
    let context = Context::new()?;
    let flags = CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_LAYERED;
    let array = array([SIDE, SIDE, 12], FLOAT, flags, &numbers(2 * TEXELS));
    let texture = texture(&of_array(array), &nearest(CU_TRSF_NORMALIZED_COORDINATES));
    let inputs = (0..2 * TEXELS).map(|texel| {
        let [x, y, z] = centre(texel % TEXELS).map(|x| x * (1 + texel) as f32 / 8.0);
        [f32::from_bits((texel / TEXELS) as u32), x, y, z]
    });
    let probe = Probe::new(
        &context,
        "tex.acube.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1, i2, i3}];",
    )?;
    assert_eq!(
        probe.first::<_, f32, 4>(texture, &inputs.collect::<Vec<_>>())?,
        numbers(2 * TEXELS)
    );
    Ok(())
}

#[test]
fn a_seamless_filter_blends_the_two_texels_that_meet_at_an_edge() -> Result {
    let context = Context::new()?;
    let array = array(
        [SIDE, SIDE, 6],
        FLOAT,
        CUDA_ARRAY3D_CUBEMAP,
        &numbers(TEXELS),
    );
    let flags = CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SEAMLESS_CUBEMAP;
    let seamless = sampler(CU_TR_ADDRESS_MODE_WRAP, CU_TR_FILTER_MODE_LINEAR, flags);

    // So near the edge that the weights are halves, and still on this face.
    let edge = 1.0 - 1.0 / 8192.0;
    let inputs: Vec<_> = (0..6 * SIDE)
        .flat_map(|n| {
            let along = middle(n % SIDE);
            [(edge, along), (-edge, along), (along, edge), (along, -edge)]
                .map(|(s, t)| direction(n / SIDE, s, t))
        })
        .collect();
    let probe = Probe::new(
        &context,
        "tex.cube.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1, i2, i2}];",
    )?;
    let found: Vec<f32> = probe.first(texture(&of_array(array), &seamless), &inputs)?;
    for (at, found) in inputs.iter().zip(found) {
        let distance = |texel| -> f32 {
            centre(texel)
                .iter()
                .zip(at)
                .map(|(a, b)| (a - b).powi(2))
                .sum()
        };
        let mut texels: Vec<_> = (0..TEXELS).collect();
        texels.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        assert_eq!(found, (texels[0] + texels[1]) as f32 / 2.0, "{at:?}");
    }
    Ok(())
}

#[test]
fn without_a_filter_a_seamless_cube_is_clamped_to_the_face() -> Result {
    let context = Context::new()?;
    let cube = array(
        [SIDE, SIDE, 6],
        FLOAT,
        CUDA_ARRAY3D_CUBEMAP,
        &numbers(TEXELS),
    );
    let flags = CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SEAMLESS_CUBEMAP;
    let seamless = sampler(CU_TR_ADDRESS_MODE_WRAP, CU_TR_FILTER_MODE_POINT, flags);
    // These lie on the face, and their position on it rounds to its very end.
    let edge = 1_f32.next_down();
    let inputs: Vec<_> = (0..6)
        .map(|face| direction(face, edge, middle(1)))
        .collect();
    let probe = Probe::new(
        &context,
        "tex.cube.v4.f32.f32 {o0, o1, o2, o3}, [image, {i0, i1, i2, i2}];",
    )?;
    let found: Vec<f32> = probe.first(texture(&of_array(cube), &seamless), &inputs)?;
    let ends_of_second_rows = (0..6).map(|face| (face * SIDE * SIDE + 2 * SIDE - 1) as f32);
    assert_eq!(found, Vec::from_iter(ends_of_second_rows));
    Ok(())
}
