//! The assembly of each order and scope, against the tables "AMDHSA Memory Model Code Sequences" of
//! LLVM's `AMDGPUUsage`. No run on a GPU without caches could tell.

mod cdna;
mod rdna;

use llvm_zluda::Output;

use crate::support::generate_for;

fn holds_any(line: &str, spellings: &str) -> bool {
    spellings.split('|').any(|text| line.contains(text))
}

/// The assembly of one instruction between plain accesses, which their offsets identify.
struct Code<'a> {
    target: &'a str,
    instruction: &'a str,
    lines: Vec<&'a str>,
}

const EARLIER_LOAD: &str = "offset:32";
const EARLIER_STORE: &str = "offset:64";
const EARLIER_SHARED_STORE: &str = "offset:96";
const OWN: &str = "offset:256";
const LATER_LOAD: &str = "offset:128";
/// Gives `wide` an address whose kind of memory the driver cannot tell.
const ANYWHERE: &str = "xor.b64 wide, far, 0";

fn kernel(number: usize, instruction: &str) -> String {
    format!(
        ".entry k{number}(.param .u64 a, .param .u64 b) {{
            .reg .b32 near, earlier, x, y, later;
            .reg .b16 h;
            .reg .b64 far, any, wide;
            .reg .pred p;
            mov.u32 x, %tid.x; mov.u32 y, x; shl.b32 near, x, 4;
            ld.param.u64 far, [a]; mad.wide.u32 far, x, 16, far;
            ld.param.u64 any, [b]; mad.wide.u32 any, x, 16, any;
            ld.global.u32 earlier, [far+32];
            st.global.u32 [far+64], x;
            st.shared.u32 [near+96], x;
            {instruction};
            ld.global.u32 later, [far+128];
            st.global.v4.u32 [far+512], {{earlier, x, y, later}};
        }}\n"
    )
}

fn check_on<T>(target: &str, cases: &[(String, T)], check: impl Fn(&Code, &T)) {
    let kernels = cases
        .iter()
        .enumerate()
        .map(|(number, case)| kernel(number, &case.0));
    let text =
        ".version 8.8\n.target sm_90\n.address_size 64\n".to_owned() + &kernels.collect::<String>();
    let assembly = generate_for(target, &text, Output::Assembly);
    for (number, (instruction, facts)) in cases.iter().enumerate() {
        let (_, rest) = assembly.split_once(&format!("\nk{number}:")).unwrap();
        let lines = rest
            .lines()
            .take_while(|line| !line.contains(".section"))
            .collect();
        check(
            &Code {
                target,
                instruction,
                lines,
            },
            facts,
        );
    }
}

impl Code<'_> {
    #[track_caller]
    fn expect(&self, holds: bool, what: &str) {
        assert!(
            holds,
            "`{}` for {}: expected {what} in\n{}",
            self.instruction,
            self.target,
            self.lines.join("\n")
        );
    }

    /// The first line from `start` on that holds `text`.
    #[track_caller]
    fn find(&self, start: usize, text: &str) -> usize {
        let found = self.lines[start..]
            .iter()
            .position(|line| holds_any(line, text));
        self.expect(found.is_some(), text);
        start + found.unwrap()
    }

    fn has(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }
}
