//! The sanitizer on the kernels of `planted.ptx`. `cargo xtask compat sanitizer` has nvcc's.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use zluda_findings::journal::{self, IGNORE_VARIABLE, PATH_VARIABLE};
use zluda_findings::{Action, Finding, Kind};

use crate::support::*;

const PLANTED: &str = include_str!("planted.ptx");

/// Gives all that the sanitizer finds in a process that runs `body`, and the process's stderr.
fn sanitized(ignored: &str, body: impl FnOnce() -> Result) -> (Vec<Finding>, String) {
    let journal = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let path = journal.to_path_buf();
    if is_isolated() {
        drop(journal);
    }
    let stderr = isolated(&[(PATH_VARIABLE, &path), (IGNORE_VARIABLE, &ignored)], body);
    (journal::summarise(&path).unwrap().findings, stderr)
}

fn found_so_far() -> Vec<Finding> {
    let path = env::var_os(PATH_VARIABLE).unwrap();
    journal::summarise(Path::new(&path)).unwrap().findings
}

/// Launches two blocks of 96 threads, on 1 KiB of which the first half is written.
fn run(context: &Context, kernel: &Function, has_bug: bool) -> Result {
    let memory = allocate(1024);
    ok!(cuMemsetD8_v2(memory, 0, 512));
    kernel.launch(Shape::linear(2, 96), &[&memory, &u32::from(has_bug)])?;
    context.synchronize()?;
    ok!(cuMemFree_v2(memory));
    Ok(())
}

/// Holds the one finding in a kernel against its marks, once the kernel has been clean without its bug.
fn finding_in(name: &str, fault: Option<CUresult>) -> Finding {
    let (findings, stderr) = sanitized("", || {
        let context = Context::new()?;
        let module = context.load(PLANTED)?;
        let kernel = module.function(name)?;
        run(&context, &kernel, false)?;
        assert_eq!(found_so_far(), []);
        fault.inspect(|_| expect_illegal_access());
        assert_eq!(run(&context, &kernel, true).err().map(|it| it.code), fault);
        Ok(())
    });
    let lines = PLANTED.lines().zip(1..);
    let body = lines.skip_while(|(line, _)| !line.contains(&format!(".entry {name}(")));
    let body = body.take_while(|(line, _)| *line != "}");
    let marks = body.filter_map(|(line, number)| Some((line.split_once("// finds: ")?.1, number)));
    let (kinds, lines): (BTreeSet<_>, BTreeSet<usize>) = marks.unzip();

    let [finding] = <[_; 1]>::try_from(findings).unwrap_or_else(|_| panic!("{stderr}"));
    let found = finding
        .events
        .iter()
        .filter_map(|it| Some(it.ptx.as_ref()?.line));
    assert_eq!(found.collect::<BTreeSet<_>>(), lines, "{stderr}");
    assert_eq!(kinds, [&*finding.kind.to_string()].into(), "{stderr}");
    assert_eq!(stderr.matches(&finding.message).count(), 1, "{stderr}");
    finding
}

#[cfg(target_os = "linux")]
#[test]
fn a_kernel_that_is_never_waited_for_is_checked() {
    let (findings, stderr) = sanitized("leak", || {
        let context = std::mem::ManuallyDrop::new(Context::new()?);
        let (module, memory) = (context.load(PLANTED)?, allocate(5));
        let kernel = module.function("bytes")?;
        delay(null_mut());
        kernel.launch(Shape::linear(1, 8), &[&memory])
    });
    let kinds = Vec::from_iter(findings.iter().map(|it| it.kind));
    assert!(kinds.contains(&Kind::OutOfBounds), "{stderr}");
}

#[test]
fn an_overrun_within_the_last_word_of_an_allocation() {
    let (findings, _) = sanitized("", || {
        let context = Context::new()?;
        let (module, memory) = (context.load(PLANTED)?, allocate(5));
        let kernel = module.function("bytes")?;
        kernel.launch(Shape::linear(1, 8), &[&memory])?;
        ok!(cuMemFree_v2(memory));
        Ok(())
    });
    let summary = |it: &Finding| {
        (
            it.kind,
            it.count,
            it.events[0].thread,
            it.object.unwrap().bytes,
        )
    };
    let found = Vec::from_iter(findings.iter().map(summary));
    assert_eq!(found, [(Kind::OutOfBounds, 3, Some([5, 0, 0]), 5)]);
}

