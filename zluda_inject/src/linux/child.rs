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
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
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
