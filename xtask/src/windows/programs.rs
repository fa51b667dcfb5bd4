//! Builds the C programs and DLLs that the launcher's tests start. They know nothing of us.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::install::system;
use crate::process::{Run, announce};
use crate::{rebuild, workspace};

const SOURCES: &str = "zluda_inject/tests/windows/programs";

/// Each file, and what gcc makes it from. Libraries come before what links them.
const FILES: [(&str, &str); 13] = [
    (
        "bcryptprimitives.dll",
        "-shared -nostdlib -Wl,--entry=0 bcryptprimitives.def",
    ),
    ("decoy.dll", "-shared decoy.c"),
    ("failing.dll", "-shared failing.c"),
    ("plugin.dll", "-shared linked.c -lnvcuda -lnvml"),
    ("plugin_host.exe", "-municode main.c -lplugin"),
    ("imports.exe", "-municode main.c linked.c -lnvcuda -lnvml"),
    (
        "delay_loads.exe",
        "-municode main.c linked.c -lnvcuda_delayed -lnvml_delayed",
    ),
    ("loads.exe", "-municode loads.c"),
    ("probe.exe", "-municode probe.c"),
    ("hybrid.exe", "hybrid.c -lnvcuda"),
    ("late_release.dll", "-shared late_release.c -lnvcuda"),
    ("runtime.exe", "runtime.c"),
    ("memory.exe", "memory.c"),
];

/// Gives the folder that holds them.
pub fn build() -> Result<PathBuf> {
    let sources = workspace::root().join(SOURCES);
    let folder = workspace::output_folder("windows/programs")?;
    let files = ["c", "h", "def"].map(|extension| workspace::files(SOURCES, extension));
    let files = files.into_iter().collect::<Result<Vec<_>>>()?.concat();
    let inputs = Vec::from_iter(files.iter().map(PathBuf::as_path));
    let mingw = |tool: &str| {
        let mut command = Command::new(format!("x86_64-w64-mingw32-{tool}"));
        command.current_dir(&sources);
        command
    };

    rebuild::unless_fresh(&folder, &inputs, &format!("{FILES:?}"), || {
        announce("Compiling the programs of the launcher's tests");
        for library in ["nvcuda", "nvml"] {
            let mut dlltool = mingw("dlltool");
            dlltool.current_dir(&folder).arg("--input-def");
            dlltool.arg(sources.join(library).with_extension("def"));
            dlltool.arg(format!("--output-lib=lib{library}.a"));
            dlltool
                .arg(format!("--output-delaylib=lib{library}_delayed.a"))
                .read()?;
        }
        for (file, arguments) in FILES {
            let mut gcc = mingw("gcc");
            gcc.args(["-Wall", "-Wextra", "-Werror", "-s", "-L"])
                .arg(&folder);
            gcc.args(arguments.split(' '))
                .arg("-o")
                .arg(folder.join(file))
                .read()?;
        }
        // This needs no library, so clang can build it without a second MinGW.
        Command::new(system::llvm_tool("clang")?)
            .args(["--target=i686-pc-windows-msvc", "-fuse-ld=lld", "-nostdlib"])
            .args(["-Wl,/entry:start,/subsystem:console", "-o"])
            .args([folder.join("32_bit.exe"), sources.join("32_bit.c")])
            .read()
            .map(drop)
    })?;
    Ok(folder)
}
