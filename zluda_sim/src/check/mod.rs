//! Checks what a kernel's [probes](llvm_zluda::probe) say against what it does.
//!
//! | Module | Finds |
//! |---|---|
//! | `access` | Accesses that are misaligned, outside their objects, or to freed or unwritten memory |
//! | `order`, `history` | Races in LDS: two accesses that nothing orders |
//! | `barriers` | Barriers that work-items skip, disagree on, or wait at for ever |
//!
//! Code without probes pays for none of this. Where the checks approximate, they miss a problem
//! sooner than report one that is not there.

mod access;
mod barriers;
mod findings;
mod history;
mod order;

use hip_sys::sim::{Actor, Deed, Finding};
use llvm_zluda::probe::{Memory, Probe};

pub use self::findings::{Findings, finding};
use self::{
    barriers::{Arrival, Barriers},
    history::History,
    order::{Channel, Order},
};
use crate::{
    machine::{Fault, LANES, LaneMask, Row, Space, active_lanes},
    memory::{Bus, PRIVATE_APERTURE, SHARED_APERTURE},
};

type Checked = Result<(), Box<Fault>>;

/// The most groups of 32 work-items that a workgroup can have.
const GROUPS: usize = 32;

/// Some lanes of one group, at one probe.
#[derive(Clone, Copy)]
struct Lanes {
    group: usize,
    mask: LaneMask,
    code: u32,
}

impl Lanes {
    fn only(self, mask: LaneMask) -> Self {
        let mask = self.mask & mask;
        Self { mask, ..self }
    }

    fn first(self) -> usize {
        self.mask.trailing_zeros() as usize % LANES
    }

    fn actor(self, deed: Deed) -> Actor {
        Actor {
            workitem: (self.group * LANES + self.first()) as u32,
            code: self.code,
            deed,
        }
    }
}

/// What is known of one workgroup after another.
pub struct Checker {
    workitems: u32,
    lds_bytes: u32,
    /// The groups of the present workgroup that have ended.
    ended: u32,
    /// Made at the first probe.
    state: Option<Box<State>>,
}

struct State {
    order: Order,
    history: History,
    barriers: Barriers,
    findings: Findings,
}

impl Checker {
    pub fn new(workitems: u32, lds_bytes: u32) -> Self {
        Self {
            workitems,
            lds_bytes,
            ended: 0,
            state: None,
        }
    }

    pub fn start_workgroup(&mut self) {
        self.ended = 0;
        if let Some(state) = &mut self.state {
            state.barriers = Barriers::new(self.workitems, 0);
            state.all_have_met();
        }
    }

    /// Fails if that leaves the others waiting for ever.
    pub fn end_wave(&mut self, number: usize, lanes: usize) -> Checked {
        let groups = lanes / LANES;
        self.ended |= ((1 << groups) - 1) << (number * groups);
        self.state.as_mut().map_or(Ok(()), |it| it.end(self.ended))
    }

    /// Hands over what has been found since the last call, without its workgroup.
    pub fn take_findings(&mut self) -> impl Iterator<Item = Finding> {
        self.state.iter_mut().flat_map(|it| it.findings.take())
    }

    fn state(&mut self) -> &mut State {
        self.state.get_or_insert_with(|| {
            Box::new(State {
                order: Order::new(self.workitems),
                history: History::new(self.lds_bytes),
                barriers: Barriers::new(self.workitems, self.ended),
                findings: Findings::default(),
            })
        })
    }
}

impl State {
    /// Nothing from before can race with anything from now on.
    fn all_have_met(&mut self) {
        self.order.all_have_met();
        self.history.forget_reads();
    }

    fn end(&mut self, groups: u32) -> Checked {
        self.barriers.end(groups);
        self.advance()
    }

    /// Completes the barriers that can be, and fails if all still wait.
    fn advance(&mut self) -> Checked {
        while let Some(number) = self.barriers.full() {
            self.complete(number);
        }
        self.barriers.check_progress()
    }

    fn complete(&mut self, barrier: u32) {
        match self.barriers.complete(barrier) {
            true => self.all_have_met(),
            false => self.order.complete(barrier),
        }
    }

    fn synchronise(&mut self, probe: Probe, lanes: Lanes, x: [&Row; 4]) -> Checked {
        let group = lanes.group;
        let [number, workitems, ..] = x.map(|row| row.0[lanes.first()]);
        match probe {
            Probe::Access(_) => {}
            Probe::Acquire(_) if !self.order.has_releases() => {}
            Probe::Acquire(memory) => {
                for lane in active_lanes(lanes.mask) {
                    let (space, address) = locate(memory, x[0].0[lane], x[1].0[lane]);
                    self.order.acquire(group, Channel::Memory(space, address));
                }
            }
            Probe::Fence => self.order.fence(group),
            Probe::Meet { required } => {
                let mut left = lanes;
                while left.mask != 0 {
                    let members = x[0].0[left.first()];
                    let here = left.only(mask_where(|lane| x[0].0[lane] == members));
                    self.order.meet(group, members);
                    if required {
                        self.barriers.meet(here, members);
                    }
                    left = left.only(!here.mask);
                }
            }
            Probe::Arrive { waits, place } => {
                self.order.release(group, Channel::Arrivals(number));
                let arrival = Arrival {
                    number,
                    workitems,
                    waits,
                    place,
                };
                self.barriers.arrive(lanes, arrival, &mut self.findings);
                self.advance()?;
            }
            Probe::Wait => {
                self.barriers.wait(lanes, number);
                self.barriers.check_progress()?;
            }
            Probe::Pass => {
                // The kernel has the last word, since half of a wave can end unseen.
                if self.barriers.is_waiting(group) {
                    self.complete(number);
                }
                self.order.acquire(group, Channel::Completion(number));
            }
            Probe::EndUnless if lanes.only(mask_where(|lane| x[0].0[lane] != 0)).mask == 0 => {
                self.end(1 << group)?;
            }
            Probe::EndUnless => {}
        }
        Ok(())
    }
}

/// Runs the probe at the address `code` for the lanes of `exec`.
#[inline(always)]
pub fn run(probe: Probe, code: u64, operands: [&Row; 4], exec: LaneMask, bus: &mut Bus) -> Checked {
    if exec == 0 {
        return Ok(());
    }
    let lanes = Lanes {
        group: bus.first_workitem() / LANES,
        mask: exec,
        code: code as u32,
    };
    let state = bus.checker.state();
    if state.order.has_run_out() {
        state.order.restart();
        state.history.forget_all();
    }
    match probe {
        Probe::Access(access) => access::check(access, lanes, operands, bus),
        _ => state.synchronise(probe, lanes, operands),
    }
}

#[inline(always)]
fn locate(memory: Memory, low: u32, high: u32) -> (Space, u64) {
    let upper = u64::from(high) << 32;
    match (memory, upper) {
        (Memory::Lds, _) | (Memory::Flat, SHARED_APERTURE) => (Space::Lds, low.into()),
        (Memory::Scratch, _) | (Memory::Flat, PRIVATE_APERTURE) => (Space::Scratch, low.into()),
        _ => (Space::Global, upper | u64::from(low)),
    }
}

#[inline(always)]
fn mask_where(holds: impl Fn(usize) -> bool) -> LaneMask {
    let mut mask = 0;
    for lane in 0..LANES {
        mask |= if holds(lane) {
            crate::machine::lane_bit(lane)
        } else {
            0
        };
    }
    mask
}
