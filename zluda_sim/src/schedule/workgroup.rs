//! One workgroup: its waves take turns, and meet at barriers.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::{Dispatch, Failure, coordinates};
use crate::{
    isa::{Flow, Program},
    loader::Preload,
    machine::{Fault, LANES, LaneMask, Row, Sreg, Vreg, Wave},
    memory::{Buffer, Bus, GlobalView, Scratch},
    processor::Processor,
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
    /// What `v0` starts with, and the lanes that exist.
    workitems: (Row, LaneMask),
}

/// The storage is used for one workgroup after another.
pub struct Workgroup {
    id: [u32; 3],
    slots: Vec<Slot>,
    order: Vec<usize>,
    lds: Buffer,
    random: Option<Rng>,
}

impl Workgroup {
    pub fn new(dispatch: &Dispatch) -> Option<Self> {
        let slot = |wave| {
            Some(Slot {
                wave: Wave::new(dispatch.code.descriptor.vgprs),
                scratch: Scratch::new(dispatch.scratch_bytes)?,
                state: State::Ended,
                workitems: workitems(dispatch, wave),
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
            random: None,
        })
    }

    pub fn start(&mut self, dispatch: &Dispatch, index: u64) {
        self.id = coordinates(index, dispatch.grid);
        let seed = settings::get().seed.as_ref();
        self.random = seed.map(|seed| Rng::with_seed(FxBuildHasher.hash_one((seed, index))));
        self.order.sort_unstable();
        Buffer::fill_with_garbage(self.lds.bytes_mut());

        let descriptor = &dispatch.code.descriptor;
        let multiprocessor = index as u32 % Processor::MULTIPROCESSORS;
        for (
            number,
            Slot {
                wave,
                state,
                workitems,
                ..
            },
        ) in (0..).zip(&mut self.slots)
        {
            *state = State::Ready;
            wave.restart(dispatch.code.entry, descriptor.mode);
            wave.hardware_id = number | (multiprocessor << 10);
            wave.set_scalar_pair(Sreg::EXEC, workitems.1.into());
            wave.write(Vreg::numbered(0), &workitems.0);
            for &(register, preload) in &descriptor.preloads {
                let value = match preload {
                    Preload::DispatchPacket => dispatch.packet.address,
                    Preload::Queue => 0,
                    Preload::Arguments => dispatch.arguments.address,
                    Preload::DispatchId => dispatch.id,
                    Preload::ScratchSize => dispatch.scratch_bytes.into(),
                    Preload::WorkgroupId { dimension } => self.id[dimension].into(),
                };
                if preload.is_pair() {
                    wave.set_scalar_pair(register, value);
                } else {
                    wave.set_scalar(register, value as u32);
                }
            }
        }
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
            let any = |wanted| self.slots.iter().any(|slot| slot.state == wanted);
            if any(State::Polling) {
                self.release(State::Polling);
                return Ok(Progress::Waiting);
            }
            match (any(State::Ready), any(State::AtBarrier)) {
                (true, _) => {}
                // A wave that has ended counts as having arrived.
                (false, true) => self.release(State::AtBarrier),
                (false, false) => return Ok(Progress::Finished),
            }
            if self.random.as_mut().is_some_and(Rng::bool) {
                break;
            }
        }
        Ok(Progress::Busy)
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
            let mut bus = Bus::new(global, &self.lds, scratch, &mut sink);
            *state = run_wave(program, wave, &mut bus, slice, executed).map_err(
                |(fault, address)| Failure::Wave {
                    fault: *fault,
                    address,
                    workgroup: self.id,
                    wave: number,
                },
            )?;
        }
        Ok(())
    }

    fn release(&mut self, state: State) {
        for slot in self.slots.iter_mut().filter(|slot| slot.state == state) {
            slot.state = State::Ready;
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

/// The packed coordinates of a wave's work-items, ten bits each, and the lanes that have one.
fn workitems(dispatch: &Dispatch, wave: u32) -> (Row, LaneMask) {
    let first = wave * LANES as u32;
    let ids = Row::from_fn(|lane| {
        let id = coordinates(u64::from(first) + lane as u64, dispatch.workgroup_size);
        let given = id.iter().take(dispatch.code.descriptor.workitem_dimensions);
        given
            .rev()
            .fold(0, |packed, coordinate| (packed << 10) | coordinate)
    });
    (
        ids,
        !LaneMask::MAX.unbounded_shl(dispatch.workitems() - first),
    )
}
