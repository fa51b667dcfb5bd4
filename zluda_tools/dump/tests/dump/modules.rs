//! The PTX that is saved, and the reports on it.

use std::ffi::CString;
use std::fs;
use std::ptr::null_mut;

use serde_json::Value;
use zluda_tests::api::*;
use zluda_tests::{Check, Context, output};

use crate::support::{Dump, PTX, files, traced};

/// The report that a call names, and its PTX.
fn saved(dump: &Dump, call: &Value) -> [String; 2] {
    let report = call["saved"].as_str().unwrap();
    [
        dump.read(report),
        dump.read(&report.replace(".txt", ".ptx")),
    ]
}

#[test]
fn a_module_is_saved_once_with_the_compilers_diagnostics() {
    let dump = traced(|| {
        let (context, folder) = (Context::new()?, tempfile::tempdir().unwrap());
        let path = folder.path().join("kernels.ptx");
        fs::write(&path, PTX).unwrap();
        let path = CString::new(path.to_str().unwrap()).unwrap();
        // SAFETY: The name ends in NUL.
        output(|module| unsafe { cuModuleLoad(module, path.as_ptr()) })?;
        context.load(PTX).map(drop)
    });
    let call = dump.call("cuModuleLoadDataEx");
    let [report, ptx] = saved(&dump, &call);
    assert_eq!(ptx, PTX);
    for part in [
        "ok      store",
        "FAILED  needs_hopper",
        ".ptx:13:5",
        "is not supported",
    ] {
        assert!(report.contains(part), "{report}");
    }
    assert_eq!(dump.call("cuModuleLoad")["saved"], call["saved"]);
    assert_eq!(
        fs::read_dir(dump.0.path().join("modules")).unwrap().count(),
        2
    );
}

#[test]
fn a_module_that_does_not_load_is_saved_too() {
    const MALFORMED: &str = ".version 8.0\n.target sm_80\n.address_size 64\n\x1b[2J oops";
    let dump = traced(|| {
        assert_eq!(
            Context::new()?.load(MALFORMED).err().unwrap().code,
            CUDA_ERROR_INVALID_PTX
        );
        Ok(())
    });
    let [report, ptx] = saved(&dump, &dump.call("cuModuleLoadDataEx"));
    assert_eq!(ptx, MALFORMED);
    assert!(
        report.contains("FAILED  to load") && !report.contains('\x1b'),
        "{report}"
    );
}

#[test]
fn a_name_stays_text_and_becomes_no_path() {
    const NAME: &str = "../../\"\n\x1b[2Jé";
    let dump = traced(|| {
        let (_context, name) = (Context::new()?, CString::new(NAME).unwrap());
        let (kind, ptx) = (CU_JIT_INPUT_PTX, PTX.as_ptr().cast_mut().cast());
        // SAFETY: The data comes with its size, and there are no options.
        unsafe {
            let link = output(|link| cuLinkCreate_v2(0, null_mut(), null_mut(), link))?;
            cuLinkAddData_v2(
                link,
                kind,
                ptx,
                PTX.len(),
                name.as_ptr(),
                0,
                null_mut(),
                null_mut(),
            )
            .check()?;
            let image = output(|image| cuLinkComplete(link, image, &mut 0))?;
            output(|module| cuModuleLoadData(module, image)).map(drop)
        }
    });
    let input = dump.call("cuLinkAddData_v2");
    assert_eq!(input["args"]["name"], NAME);
    assert!(
        dump.logs()[0]
            .bytes()
            .all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte))
    );
    assert_eq!(saved(&dump, &input)[1], PTX);
    let [report, _] = saved(&dump, &dump.call("cuModuleLoadData"));
    assert!(
        report.contains("ok      store") && !report.contains('\x1b'),
        "{report}"
    );
    assert_eq!(files(&dump.0.path().join("modules"), "ptx").len(), 2);
}
