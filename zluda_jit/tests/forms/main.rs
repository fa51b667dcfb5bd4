//! Every form of instruction in `forms.txt` compiles to a code object, or is left out for a reason.

mod form;

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use llvm_zluda::{OptLevel, Target};
use rayon::prelude::*;
use zluda_jit::{Emit, Error, ErrorKind, Image, Module, Request};

use form::{BASE_TARGET, Form};

fn compile(form: &Form, target: &'static Target) -> Result<Vec<u8>, Error> {
    let text = form::module(form.target, &[form]);
    let module = Module::load(&Image::from_bytes(text.as_bytes()))?;
    let compiled = module.compile(0, target)?;
    compiled.link(&[], Some(0))
}

/// Fails with all the complaints at once.
fn check_each(forms: &[Form], complaint: impl Fn(&Form) -> Option<String> + Sync) {
    assert!(!forms.is_empty());
    let complaints = forms
        .par_iter()
        .filter_map(|form| Some(format!("{}\n{}", form.statement, complaint(form)?)));
    let complaints: Vec<_> = complaints.collect();
    assert!(
        complaints.is_empty(),
        "{} forms:\n\n{}",
        complaints.len(),
        complaints.join("\n\n")
    );
}

#[test]
fn each_form_compiles_unless_it_is_left_out() {
    let target = Target::find("gfx1100").unwrap();
    check_each(&form::all(), |form| {
        match (compile(form, target), form.left_out) {
            (Ok(_), None) => None,
            (Ok(_), Some(_)) => Some("is marked as left out, but compiles".into()),
            (Err(error), Some(_)) if error.kind() == ErrorKind::Unsupported => None,
            (Err(error), _) => Some(error.to_string()),
        }
    });
}

/// A module's kernels share the work of starting LLVM, which is most of a small kernel's time.
fn assert_all_compile(forms: &[Form], target: &'static Target) {
    let forms: Vec<_> = forms
        .iter()
        .filter(|form| form.left_out.is_none())
        .collect();
    let batches = forms
        .chunk_by(|a, b| a.target == b.target)
        .flat_map(|alike| alike.chunks(64));
    Vec::from_iter(batches).par_iter().for_each(|batch| {
        let text = form::module(batch[0].target, batch);
        let module = Module::load(&Image::from_bytes(text.as_bytes())).unwrap();
        let request = Request {
            kernels: &Vec::from_iter(0..batch.len()),
            target,
            level: OptLevel::Full,
            emit: Emit::CodeObject,
        };
        if let Err(error) = module.compile_offline(&request) {
            panic!(
                "for {}, from `{}` on: {error}",
                target.name, batch[0].statement
            );
        }
    });
}

/// The forms are dealt out in turn, so that each target gets some of every opcode.
#[test]
fn each_target_compiles_its_share_of_the_forms() {
    for (place, target) in Target::all().enumerate() {
        let share = form::all()
            .into_iter()
            .skip(place)
            .step_by(Target::all().count());
        assert_all_compile(&Vec::from_iter(share), target);
    }
}

#[test]
#[ignore = "takes minutes"]
fn each_target_compiles_all_forms() {
    for target in Target::all() {
        assert_all_compile(&form::all(), target);
    }
}

/// The files of `tests/ptx`.
fn conformance_cases() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/ptx");
    let mut cases = Vec::from_iter(entries(root).flat_map(entries));
    assert!(!cases.is_empty());
    cases.sort();
    cases
}

fn assert_case_compiles(case: &Path, target: &'static Target) {
    let text = fs::read_to_string(case).unwrap();
    let module = Module::load(&Image::from_bytes(text.as_bytes())).unwrap();
    for (index, kernel) in module.kernels().iter().enumerate() {
        let is_refused = text.contains(&format!("//! refused {}", kernel.name));
        let addresses = vec![0; module.variables().len()];
        let linked = (module.compile(index, target)).and_then(|it| it.link(&addresses, Some(0)));
        let (name, error) = (&kernel.name, linked.err());
        assert_eq!(
            error.is_some(),
            is_refused,
            "`{name}` of {} for {}: {error:?}",
            case.display(),
            target.name
        );
    }
}

#[test]
fn each_target_compiles_its_share_of_the_cases() {
    let targets = Vec::from_iter(Target::all());
    let cases = conformance_cases();
    let shares = Vec::from_iter(cases.iter().zip(targets.iter().cycle()));
    shares
        .par_iter()
        .for_each(|(case, target)| assert_case_compiles(case, target));
}

#[test]
#[ignore = "takes minutes"]
fn each_target_compiles_all_cases() {
    let cases = conformance_cases();
    for target in Target::all() {
        cases
            .par_iter()
            .for_each(|case| assert_case_compiles(case, target));
    }
}

#[test]
fn only_forms_of_sm_90_or_later_are_left_out() {
    check_each(&form::all(), |form| {
        let is_late = ![BASE_TARGET, "sm_86", "sm_89"].contains(&form.target);
        (form.left_out.is_some() && !is_late).then(|| "may not be left out".into())
    });
}

#[test]
#[ignore = "needs NVIDIA's ptxas: run `cargo xtask compat forms`"]
fn ptxas_agrees_on_each_form_and_its_target() {
    let ptxas = |target: &str, forms: &[&Form]| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("forms.ptx"), form::module(target, forms)).unwrap();
        let mut ptxas = Command::new(env::var_os("PTXAS").expect("PTXAS must name the program"));
        ptxas.args(["-O0", "-arch", target, "forms.ptx"]);
        ptxas.current_dir(&folder).output().unwrap()
    };
    let forms = form::all();
    for target in BTreeSet::from_iter(forms.iter().map(|form| form.target)) {
        let output = ptxas(
            target,
            &Vec::from_iter(forms.iter().filter(|it| it.target == target)),
        );
        assert!(
            output.status.success(),
            "{target}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    check_each(&forms, |form| {
        let earlier = match form.target {
            BASE_TARGET => return None,
            "sm_86" | "sm_89" => BASE_TARGET,
            _ => "sm_89",
        };
        ptxas(earlier, &[form])
            .status
            .success()
            .then(|| format!("{earlier} has it too"))
    });
}
