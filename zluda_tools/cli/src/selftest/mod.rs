//! `zluda selftest`: runs the conformance cases on this machine's GPUs, and writes a report.

mod child;

use std::{
    fs::File,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::info::{self, Driver, find_driver};

/// The name and the text of each file in `tests/ptx`.
const CASES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

#[derive(clap::Args)]
pub struct Arguments {
    /// Run these cases instead of the built-in ones
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run only the cases that have this in their names
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    only: String,
    /// Test only this device
    #[arg(long, value_name = "ORDINAL")]
    device: Option<usize>,
    /// How long a case may take
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    timeout: u64,
    /// Where to write the report
    #[arg(short, long, value_name = "FILE", default_value = "zluda-selftest.txt")]
    output: PathBuf,
    /// Run the case on standard input in this very process, on this device
    #[arg(long = child::OPTION, hide = true)]
    in_process: Option<i32>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    if let Some(device) = arguments.in_process {
        return child::serve(device);
    }
    let cases = arguments.cases()?;
    let path = arguments.output.display();
    let file = File::create(&arguments.output).with_context(|| format!("cannot write {path}"))?;
    let mut report = Both(file, &mut *out);
    let failures = test(arguments, &cases, &mut report).inspect_err(|error| {
        // `main` prints it.
        let _ = writeln!(report.0, "\nThe test stopped: {error:#}");
    })?;
    writeln!(out, "The report is in {path}.")?;
    Ok(ExitCode::from(u8::from(failures > 0)))
}

impl Arguments {
    fn cases(&self) -> Result<Vec<(String, String)>> {
        let read = |path: &PathBuf| {
            let name = path.display().to_string();
            let unreadable = || format!("cannot read {name}");
            let bytes = zluda_jit::read_file(path).with_context(unreadable)?;
            let text = String::from_utf8(bytes).with_context(unreadable)?;
            Ok((name, text))
        };
        let mut cases: Vec<_> = match &self.files[..] {
            [] => (CASES.iter().map(|&(name, text)| (name.into(), text.into()))).collect(),
            files => files.iter().map(read).collect::<Result<_>>()?,
        };
        cases.retain(|(name, _)| name.contains(&self.only));
        ensure!(!cases.is_empty(), "no case has `{}` in its name", self.only);
        Ok(cases)
    }
}

/// Gives the number of failures.
fn test(
    arguments: &Arguments,
    cases: &[(String, String)],
    report: &mut impl Write,
) -> Result<usize> {
    info::run(&info::Arguments::default(), report)?;
    let devices = Driver::load(&find_driver()?)?.devices()?;
    let mut devices = Vec::from_iter(devices.iter().enumerate());
    if let Some(wanted) = arguments.device {
        devices.retain(|&(ordinal, _)| ordinal == wanted);
        ensure!(!devices.is_empty(), "there is no device {wanted}");
    }
    let width = cases.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let (limit, mut failures) = (Duration::from_secs(arguments.timeout), 0);
    for (ordinal, device) in devices {
        writeln!(report, "\nOn device {ordinal}, {}:", device.name)?;
        let (start, mut passed) = (Instant::now(), 0);
        for (name, text) in cases {
            // The name comes first, in case the machine does not survive this one.
            write!(report, "{name:width$}  ")?;
            report.flush()?;
            match child::complaint(ordinal, text, limit)? {
                None => {
                    passed += 1;
                    writeln!(report, "ok")?;
                }
                Some(complaint) => {
                    writeln!(report, "FAILED")?;
                    (complaint.lines()).try_for_each(|line| writeln!(report, "    {line}"))?;
                }
            }
        }
        let (count, seconds) = (cases.len(), start.elapsed().as_secs());
        writeln!(report, "{passed} of {count} cases passed, in {seconds} s.")?;
        failures += count - passed;
    }
    Ok(failures)
}

/// Writes to the report's file and to the terminal.
struct Both<W>(File, W);

impl<W: Write> Write for Both<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        self.1.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
