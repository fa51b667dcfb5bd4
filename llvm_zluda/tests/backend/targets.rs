//! Each row of the table of targets, against what LLVM knows of that processor.

use llvm_zluda::{OptLevel, Output, Target};

use crate::support::try_compile_for;

fn kernel(name: &str, body: &str) -> String {
    format!(
        r#"define amdgpu_kernel void @{name}(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,256" {{
            {body}
            ret void
        }}
        "#
    )
}

fn generate(target: &'static Target, ir: &str, output: Output) -> Result<Vec<u8>, String> {
    try_compile_for(target, ir, OptLevel::Full, output).map_err(|error| error.to_string())
}

fn assembly(target: &'static Target, ir: &str) -> String {
    String::from_utf8(generate(target, ir, Output::Assembly).unwrap()).unwrap()
}

#[test]
fn the_number_in_the_elf_flags() {
    const FLAGS: usize = 48;
    for target in Target::all() {
        let object = generate(target, &kernel("k", ""), Output::Object).unwrap();
        assert_eq!(object[FLAGS], target.elf_machine, "{}", target.name);
        // The fields of `xnack` and `sramecc` are 2 or 3 in code that needs them off or on.
        assert_eq!(object[FLAGS + 1] & 0b1010, 0, "{}", target.name);
    }
}

#[test]
fn the_waves_that_the_registers_allow() {
    let counts = [1_u32, 49, 65, 97, 121, 161, 200];
    let using = |count| format!(r#"call void asm sideeffect "", "~{{v{}}}"()"#, count - 1);
    let ir = counts.map(|count| kernel(&format!("k{count}"), &using(count)));
    for target in Target::all() {
        let limits = &target.multiprocessor;
        let ours = counts.map(|count| {
            let waves = limits.vgprs_per_simd / count.next_multiple_of(limits.vgpr_granule);
            waves.min(limits.waves_per_simd).to_string()
        });
        let assembly = assembly(target, &ir.concat());
        let llvms = assembly
            .lines()
            .filter_map(|line| line.strip_prefix("; Occupancy: "));
        assert_eq!(Vec::from_iter(llvms), ours, "{}", target.name);
    }
}

#[test]
fn the_limits_of_lds_and_scratch() {
    for target in Target::all() {
        let (lds, scratch) = (target.lds_bytes, target.scratch_bytes);
        let ir = format!("@lds = addrspace(3) global [{} x i8] poison\n", lds + 1)
            + &kernel("k", "store volatile i8 0, ptr addrspace(3) @lds");
        let error = generate(target, &ir, Output::Object).unwrap_err();
        assert!(error.contains(&format!("limit ({lds})")), "{error}");

        let body = format!(
            "%a = alloca [{} x i8], addrspace(5)
            store volatile i8 0, ptr addrspace(5) %a
            call void asm sideeffect \"\", \"v\"(ptr addrspace(5) %a)",
            scratch + 1
        );
        let error = generate(target, &kernel("k", &body), Output::Object).unwrap_err();
        assert!(error.contains(&format!("limit ({scratch})")), "{error}");
    }
}

#[test]
fn which_have_dot_products() {
    let ir = kernel(
        "k",
        r#"call void asm sideeffect "v_dot4_u32_u8 v0, v0, v0, v0", ""()"#,
    );
    for target in Target::all() {
        let assembles = generate(target, &ir, Output::Object).is_ok();
        assert_eq!(assembles, target.has_dot_products, "{}", target.name);
    }
}

#[test]
fn which_wait_for_the_transcendental_unit() {
    let body = "%x = load volatile float, ptr addrspace(1) %p
        %r = call float @llvm.amdgcn.rcp.f32(float %x)
        %y = fadd float %r, %x
        store float %y, ptr addrspace(1) %p";
    for target in Target::all() {
        let assembly = assembly(target, &kernel("k", body));
        let (_, rest) = assembly.split_once("v_rcp_f32").unwrap();
        let (between, _) = rest.split_once("v_add_f32").unwrap();
        let waits = between.contains("depctr") || between.contains("s_nop");
        assert_eq!(waits, target.has_transcendental_hazard, "{assembly}");
    }
}
