//! Each case has a process of its own, since a wrong kernel can hang or abort the one that runs it.

use std::{
    env,
    io::{self, Read, Seek, Write},
    process::{Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use libloading::Library;

use crate::info::find_driver;

/// Makes `zluda selftest` such a process.
pub const OPTION: &str = "in-process";
const POLL: Duration = Duration::from_millis(5);

/// All that there is to say about a case that fails.
pub fn complaint(device: usize, case: &str, limit: Duration) -> Result<Option<String>> {
    // Files never fill up, as the pipes of a process that hangs could.
    let file = || tempfile::tempfile().context("cannot create a temporary file");
    let (mut input, mut messages) = (file()?, file()?);
    input.write_all(case.as_bytes())?;
    input.rewind()?;
    let mut child = Command::new(env::current_exe()?)
        .args(["selftest", &format!("--{OPTION}={device}")])
        .env("CUDA_CACHE_DISABLE", "1")
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(messages.try_clone()?)
        .spawn()
        .context("cannot start a process")?;

    let start = Instant::now();
    let ending = loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(None),
            Some(status) if status.code() == Some(1) => break String::new(),
            Some(status) => break format!("the process ended with {status}"),
            None if start.elapsed() < limit => thread::sleep(POLL),
            None => {
                child.kill()?;
                child.wait()?;
                break format!("it did not end within {} s", limit.as_secs());
            }
        }
    };
    let mut said = Vec::new();
    messages.rewind()?;
    messages.read_to_end(&mut said)?;
    Ok(Some(format!("{}{ending}", String::from_utf8_lossy(&said))))
}

/// The child's side.
pub fn serve(device: i32) -> Result<ExitCode> {
    let case = io::read_to_string(io::stdin())?;
    // SAFETY: This is our own library, whose initialisers ask nothing of the caller.
    let driver = unsafe { Library::new(find_driver()?) }.context("cannot load the driver")?;
    // SAFETY: It is a CUDA driver. It is never unloaded, as it may have started threads.
    unsafe { zluda_conformance::check(Box::leak(Box::new(driver)), device, &case) }?;
    Ok(ExitCode::SUCCESS)
}
