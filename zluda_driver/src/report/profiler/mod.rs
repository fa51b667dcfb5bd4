//! `ZLUDA_PROFILE`: what each kernel has cost, which is printed when the process exits.
//!
//! A launch lies between two events, so it stays asynchronous. They are read at a later launch or
//! wait, and never at exit, when HIP may be gone.

mod table;

use std::collections::VecDeque;
use std::io::Write;
use std::process;
use std::sync::OnceLock;
use std::time::Duration;

use hip_sys::sim::Tally;
use llvm_zluda::KernelResources;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use zluda_jit::{CompiledKernel, Origin};

use crate::error::Result;
use crate::hip::{Device, Event, Stream};
use crate::os;

static PROFILER: OnceLock<Profiler> = OnceLock::new();

pub struct Profiler {
    /// A forked child inherits the figures, but they are not its own.
    process: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Kernels of one name share a row if they also need the same resources.
    rows: Vec<Row>,
    row_indices: FxHashMap<KernelResources, usize>,
    /// By the id of their stream, in which they end in order.
    running: FxHashMap<u64, VecDeque<Timing>>,
}

struct Row {
    resources: KernelResources,
    /// Of each copy of the kernel, as when its module is loaded again.
    origins: FxHashSet<Origin>,
    launches: u64,
    timed_launches: u64,
    time: Duration,
    tally: &'static Tally,
}

struct Timing {
    row: usize,
    start: Event,
    end: Event,
}

impl Profiler {
    /// Only the first call has an effect.
    pub fn start() {
        PROFILER.get_or_init(|| {
            os::at_exit(print);
            Self {
                process: process::id(),
                state: Mutex::default(),
            }
        });
    }

    #[inline]
    pub fn active() -> Option<&'static Self> {
        PROFILER.get()
    }

    /// `launch` must put the kernel into `stream`, whose id this is, and do nothing slow before.
    pub fn measure(
        &self,
        kernel: &CompiledKernel,
        (device, stream, stream_id): (Device, &Stream, u64),
        launch: impl FnOnce() -> Result,
    ) -> Result {
        self.collect();
        let (row, tally) = self.state.lock().row_of(kernel);
        let (start, end) = (
            Event::new(device, true, false)?,
            Event::new(device, true, false)?,
        );
        start.record(stream)?;
        device.tally_launches(Some(tally));
        let launched = launch();
        device.tally_launches(None);
        launched?;
        // The kernel may have faulted already, which is for a later wait to report.
        let is_timed = end.record(stream).is_ok();
        let mut state = self.state.lock();
        state.rows[row].launches += 1;
        if is_timed {
            let running = state.running.entry(stream_id).or_default();
            running.push_back(Timing { row, start, end });
        }
        Ok(())
    }

    /// Adds up the launches that have ended.
    pub fn collect(&self) {
        // Declared first, so that the events are released after the lock.
        let mut ended = Vec::new();
        let State { rows, running, .. } = &mut *self.state.lock();
        running.retain(|_, queue| {
            // After a fault, no launch is still running.
            while let Some(timing) = queue.pop_front_if(|it| it.end.is_done().unwrap_or(true)) {
                ended.push(timing);
            }
            !queue.is_empty()
        });
        for Timing { row, start, end } in &ended {
            if let Ok(milliseconds) = end.milliseconds_since(start) {
                let time = Duration::try_from_secs_f32(milliseconds / 1e3);
                rows[*row].time += time.unwrap_or_default();
                rows[*row].timed_launches += 1;
            }
        }
    }
}

impl State {
    fn row_of(&mut self, kernel: &CompiledKernel) -> (usize, &'static Tally) {
        let resources = kernel.resources();
        let index = self.row_indices.get(resources).copied();
        let index = index.unwrap_or_else(|| {
            self.row_indices.insert(resources.clone(), self.rows.len());
            self.rows.push(Row {
                resources: resources.clone(),
                origins: FxHashSet::default(),
                launches: 0,
                timed_launches: 0,
                time: Duration::ZERO,
                // A kernel may still run while the process exits.
                tally: Box::leak(Box::default()),
            });
            self.rows.len() - 1
        });
        self.rows[index].origins.insert(kernel.origin());
        (index, self.rows[index].tally)
    }
}

extern "C" fn print() {
    let profiler = Profiler::active().filter(|profiler| profiler.process == process::id());
    // On Windows, the lock's owner may be a thread that has been ended.
    if let Some(state) = profiler.and_then(|it| it.state.try_lock_for(Duration::from_secs(1))) {
        // One write keeps the tables of processes apart. A closed stderr is not our concern.
        let _ = std::io::stderr().write_all(table::render(&state.rows).as_bytes());
    }
}
