//! The time and the memory of a whole program.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Instant;
use std::{io, mem};

use anyhow::{Result, ensure};

use crate::process::Run;

/// What a program cost, with the children that it waited for.
#[derive(Clone, Copy)]
pub struct Usage {
    pub wall_seconds: f64,
    pub processor_seconds: f64,
    /// The largest resident size of any one process.
    pub megabytes: f64,
}

/// Runs a program, which must succeed.
pub fn measure(command: &mut Command) -> Result<Usage> {
    let start = Instant::now();
    let (status, usage) = wait_with_usage(command.spawn()?)?;
    let wall_seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "`{}` failed ({status})", command.line());
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok(Usage {
        wall_seconds,
        processor_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
    })
}

fn wait_with_usage(child: Child) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals, and we own the child, so nobody else reaps it.
    if unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage))
}