#[test]
fn a_shared_variable_is_left_for_its_neighbour() {
    let finding = finding_in("shared_overrun", None);
    // The last thread of each block.
    assert_eq!(
        (finding.count, finding.events[0].thread),
        (2, Some([95, 0, 0]))
    );
    assert!(
        finding
            .message
            .ends_with("just past the end of its 384-byte shared variable")
    );
}

#[test]
fn a_local_variable_is_left() {
    let message = finding_in("local_underrun", None).message;
    assert!(
        message.ends_with("4 bytes before its 16-byte local variable"),
        "{message}"
    );
}

#[test]
fn a_wild_generic_address_is_a_fault_and_one_finding() {
    let finding = finding_in("wild", Some(CUDA_ERROR_ILLEGAL_ADDRESS));
    assert_eq!(finding.object.unwrap().bytes, 1024);
}

#[test]
fn a_vector_needs_the_alignment_of_its_whole_size() {
    assert_eq!(finding_in("misaligned", None).count, 2 * 96);
}

#[test]
fn a_value_is_unwritten_only_if_all_its_bytes_are() {
    finding_in("unwritten", None);
}

#[test]
fn a_race_names_both_accesses() {
    let events = finding_in("race", None).events;
    let by = |action| {
        events
            .iter()
            .find(|it| it.action == action)
            .unwrap()
            .thread
            .unwrap()[0]
    };
    assert_eq!(by(Action::Read) + by(Action::Write), 95);
}

#[test]
fn neighbouring_bytes_do_not_race() {
    finding_in("byte_race", None);
}

#[test]
fn a_named_barrier_orders_only_its_own_round() {
    finding_in("rounds", None);
}

#[test]
fn an_mbarrier_orders_what_comes_before_the_arrival() {
    finding_in("arrival", None);
}

#[test]
fn a_matrix_is_read_by_its_lanes() {
    finding_in("matrix", None);
}

#[test]
fn threads_may_end_before_a_barrier_but_not_go_round_it() {
    finding_in("skipped", None);
}

#[test]
fn barriers_of_two_numbers_never_complete() {
    finding_in("two_numbers", Some(CUDA_ERROR_LAUNCH_FAILED));
}

#[test]
fn a_count_that_is_too_high_ends_the_kernel() {
    finding_in("high_count", Some(CUDA_ERROR_LAUNCH_FAILED));
}

#[test]
fn leaks_are_folded_by_their_place() {
    let (findings, _) = sanitized("", || {
        let _context = Context::new()?;
        for _ in 0..3 {
            allocate(100);
        }
        ok!(cuMemFree_v2(allocate(7)));
        Ok(())
    });
    let found = Vec::from_iter(findings.iter().map(|it| (it.kind, it.count, &*it.message)));
    let message = "300 bytes of device memory, in 3 allocations, were never freed";
    assert_eq!(found, [(Kind::Leak, 3, message)]);
}

#[test]
fn a_context_frees_its_memory_for_a_program_that_goes_on() {
    let (findings, _) = sanitized("", || {
        for bytes in [100, 200] {
            let _context = Context::new()?;
            allocate(bytes);
        }
        Ok(())
    });
    let leaked = Vec::from_iter(findings.iter().map(|it| it.object.unwrap().bytes));
    assert_eq!(leaked, [200]);
}

#[test]
fn reserved_shared_memory_is_ordered_as_any_other() {
    finding_in("reserved", None);
}

#[test]
fn kinds_can_be_ignored() {
    let (findings, _) = sanitized("leak,race", || {
        let context = Context::new()?;
        let module = context.load(PLANTED)?;
        allocate(100);
        run(&context, &module.function("race")?, true)?;
        run(&context, &module.function("misaligned")?, true)
    });
    let kinds = Vec::from_iter(findings.iter().map(|it| it.kind));
    assert_eq!(kinds, [Kind::Misaligned]);
}
