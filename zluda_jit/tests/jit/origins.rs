//! From machine code back to PTX and source lines.

use std::collections::BTreeSet;

use llvm_zluda::Target;
use zluda_jit::{Module, PtxLine, Variant};

use crate::link;

/// `fill` calls a function of another unit, and each unit has a file number 1.
fn module() -> Module {
    let caller = r#".extern .func put(.param .u64 to);
        .visible .entry fill(.param .u64 out) {
            .reg .u64 to;
            .loc 1 30 2
            ld.param.u64 to, [out];
            {
                .param .u64 argument;
                st.param.u64 [argument], to;
                .loc 1 31 4
                call put, (argument);
            }
        }
        .file 1 "C:\\fill.cu""#;
    let callee = r#".visible .func put(.param .u64 to) {
            .reg .u64 at;
            ld.param.u64 at, [to];
            .loc 1 7 0
            st.global.u32 [at], 5;
        }
        .file 1 "put.cu""#;
    link(&[caller, callee]).unwrap()
}

/// What the first words of the kernel stem from, each as a line of text.
fn origins(module: &Module, words: i64) -> BTreeSet<String> {
    let describe = |origin: &PtxLine| {
        let source = origin.source.iter();
        let source = Vec::from_iter(source.map(|it| format!("{}:{}", it.file, it.line)));
        format!("{}:{} {}", origin.unit, origin.line, source.concat())
    };
    let chains = (0..words).map(|word| {
        let chain = module.locate(
            0,
            Target::find("gfx1100").unwrap(),
            Variant::default(),
            4 * word,
        );
        Vec::from_iter(chain.unwrap().iter().map(describe)).join(" < ")
    });
    chains.collect()
}

#[test]
fn an_inlined_store_has_its_own_unit_and_line_and_then_the_calls() {
    for (module, words) in [(module(), 8), (module().with_probes(), 24)] {
        let origins = origins(&module, words);
        let store = r"2.ptx:8 put.cu:7 < 1.ptx:13 C:\fill.cu:31";
        assert!(origins.contains(store), "{origins:#?}");
    }
}

#[test]
fn an_offset_outside_the_code_has_no_origin() {
    let (module, target) = (module().with_probes(), Target::find("gfx1100").unwrap());
    for offset in [-4, 1 << 30] {
        assert_eq!(
            module
                .locate(0, target, Variant::default(), offset)
                .unwrap(),
            []
        );
    }
}
