//! A workgroup's numbered barriers as its probes describe them, whatever the kernel makes them of.

use std::time::{Duration, Instant};

use hip_sys::sim::{Actor, Deed, Finding, Maybe, Problem};
use rustc_hash::FxHashMap;

use super::{Checked, Findings, Lanes, finding};
use crate::machine::{Fault, LANES, LaneMask, active_lanes};

/// A wait that polls may have a time limit of its own. It counts as endless when all of the
/// workgroup has done nothing else in so many periods in a row.
const QUIET_PERIOD: Duration = Duration::from_secs(1);
const QUIET_PERIODS: u32 = 3;

/// A bit for each group.
type Groups = u32;

#[derive(Clone, Copy)]
pub struct Arrival {
    pub number: u32,
    pub workitems: u32,
    pub waits: bool,
    pub place: Option<u32>,
}

/// A barrier at which some have arrived.
#[derive(Default)]
struct Gathering {
    arrived: Groups,
    /// How many groups it needs, unless that is all which have not ended.
    needed: Option<u32>,
    /// The first arrival that had a place.
    first: Option<(u32, Actor)>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// The number of the barrier that it waits at.
    wait: Option<(u32, Actor)>,
    /// The lanes that were not at a barrier with a place. That is fine if they were on their way to
    /// the end.
    absent: Absence,
    /// The same for meetings, less the lanes that were at one from which others were missing: the
    /// two may be one meeting in two arms of a branch.
    awaited: Absence,
    left_waiting: LaneMask,
}

#[derive(Clone, Copy, Default)]
struct Absence {
    lanes: LaneMask,
    from: Option<Actor>,
}

struct Quiet {
    since: Instant,
    polling: Groups,
    periods: u32,
}

pub struct Barriers {
    groups: Vec<Group>,
    live: Groups,
    waiting: Groups,
    gatherings: FxHashMap<u32, Gathering>,
    quiet: Option<Quiet>,
}

impl Barriers {
    pub fn new(workitems: u32, ended: Groups) -> Self {
        let groups = workitems.div_ceil(LANES as u32);
        Self {
            groups: vec![Group::default(); groups as usize],
            live: !Groups::MAX.unbounded_shl(groups) & !ended,
            waiting: 0,
            gatherings: FxHashMap::default(),
            quiet: None,
        }
    }

    pub fn arrive(&mut self, lanes: Lanes, arrival: Arrival, findings: &mut Findings) {
        self.quiet = None;
        let (actor, all) = (lanes.actor(Deed::Wait), self.groups.len() as u32);
        let needed = arrival.workitems.div_ceil(LANES as u32);
        let needed = Some(needed).filter(|&needed| needed != 0 && needed != all);
        let gathering = self.gatherings.entry(arrival.number).or_default();
        gathering.arrived |= 1 << lanes.group;
        gathering.needed = needed;

        if needed.is_none() && arrival.waits {
            let group = &mut self.groups[lanes.group];
            group.awaited.lanes &= !std::mem::take(&mut group.left_waiting);
            group.awaited.object_to(lanes, Deed::Wait, findings);
            group.awaited = Absence::default();
            group.absent.object_to(lanes, Deed::Wait, findings);
            if let Some(place) = arrival.place {
                group.absent.add(!lanes.mask, actor);
                let (first_place, first) = *gathering.first.get_or_insert((place, actor));
                if first_place != place {
                    findings.add(Finding {
                        other: Maybe::Present(first),
                        ..finding(Problem::DifferentBarriers, actor)
                    });
                }
            }
        }
        if arrival.waits {
            self.wait(lanes, arrival.number);
        }
    }

    pub fn wait(&mut self, lanes: Lanes, number: u32) {
        let gathering = self.gatherings.get(&number);
        if gathering.is_some_and(|it| it.arrived & 1 << lanes.group != 0) {
            self.groups[lanes.group].wait = Some((number, lanes.actor(Deed::Wait)));
            self.waiting |= 1 << lanes.group;
        }
    }

    pub fn is_waiting(&self, group: usize) -> bool {
        self.groups[group].wait.is_some()
    }

