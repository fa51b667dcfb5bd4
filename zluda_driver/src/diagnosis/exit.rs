//! The kernels that a program has launched and never waits for, which must be checked too.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::objects::driver::Driver;
use crate::os;

/// A kernel may be one that never ends.
const PATIENCE: Duration = Duration::from_secs(10);

/// An exit handler. On Windows the device's threads have ended by then.
pub(super) extern "C" fn finish_kernels() {
    let Some(driver) = Driver::get().ok().filter(|_| !os::is_exiting()) else {
        return;
    };
    let (done, wait) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        for device in &driver.devices {
            // A fault has been reported.
            let _ = device.hip.synchronize();
        }
        let _ = done.send(());
    });
    if wait.recv_timeout(PATIENCE).is_err() {
        log::warn!("kernels still run at exit, and were not checked to their end");
    }
}
