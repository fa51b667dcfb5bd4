//! The folder `modules` of a dump: the PTX of each module, and what our compiler says of it.
//!
//! Files are named by a hash of their module's PTX. So no name of the program's becomes a path, and a
//! module is saved once, however many times and processes load it.

use std::error::Error;
use std::fmt::Write;
use std::hash::Hash;
use std::path::Path;
use std::{fs, io, process};

use xxhash_rust::xxh3::Xxh3;
use zluda_findings::Printable;
use zluda_jit::image::{ImageError, PtxUnit, find_linker_images};
use zluda_jit::{Image, Module};
use zluda_target::Target;

use crate::os;

const FOLDER: &str = "modules";
/// The driver behind us may have no AMD GPU, so this is the default of `zluda check`.
const TARGET: &str = Target::DEFAULT;

pub enum Code<'a> {
    Module(Image<'a>),
    /// This may need symbols from other inputs, so only the link's result can be judged.
    LinkerInput(&'a [u8]),
}

impl Code<'_> {
    /// Gives the path of the report, from `dump`.
    pub fn save(&self, dump: &Path) -> io::Result<String> {
        let units = self.units();
        let stem = format!("{FOLDER}/{:016x}", self.hash(&units));
        let report_name = format!("{stem}.txt");
        // The report is written last.
        if dump.join(&report_name).is_file() {
            return Ok(report_name);
        }
        fs::create_dir_all(dump.join(FOLDER))?;
        let mut report = format!("# zluda {}, for {TARGET}\n", env!("CARGO_PKG_VERSION"));
        let saved = units.as_deref().unwrap_or_default();
        for (unit, number) in saved.iter().zip(1..) {
            let name = match saved.len() {
                1 => format!("{stem}.ptx"),
                _ => format!("{stem}.{number}.ptx"),
            };
            write_whole(&dump.join(&name), &unit.text)?;
            let origin = unit.name.as_deref().map(|name| format!(", from {name}"));
            add_item(
                &mut report,
                "saved",
                &(name + &origin.unwrap_or_default()),
                "",
            );
        }
        match (self, &units) {
            (Self::Module(image), _) => judge(image, &format!("{stem}.ptx"), &mut report),
            (Self::LinkerInput(_), Ok(_)) => add_item(&mut report, "skipped", "a link's input", ""),
            (Self::LinkerInput(_), Err(error)) => {
                add_item(&mut report, "FAILED", "to link", &error.to_string());
            }
        }
        write_whole(&dump.join(&report_name), report.as_bytes())?;
        Ok(report_name)
    }

    fn units(&self) -> Result<Vec<PtxUnit<'_>>, ImageError> {
        match self {
            Self::Module(image) => image.ptx(),
            Self::LinkerInput(file) => {
                let mut units = Vec::new();
                for found in find_linker_images(file)? {
                    units.extend(found.image.ptx()?);
                }
                Ok(units)
            }
        }
    }

    fn hash(&self, units: &Result<Vec<PtxUnit>, ImageError>) -> u64 {
        let mut hasher = Xxh3::new();
        std::mem::discriminant(self).hash(&mut hasher);
        match units {
            Ok(units) => units.iter().for_each(|unit| unit.text.hash(&mut hasher)),
            Err(error) => error.to_string().hash(&mut hasher),
        }
        hasher.digest()
    }
}

/// As `zluda check --front-end` does. LLVM would take many times as long, for kernels that never run.
fn judge(image: &Image, name: &str, report: &mut String) {
    let load =
        || Ok::<_, Box<dyn Error>>((Module::load_named(image, name)?, Target::find(TARGET)?));
    let (module, target) = match load() {
        Ok(loaded) => loaded,
        Err(error) => return add_item(report, "FAILED", "to load", &error.to_string()),
    };
    for (index, kernel) in module.kernels().iter().enumerate() {
        match module.check(index, target) {
            Ok(_) => add_item(report, "ok", &kernel.name, ""),
            Err(error) => add_item(report, "FAILED", &kernel.name, &error.to_string()),
        }
    }
}

fn add_item(report: &mut String, verdict: &str, subject: &str, details: &str) {
    // A string takes all that is written to it.
    let _ = writeln!(report, "{verdict:<8}{}", Printable(subject));
    for line in details.lines() {
        let _ = writeln!(report, "{:8}{}", "", Printable(line));
    }
}

/// Neither a crash, a full disk nor a second writer leaves half a file under its final name.
fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let partial = path.with_extension(format!("{}-{}.partial", process::id(), os::thread_id()));
    let written = zluda_files::write(&partial, contents).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| _ = fs::remove_file(&partial))
}
