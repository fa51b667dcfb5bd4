//! `--sanitize`: runs the program under a second launcher, and then sums up what its drivers found.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, path};

use clap::builder::PossibleValuesParser;
use zluda_findings::Kind;
use zluda_findings::journal::{self, IGNORE_VARIABLE, PATH_VARIABLE};

use crate::error::{Error, say};
use crate::platform;

/// The status of a program that succeeded, and in which something was found.
const FOUND: u8 = 1;

/// Where JSON goes, and its name for a message.
type Output = (Box<dyn Write>, PathBuf);

#[derive(clap::Args)]
#[group(id = "sanitizing")]
pub struct Options {
    /// Check for memory errors, races, broken barriers and leaks, on the software GPU
    #[arg(long, conflicts_with = "driver")]
    sanitize: bool,
    /// With --sanitize, give the findings as JSON: in FILE, or else as the last line of stdout
    #[arg(long, value_name = "FILE", requires = "sanitize")]
    #[arg(num_args = 0..=1, require_equals = true)]
    json: Option<Option<PathBuf>>,
    /// With --sanitize, leave out these kinds of finding
    #[arg(
        long,
        value_name = "KIND",
        requires = "sanitize",
        value_delimiter = ','
    )]
    #[arg(value_parser = PossibleValuesParser::new(Kind::NAMES))]
    ignore: Vec<String>,
    /// Marks the second launcher.
    #[arg(long, hide = true)]
    supervised: bool,
}

impl Options {
    /// Gives nothing if it is for this launcher to start the program.
    pub fn supervise(&self) -> Option<Result<ExitCode, Error>> {
        (self.sanitize && !self.supervised).then(|| self.run())
    }

    fn run(&self) -> Result<ExitCode, Error> {
        let json = self.json_output()?;
        let journal = tempfile::Builder::new()
            .prefix("zluda-sanitize-")
            .tempfile();
        let journal = journal.map_err(Error::NoJournal)?.into_temp_path();
        let launcher = env::current_exe().map_err(Error::OwnPath)?;

        say("--sanitize runs the program on the software GPU");
        let mut command = Command::new(&launcher);
        command.arg("--supervised").args(env::args_os().skip(1));
        command.env("ZLUDA_DEVICE", "sim");
        command.env(
            PATH_VARIABLE,
            path::absolute(&journal).map_err(Error::NoJournal)?,
        );
        command.env(IGNORE_VARIABLE, self.ignore.join(","));
        let status = platform::wait_for(command).map_err(|it| Error::Start(launcher, it))?;

        let summary = journal::summarise(&journal).map_err(Error::LostJournal)?;
        drop(journal);
        match summary.processes {
            0 => say("nothing was checked, as no process started our driver"),
            _ => say(&summary),
        }
        if let Some((mut output, name)) = json {
            let written = serde_json::to_string(&summary).map_err(io::Error::from);
            // The program may have left its last line open.
            let start = if self.json == Some(None) { "\n" } else { "" };
            let written = written.and_then(|text| writeln!(output, "{start}{text}"));
            written.map_err(|error| Error::JsonOutput(name, error))?;
        }
        Ok(match u8::try_from(status) {
            Ok(0) if !summary.findings.is_empty() => FOUND.into(),
            Ok(status) => status.into(),
            // Windows has 32 bits for it.
            Err(_) => std::process::exit(status),
        })
    }

    /// A file is made now, so that a bad name does not cost a whole run.
    fn json_output(&self) -> Result<Option<Output>, Error> {
        Ok(match self.json.clone() {
            None => None,
            Some(None) => Some((Box::new(io::stdout()), "stdout".into())),
            Some(Some(path)) => match File::create(&path) {
                Ok(file) => Some((Box::new(file), path)),
                Err(error) => return Err(Error::JsonOutput(path, error)),
            },
        })
    }
}
