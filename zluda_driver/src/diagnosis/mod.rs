//! Fault reports and the sanitizer, which only the software GPU makes possible.
//!
//! It reports by code address, and we say what that means: [`kernels`] knows the PTX and source
//! behind each loaded kernel, and [`describe`] puts a report in CUDA's terms. The [`sanitizer`]
//! folds findings into its journal, and keeps a [`ledger`] of allocations.
//!
//! A report comes on one of the software GPU's threads, while the kernel stands still. So nothing
//! here may call HIP then, or drop the last reference to something that does.

mod describe;
mod exit;
mod kernels;
mod ledger;
mod sanitizer;

use std::panic::{AssertUnwindSafe, catch_unwind};

use hip_sys::sim::Report;

pub use kernels::Registration;
pub use sanitizer::Sanitizer;

use crate::{hip, os};

/// Takes over the reports of `device`, if it is the software GPU.
pub fn start(device: hip::Device) {
    device.observe(observe);
    if Sanitizer::get().is_some() {
        os::at_exit(exit::finish_kernels);
    }
}

extern "C" fn observe(report: &Report) {
    let body = || {
        kernels::with(report.function, |kernel| {
            let describe = || describe::finding(report, kernel);
            let sanitizer = Sanitizer::get();
            let is_taken = sanitizer.is_some_and(|it| it.take(report, kernel, describe));
            if report.is_fault && !is_taken {
                log::error!("{}", describe());
            }
        });
    };
    // The panic has been printed, and must not unwind into another library.
    let _ = catch_unwind(AssertUnwindSafe(body));
}
