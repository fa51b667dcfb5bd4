//! A Wine prefix of our own, which leaves the user's as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::install::system;
use crate::process::{Run, announce};
use crate::workspace;

/// These would offer downloads, write to the user's menus, or wait with a dialog after a crash.
const DISABLED: &str = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=";

/// Wine's server, which runs until this is dropped.
pub struct Wine {
    prefix: PathBuf,
}

impl Wine {
    /// `programs` is the folder that [`super::programs::build`] gave.
    pub fn start(programs: &Path) -> Result<Self> {
        system::packages(&["wine", "wine64"])?;
        let wine = Self {
            prefix: workspace::output_folder("windows/wine")?,
        };
        announce(format!("Starting Wine in {}", wine.prefix.display()));
        // An interrupted run leaves its server behind.
        wine.stop();
        // Wine's services start now and stay, so that they hold none of the tests' pipes open.
        quietly(wine.command("wineserver").arg("--persistent"))?;
        quietly(wine.command("wine").args(["wineboot", "--init"]))?;

        // Every Rust program needs it, and Wine 8.0 lacks it.
        let random = "bcryptprimitives.dll";
        if !wine.system_folder().join(random).exists() {
            fs::copy(programs.join(random), wine.system_folder().join(random))?;
        }
        Ok(wine)
    }

    pub fn system_folder(&self) -> PathBuf {
        self.prefix.join("drive_c/windows/system32")
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.configure(&mut command);
        command
    }

    /// Makes a command that starts Wine use this prefix.
    pub fn configure(&self, command: &mut Command) {
        command.env("WINEPREFIX", &self.prefix);
        command
            .env("WINEDLLOVERRIDES", DISABLED)
            .env("WINEDEBUG", "-all");
        // File names in any script, and the code page 1252 on every machine.
        command.env("LC_ALL", "C.UTF-8");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    }

    fn stop(&self) {
        for option in ["--kill", "--wait"] {
            self.command("wineserver").arg(option).succeeds();
        }
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The path by which a Windows program reaches a file of the host.
pub fn path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

fn quietly(command: &mut Command) -> Result<()> {
    let null = Stdio::null;
    command.stdin(null()).stdout(null()).stderr(null()).run()
}
