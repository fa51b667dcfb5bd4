//! One workgroup: its waves take turns, and meet at barriers.

use std::hash::BuildHasher;

use fastrand::Rng;
use hip_sys::sim::Finding;
use rustc_hash::FxBuildHasher;

use super::{Dispatch, Failure, coordinates, start::Start};
use crate::{
    check::Checker,
    isa::{Flow, Program},
    machine::{Barrier, Fault, Sreg, Wave},
    memory::{Buffer, Bus, GlobalView, Scratch},
    settings,
};

/// How many instructions a wave runs before the next one may.
const SLICE: u64 = 4096;
/// A random slice has up to this many bits. Short ones interleave waves finely, and long ones let
/// a wave get ahead.
const RANDOM_SLICE_BITS: u32 = 8;
/// How many instructions a workgroup runs before its worker looks up.
pub const TURN: u64 = 16_384;
/// A wave that has polled this often is taken to be waiting.
const POLLS: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Finished,
    Busy,
    /// A wave seems to wait for something, perhaps for another workgroup.
    Waiting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    Polling,
    AtBarrier,
    Ended,
}

struct Slot {
    wave: Wave,
    scratch: Scratch,
    state: State,
    start: Start,
}

/// The storage is used for one workgroup after another.
pub struct Workgroup {
    id: [u32; 3],
    slots: Vec<Slot>,
    order: Vec<usize>,
    lds: Buffer,
    checker: Checker,
    random: Option<Rng>,
}

impl Workgroup {
    pub fn new(dispatch: &Dispatch) -> Option<Self> {
        let slot = |wave| {
            Some(Slot {
                wave: Wave::new(dispatch.lanes(), dispatch.code.descriptor.allocation),
                scratch: Scratch::new(dispatch.lanes(), dispatch.scratch_bytes)?,
                state: State::Ended,
                start: Start::new(dispatch, wave),
            })
        };
        let slots: Vec<_> = (0..dispatch.waves_per_workgroup())
            .map(slot)
            .collect::<Option<_>>()?;
        let lds = Buffer::zeroed(dispatch.lds_bytes as usize, Buffer::ACCESS_ALIGNMENT)?;
        Some(Self {
            id: [0; 3],
            order: (0..slots.len()).collect(),
            slots,
            lds,
            checker: Checker::new(dispatch.workitems(), dispatch.lds_bytes),
            random: None,
        })
    }

    pub fn start(&mut self, dispatch: &Dispatch, index: u64) {
        self.id = coordinates(index, dispatch.grid);
        let seed = settings::get().seed.as_ref();
        self.random = seed.map(|seed| Rng::with_seed(FxBuildHasher.hash_one((seed, index))));
        self.order.sort_unstable();
        Buffer::fill_with_garbage(self.lds.bytes_mut());
        self.checker.start_workgroup();

        for slot in &mut self.slots {
            slot.state = State::Ready;
            slot.start.apply(&mut slot.wave, dispatch, index, self.id);
        }
    }

    /// For each wave's place, over all the workgroups that have used this storage.
    pub fn lane_use(&self) -> impl Iterator<Item = crate::tally::LaneUse> {
        self.slots.iter().map(|slot| slot.wave.lane_use)
    }

    /// Runs for one turn, and adds the instructions to `executed`. A random turn is a few slices.
    pub fn run(
        &mut self,
        program: &Program,
        global: &mut GlobalView,
        executed: &mut u64,
    ) -> Result<Progress, Failure> {
        let end = *executed + TURN;
        while *executed < end {
            self.round(program, global, executed)?;
            self.open_barrier();
            let any = |wanted| self.slots.iter().any(|slot| slot.state == wanted);
            if any(State::Polling) {
                self.stop_polling();
                return Ok(Progress::Waiting);
            }
            if !any(State::Ready) {
                return Ok(Progress::Finished);
            }
            if self.random.as_mut().is_some_and(Rng::bool) {
                break;
            }
        }
        Ok(Progress::Busy)
    }

    /// What probes have found since the last call.
    pub fn take_findings(&mut self) -> impl Iterator<Item = Finding> {
        let (workgroup, findings) = (self.id, self.checker.take_findings());
        findings.map(move |it| Finding { workgroup, ..it })
    }

    /// Gives each ready wave one slice.
    fn round(
        &mut self,
        program: &Program,
        global: &mut GlobalView,
        executed: &mut u64,
    ) -> Result<(), Failure> {
        if let Some(random) = &mut self.random {
            random.shuffle(&mut self.order);
        }
        let mut sink = bytemuck::Zeroable::zeroed();
        for &number in &self.order {
            let Slot {
                wave,
                scratch,
                state: state @ State::Ready,
                ..
            } = &mut self.slots[number]
            else {
                continue;
            };
            let slice = self.random.as_mut().map_or(SLICE, |random| {
                let bits = random.u32(1..=RANDOM_SLICE_BITS);
                random.u64(..1 << bits)
            });
            let (checker, lanes) = (&mut self.checker, wave.lanes());
            let mut bus = Bus::new(
                global,
                &self.lds,
                scratch,
                &mut sink,
                checker,
                number * lanes,
            );
            let outcome = run_wave(program, wave, &mut bus, slice, executed).and_then(|state| {
                if state == State::Ended {
                    checker
                        .end_wave(number, lanes)
                        .map_err(|it| (it, wave.pc))?;
                }
                Ok(state)
            });
            *state = outcome.map_err(|(fault, address)| Failure::Wave {
                fault,
                address,
                workgroup: self.id,
                wave: number,
                exec: wave.whole_mask(Sreg::EXEC),
            })?;
        }
        Ok(())
    }

    /// Lets the waves pass that all have signalled for. One that has ended counts as having done so.
    fn open_barrier(&mut self) {
        let has_arrived =
            |slot: &Slot| slot.state == State::Ended || slot.wave.barrier == Barrier::Signalled;
        let is_complete = self.slots.iter().all(has_arrived);
        for Slot { wave, state, .. } in &mut self.slots {
            if is_complete {
                wave.barrier = Barrier::Passable;
            }
            if *state == State::AtBarrier && wave.barrier == Barrier::Passable {
                (*state, wave.barrier) = (State::Ready, Barrier::Away);
            }
        }
    }

    fn stop_polling(&mut self) {
        for slot in &mut self.slots {
            if slot.state == State::Polling {
                slot.state = State::Ready;
            }
        }
    }
}

fn run_wave(
    program: &Program,
    wave: &mut Wave,
    bus: &mut Bus,
    slice: u64,
    executed: &mut u64,
) -> Result<State, (Box<Fault>, u64)> {
    let end = *executed + slice;
    while *executed < end {
        let pc = wave.pc;
        let block = program
            .block(pc, wave.mode)
            .ok_or_else(|| (Fault::NoCode(pc).into(), pc))?;
        block.run(wave, bus)?;
        *executed += u64::from(block.instructions);
        match block.flow {
            Flow::Continue if wave.polls < POLLS => {}
            Flow::Continue | Flow::Sleep => {
                wave.polls = 0;
                return Ok(State::Polling);
            }
            Flow::Barrier => return Ok(State::AtBarrier),
            Flow::End => return Ok(State::Ended),
        }
    }
    Ok(State::Ready)
}
