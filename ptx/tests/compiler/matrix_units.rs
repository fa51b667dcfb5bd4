//! Which products run on each family's matrix instructions.

use llvm_zluda::{Family, Output, Target};

use crate::support::{HEADER, generate_for};

const FORMS: [&str; 4] = [
    "k16.row.col.f32.f16.f16.f32",
    "k16.row.col.f32.bf16.bf16.f32",
    "k32.row.col.s32.s8.s8.s32",
    "k64.row.col.s32.u4.s4.s32",
];

/// The start of the instruction for each of the forms.
fn expected(family: Family) -> [Option<&'static str>; 4] {
    let (floats, integers) = (Some("v_mfma_f32_16x16x16"), Some("v_mfma_i32_16x16x"));
    match family {
        Family::Vega | Family::Rdna1 | Family::Rdna2 => [None; 4],
        Family::Cdna1 => [floats, None, integers, None],
        Family::Cdna2 => [None, None, integers, None],
        Family::Cdna3 => [floats, floats, integers, None],
        Family::Rdna3 | Family::Rdna4 => [
            "v_wmma_f32_16x16x16_f16",
            "v_wmma_f32_16x16x16_bf16",
            "v_wmma_i32_16x16x16_iu8",
            "v_wmma_i32_16x16x16_iu4",
        ]
        .map(Some),
    }
}

#[test]
fn each_family_uses_those_that_it_has() {
    let mut targets = Vec::from_iter(Target::all());
    targets.dedup_by_key(|target| target.family);
    for target in targets {
        for (form, expected) in FORMS.into_iter().zip(expected(target.family)) {
            let text = format!(
                "{HEADER}.entry k(.param .u64 p) {{
                    .reg .b64 at; .reg .b32 x<4>;
                    ld.param.u64 at, [p]; ld.v4.b32 {{x0, x1, x2, x3}}, [at];
                    mma.sync.aligned.m16n8{form}
                        {{x0, x1, x2, x3}}, {{x0, x1, x2, x3}}, {{x1, x0}}, {{x3, x2, x1, x0}};
                    st.v4.b32 [at], {{x0, x1, x2, x3}};
                }}"
            );
            let assembly = generate_for(target.name, &text, Output::Assembly);
            let mut words = assembly.split_whitespace();
            let found = words.find(|it| it.starts_with("v_wmma") || it.starts_with("v_mfma"));
            let agrees = match (found, expected) {
                (Some(found), Some(expected)) => found.starts_with(expected),
                _ => found == expected,
            };
            assert!(agrees, "{form} for {} has {found:?}", target.name);
        }
    }
}
