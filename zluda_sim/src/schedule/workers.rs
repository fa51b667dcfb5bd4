//! The threads that share a launch's workgroups.
//!
//! The calling thread starts alone, and more join only while the work lasts, so a small launch
//! starts none. A worker normally holds one workgroup. If that one waits, the worker takes on
//! more and runs them in turns, since what it waits for may not have started. With a seed it
//! holds several from the start, so that they can race.

use std::{
    num::NonZero,
    sync::{
        LazyLock, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, Scope},
};

use hip_sys::sim::Finding;

use super::{
    Dispatch, Failure,
    workgroup::{Progress, TURN, Workgroup},
};
use crate::{
    memory::{AddressSpace, GlobalView},
    settings,
};

/// More than any real GPU of these families keeps resident. A kernel that needs more hangs there
/// too.
const RESIDENT_WAVES: usize = 4096;
/// A worker calls for one more after running this many instructions.
const RECRUITING_INTERVAL: u64 = 16_384;
/// A worker takes on more workgroups when each of its own has run this many instructions, and
/// none has finished.
const PATIENCE: u64 = 256 * TURN;
/// A round in which all its workgroups wait counts as this many instructions.
const WAITING_ROUND: u64 = PATIENCE / 4;
/// How many workgroups a worker holds at least when the order is random.
const RACING_WORKGROUPS: usize = 3;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

pub struct Totals {
    pub waves: u64,
    pub instructions: u64,
}

/// Runs `dispatch` to its end, or until `cancelled` says so. `found` hears of what probes find.
pub fn run(
    dispatch: &Dispatch,
    space: &AddressSpace,
    cancelled: &(dyn Fn() -> bool + Sync),
    found: &(dyn Fn(Finding) + Sync),
) -> Result<Totals, Failure> {
    let launch = Launch {
        dispatch,
        space,
        cancelled,
        found,
        next_workgroup: AtomicU64::new(0),
        resident: AtomicUsize::new(0),
        workers: AtomicUsize::new(1),
        instructions: AtomicU64::new(0),
        failure: OnceLock::new(),
    };
    thread::scope(|scope| launch.work(scope));
    match launch.failure.into_inner() {
        Some(failure) => Err(failure),
        None => Ok(Totals {
            waves: dispatch
                .workgroups()
                .saturating_mul(dispatch.waves_per_workgroup().into()),
            instructions: launch.instructions.into_inner(),
        }),
    }
}

struct Launch<'a> {
    dispatch: &'a Dispatch,
    space: &'a AddressSpace,
    cancelled: &'a (dyn Fn() -> bool + Sync),
    found: &'a (dyn Fn(Finding) + Sync),
    next_workgroup: AtomicU64,
    /// The workgroups that workers hold beyond their first.
    resident: AtomicUsize,
    workers: AtomicUsize,
    instructions: AtomicU64,
    failure: OnceLock<Failure>,
}

impl Launch<'_> {
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        crate::host::reset_floating_point_state();
        if let Err(failure) = self.run_workgroups(scope) {
            self.failure.get_or_init(|| failure);
        }
    }

    fn run_workgroups<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
    ) -> Result<(), Failure> {
        let Dispatch {
            code,
            packet,
            arguments,
            ..
        } = self.dispatch;
        let mut global = GlobalView::new(
            self.space,
            self.dispatch.accessor,
            &[packet.clone(), arguments.clone()],
        );
        let (mut held, mut spare) = (Vec::new(), Vec::new());
        let (mut executed, mut recruit_at, mut stalled) = (0, RECRUITING_INTERVAL, 0);
        let races = settings::get().seed.is_some();
        while self.failure.get().is_none() && !(self.cancelled)() {
            if held.is_empty() {
                let Some(workgroup) = self.claim(&mut spare)? else {
                    break;
                };
                held.push(workgroup);
            }
            if races && held.len() < RACING_WORKGROUPS {
                self.take_on_more(&mut held, &mut spare)?;
            }
            let (before, members) = (executed, held.len() as u64);
            let (mut index, mut all_wait) = (0, true);
            while let Some(workgroup) = held.get_mut(index) {
                let progress = workgroup.run(&code.program, &mut global, &mut executed);
                workgroup.take_findings().for_each(self.found);
                let progress = progress?;
                all_wait &= progress == Progress::Waiting;
                if progress == Progress::Finished {
                    spare.push(held.remove(index));
                    stalled = 0;
                    if !held.is_empty() {
                        self.resident.fetch_sub(1, Relaxed);
                    }
                } else {
                    index += 1;
                }
            }
            if executed >= recruit_at {
                recruit_at = executed + RECRUITING_INTERVAL;
                self.recruit(scope);
            }
            stalled += if all_wait {
                WAITING_ROUND
            } else {
                (executed - before) / members
            };
            if stalled > PATIENCE {
                stalled = 0;
                self.take_on_more(&mut held, &mut spare)?;
                thread::yield_now();
            }
        }
        self.instructions.fetch_add(executed, Relaxed);
        if let Some(tally) = self.dispatch.tally {
            crate::tally::add(tally, executed, spare.iter().flat_map(Workgroup::lane_use));
        }
        Ok(())
    }

    /// Starts the next workgroup, in a `spare` one's storage if there is one.
    fn claim(&self, spare: &mut Vec<Workgroup>) -> Result<Option<Workgroup>, Failure> {
        let index = self.next_workgroup.fetch_add(1, Relaxed);
        if index >= self.dispatch.workgroups() {
            return Ok(None);
        }
        let storage = spare.pop().or_else(|| Workgroup::new(self.dispatch));
        let mut workgroup = storage.ok_or(Failure::OutOfMemory)?;
        workgroup.start(self.dispatch, index);
        Ok(Some(workgroup))
    }

    /// Grows by half, so that a whole grid becomes resident in few rounds.
    fn take_on_more(
        &self,
        held: &mut Vec<Workgroup>,
        spare: &mut Vec<Workgroup>,
    ) -> Result<(), Failure> {
        let limit = RESIDENT_WAVES / self.dispatch.waves_per_workgroup() as usize;
        for _ in 0..held.len().div_ceil(2) {
            if self.resident.load(Relaxed) >= limit {
                break;
            }
            let Some(workgroup) = self.claim(spare)? else {
                break;
            };
            self.resident.fetch_add(1, Relaxed);
            held.push(workgroup);
        }
        Ok(())
    }

    fn recruit<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let work_left = self.next_workgroup.load(Relaxed) < self.dispatch.workgroups();
        let join = |workers| (workers < *CORES).then_some(workers + 1);
        if work_left && self.workers.try_update(Relaxed, Relaxed, join).is_ok() {
            // Without a new thread, the present ones do the work.
            let _ = thread::Builder::new()
                .name("zluda-sim-work".into())
                .spawn_scoped(scope, || self.work(scope));
        }
    }
}
