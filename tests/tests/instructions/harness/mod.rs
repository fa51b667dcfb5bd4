//! Runs forms of per-thread instructions through the driver, and compares them with their
//! references on edge values and seeded random ones.

mod kernel;

pub use zluda_reference::*;

use std::collections::BTreeMap;

use kernel::{Inputs, Statement};

/// LLVM's time for a block grows faster than its length.
const STATEMENTS_PER_KERNEL: usize = 96;
/// Enough for every pair of two operands' edge values, and some hundred random ones.
const ROWS: usize = 1024;
/// Enough for every edge value of one operand.
const FEW_ROWS: usize = 64;

/// Checks each form with run-time operands, with constants, and with some of each.
pub fn check(forms: Vec<Form>) {
    check_with(&forms, ROWS, 4);
}

/// As [`check`] with fewer values, for a family whose modifiers multiply into thousands of forms.
pub fn check_briefly(forms: Vec<Form>) {
    check_with(&forms, 2 * FEW_ROWS, 1);
}

/// Checks the forms whose only input has 16 bits, on all its values.
pub fn sweep(forms: Vec<Form>) {
    let sweepable = |form: &&Form| matches!(form.inputs[..], [input] if input.bits() == 16);
    let statements: Vec<_> = forms.iter().filter(sweepable).map(Statement::new).collect();
    assert!(!statements.is_empty(), "no form has one 16-bit input");
    report(run(&statements, Inputs::All16Bit));
}

fn check_with(forms: &[Form], rows: usize, samples: usize) {
    assert!(!forms.is_empty(), "there are no forms");
    let at_run_time: Vec<_> = forms.iter().map(Statement::new).collect();
    let with_constants = |form| Statement::with_constants(form, samples);
    let with_constants: Vec<_> = forms.iter().flat_map(with_constants).collect();
    let mut failures = run(&at_run_time, Inputs::Sample(rows));
    failures.extend(run(&with_constants, Inputs::Sample(FEW_ROWS)));
    report(failures);
}

/// A compiler may pick a kernel's denormal mode from what it holds. So forms with and without
/// `.ftz` first run apart, and then those that the mode bears on run outnumbered by the other kind.
/// Where a kernel might flush, a form's only other company is its kin, lest another prevent that.
fn run(statements: &[Statement], inputs: Inputs) -> Vec<String> {
    let mut failures = Vec::new();
    for flushing in [false, true] {
        let alike = statements.iter().filter(|s| s.form.flushes() == flushing);
        let alike: Vec<_> = alike.collect();
        for batch in batches(&alike, flushing) {
            failures.extend(kernel::run(&batch, inputs));
        }
        let sensitive: Vec<_> = alike.into_iter().filter(|s| s.form.has_f32()).collect();
        for mut batch in batches(&sensitive, !flushing) {
            let majority = long_sum(!flushing, 2 * batch.len());
            let majority = Statement::new(&majority);
            batch.push(&majority);
            let mixed = kernel::run(&batch, inputs);
            failures.extend(mixed.into_iter().map(|text| text + " (in a mixed kernel)"));
        }
    }
    failures
}

fn batches<'a>(statements: &[&'a Statement<'a>], by_kin: bool) -> Vec<Vec<&'a Statement<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &statement in statements {
        let kin = (by_kin && statement.form.has_f32()).then(|| statement.form.kin());
        groups.entry(kin).or_default().push(statement);
    }
    let batches = groups
        .values()
        .flat_map(|group| group.chunks(STATEMENTS_PER_KERNEL));
    batches.map(Vec::from).collect()
}

/// Adds a value to zero `count` times.
fn long_sum(flushing: bool, count: usize) -> Form {
    let ftz = if flushing { ".ftz" } else { "" };
    let text = format!("add.rn{ftz}.f32 $0, $0, $1; ").repeat(count);
    let f32 = Operand::Float(Format::F32);
    Form::sequence(
        format!("mov.b32 $0, 0; {text}"),
        [f32],
        [f32],
        move |[a]| {
            let a = f32::from_bits(a as u32);
            let a = if flushing && a.is_subnormal() { 0.0 } else { a };
            let sum = (0..count).fold(0.0_f32, |sum, _| sum + a);
            [Expected::float(Format::F32, sum.to_bits().into())]
        },
    )
}

fn report(failures: Vec<String>) {
    let shown = &failures[..failures.len().min(40)];
    assert!(
        failures.is_empty(),
        "{} statements are wrong:\n{}",
        failures.len(),
        shown.join("\n")
    );
}
