//! The checks of one access, for all the lanes that make it.

use hip_sys::sim::{Deed, Finding, Maybe, Object, ObjectKind, Place, Problem};
use llvm_zluda::probe::{Access, Action, Memory, Ordering};

use super::{
    Checked, Findings, Lanes, State, finding, history::Accesses, locate, mask_where, order::Channel,
};
use crate::{
    machine::{self, Intent, LaneMask, Row, Space, active_lanes},
    memory::{Bus, PRIVATE_APERTURE, SHARED_APERTURE, Watch},
};

/// An access with its operands.
struct Probed<'a> {
    access: Access,
    low: &'a Row,
    high: &'a Row,
    offsets: &'a Row,
    digests: &'a Row,
}

#[inline(always)]
pub fn check(access: Access, lanes: Lanes, operands: [&Row; 4], bus: &mut Bus) -> Checked {
    let [low, high, offsets, digests] = operands;
    let probed = Probed {
        access,
        low,
        high,
        offsets,
        digests,
    };
    let behind = |aperture: u64| mask_where(|lane| high.0[lane] == (aperture >> 32) as u32);
    let (in_lds, in_scratch) = match access.memory {
        Memory::Flat => (behind(SHARED_APERTURE), behind(PRIVATE_APERTURE)),
        Memory::Global => (0, 0),
        Memory::Lds => (LaneMask::MAX, 0),
        Memory::Scratch => (0, LaneMask::MAX),
    };
    let global = lanes.only(!(in_lds | in_scratch));
    let (in_lds, in_scratch) = (lanes.only(in_lds), lanes.only(in_scratch));
    if global.mask != 0 {
        probed.in_global_memory(global, bus)?;
    }
    if in_lds.mask != 0 {
        probed.in_lds(in_lds, bus)?;
    }
    if in_scratch.mask != 0 {
        let bytes = bus.local_bytes(Space::Scratch);
        let findings = &mut bus.checker.state().findings;
        probed.within_object(in_scratch, bytes, findings);
        probed.aligned(in_scratch, findings);
        if access.object_bytes.is_none() {
            bus.select_scratch(low, in_scratch.mask, probed.on_bus())?;
        }
    }
    Ok(())
}

