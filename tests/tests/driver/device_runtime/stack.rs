//! The stack's limit, for recursion and for `alloca`.

use crate::support::*;

const PTX: &str = "
// The square of the result for n - 1, plus n, which no compiler turns into a loop.
.func (.reg .b32 y) descend(.reg .b32 n)
{
    .reg .pred p;

    mov.u32 y, 0;
    setp.eq.u32 p, n, 0;
    @p ret;
    sub.u32 y, n, 1;
    call (y), descend, (y);
    mad.lo.u32 y, y, y, n;
}

.visible .entry recurse(.param .u32 depth, .param .u64 out)
{
    .reg .b32 x;
    .reg .b64 to;

    ld.param.u32 x, [depth];
    call (x), descend, (x);
    ld.param.u64 to, [out];
    st.u32 [to], x;
}

// Writes the size to both ends of an allocation of that size, and adds them.
.visible .entry allocate(.param .u32 bytes, .param .u64 out)
{
    .reg .b32 x, y;
    .reg .b64 size, start, end, to;

    ld.param.u32 x, [bytes];
    cvt.u64.u32 size, x;
    alloca.u64 start, size;
    cvta.local.u64 start, start;
    add.u64 end, start, size;
    st.volatile.u32 [start], x;
    st.volatile.u32 [end+-4], x;
    ld.volatile.u32 x, [start];
    ld.volatile.u32 y, [end+-4];
    add.u32 x, x, y;
    ld.param.u64 to, [out];
    st.u32 [to], x;
}";

fn run(kernel: &str, limit: usize, amount: u32) -> Result<u32> {
    let context = Context::new()?;
    ok!(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, limit));
    let out = context.upload(&[0_u32])?;
    let kernel = context.load(HEADER.to_owned() + PTX)?.function(kernel)?;
    kernel.launch(Shape::linear(1, 64), &[&amount, &out])?;
    Ok(out.download()?[0])
}

#[test]
fn the_whole_limit_is_there_to_be_used() {
    // HIP's limit only grows, so another test's could hide a shortfall.
    isolated(&[], || {
        assert_eq!(run("allocate", 1024, 1024)?, 2048);
        assert_eq!(run("allocate", 6000, 6000)?, 12000);
        // `ptxas` gives `descend` a frame of 16 bytes.
        let expected = (1..=400).fold(0_u32, |y, n| y.wrapping_mul(y).wrapping_add(n));
        assert_eq!(run("recurse", 8192, 400)?, expected);
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn running_out_is_a_fault_that_names_the_limit() {
        let stderr = isolated(&[], || {
            for (kernel, amount) in [("recurse", 5000), ("allocate", 8000), ("allocate", !3)] {
                let fault = run(kernel, 1024, amount).unwrap_err();
                assert_eq!(fault.code, CUDA_ERROR_HARDWARE_STACK_ERROR);
            }
            Ok(())
        });
        assert!(stderr.contains("CU_LIMIT_STACK_SIZE"), "{stderr}");
    }
}
