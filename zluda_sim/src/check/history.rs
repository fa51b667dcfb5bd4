//! The last write and two of the reads of each place in LDS, against which new accesses are held.
//!
//! Kernels mostly write, meet at a barrier, and then read many times. So a read is only put on a
//! list, which the next barrier empties. It gets to its places only if a write comes first.

use hip_sys::sim::{Actor, Deed, Finding, Maybe, Place, Problem, Space};

use super::{
    Findings, Lanes, finding,
    order::{Order, Stamp},
};
use crate::machine::{Row, active_lanes};

/// Bounds the list's memory, at about half a megabyte.
const LISTED_READS: usize = 4096;

/// The accesses that some lanes make with one instruction. They are aligned and within LDS.
#[derive(Clone, Copy)]
pub struct Accesses {
    pub lanes: Lanes,
    pub addresses: Row,
    pub bytes: u32,
    pub deed: Deed,
    pub stamp: Stamp,
}

#[derive(Clone, Copy, Default)]
struct Record {
    stamp: Stamp,
    code: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Record,
    /// Of what was written, unless that was an atomic's result.
    digest: Option<u32>,
    reads: [Record; 2],
}

pub struct History {
    lds_bytes: usize,
    /// Each for `1 << shift` bytes: a word, until an access is narrower.
    cells: Vec<Cell>,
    shift: u32,
    listed: Vec<Accesses>,
    last_write: Stamp,
}

impl History {
    pub fn new(lds_bytes: u32) -> Self {
        Self {
            lds_bytes: lds_bytes as usize,
            cells: vec![Cell::default(); lds_bytes.div_ceil(4) as usize],
            shift: 2,
            listed: Vec::new(),
            last_write: Stamp::default(),
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.lds_bytes != 0
    }

    pub fn forget_reads(&mut self) {
        self.listed.clear();
    }

    pub fn forget_all(&mut self) {
        *self = Self::new(self.lds_bytes as u32);
    }

    #[inline(always)]
    pub fn read(&mut self, reads: &Accesses, order: &Order, findings: &mut Findings) {
        if !order.is_settled(self.last_write) {
            self.hold_against_writes(reads, order, findings);
        }
        if self.listed.len() == LISTED_READS {
            self.record_reads(order);
        }
        self.listed.push(*reads);
    }

    /// Writes of one value do not race with each other: programs count on that.
    pub fn write(
        &mut self,
        writes: &Accesses,
        digests: Option<&Row>,
        order: &Order,
        findings: &mut Findings,
    ) {
        self.record_reads(order);
        self.last_write = writes.stamp;
        self.refine(writes.bytes);
        for lane in active_lanes(writes.lanes.mask) {
            let (stamp, digest) = (writes.stamp.in_lane(lane), digests.map(|row| row.0[lane]));
            let mut rival = None;
            for cell in self.cells_of(writes, lane) {
                let is_same_value = digest.is_some() && digest == cell.digest;
                if !is_same_value && order.are_concurrent(cell.write.stamp, stamp) {
                    rival = Some((cell.write, cell.write_deed()));
                }
                for read in cell.reads {
                    if order.are_concurrent(read.stamp, stamp) {
                        rival = Some((read, Deed::Read));
                    }
                }
                let code = writes.lanes.code;
                (cell.write, cell.digest) = (Record { stamp, code }, digest);
            }
            if let Some((record, deed)) = rival {
                findings.add(race(writes, lane, record, deed));
            }
        }
    }

    fn hold_against_writes(&mut self, reads: &Accesses, order: &Order, findings: &mut Findings) {
        for lane in active_lanes(reads.lanes.mask) {
            let stamp = reads.stamp.in_lane(lane);
            let mut cells = self.cells_of(reads, lane).iter();
            if let Some(cell) = cells.find(|it| order.are_concurrent(it.write.stamp, stamp)) {
                findings.add(race(reads, lane, cell.write, cell.write_deed()));
            }
        }
    }

    fn record_reads(&mut self, order: &Order) {
        let mut listed = std::mem::take(&mut self.listed);
        for reads in listed.drain(..) {
            self.refine(reads.bytes);
            for lane in active_lanes(reads.lanes.mask) {
                let (stamp, code) = (reads.stamp.in_lane(lane), reads.lanes.code);
                for cell in self.cells_of(&reads, lane) {
                    cell.record_read(Record { stamp, code }, order);
                }
            }
        }
        self.listed = listed;
    }

    /// Splits the cells until none is wider than an access of so many bytes.
    #[inline(always)]
    fn refine(&mut self, bytes: u32) {
        while bytes < 1 << self.shift {
            self.cells = self.cells.iter().flat_map(|&cell| [cell; 2]).collect();
            self.shift -= 1;
        }
    }

    #[inline(always)]
    fn cells_of(&mut self, accesses: &Accesses, lane: usize) -> &mut [Cell] {
        let first = (accesses.addresses.0[lane] >> self.shift) as usize;
        let count = (accesses.bytes >> self.shift).max(1) as usize;
        &mut self.cells[first..first + count]
    }
}

impl Cell {
    /// Keeps two readers that are as far apart as may be, since a writer is seldom ordered after both.
    #[inline(always)]
    fn record_read(&mut self, new: Record, order: &Order) {
        let [first, second] = &mut self.reads;
        if order.is_settled(first.stamp) || first.stamp.workitem() == new.stamp.workitem() {
            *first = new;
        } else if order.is_settled(second.stamp)
            || new.stamp.group() != first.stamp.group()
            || second.stamp.group() == first.stamp.group()
        {
            *second = new;
        }
    }

    fn write_deed(&self) -> Deed {
        self.digest.map_or(Deed::Update, |_| Deed::Write)
    }
}

#[cold]
fn race(accesses: &Accesses, lane: usize, earlier: Record, deed: Deed) -> Finding {
    let actor = accesses.lanes.only(1 << lane).actor(accesses.deed);
    Finding {
        other: Maybe::Present(Actor {
            workitem: earlier.stamp.workitem(),
            code: earlier.code,
            deed,
        }),
        place: Maybe::Present(Place {
            space: Space::Lds,
            address: accesses.addresses.0[lane].into(),
            bytes: accesses.bytes,
        }),
        ..finding(Problem::Race, actor)
    }
}
