//! The driver's half of `zluda_with --sanitize`: it has memory watched, and keeps the journal.

use std::env;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use hip_sys::sim::Report;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zluda_findings::journal::{Entry, IGNORE_VARIABLE, PATH_VARIABLE, Writer};
use zluda_findings::{Finding, Kind};

use super::describe;
use super::kernels::Kernel;
use super::ledger::{Ledger, Life};
use crate::error::Result;
use crate::hip;
use crate::objects::driver::Driver;
use crate::objects::memory::{Allocation, MemoryKind};
use crate::os::{self, HostStack};

pub struct Sanitizer {
    /// Without it, findings are only printed.
    journal: Option<Writer>,
    ignored: Vec<Kind>,
    /// The keys of the findings so far.
    known: Mutex<FxHashSet<u64>>,
    ledger: Mutex<Ledger>,
    /// After a fault a program cannot free anything, and so has no leaks.
    has_faulted: AtomicBool,
}

impl Sanitizer {
    /// The process's, if its environment asks for one.
    pub fn get() -> Option<&'static Self> {
        static SANITIZER: LazyLock<Option<Sanitizer>> = LazyLock::new(Sanitizer::from_environment);
        SANITIZER.as_ref()
    }

    fn from_environment() -> Option<Self> {
        let path = env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty())?;
        let journal = Writer::open(path.clone().into()).inspect_err(|error| {
            log::warn!("cannot open the sanitizer's journal {path:?}: {error}");
        });
        let ignored = env::var(IGNORE_VARIABLE).unwrap_or_default();
        let sanitizer = Self {
            journal: journal.ok(),
            ignored: ignored.split(',').flat_map(str::parse).collect(),
            known: Mutex::default(),
            ledger: Mutex::default(),
            has_faulted: AtomicBool::new(false),
        };
        sanitizer.write(&Entry::Process);
        os::after_exit_handlers(report_leaks);
        Some(sanitizer)
    }

    pub(super) fn count_kernel(&self) {
        self.write(&Entry::Kernel);
    }

    pub fn note_fault(&self) {
        self.has_faulted.store(true, Ordering::Relaxed);
    }

    /// Notes that the program may use `allocation` from now on, or from this point of `stream`.
    pub fn allocated(&self, allocation: &Allocation, stream: Option<&hip::Stream>) -> Result {
        let memory = match allocation.kind {
            MemoryKind::Registered(_) => return Ok(()),
            _ if allocation.is_internal => return Ok(()),
            MemoryKind::Device => "device",
            MemoryKind::Managed => "managed",
            MemoryKind::Pinned(_) => "pinned",
        };
        let (address, bytes) = (allocation.device_address(), allocation.size as u64);
        allocation.device.hip.watch(address, bytes, stream)?;
        let life = Life {
            address,
            bytes,
            memory,
            allocated: HostStack::capture(),
            freed: None,
        };
        self.ledger.lock().allocate(life);
        Ok(())
    }

    /// The end of what [`Self::allocated`] began.
    pub fn freed(&self, allocation: &Allocation, stream: Option<&hip::Stream>) -> Result {
        if matches!(allocation.kind, MemoryKind::Registered(_)) {
            return Ok(());
        }
        let (address, stack) = (allocation.device_address(), HostStack::capture());
        self.ledger.lock().free(address, stack);
        Ok(allocation.device.hip.watch(address, 0, stream)?)
    }

    /// Notes that allocations end with their context.
    pub fn abandoned(&self, allocations: &[Arc<Allocation>]) {
        let mut ledger = self.ledger.lock();
        for allocation in allocations {
            ledger.abandon(allocation.device_address());
        }
    }

    /// Records a report, unless its kind is ignored.
    pub(super) fn take(
        &self,
        report: &Report,
        kernel: Option<&Kernel>,
        describe: impl FnOnce() -> Finding,
    ) -> bool {
        if report.is_fault {
            self.note_fault();
        }
        let found = &report.finding;
        if self.ignored.contains(&describe::kind(found.problem)) {
            return false;
        }
        let other = found.other.get().map(|other| other.code);
        let site = (found.problem, found.actor.code, other);
        if let Some(key) = kernel.and_then(|kernel| kernel.keys.lock().get(&site).copied()) {
            // The probe of an access has counted it already, if it has found what the access meets.
            if !report.is_fault {
                let count = found.count;
                self.write(&Entry::Repeat { key, count });
            }
            return true;
        }

        let mut finding = describe();
        let key = key(&finding);
        kernel.inspect(|kernel| _ = kernel.keys.lock().insert(site, key));
        if report.is_fault && self.known.lock().contains(&key) {
            return true;
        }
        let is_freed = finding.kind == Kind::UseAfterFree;
        let object = finding.object.map(|object| object.address);
        let life = object.and_then(|address| self.ledger.lock().find(address, is_freed));
        finding.events.extend(life.iter().flat_map(Life::events));
        self.record(key, finding);
        true
    }

    fn record(&self, key: u64, finding: Finding) {
        let count = finding.count;
        if !self.known.lock().insert(key) {
            return self.write(&Entry::Repeat { key, count });
        }
        log::error!("{finding}");
        let finding = Box::new(finding);
        self.write(&Entry::Finding { key, finding });
    }

    fn write(&self, entry: &Entry) {
        if let Some(Err(error)) = self.journal.as_ref().map(|journal| journal.add(entry)) {
            log::warn!("cannot write to the sanitizer's journal: {error}");
        }
    }
}

/// Is the same for one kind of problem at one place in the source, or without that in the PTX. An
/// unrolled loop has many instructions for one place, and either access of a race may come first.
fn key(finding: &Finding) -> u64 {
    let places = finding.events.iter().map(|event| {
        let ptx = event.ptx.as_ref().filter(|_| event.stack.is_empty());
        FxBuildHasher.hash_one((&event.stack, ptx))
    });
    let mut places = Vec::from_iter(places);
    places.sort_unstable();
    FxBuildHasher.hash_one((finding.kind, &finding.kernel, places))
}

extern "C" fn report_leaks() {
    // This fails in a forked child, whose ledger is its parent's.
    let sanitizer = Driver::get().ok().and_then(|_| Sanitizer::get());
    if let Some(sanitizer) = sanitizer
        && !sanitizer.has_faulted.load(Ordering::Relaxed)
        && !sanitizer.ignored.contains(&Kind::Leak)
    {
        let leaks = sanitizer.ledger.lock().leaks();
        for leak in leaks {
            sanitizer.record(key(&leak), leak);
        }
    }
}
