//! A kernel that spills when it must serve 1,024 threads gets other code for small blocks, and any
//! kernel does if a program asks for no optimisation.

use crate::support::*;

/// More than the 192 or 128 registers that a block of 1,024 threads leaves, and fewer than 256.
const VALUES: u32 = 220;

/// Each thread reverses its own words, all of which it holds at once.
fn reversal() -> String {
    let load = |i| format!("ld.volatile.global.u32 x{i}, [own+{}];\n", 4 * i);
    let store = |i| {
        format!(
            "st.volatile.global.u32 [own+{}], x{i};\n",
            4 * (VALUES - 1 - i)
        )
    };
    let (loads, stores): (String, String) = (0..VALUES).map(|i| (load(i), store(i))).unzip();
    format!(
        ".version 8.0
        .target sm_80
        .address_size 64
        .entry reverse(.param .u64 data) {{
            .reg .b32 thread, x<{VALUES}>;
            .reg .b64 own;
            mov.u32 thread, %tid.x;
            ld.param.u64 own, [data];
            mad.wide.u32 own, thread, {VALUES} * 4, own;
            {loads}{stores}
        }}"
    )
}

mod zluda {
    use super::*;

    #[test]
    fn level_zero_leaves_an_array_in_local_memory() -> Result {
        let ptx = ".version 8.0 .target sm_80 .address_size 64
            .entry copy(.param .u64 to, .param .u32 value) {
                .local .b32 array[16]; .reg .b32 x; .reg .b64 at;
                ld.param.u32 x, [value]; st.local.u32 [array+4], x; ld.local.u32 x, [array+4];
                ld.param.u64 at, [to]; st.u32 [at], x;
            }";
        let context = Context::new()?;
        for level in 0..=4 {
            let kernel = context.load_at_level(ptx, level)?.function("copy")?;
            let attribute = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
            let local = get!(|bytes| cuFuncGetAttribute(bytes, attribute, kernel.0));
            assert_eq!(local > 0, level == 0, "level {level}");
        }
        Ok(())
    }

    #[test]
    fn small_blocks_do_without_the_spills_of_large_ones() {
        let device = [
            ("ZLUDA_DEVICE", &"sim" as _),
            ("ZLUDA_SIM_DEVICES", &"gfx1100" as _),
        ];
        isolated(&device, || {
            let context = Context::new()?;
            let kernel = context.load(reversal())?.function("reverse")?;
            let for_each_warp = |threads: u32| -> Result<u64> {
                let data = context.upload(&Vec::from_iter(0..threads * VALUES))?;
                let before = counters().wave_instructions;
                kernel.launch(Shape::linear(1, threads), &[&data])?;
                let reversed = |i| i / VALUES * VALUES + (VALUES - 1 - i % VALUES);
                let expected = (0..threads * VALUES).map(reversed);
                assert!(data.download::<u32>()?.into_iter().eq(expected));
                Ok((counters().wave_instructions - before) / u64::from(threads / 32))
            };
            let large = for_each_warp(1024)?;
            // Each of the values beyond 192 needs a store and a load.
            for threads in [32, 512, 768] {
                assert!(for_each_warp(threads)? + u64::from(VALUES - 192) < large);
            }
            assert_eq!(for_each_warp(800)?, large);

            // Four SIMDs hold five waves each of 256 registers, in granules of 24 out of 1,536.
            let blocks = get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(
                blocks, kernel.0, 128, 0
            ));
            assert_eq!(blocks, 5);
            Ok(())
        });
    }
}
