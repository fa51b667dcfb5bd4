//! What `zluda check` says about a program's libraries.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::workplace::{
    CUBIN_ENTRY, GOOD, MAIN, Outcome, PTX_ENTRY, Workplace, ZLUDA, assert_says, container,
    embedding,
};

const KEEP_LIBRARIES: &str = "-Wl,--no-as-needed -Llib -Wl,-rpath-link,lib";

fn build_library(place: &Workplace, name: &str, source: &str, options: &str) {
    fs::create_dir_all(place.path("lib")).unwrap();
    let own = format!("-shared -o lib/{name} -Wl,-soname,{name}");
    place.build(source, &format!("{own} {KEEP_LIBRARIES} {options}"));
}

/// `app` has no kernels. It is linked with `libmodel.so`, which has, and that with cuBLAS.
fn installation(link_options: &str) -> Workplace {
    let place = Workplace::new();
    let good = container(PTX_ENTRY, GOOD);
    let [bare, empty] = [&["scan"][..], &[]].map(|it| container(CUBIN_ENTRY, place.cubin(it)));
    let two_of_three = embedding(&[good.clone(), bare, empty, good.clone()]);
    build_library(&place, "libcuda.so.1", "", "");
    build_library(&place, "libcublas.so.13", &two_of_three, "-l:libcuda.so.1");
    build_library(
        &place,
        "libmodel.so",
        &embedding(&[good]),
        "-l:libcublas.so.13",
    );
    let source = format!("const char *text = \"cannot load libnvoptix.so.1.\"; {MAIN}");
    place.build(
        &source,
        &format!("-o app {KEEP_LIBRARIES} -lmodel {link_options}"),
    );
    place
}

const WITH_RPATH: &str = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib";

#[test]
fn no_name_can_steer_the_terminal() {
    let place = Workplace::new();
    build_library(&place, "libcufft\x1b.so", "", "");
    build_library(&place, "libother\x1b.so", "", "");
    let libraries = "-l:libcufft\x1b.so -l:libother\x1b.so";
    place.build(MAIN, &format!("-o app {KEEP_LIBRARIES} {libraries}"));
    let report = place.zluda("check app").ended_with(1).stdout;
    assert_says(&report, &[r"libcufft\u{1b}.so", r"libother\u{1b}.so"]);
    let error = place.zluda("compile --emit ir \x1b").ended_with(1).stderr;
    assert_says(&error, &[r"cannot read \u{1b}"]);
    assert!(!(report + &error).contains('\x1b'));
}

#[test]
fn finds_what_a_program_needs_through_its_libraries() {
    let place = installation(WITH_RPATH);
    let expected = json!([
        {
            "product": "CUDA driver", "role": "replaced", "names": ["libcuda.so.1"],
            "linked_by": ["libcublas.so.13"], "named_by": [], "path": null, "modules": null,
        },
        {
            "product": "cuBLAS", "role": "kernels", "names": ["libcublas.so.13"],
            "linked_by": ["libmodel.so"], "named_by": [], "path": place.path("lib/libcublas.so.13"),
            "modules": {"total": 3, "with_ptx": 2},
        },
        {
            "product": "OptiX", "role": "unavailable", "names": ["libnvoptix.so.1"],
            "linked_by": [], "named_by": ["app"], "path": null, "modules": null,
        },
    ]);
    let report = place.json("app", 1);
    assert_eq!(report["nvidia_libraries"], expected);
    assert_eq!(
        report["unchecked_libraries"],
        json!([place.path("lib/libmodel.so")])
    );
    assert_eq!(report["missing_libraries"], json!([]));

    let parts = [
        "app holds no CUDA code",
        "libcublas.so.13 (cuBLAS), needed by libmodel.so",
        "2 of 3 modules have PTX",
        "libnvoptix.so.1 (OptiX), may be loaded by app",
        "only with NVIDIA's GPUs",
        "`--follow`",
        "libmodel.so",
    ];
    assert_says(&place.zluda("check app").ended_with(1).stdout, &parts);
}

#[test]
fn follows_the_programs_own_libraries_and_not_nvidias() {
    let place = installation(WITH_RPATH);
    let report = place.zluda("check --front-end --follow app").succeeded();
    assert_says(
        &report,
        &["libmodel.so\n  ok      look_up", "2 of 2 kernels"],
    );
    assert!(!report.contains("--follow"), "{report}");
}

#[test]
fn searches_as_the_loader_does() {
    let cublas = |report: &Value| report["nvidia_libraries"][0].clone();

    // Unlike an RPATH, a RUNPATH does not serve the libraries of a library.
    let place = installation("-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib");
    let found = cublas(&place.json("app", 1));
    assert_eq!(found["product"], "cuBLAS");
    assert_ne!(found["path"], json!(place.path("lib/libcublas.so.13")));

    let place = installation("");
    assert_eq!(
        place.json("app", 1)["missing_libraries"],
        json!(["libmodel.so"])
    );
    let mut check = place.command(ZLUDA, "check --front-end --follow app");
    let report = Outcome::of(check.env("LD_LIBRARY_PATH", "lib")).succeeded();
    assert_says(&report, &["2 of 3 modules have PTX", "2 of 2 kernels"]);
}

#[test]
fn knows_libraries_by_the_names_that_packages_give_them() {
    let place = Workplace::new();
    let nvidias = "libcudart-9335f6a2.so.12.1 /opt/lib/libnvJitLink.so.%d libcudnn_ops.so.9";
    let others = "libcudaext.so libicudata.so.72 libcuda.source libcudart_static.a";
    place.build(
        &format!("const char *it = \"{nvidias} {others}\"; {MAIN}"),
        "-o app",
    );
    assert_eq!(
        products(&place.json("app", 1)),
        ["CUDA runtime", "nvJitLink", "cuDNN"]
    );
}

#[test]
fn reads_windows_programs() {
    let place = Workplace::new();
    let build = |source: &str, options: &str| {
        place.write("source.c", source);
        let windows = "--target=x86_64-pc-windows-msvc -fuse-ld=lld -nostdlib -Wl,/entry:start";
        let clang = Path::new(llvm_zluda::LLVM_BIN_DIR).join("clang");
        Outcome::of(&mut place.command(clang, &format!("{windows} source.c {options}")))
            .succeeded();
    };
    let code = embedding(&[container(PTX_ENTRY, GOOD)]);
    let library = "__declspec(dllexport) int use(const char *it) { return 0; }";
    build(
        &format!("{code} {library} void start(void) {{}}"),
        "-shared -o cufft64_12.dll",
    );
    let program = "int use(const char *); void start(void) { use(\"nvCuda.dll\"); }";
    build(
        &format!("{code} {program}"),
        "cufft64_12.lib -Wl,/subsystem:console -o app.exe",
    );

    let report = place.json("--front-end app.exe", 0);
    assert_eq!(report["summary"]["ok_kernels"], 2);
    assert_eq!(products(&report), ["CUDA driver", "cuFFT"]);
    let cufft = &report["nvidia_libraries"][1];
    assert_eq!(cufft["linked_by"], json!(["app.exe"]));
    assert_eq!(cufft["modules"], json!({"total": 1, "with_ptx": 1}));
}

fn products(report: &Value) -> Vec<&str> {
    let libraries = report["nvidia_libraries"].as_array().unwrap().iter();
    libraries
        .map(|it| it["product"].as_str().unwrap())
        .collect()
}
