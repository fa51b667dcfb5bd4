//! What can be checked of AMD's own software without a GPU: its library has our functions, its
//! headers agree with our bindings, and its comgr reads our code objects.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use hip_sys::{Hip, hipDeviceArch_t, hipDeviceProp_tR0600, hipError_t};

use super::{Options, Report};
use crate::dist::Dist;
use crate::install::pinned::{Pinned, Registry};
use crate::install::system::llvm_tool;
use crate::process::Run;
use crate::workspace;

const HIP_6: Pinned = Pinned {
    name: "hip-6.3",
    registry: Registry::CondaForge,
    packages: &["hip-runtime-amd=6.3.3", "rocm-comgr=6.3.3"],
    notice: None,
};

/// conda-forge's package has no headers, but Triton's wheels do.
const HEADERS: [Pinned; 2] = [
    triton("hip-6.2-headers", &["triton==3.4.0"]),
    NEWEST_HEADERS,
];
pub const NEWEST_HEADERS: Pinned = triton("hip-7.1-headers", &["triton==3.9.0"]);

const fn triton(name: &'static str, packages: &'static [&'static str]) -> Pinned {
    Pinned {
        name,
        registry: Registry::PyPi,
        packages,
        notice: None,
    }
}

/// In C, the headers give `hipLimit_t` only as a tag.
const PRELUDE: &str = "\
#include <stddef.h>
#include <hip/hip_runtime_api.h>
typedef enum hipLimit_t hipLimit_t;
";

/// In `tests/ptx`. Between them they have LDS, scratch, calls and variables.
const MODULES: [&str; 6] = [
    "basics/saxpy",
    "basics/params",
    "control/calls",
    "memory/local",
    "memory/shared",
    "memory/variables",
];

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let hip_6 = HIP_6.install()?;
    let folder = workspace::output_folder("compat/hip")?;
    report.case("hip 6.3 library", || check_library(&hip_6));

    let assertions = folder.join("bindings.c");
    fs::write(&assertions, assertions_in_c()?)?;
    for headers in &HEADERS {
        let include = headers.install()?.join("triton/backends/amd/include");
        report.case(&headers.name.replace('-', " "), || {
            let mut clang = Command::new(llvm_tool("clang")?);
            clang.args(["-std=gnu23", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__"]);
            clang
                .arg("-I")
                .arg(include)
                .arg(&assertions)
                .read()
                .map(drop)
        });
    }

    let reader = folder.join("comgr");
    let lib = hip_6.join("lib");
    let mut clang = Command::new(llvm_tool("clang")?);
    clang.arg(workspace::root().join("tests/hip/comgr.c"));
    clang
        .arg("-I")
        .arg(hip_6.join("include"))
        .arg(lib.join("libamd_comgr.so"));
    clang
        .arg("-rpath")
        .arg(&lib)
        .arg("-o")
        .arg(&reader)
        .read()?;
    let zluda = Dist::build(options.profile)?
        .lib()
        .with_file_name("bin/zluda");
    for module in MODULES {
        report.case(&format!("hip comgr {module}"), || {
            check_code_object(&zluda, &reader, module)
        });
    }
    Ok(())
}

fn check_library(hip_6: &Path) -> Result<()> {
    // SAFETY: It is AMD's library, and the cases on its headers check these bindings.
    let (code, version) = unsafe {
        let hip = Hip::new(hip_6.join("lib/libamdhip64.so.6"))?;
        let mut version = 0;
        (hip.hipRuntimeGetVersion(&mut version), version)
    };
    ensure!(
        code == hipError_t::hipSuccess && version / 100_000 == 603,
        "hipRuntimeGetVersion gives {code:?} and {version}"
    );
    Ok(())
}

fn check_code_object(zluda: &Path, reader: &Path, module: &str) -> Result<()> {
    let source = workspace::root().join(format!("tests/ptx/{module}.ptx"));
    let object = reader.with_file_name(format!("{}.hsaco", module.replace('/', "-")));
    let mut compile = Command::new(zluda);
    compile.args(["compile", "--target", "gfx1100", "-o"]);
    compile.args([&object, &source]).read()?;

    let text = fs::read_to_string(source)?;
    let kernels = text
        .split(".entry ")
        .skip(1)
        .filter_map(|rest| words(rest).next());
    let expected = BTreeSet::from_iter(kernels.chain(["amdgcn-amd-amdhsa--gfx1100"]));
    let printed = Command::new(reader).stdin(File::open(object)?).read()?;
    let found = BTreeSet::from_iter(printed.lines());
    ensure!(found == expected, "comgr finds {found:?}, not {expected:?}");
    Ok(())
}

/// Our bindings as assertions about the headers: each function's type, each field's type and
/// offset, and the value of each constant that the driver uses.
fn assertions_in_c() -> Result<String> {
    let text = fs::read_to_string(workspace::root().join("ext/hip-sys/src/bindings.rs"))?;
    let bindings = Bindings(
        text.replace("::core::ffi::", "")
            .replace(char::is_whitespace, ""),
    );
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

/// What bindgen wrote, without white space.
struct Bindings(String);

impl Bindings {
    /// Marks a record that has no name in C, and a member that has none.
    const UNNAMED: &str = "__bindgen_";

    fn structures(&self) -> impl Iterator<Item = &str> {
        let names = self
            .0
            .split("pubstruct")
            .skip(1)
            .filter_map(|rest| words(rest).next());
        // Bit fields have no offsets, so only the size of their structure is checked.
        names.filter(|name| {
            name.starts_with("hip")
                && !name.contains(Self::UNNAMED)
                && self
                    .fields(name)
                    .first()
                    .is_some_and(|(field, _)| !field.starts_with("_bit"))
        })
    }

    fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        let definitions = self
            .0
            .split("pubconst")
            .filter_map(|rest| rest.split(';').next());
        let named = definitions.filter(|text| text.starts_with("hip") || text.starts_with("HIP"));
        named.filter_map(|text| words(text).next().zip(words(text).last()))
    }

    /// The names and types of the public fields of a structure or union.
    fn fields(&self, record: &str) -> Vec<(&str, &str)> {
        let after = |kind| self.0.split_once(&format!("pub{kind}{record}{{"));
        let (_, rest) = after("struct")
            .or_else(|| after("union"))
            .unwrap_or_default();
        let (body, _) = rest.split_once(",}").unwrap_or_default();
        let fields = body.trim_start_matches("pub").split(",pub");
        let fields = fields.filter_map(|field| field.split_once(':'));
        let public = fields.filter(|(name, _)| *name != "__library");
        // A name that Rust reserves got an underscore.
        public
            .map(|(name, of)| (name.trim_end_matches('_'), of))
            .collect()
    }

    /// Like `fields`, but goes into records without a name, and gives paths for `offsetof`.
    fn leaves(&self, record: &str) -> Vec<(String, &str)> {
        let mut leaves = Vec::new();
        for (name, of) in self.fields(record) {
            if !of.contains(Self::UNNAMED) {
                leaves.push((name.to_owned(), of));
            } else if name.contains(Self::UNNAMED) {
                // Its members are other names for the first, which not every HIP has.
                leaves.extend(self.leaves(of).into_iter().take(1));
            } else {
                let inner = self.leaves(of).into_iter();
                leaves.extend(inner.map(|(path, of)| (format!("{name}.{path}"), of)));
            }
        }
        leaves
    }

    fn c_record(&self, record: &str) -> String {
        let member = |(name, of): (&str, &str)| {
            let name = if name.contains(Self::UNNAMED) {
                ""
            } else {
                name
            };
            format!("{} {name};\n", self.c_type(of))
        };
        let is_union = self.0.contains(&format!("pubunion{record}{{"));
        let members = String::from_iter(self.fields(record).into_iter().map(member));
        format!(
            "{} {{\n{members}}}",
            if is_union { "union" } else { "struct" }
        )
    }

    fn c_type(&self, rust: &str) -> String {
        if let Some((parameters, result)) = rust.split_once(")->") {
            let parameters = parameters.split(',').filter_map(|it| it.split_once(':'));
            let types = Vec::from_iter(parameters.map(|(_, of)| self.c_type(of)));
            format!("typeof({}({}))", self.c_type(result), types.join(", "))
        } else if let Some(target) = rust.strip_prefix("*mut") {
            format!("typeof({} *)", self.c_type(target))
        } else if let Some(target) = rust.strip_prefix("*const") {
            format!("typeof(const {} *)", self.c_type(target))
        } else if let Some((element, count)) = rust.trim_start_matches('[').split_once(';') {
            format!(
                "typeof({}[{}])",
                self.c_type(element),
                count.trim_end_matches("usize]")
            )
        } else if rust.contains(Self::UNNAMED) {
            self.c_record(rust)
        } else {
            let name = rust.replace("usize", "size_t").replace("f32", "float");
            let name = name
                .replace("c_u", "unsigned ")
                .replace("longlong", "long long");
            name.trim_start_matches("c_").to_owned()
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}

fn read_sources(path: &Path) -> Result<String> {
    match path.is_dir() {
        true => fs::read_dir(path)?
            .map(|entry| read_sources(&entry?.path()))
            .collect(),
        false => Ok(fs::read_to_string(path)?),
    }
}
