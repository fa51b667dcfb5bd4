//! Waiting for a program, when we have something left to do after it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// Gives the status as a shell would. A signal that asks us to end goes to the program instead.
pub fn wait_for(mut command: Command) -> io::Result<i32> {
    // A handler would keep the program from inheriting what `nohup` has set.
    let ending = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter();
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(ending.filter(|&it| !is_ignored(it)))?;
    let mut child = command.spawn()?;
    let (process, forwarding) = (Pid::from_child(&child), signals.handle());
    thread::spawn(move || {
        // The terminal sends its own signals, whose code is positive, to the program too.
        let sent = signals.forever().filter(|info| info.si_code <= 0);
        for signal in sent.filter_map(|info| Signal::from_named_raw(info.si_signo)) {
            let _ = kill_process(process, signal);
        }
    });
    let status = child.wait()?;
    forwarding.close();
    Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0)))
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: Zero is valid for the structure, and the call only reads the signal's action into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
