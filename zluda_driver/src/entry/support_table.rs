//! Keeps `docs/functions.md` in step with the entry points that have an implementation.

use std::any::type_name_of_val;
use std::collections::BTreeMap;
use std::{env, fs};

use cuda_sys::with_entry_points;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/functions.md");
const MARK: &str = "<!-- The rest is generated. -->\n";

/// Parts of the names that `cuda.h` leaves to other headers.
const OTHER_HEADERS: &[&str] = &["GL", "VDPAU", "Profiler"];

/// A function belongs to the first area that has a part of its name.
const AREAS: &[(&str, &[&str])] = &[
    ("Interop", &["Graphics", "External", "NvSci", "Cig"]),
    ("Graphs", &["Graph", "apture", "UserObject"]),
    ("Green contexts", &["GreenCtx", "DevResource", "SmResource"]),
    (
        "Several GPUs as one",
        &["Multicast", "Endpoint", "Clique", "Fabric"],
    ),
    ("Tensor maps", &["TensorMap"]),
    ("Diagnostics", &["Checkpoint", "Coredump", "cuLogs"]),
    ("Copies and fills", &["cuMemcpy", "cuMemset"]),
    ("Textures and surfaces", &["Tex", "Surf", "Array"]),
    ("Memory", &["cuMem", "MemPool", "cuPointer", "cuIpc"]),
    ("Modules and linking", &["cuModule", "cuLibrary", "cuLink"]),
    (
        "Kernels and launches",
        &["cuFunc", "cuKernel", "cuLaunch", "cuParam", "cuOccupancy"],
    ),
    ("Streams and events", &["cuStream", "cuEvent"]),
    ("Contexts", &["Ctx"]),
    ("Devices and the driver", &["cu"]),
];

/// Resolves each revision as its export does, and tells an implementation by its path.
macro_rules! rows {
    ($($symbol:ident, $name:literal, $version:literal, $stream:ident,
       $revision:ident($($parameter:ident: $type:ty),*);)*) => {
        [$({
            #[allow(dead_code)]
            fn $revision() {}
            {
                #[allow(unused_imports)]
                use {crate::api::*, super::lookup::*};
                ($name, $version, !type_name_of_val(&$revision).contains(module_path!()))
            }
        }),*]
    };
}

/// For each function of `cuda.h`, whether its newest revision works.
fn functions() -> BTreeMap<&'static str, bool> {
    let mut rows = with_entry_points!(rows);
    rows.sort_by_key(|&(_, version, _): &(_, u32, _)| version);
    let rows = rows.into_iter().map(|(name, _, works)| (name, works));
    rows.filter(|(name, _)| !OTHER_HEADERS.iter().any(|part| name.contains(part)))
        .collect()
}

fn table() -> String {
    let mut functions = functions();
    let working = functions.values().filter(|&&works| works).count();
    let mut rows = Vec::new();
    for (area, parts) in AREAS {
        let belongs = |name: &&str, _: &mut bool| parts.iter().any(|part| name.contains(part));
        let members: Vec<_> = functions.extract_if(.., belongs).collect();
        let [with, without] = [true, false].map(|wanted| {
            let names = members.iter().filter(|(_, works)| *works == wanted);
            Vec::from_iter(names.map(|(name, _)| format!("`{name}`"))).join(" ")
        });
        rows.push(format!("| {area} | {with} | {without} |\n"));
    }
    let (total, rows) = (
        self::functions().len(),
        String::from_iter(rows.into_iter().rev()),
    );
    format!(
        "\n{working} of {total} functions work.\n\n| Area | Work | Not supported |\n|---|---|---|\n{rows}"
    )
}

#[test]
fn the_page_is_fresh() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (prose, _) = page.split_once(MARK).unwrap();
    let fresh = [prose, MARK, &table()].concat();
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(PAGE, fresh).unwrap();
    }
    assert!(
        page == fresh,
        "run `UPDATE_DOCS=1 cargo test -p zluda_driver --lib support_table`"
    );
}
