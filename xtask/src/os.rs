//! What is specific to Linux.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::{fs, io, mem};

pub use std::os::unix::fs::symlink;

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// A process group would do this too, but would keep Ctrl-C from the processes.
pub fn kill_with_descendants(process: u32) {
    // SAFETY: `kill` has no preconditions.
    let signal = |signal| unsafe { libc::kill(process.cast_signed(), signal) };
    signal(libc::SIGSTOP);
    let others = fs::read_dir("/proc").into_iter().flatten().flatten();
    let others = others.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children = others.filter(|&other| parent(other) == Some(process));
    children.for_each(kill_with_descendants);
    signal(libc::SIGKILL);
}

fn parent(process: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    parent.trim().parse().ok()
}

#[derive(Clone, Copy)]
pub struct Usage {
    /// Of processor time.
    pub seconds: f64,
    /// The largest resident size.
    pub bytes: u64,
}

pub fn wait_with_usage(child: Child) -> io::Result<(ExitStatus, Usage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals, and we own the child, so nobody else reaps it.
    if unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let usage = Usage {
        seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        bytes: usage.ru_maxrss.cast_unsigned() * 1024,
    };
    Ok((ExitStatus::from_raw(status), usage))
}
