//! The padding of our inline assembly, which neither LLVM nor the software GPU looks at.

use llvm_zluda::{Output, Target};

use crate::support::{HEADER, generate_for};

/// What follows a reciprocal, up to the `addition` that takes it, and after that.
fn around(target: &Target, addition: &str) -> [String; 2] {
    let text = format!(
        "{HEADER}.entry k(.param .u64 a) {{
            .reg .b64 at; .reg .f32 x, y;
            ld.param.u64 at, [a];
            ld.volatile.global.f32 x, [at];
            rcp.approx.ftz.f32 y, x;
            {addition}.ftz.f32 y, y, x;
            mul.rm.ftz.f32 y, y, x;
            st.global.f32 [at], y;
        }}"
    );
    let assembly = generate_for(target.name, &text, Output::Assembly);
    let (_, rest) = assembly.split_once("v_rcp_f32").unwrap();
    let (before, after) = rest.split_once("v_add_f32").unwrap();
    [before, after].map(str::to_owned)
}

#[test]
fn a_directed_operation_waits_where_llvms_own_would() {
    for target in Target::all().filter(|target| target.family.is_rdna()) {
        let [[llvms, _], [ours, _]] = ["add.rn", "add.rz"].map(|addition| around(target, addition));
        assert!(ours.contains("s_round_mode 3"), "{ours}");
        assert_eq!(
            ours.contains("depctr"),
            llvms.contains("depctr"),
            "{}",
            target.name
        );
    }
}

/// The manuals of Vega and CDNA demand two wait states between two writes to one hardware register.
/// An instruction is one, and `s_nop N` is N + 1.
#[test]
fn writes_to_the_mode_register_keep_their_distance() {
    for target in Target::all().filter(|target| !target.family.is_rdna()) {
        let code = around(target, "add.rz").join("v_add_f32");
        let stretches: Vec<_> = code
            .split("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4)")
            .collect();
        assert_eq!(stretches.len(), 5, "{code}");
        for stretch in stretches {
            let lines = stretch.lines().skip(1).map(str::trim);
            let states = lines.map(|line| match line.strip_prefix("s_nop ") {
                Some(count) => count.parse::<u32>().unwrap() + 1,
                None => u32::from(line.starts_with("v_")),
            });
            assert!(states.sum::<u32>() >= 2, "{}: {code}", target.name);
        }
    }
}