    pub fn end(&mut self, ended: Groups) {
        self.quiet = None;
        self.live &= !ended;
    }

    /// Notes a meeting within a group, which needs all of its `members`.
    pub fn meet(&mut self, lanes: Lanes, members: LaneMask) {
        let (group, missing) = (&mut self.groups[lanes.group], members & !lanes.mask);
        if missing != 0 {
            group.awaited.add(missing, lanes.actor(Deed::Wait));
            group.left_waiting |= lanes.mask;
        }
    }

    /// Notes an access that others can see. Lanes that make it together with some that were at a
    /// barrier without them have gone round that barrier.
    #[inline(always)]
    pub fn access(&mut self, lanes: Lanes, deed: Deed, findings: &mut Findings) {
        self.quiet = None;
        let absent = &mut self.groups[lanes.group].absent;
        if lanes.mask & absent.lanes != 0 && lanes.mask & !absent.lanes != 0 {
            absent.object_to(lanes, deed, findings);
        }
    }

    /// Notes a look at a place that only this workgroup can change.
    pub fn poll(&mut self, lanes: Lanes) -> Checked {
        let quiet = self.quiet.get_or_insert_with(|| Quiet {
            since: Instant::now(),
            polling: 0,
            periods: 0,
        });
        quiet.polling |= 1 << lanes.group;
        if quiet.since.elapsed() >= QUIET_PERIOD {
            let all_wait = self.live & !(quiet.polling | self.waiting) == 0;
            quiet.periods = if all_wait { quiet.periods + 1 } else { 0 };
            (quiet.since, quiet.polling) = (Instant::now(), 0);
        }
        if quiet.periods < QUIET_PERIODS {
            return Ok(());
        }
        Err(self.deadlock(lanes.actor(Deed::Wait)))
    }

    pub fn check_progress(&self) -> Checked {
        match self.waiters().next() {
            Some(first) if self.live & !self.waiting == 0 => Err(self.deadlock(first)),
            _ => Ok(()),
        }
    }

    fn waiters(&self) -> impl Iterator<Item = Actor> {
        active_lanes(self.waiting).filter_map(|group| Some(self.groups[group].wait?.1))
    }

    fn deadlock(&self, actor: Actor) -> Box<Fault> {
        Box::new(Fault::Deadlock(Finding {
            other: self.waiters().find(|it| it.code != actor.code).into(),
            ..finding(Problem::Deadlock, actor)
        }))
    }

    /// The number of a barrier that has all the arrivals it needs.
    pub fn full(&self) -> Option<u32> {
        let is_full = |gathering: &Gathering| match gathering.needed {
            Some(needed) => gathering.arrived.count_ones() >= needed,
            None => self.live & !gathering.arrived == 0,
        };
        let mut gatherings = self.gatherings.iter();
        gatherings.find_map(|(&number, gathering)| is_full(gathering).then_some(number))
    }

    /// Says whether all of the workgroup was waiting for it.
    pub fn complete(&mut self, number: u32) -> bool {
        self.gatherings.remove(&number);
        let mut freed = 0;
        for group in active_lanes(self.waiting) {
            if self.groups[group]
                .wait
                .take_if(|it| it.0 == number)
                .is_some()
            {
                freed |= 1 << group;
            }
        }
        self.waiting &= !freed;
        self.live & !freed == 0
    }
}

impl Absence {
    /// The barrier that is remembered is the last from which any lane was newly absent.
    fn add(&mut self, lanes: LaneMask, from: Actor) {
        if lanes & !self.lanes != 0 {
            (self.lanes, self.from) = (self.lanes | lanes, Some(from));
        }
    }

    /// Reports those of the absent lanes that have turned up among `lanes`.
    fn object_to(&mut self, lanes: Lanes, deed: Deed, findings: &mut Findings) {
        let culprits = lanes.only(self.lanes);
        if let Some(from) = self.from.filter(|_| culprits.mask != 0) {
            self.lanes &= !culprits.mask;
            findings.add(Finding {
                other: Maybe::Present(culprits.actor(deed)),
                count: culprits.mask.count_ones().into(),
                ..finding(Problem::SkippedBarrier, from)
            });
        }
    }
}
