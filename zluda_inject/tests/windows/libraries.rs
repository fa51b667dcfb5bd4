//! Every way of asking for one of NVIDIA's libraries gets ours, where alone it gets the decoy.

use std::fs;

use zluda_win32::system_folder;

use crate::support::*;

const LOADING: [&str; 4] = [
    "LoadLibraryA",
    "LoadLibraryW",
    "LoadLibraryExA",
    "LoadLibraryExW",
];

fn linked(name: &str) {
    for library in [CUDA, NVML] {
        library.is_redirected_in(&program(name), &[library.argument]);
    }
}

/// Tries each function with the name that `spell` makes of each library's stem.
fn loaded(functions: &[&str], spell: impl Fn(&str) -> String) {
    for library in [CUDA, NVML] {
        for function in functions {
            let arguments = [library.argument, function, &spell(library.stem)];
            library.is_redirected_in(&program("loads.exe"), &arguments);
        }
    }
}

fn bare(stem: &str) -> String {
    format!("{stem}.dll")
}

fn in_system_folder(stem: &str) -> String {
    format!(r"{}\{stem}.dll", system_folder().unwrap().display())
}

#[test]
fn a_static_import() {
    linked("imports.exe");
}

#[test]
fn a_delay_load() {
    linked("delay_loads.exe");
}

#[test]
fn an_import_of_an_imported_dll() {
    linked("plugin_host.exe");
}

#[test]
fn an_import_of_a_dll_that_is_loaded_later() {
    loaded(&["LoadLibraryW"], |_| "plugin.dll".into());
}

#[test]
fn a_bare_name() {
    loaded(&LOADING, bare);
}

#[test]
fn a_bare_name_in_any_letter_case() {
    loaded(&["LoadLibraryA"], |stem| bare(stem).to_uppercase());
    loaded(&["LoadLibraryW"], |stem| bare(stem).replace('v', "V"));
}

#[test]
fn an_absolute_system_path() {
    loaded(&LOADING, in_system_folder);
}

#[test]
fn other_spellings_of_the_system_path() {
    let spellings: [fn(String) -> String; 5] = [
        |path| path.to_uppercase(),
        |path| path.replace('\\', "/"),
        |path| path.replace(".dll", ""),
        |path| path + ".",
        |path| format!(r"\\?\{path}"),
    ];
    for spell in spellings {
        let arguments = [
            NVML.argument,
            "LoadLibraryW",
            &spell(in_system_folder(NVML.stem)),
        ];
        NVML.is_redirected_in(&program("loads.exe"), &arguments);
    }
}

#[test]
fn a_search_of_the_system_folder_only() {
    let functions = ["LoadLibraryExA,SYSTEM32", "LoadLibraryExW,SYSTEM32"];
    loaded(&functions, bare);
    loaded(&["SetDefaultDllDirectories"], bare);
}

#[test]
fn a_module_handle() {
    loaded(&["GetModuleHandleA", "GetModuleHandleExW"], bare);
    loaded(
        &["GetModuleHandleW", "GetModuleHandleExA"],
        in_system_folder,
    );
}

#[test]
fn a_load_after_free_library() {
    loaded(&["FreeLibrary"], in_system_folder);
}

#[test]
fn a_copy_beside_the_program() {
    let folder = folder_with("beside", &["imports.exe", "decoy.dll"]);
    fs::rename(
        folder.path().join("decoy.dll"),
        folder.path().join("nvcuda.dll"),
    )
    .unwrap();
    CUDA.is_redirected_in(&folder.path().join("imports.exe"), &[CUDA.argument]);
}

#[test]
fn other_names_are_left_alone() {
    let folder = folder_with("nvcuda.dll", &[]);
    for name in ["my_nvcuda.dll", "nvcuda64.dll", "nvcuda.dll.old", "nvcuda."] {
        let path = folder.path().join(name);
        fs::copy(program("decoy.dll"), &path).unwrap();
        let mut loads = launcher(program("loads.exe"));
        loads.args([CUDA.argument, "LoadLibraryW"]).arg(path);
        assert_eq!(stdout(&mut loads), CUDA.with_decoy, "{name}");
    }
}

#[test]
fn a_program_whose_path_has_spaces_and_other_scripts() {
    let folder = folder_with(ODD_NAME, &["imports.exe"]);
    let renamed = folder.path().join(format!("{ODD_NAME}.exe"));
    fs::rename(folder.path().join("imports.exe"), &renamed).unwrap();
    CUDA.is_redirected_in(&renamed, &[CUDA.argument]);
}

#[test]
fn an_installation_whose_path_has_spaces_and_other_scripts() {
    let installation = linked_installation(ODD_NAME, &[]);
    let launcher = |name| launcher_in(installation.path(), program(name));
    assert_eq!(stdout(launcher("imports.exe").arg("cuda")), CUDA.with_ours);

    let loads = program("loads.exe");
    let child = format!(
        "\"{}\" cuda LoadLibraryW {}",
        loads.display(),
        in_system_folder("nvcuda")
    );
    let printed = stdout(launcher("probe.exe").args(["CreateProcessW", &child]));
    assert_eq!(printed, CUDA.with_ours);
}