impl Probed<'_> {
    #[inline(always)]
    fn in_lds(&self, lanes: Lanes, bus: &mut Bus) -> Checked {
        let lds_bytes = bus.local_bytes(Space::Lds);
        let state = bus.checker.state();
        let sound = self.within_object(lanes, lds_bytes, &mut state.findings)
            & self.aligned(lanes, &mut state.findings);
        if lanes.mask & !self.fitting(self.low, lds_bytes) != 0 {
            return bus.select_lds(self.low, lanes.mask, self.on_bus());
        }

        let accesses = Accesses {
            lanes: lanes.only(sound),
            addresses: *self.low,
            bytes: self.bytes(),
            deed: self.deed(),
            stamp: (state.order).stamp(lanes.group, self.access.ordering != Ordering::Plain),
        };
        let State {
            history,
            order,
            findings,
            ..
        } = state;
        match self.access.action {
            Action::Read => history.read(&accesses, order, findings),
            Action::Write => history.write(&accesses, Some(self.digests), order, findings),
            Action::Update | Action::Exchange => history.write(&accesses, None, order, findings),
        }
        if (self.access.action, self.access.ordering) == (Action::Read, Ordering::Acquire) {
            return state.barriers.poll(lanes);
        }
        self.show_to_others(lanes, state);
        Ok(())
    }

    #[inline(always)]
    fn in_global_memory(&self, lanes: Lanes, bus: &mut Bus) -> Checked {
        let state = bus.checker.state();
        let aligned = self.aligned(lanes, &mut state.findings);
        self.show_to_others(lanes, state);

        let mut left = lanes;
        while left.mask != 0 {
            let first = left.only(1 << left.first());
            let Some(region) = bus.global.region(self.address(left.first())) else {
                return self.fault(first, bus);
            };
            let offset = |lane| self.address(lane).wrapping_sub(region.address);
            let here = left.only(mask_where(|lane| offset(lane) < region.len));
            left = left.only(!here.mask);

            let (watch, object) = (region.watch.get(), region.as_object());
            let limit = match object.kind {
                ObjectKind::FreedAllocation => 0,
                _ => (object.bytes + 1).saturating_sub(self.bytes().into()),
            };
            let inside = mask_where(|lane| offset(lane) < limit);
            let findings = &mut bus.checker.state().findings;
            if here.mask & !inside != 0 {
                let problem = match object.kind {
                    ObjectKind::FreedAllocation => Problem::Freed,
                    _ => Problem::OutOfBounds,
                };
                self.report(problem, here.only(!inside), Some(object), findings);
            }
            if let Some(watch) = watch.filter(|it| !it.is_all_written()) {
                let unwritten = self.track(watch, here.mask & inside & aligned, offset);
                if unwritten != 0 {
                    let lanes = here.only(unwritten);
                    self.report(Problem::Unwritten, lanes, Some(object), findings);
                }
            }
        }
        Ok(())
    }

    /// Notes what the lanes write, and gives those that read a value of which nothing was written.
    /// One that is written in part may be a field with its padding.
    #[inline(always)]
    fn track(&self, watch: &Watch, lanes: LaneMask, offset: impl Fn(usize) -> u64) -> LaneMask {
        let (bytes, mut unwritten) = (self.bytes(), 0);
        if matches!(self.access.action, Action::Read | Action::Update) {
            let element_bytes = self.access.element_bytes.into();
            let (all, element) = (ones(bytes), ones(element_bytes));
            for lane in active_lanes(lanes) {
                let written = watch.written(offset(lane)) & all;
                let mut starts = (0..bytes).step_by(element_bytes as usize);
                if written != all && starts.any(|start| written >> start & element == 0) {
                    unwritten |= 1 << lane;
                }
            }
        }
        if self.access.action != Action::Read {
            watch.write_each(active_lanes(lanes).map(offset), bytes);
        }
        unwritten
    }

    /// What a write releases, and what any access says of the lanes' progress.
    #[inline(always)]
    fn show_to_others(&self, lanes: Lanes, state: &mut State) {
        let (order, group) = (&mut state.order, lanes.group);
        (state.barriers).access(lanes, self.deed(), &mut state.findings);
        match (self.access.action, self.access.ordering) {
            (Action::Read, _) | (_, Ordering::Plain) => return,
            (_, Ordering::Release) => order.fence(group),
            _ => {}
        }
        if order.has_fenced(group) && state.history.is_in_use() {
            for lane in active_lanes(lanes.mask) {
                let (space, address) = self.place(lane);
                order.release_fenced(group, Channel::Memory(space, address));
            }
        }
    }

    /// Gives the lanes that are, and reports the others. `end` is that of the memory.
    #[inline(always)]
    fn within_object(&self, lanes: Lanes, end: u32, findings: &mut Findings) -> LaneMask {
        let Some(bytes) = self.access.object_bytes else {
            return lanes.mask;
        };
        let start = |lane: usize| self.low.0[lane].wrapping_sub(self.offsets.0[lane]);
        let (kind, bytes) = match bytes {
            Access::TO_END => (ObjectKind::Rest, end.saturating_sub(start(lanes.first()))),
            _ => (ObjectKind::Variable, bytes),
        };
        let inside = self.fitting(self.offsets, bytes);
        let strays = lanes.only(!inside);
        if strays.mask != 0 {
            let object = Object {
                address: start(strays.first()).into(),
                bytes: bytes.into(),
                kind,
            };
            self.report(Problem::OutOfBounds, strays, Some(object), findings);
        }
        inside
    }

    /// Gives the lanes that are, and reports the others.
    #[inline(always)]
    fn aligned(&self, lanes: Lanes, findings: &mut Findings) -> LaneMask {
        let aligned = mask_where(|lane| self.low.0[lane] & (self.bytes() - 1) == 0);
        if lanes.mask & !aligned != 0 {
            self.report(Problem::Misaligned, lanes.only(!aligned), None, findings);
        }
        aligned
    }

    #[inline(always)]
    fn fitting(&self, offsets: &Row, room: u32) -> LaneMask {
        let limit = (room + 1).saturating_sub(self.bytes());
        mask_where(|lane| offsets.0[lane] < limit)
    }

    /// Meets the fault that the access would, at an instruction that is sure to have its line.
    #[cold]
    fn fault(&self, lanes: Lanes, bus: &mut Bus) -> Checked {
        let addresses = std::array::from_fn(|lane| self.address(lane));
        bus.select_global(&addresses, 0, false, lanes.mask, self.on_bus())
    }

    #[cold]
    fn report(&self, problem: Problem, lanes: Lanes, object: Option<Object>, to: &mut Findings) {
        let (space, address) = self.place(lanes.first());
        to.add(Finding {
            place: Maybe::Present(Place {
                space,
                address,
                bytes: self.bytes(),
            }),
            object: object.into(),
            count: lanes.mask.count_ones().into(),
            ..finding(problem, lanes.actor(self.deed()))
        });
    }

    #[inline(always)]
    fn address(&self, lane: usize) -> u64 {
        u64::from(self.high.0[lane]) << 32 | u64::from(self.low.0[lane])
    }

    fn place(&self, lane: usize) -> (Space, u64) {
        locate(self.access.memory, self.low.0[lane], self.high.0[lane])
    }

    #[inline(always)]
    fn bytes(&self) -> u32 {
        self.access.bytes.into()
    }

    #[inline(always)]
    fn deed(&self) -> Deed {
        match self.access.action {
            Action::Read => Deed::Read,
            Action::Write => Deed::Write,
            Action::Update | Action::Exchange => Deed::Update,
        }
    }

    fn on_bus(&self) -> machine::Access {
        machine::Access {
            bytes: self.bytes(),
            intent: match self.deed() {
                Deed::Read => Intent::Read,
                Deed::Write => Intent::Write,
                _ => Intent::Update { crosses_pcie: true },
            },
        }
    }
}

#[inline(always)]
fn ones(count: u32) -> u64 {
    (1 << count) - 1
}
