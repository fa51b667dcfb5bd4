//! What is specific to Linux.

use std::fs;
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
