//! Which accesses of a workgroup happen before which.
//!
//! One counter gives the time, and goes up at each synchronisation. Each group of 32 work-items has
//! a vector clock, so a lane that releases or acquires does so for its whole group. Only meetings
//! within a group are exact to the lane.

use rustc_hash::FxHashMap;

use super::GROUPS;
use crate::machine::{LANES, LaneMask, Space, active_lanes};

/// For each group, or each lane of one, the time before which its accesses are in the past.
type Clock = [u32; GROUPS];

/// What a release goes through to reach an acquire.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    Memory(Space, u64),
    /// The arrivals at a barrier, and those of them that it has completed with.
    Arrivals(u32),
    Completion(u32),
}

/// When an access was made, by which work-item, and whether it was strong. Zero is long ago.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u32);

impl Stamp {
    const TIME_SHIFT: u32 = 11;

    #[inline(always)]
    pub fn in_lane(self, lane: usize) -> Self {
        Self(self.0 | (lane as u32) << 1)
    }

    #[inline(always)]
    pub fn workitem(self) -> u32 {
        self.0 >> 1 & 1023
    }

    #[inline(always)]
    pub fn group(self) -> usize {
        self.workitem() as usize / LANES
    }

    #[inline(always)]
    pub fn is_strong(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.workitem() as usize % LANES
    }

    #[inline(always)]
    fn time(self) -> u32 {
        self.0 >> Self::TIME_SHIFT
    }
}

#[derive(Clone, Default)]
struct Group {
    past: Clock,
    /// What each lane knows of the others, once only some of them have met.
    lanes: Option<Box<[Clock; LANES]>>,
    /// The past at the last fence.
    fenced: Clock,
}

pub struct Order {
    now: u32,
    /// The last time at which all work-items met.
    floor: u32,
    groups: Vec<Group>,
    released: FxHashMap<Channel, Clock>,
}

impl Order {
    pub fn new(workitems: u32) -> Self {
        Self {
            now: 1,
            floor: 1,
            groups: vec![Group::default(); (workitems as usize).div_ceil(LANES)],
            released: FxHashMap::default(),
        }
    }

    /// Whether the next probe might take the time beyond what a stamp holds.
    #[inline(always)]
    pub fn has_run_out(&self) -> bool {
        self.now + 2 * LANES as u32 >= 1 << (32 - Stamp::TIME_SHIFT)
    }

    /// Starts the time anew. No earlier stamp may be used again.
    pub fn restart(&mut self) {
        *self = Self::new((self.groups.len() * LANES) as u32);
    }

    /// For lane 0 of the group.
    #[inline(always)]
    pub fn stamp(&self, group: usize, is_strong: bool) -> Stamp {
        Stamp(self.now << Stamp::TIME_SHIFT | ((group * LANES) as u32) << 1 | u32::from(is_strong))
    }

    /// Whether it is before all that any work-item does from now on.
    #[inline(always)]
    pub fn is_settled(&self, stamp: Stamp) -> bool {
        stamp.time() < self.floor
    }

    /// Whether two accesses to one place may come in either order, with at most one of them strong.
    #[inline(always)]
    pub fn are_concurrent(&self, earlier: Stamp, present: Stamp) -> bool {
        if self.is_settled(earlier)
            || earlier.workitem() == present.workitem()
            || (earlier.is_strong() && present.is_strong())
        {
            return false;
        }
        let group = &self.groups[present.group()];
        let within_group = match &group.lanes {
            Some(lanes) if earlier.group() == present.group() => {
                lanes[present.lane()][earlier.lane()]
            }
            _ => 0,
        };
        earlier.time() >= group.past[earlier.group()].max(within_group)
    }

    pub fn all_have_met(&mut self) {
        self.floor = self.tick();
        self.released.clear();
    }

    pub fn meet(&mut self, number: usize, members: LaneMask) {
        let now = self.tick();
        let group = &mut self.groups[number];
        if members == LaneMask::MAX {
            group.past[number] = now;
            return;
        }
        let lanes = group.lanes.get_or_insert_default();
        let mut common = Clock::default();
        for lane in active_lanes(members) {
            join(&mut common, &lanes[lane]);
            common[lane] = now;
        }
        for lane in active_lanes(members) {
            lanes[lane] = common;
        }
    }

    pub fn fence(&mut self, group: usize) {
        self.groups[group].fenced = self.present(group);
    }

    /// Whether the group has a past that a relaxed write would release.
    pub fn has_fenced(&self, group: usize) -> bool {
        self.groups[group].fenced[group] > self.floor
    }

    pub fn release(&mut self, group: usize, channel: Channel) {
        let present = self.present(group);
        join(self.released.entry(channel).or_default(), &present);
    }

    pub fn release_fenced(&mut self, group: usize, channel: Channel) {
        let fenced = &self.groups[group].fenced;
        join(self.released.entry(channel).or_default(), fenced);
    }

    /// Keeps those who wait at a barrier from seeing the arrivals for its next round.
    pub fn complete(&mut self, barrier: u32) {
        if let Some(arrivals) = self.released.remove(&Channel::Arrivals(barrier)) {
            join(
                self.released
                    .entry(Channel::Completion(barrier))
                    .or_default(),
                &arrivals,
            );
        }
    }

    pub fn has_releases(&self) -> bool {
        !self.released.is_empty()
    }

    pub fn acquire(&mut self, group: usize, channel: Channel) {
        if let Some(released) = self.released.get(&channel) {
            join(&mut self.groups[group].past, released);
        }
    }

    /// The group's past, with all that it has done itself.
    fn present(&mut self, group: usize) -> Clock {
        let mut clock = self.groups[group].past;
        clock[group] = self.tick();
        clock
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }
}

fn join(clock: &mut Clock, other: &Clock) {
    for (own, other) in clock.iter_mut().zip(other) {
        *own = (*own).max(*other);
    }
}
