//! Function pointers that pass through the host.

use crate::support::*;

const PTX: &str = "
.func (.reg .b32 y) add(.reg .b32 x) { add.u32 y, x, ADDEND; }
.func (.reg .b32 y) negate(.reg .b32 x) { neg.s32 y, x; }
.func other_type() { ret; }
.visible .global .u64 functions[3] = {add, negate, other_type};

.visible .entry apply(.param .u64 function, .param .u64 data)
{
    .reg .b32 x;
    .reg .b64 f, at;

    ld.param.u64 f, [function];
    ld.param.u64 at, [data];
    ld.u32 x, [at];
unary: .callprototype (.reg .b32 _) _ (.reg .b32 _);
    call (x), f, (x), unary;
    st.u32 [at], x;
}";

/// The module, and the addresses of its functions.
fn load(context: &Context, addend: u32) -> Result<(Module<'_>, [u64; 3])> {
    let module = context.load(HEADER.to_owned() + &PTX.replace("ADDEND", &addend.to_string()))?;
    let table = get!(|at| cuModuleGetGlobal_v2(at, null_mut(), module.0, c"functions".as_ptr()));
    let mut functions = [0; 3];
    ok!(cuMemcpyDtoH_v2(functions.as_mut_ptr().cast(), table, 24));
    Ok((module, functions))
}

fn apply(context: &Context, module: &Module, function: u64, x: i32) -> Result<i32> {
    let data = context.upload(&[x])?;
    module
        .function("apply")?
        .launch(Shape::linear(1, 1), &[&function, &data])?;
    Ok(data.download()?[0])
}

#[test]
fn the_host_reads_a_pointer_before_any_launch_and_passes_it_back() -> Result {
    let context = Context::new()?;
    let (module, [add, negate, _]) = load(&context, 10)?;
    assert_eq!(apply(&context, &module, add, 5)?, 15);
    assert_eq!(apply(&context, &module, negate, 5)?, -5);
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn a_pointer_that_is_null_or_of_another_type_or_module_is_a_fault() {
        let stderr = isolated(&[], || {
            for case in 0..3 {
                let context = Context::new()?;
                let ((module, own), (_, foreign)) = (load(&context, 10)?, load(&context, 20)?);
                let outcome = apply(&context, &module, [0, own[2], foreign[0]][case], 5);
                assert_eq!(outcome.unwrap_err().code, CUDA_ERROR_INVALID_PC);
            }
            Ok(())
        });
        assert_eq!(
            stderr.matches("no function of that type").count(),
            3,
            "{stderr}"
        );
    }
}
