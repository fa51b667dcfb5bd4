//! Debian's package manager. Nothing here changes the system's own list of sources.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::os;
use crate::process::{Run, announce};

const SOURCES_LIST: &str = "/etc/apt/sources.list";

/// Where packages come from. Their indices are up to date.
pub struct Sources {
    /// Stands in for [`SOURCES_LIST`].
    list: Option<NamedTempFile>,
}

impl Sources {
    pub fn of_system() -> Self {
        Self::updated(None)
    }

    /// Adds the security suite of the system's release, from its own mirror. None unless that is Debian's.
    pub fn with_debians_security_updates() -> Result<Option<Self>> {
        let mut query = Command::new("apt-get");
        query.args(["indextargets", "--format=$(REPO_URI) $(CODENAME)"]);
        let indices = query.arg("Label: Debian").read()?;
        let Some((mirror, release)) = indices.lines().find_map(|it| it.split_once("/ ")) else {
            return Ok(None);
        };
        let source = format!("deb {mirror}-security {release}-security main");
        announce(format!("Also using, for this once: {source}"));
        let own = fs::read_to_string(SOURCES_LIST).unwrap_or_default();
        let mut list = NamedTempFile::with_suffix(".list")?;
        writeln!(list, "{own}\n{source}")?;
        Ok(Some(Self::updated(Some(list))))
    }

    fn updated(list: Option<NamedTempFile>) -> Self {
        let sources = Self { list };
        if let Err(error) = sources.apt_get().arg("update").run() {
            // One broken source fails the update, though the others may have all we need.
            eprintln!("warning: {error:#}");
        }
        sources
    }

    pub fn offer(&self, package: &str) -> bool {
        let mut query = Command::new("apt-cache");
        let description = query.args(self.option()).args(["show", package]).read();
        description.is_ok_and(|text| !text.is_empty())
    }

    pub fn install(&self, packages: &[&str]) -> Result<()> {
        let arguments = ["install", "--yes", "--no-install-recommends"];
        self.apt_get().args(arguments).args(packages).run()
    }

    fn apt_get(&self) -> Command {
        let mut command = Command::new(if os::is_root() { "env" } else { "sudo" });
        if !os::is_root() {
            command.arg("env");
        }
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
        // A new machine is often busy with its own upgrades.
        command.arg("--option=DPkg::Lock::Timeout=300");
        command.args(self.option());
        command
    }

    fn option(&self) -> Option<String> {
        let list = self.list.as_ref()?.path().display();
        Some(format!("--option=Dir::Etc::SourceList={list}"))
    }
}

pub fn is_installed(package: &str) -> bool {
    let mut query = Command::new("dpkg-query");
    query.args(["--show", "--showformat=${db:Status-Status}\n", package]);
    // There is a line for each architecture.
    query
        .read()
        .is_ok_and(|states| states.lines().any(|state| state == "installed"))
}
