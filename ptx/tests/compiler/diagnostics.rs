//! What is refused, with which words, and where.
//!
//! A case in `invalid` is good PTX but for the lines that end in `//! [MARKED TEXT] MESSAGE`. Each of
//! those is tried alone, because lowering stops at its first error.

use llvm_zluda::OptLevel;
use ptx::{Error, passes::Pipeline};

use crate::support::{HEADER, check_folder, lower};

const MARK: &str = "//! ";

/// The case with no marked line but the `kept` one.
fn with_only(case: &str, kept: Option<&str>) -> String {
    let lines = case.lines();
    let lines = lines.filter(|&line| !line.contains(MARK) || Some(line) == kept);
    lines.collect::<Vec<_>>().join("\n")
}

fn describe(text: &str, error: &Error) -> String {
    match error {
        Error::Invalid(found) | Error::Unsupported(found) => {
            let marked = &text[found.span.start as usize..found.span.end as usize];
            format!("[{marked}] {}", found.message)
        }
        Error::Internal(_) => error.to_string(),
    }
}

#[test]
fn invalid_ptx_fails_the_module() {
    check_folder("invalid", |_, case| {
        let good = with_only(case, None);
        lower(&good).map_err(|error| describe(&good, &error))?;
        for line in case.lines() {
            let Some((_, expected)) = line.split_once(MARK) else {
                continue;
            };
            let text = with_only(case, Some(line));
            match lower(&text) {
                Err(error @ Error::Invalid(_)) if describe(&text, &error) == expected => {}
                Err(error) => return Err(format!("{line}\ngave {}", describe(&text, &error))),
                Ok(_) => return Err(format!("{line}\nwas accepted")),
            }
        }
        Ok(())
    });
}

/// For each kernel, why it does not compile, if it does not.
fn refusals(text: &str) -> Vec<Option<String>> {
    let module = lower(text).unwrap();
    let kernels = module.functions.iter();
    let kernels = kernels.filter(|(_, function)| function.kernel.is_some());
    kernels
        .map(|(id, _)| {
            let outcome = Pipeline::new(OptLevel::Full).run(&mut module.with_kernels(&[id]));
            let error = outcome.err()?;
            assert!(matches!(error, Error::Unsupported(_)), "{error}");
            Some(describe(text, &error))
        })
        .collect()
}

#[test]
fn an_unsupported_instruction_fails_only_the_kernels_that_reach_it() {
    let text = ".version 8.8\n.target sm_90a\n.address_size 64
        .func leaf() { wgmma.fence.sync.aligned; ret; }
        .func middle() { call leaf; ret; }
        .entry calls_it() { call middle; ret; }
        .entry jumps_over_it() { bra END; call middle; END: ret; }
        .entry has_nothing_to_do_with_it() { ret; }";
    let reason = "[wgmma.fence.sync.aligned] `wgmma.fence.sync.aligned` is not supported";
    assert_eq!(refusals(text), [Some(reason.to_owned()), None, None]);
}

#[test]
fn an_unknown_word_may_be_ptx_that_is_newer_than_we_are() {
    let kernel = ".entry k() { teleport.now; ret; }";
    let known_version = lower(&format!("{HEADER}{kernel}"));
    assert!(matches!(known_version, Err(Error::Invalid(_))));

    let text = format!(".version 9.9\n.target sm_80\n.address_size 64\n{kernel}");
    let reason = "[teleport.now] `teleport.now` is not supported";
    assert_eq!(refusals(&text), [Some(reason.to_owned())]);
}
