//! Exports, initialisation, versions and error texts.

use std::collections::BTreeSet;

use object::{Object, ObjectSymbol};
use zluda_tests::api::cuDriverGetVersion;

use crate::support::*;

#[test]
fn the_exports_are_the_headers_functions_and_there_is_no_llvm() {
    let exported = BTreeSet::from_iter(zluda_tests::os::exported_names(&path()));
    let expected = SYMBOLS.iter().copied().chain(["nvmlErrorString"]);
    assert_eq!(exported, expected.map(String::from).collect());

    let bytes = std::fs::read(path()).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let mut names = file.symbols().chain(file.dynamic_symbols());
    assert!(!names.any(|symbol| symbol.name().unwrap().starts_with("LLVM")));
}

/// On Windows a library has no name but its file's.
#[cfg(target_os = "linux")]
#[test]
fn the_library_answers_to_nvidias_name_and_does_not_load_the_driver() {
    initialised(&[], || {
        let flags = libc::RTLD_NOW | libc::RTLD_NOLOAD;
        let is_loaded = |name: &CStr| !code!(libc::dlopen(name.as_ptr(), flags)).is_null();
        assert!(is_loaded(c"libnvidia-ml.so.1"));
        assert!(!is_loaded(c"libcuda.so.1"));
    });
}

#[test]
fn initialisations_are_counted() {
    fresh(&[], || {
        gives!(nvmlShutdown(), NVML_ERROR_UNINITIALIZED);
        gives!(nvmlDeviceGetCount_v2(&mut 0), NVML_ERROR_UNINITIALIZED);
        ok!(nvmlInit());
        ok!(nvmlInitWithFlags(0));
        let last = device(2);
        ok!(nvmlShutdown());
        assert_eq!(get!(|count| nvmlDeviceGetCount(count)), 3);
        ok!(nvmlShutdown());
        gives!(nvmlDeviceGetIndex(last, &mut 0), NVML_ERROR_UNINITIALIZED);

        // The header allows one too many, which must not count against the next start.
        ok!(nvmlShutdown());
        ok!(nvmlInit_v2());
        assert_eq!(get!(|index| nvmlDeviceGetIndex(last, index)), 2);
    });
}

#[test]
fn without_a_gpu_it_says_why_and_starts_only_if_asked_to() {
    let stderr = fresh(&[("HIP_VISIBLE_DEVICES", &"-1")], || {
        gives!(nvmlInit_v2(), NVML_ERROR_DRIVER_NOT_LOADED);
        gives!(nvmlInit_v2(), NVML_ERROR_DRIVER_NOT_LOADED);
        gives!(nvmlDeviceGetCount_v2(&mut 0), NVML_ERROR_UNINITIALIZED);
        ok!(nvmlInitWithFlags(NVML_INIT_FLAG_NO_GPUS));
        assert_eq!(get!(|count| nvmlDeviceGetCount_v2(count)), 0);
    });
    assert_eq!(stderr.matches("no AMD GPU").count(), 1, "{stderr}");
}

#[test]
fn the_versions_agree_with_the_driver() {
    fresh(&[], || {
        let cuda = get!(|version| cuDriverGetVersion(version));
        assert_eq!(get!(|it| nvmlSystemGetCudaDriverVersion(it)), cuda);
        assert_eq!(get!(|it| nvmlSystemGetCudaDriverVersion_v2(it)), cuda);
        let nvml = get_text!(|out| nvmlSystemGetNVMLVersion(out, 80));
        gives!(
            nvmlSystemGetDriverVersion([0; 80].as_mut_ptr(), 80),
            NVML_ERROR_UNINITIALIZED
        );

        ok!(nvmlInit_v2());
        let driver = get_text!(|out| nvmlSystemGetDriverVersion(out, 80));
        assert_eq!(nvml, format!("{}.{driver}", cuda / 1000));
        // CUDA 13 needs release 580.
        assert!(driver.parse::<f32>().unwrap() >= 580.0);
    });
}

#[test]
fn each_code_has_its_own_text() {
    type ErrorString = extern "C" fn(u32) -> *const c_char;
    let describe = code!(NVML.get::<ErrorString>("nvmlErrorString")).unwrap();
    let text = |number| code!(CStr::from_ptr(describe(number)));
    let known = (0..=NVML_ERROR_RESET_TYPE_NOT_SUPPORTED.0).chain([NVML_ERROR_UNKNOWN.0]);
    let texts: BTreeSet<_> = known.clone().map(text).collect();
    assert_eq!(texts.len(), known.count());
    assert_eq!(text(12345), text(NVML_ERROR_UNKNOWN.0));
}

#[test]
fn other_functions_are_not_supported() {
    initialised(&[], || {
        gives!(
            nvmlDeviceSetPowerManagementLimit(device(0), 100_000),
            NVML_ERROR_NOT_SUPPORTED
        );
        gives!(nvmlUnitGetCount(&mut 0), NVML_ERROR_NOT_SUPPORTED);
    });
}
