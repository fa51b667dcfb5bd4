//! Our bindings as assertions about HIP's headers: each function's type, each field's type and
//! offset, and the value of each constant that the driver uses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use hip_sys::{hipDeviceArch_t, hipDeviceProp_tR0600};

use super::bindings::{Bindings, words};
use crate::workspace;

/// In C, the headers give `hipLimit_t` only as a tag.
const PRELUDE: &str = "\
#include <stddef.h>
#include <hip/hip_runtime_api.h>
typedef enum hipLimit_t hipLimit_t;
";

pub fn in_c() -> Result<String> {
    let bindings = Bindings::read()?;
    let mut source = String::from(PRELUDE);
    let mut claims = vec![
        format!(
            "sizeof(hipDeviceArch_t) == {}",
            size_of::<hipDeviceArch_t>()
        ),
        format!(
            "sizeof(hipDeviceProp_tR0600) == {}",
            size_of::<hipDeviceProp_tR0600>()
        ),
    ];
    let same_type = |ours: &str, theirs: &str| {
        format!(
            "__builtin_types_compatible_p({}, typeof({theirs}))",
            bindings.c_type(ours)
        )
    };

    // The same fields in C have the same layout, as the structures are `repr(C)`.
    for name in bindings.structures() {
        let (ours, theirs) = (format!("our_{name}"), format!("struct {name}"));
        source += &format!("typedef {} {ours};\n", bindings.c_record(name));
        claims.push(format!("sizeof({ours}) == sizeof({theirs})"));
        for (path, of) in bindings.leaves(name) {
            claims.push(format!(
                "offsetof({ours}, {path}) == offsetof({theirs}, {path})"
            ));
            claims.push(same_type(of, &format!("(({theirs} *)0)->{path}")));
        }
    }
    let functions = bindings.fields("Hip");
    ensure!(!functions.is_empty(), "the bindings are not understood");
    claims.extend(functions.iter().map(|(name, of)| same_type(of, name)));

    let mut driver = String::new();
    for folder in ["zluda_driver/src", "zluda_discovery/src"] {
        driver += &read_sources(&workspace::root().join(folder))?;
    }
    let used = BTreeSet::from_iter(words(&driver));
    let constants = bindings.constants().filter(|(name, _)| used.contains(name));
    claims.extend(constants.map(|(name, value)| format!("{name} == {value}")));

    source.extend(
        claims
            .iter()
            .map(|claim| format!("static_assert({claim});\n")),
    );
    Ok(source)
}

fn read_sources(path: &Path) -> Result<String> {
    match path.is_dir() {
        true => fs::read_dir(path)?
            .map(|entry| read_sources(&entry?.path()))
            .collect(),
        false => Ok(fs::read_to_string(path)?),
    }
}
