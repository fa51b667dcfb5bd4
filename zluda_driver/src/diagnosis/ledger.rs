//! Where the host allocated and freed each piece of the program's memory.

use std::collections::{BTreeMap, VecDeque};

use zluda_findings::{Action, Event, Extent, Finding, Kind, Space};

use crate::os::HostStack;

/// As many as the software GPU remembers.
const FREED_KEPT: usize = 1024;

#[derive(Clone)]
pub struct Life {
    pub address: u64,
    pub bytes: u64,
    /// As in "64 bytes of device memory".
    pub memory: &'static str,
    pub allocated: HostStack,
    pub freed: Option<HostStack>,
}

#[derive(Default)]
pub struct Ledger {
    live: BTreeMap<u64, Life>,
    /// Those that went with their context. A program that goes on after that meant to free them so,
    /// whereas one that is on its way out has leaked them.
    abandoned: Vec<Life>,
    /// The latest last.
    freed: VecDeque<Life>,
}

impl Ledger {
    pub fn allocate(&mut self, life: Life) {
        self.abandoned.clear();
        self.live.insert(life.address, life);
    }

    pub fn abandon(&mut self, address: u64) {
        self.abandoned.extend(self.live.remove(&address));
    }

    pub fn free(&mut self, address: u64, stack: HostStack) {
        self.abandoned.clear();
        if let Some(life) = self.live.remove(&address) {
            if self.freed.len() == FREED_KEPT {
                self.freed.pop_front();
            }
            let freed = Some(stack);
            self.freed.push_back(Life { freed, ..life });
        }
    }

    /// The latest allocation at `address`. The host may be ahead of the kernel that is being reported,
    /// so one that is freed here may not be for that.
    pub fn find(&self, address: u64, is_freed: bool) -> Option<Life> {
        let freed = self.freed.iter().rfind(|life| life.address == address);
        if is_freed {
            return freed.or(self.live.get(&address)).cloned();
        }
        let life = self.live.get(&address).or(freed)?.clone();
        Some(Life {
            freed: None,
            ..life
        })
    }

    /// What was never freed, with one finding for each place that allocated some of it.
    pub fn leaks(&self) -> Vec<Finding> {
        let mut by_place = BTreeMap::<_, (&Life, u64, u64)>::new();
        for life in self.abandoned.iter().chain(self.live.values()) {
            let (_, count, bytes) = by_place.entry(&life.allocated).or_insert((life, 0, 0));
            (*count, *bytes) = (*count + 1, *bytes + life.bytes);
        }
        let leak = |(first, count, bytes): (&Life, u64, u64)| Finding {
            kind: Kind::Leak,
            count,
            message: match count {
                1 => format!("{bytes} bytes of {} memory were never freed", first.memory),
                _ => format!(
                    "{bytes} bytes of {} memory, in {count} allocations, were never freed",
                    first.memory
                ),
            },
            kernel: None,
            block: None,
            access: None,
            object: Some(Extent {
                space: Space::Global,
                address: first.address,
                bytes: first.bytes,
            }),
            events: first.events().collect(),
        };
        by_place.into_values().map(leak).collect()
    }
}

impl Life {
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let stacks = [
            (Action::Free, self.freed.as_ref()),
            (Action::Allocation, Some(&self.allocated)),
        ];
        stacks.into_iter().filter_map(|(action, stack)| {
            Some(Event {
                action,
                thread: None,
                ptx: None,
                stack: stack?.frames(),
            })
        })
    }
}
