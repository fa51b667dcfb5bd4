//! What is specific to Linux.

use std::fs;
pub use std::os::unix::fs::symlink;

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

pub fn signal(process: u32, signal: i32) {
    // SAFETY: `kill` has no preconditions.
    unsafe { libc::kill(process.cast_signed(), signal) };
}

/// A process group would do this too, but would keep Ctrl-C from the processes.
pub fn kill_with_descendants(process: u32) {
    signal(process, libc::SIGSTOP);
    let others = fs::read_dir("/proc").into_iter().flatten().flatten();
    let others = others.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children = others.filter(|&other| parent(other) == Some(process));
    children.for_each(kill_with_descendants);
    signal(process, libc::SIGKILL);
}

fn parent(process: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    parent.trim().parse().ok()
}

/// What a process has used so far, in all its threads.
pub fn processor_seconds(process: u32) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The program's name comes before, and can hold anything.
    let user_and_system = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    let ticks: f64 = user_and_system
        .map(|it| it.parse::<f64>().ok())
        .sum::<Option<_>>()?;
    // SAFETY: `sysconf` has no preconditions.
    Some(ticks / unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as f64)
}
