//! The padding of our inline assembly, which neither LLVM nor the software GPU looks at.

use llvm_zluda::{Output, Target};

use crate::support::{HEADER, generate_for};

/// What stands between a reciprocal and the `addition` that takes it.
fn padding(target: &Target, addition: &str) -> String {
    let text = format!(
        "{HEADER}.entry k(.param .u64 a) {{
            .reg .b64 at; .reg .f32 x, y;
            ld.param.u64 at, [a];
            ld.volatile.global.f32 x, [at];
            rcp.approx.ftz.f32 y, x;
            {addition}.ftz.f32 y, y, x;
            st.global.f32 [at], y;
        }}"
    );
    let assembly = generate_for(target.name, &text, Output::Assembly);
    let (_, rest) = assembly.split_once("v_rcp_f32").unwrap();
    rest.split_once("v_add_f32").unwrap().0.to_owned()
}

#[test]
fn a_directed_operation_waits_where_llvms_own_would() {
    for target in Target::all() {
        let [llvms, ours] = ["add.rn", "add.rz"].map(|addition| padding(target, addition));
        assert!(ours.contains("s_round_mode 3"), "{ours}");
        assert_eq!(
            ours.contains("depctr"),
            llvms.contains("depctr"),
            "{}",
            target.name
        );
    }
}
