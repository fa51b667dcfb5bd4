//! Streams. As in HIP they share a few hardware queues, so one can hold up another.

use std::{ops::RangeInclusive, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    Device, Result, Runtime,
    queue::{Point, Queue},
};

/// The greatest priority is the least number.
pub const PRIORITIES: RangeInclusive<i32> = -1..=1;
const QUEUES_PER_PRIORITY: usize = 4;
const NULL_STREAM: u64 = 0;

pub struct Stream {
    pub device: &'static Device,
    id: u64,
}

/// The order among one device's streams.
pub struct Timeline {
    queues: Vec<Arc<Queue>>,
    /// How many streams each queue serves.
    loads: Vec<usize>,
    streams: FxHashMap<u64, Track>,
    next_id: u64,
    /// The last work of blocking streams since the null stream last had any, by queue.
    blocking_work: FxHashMap<usize, Point>,
}

struct Track {
    queue: usize,
    /// It waits for the null stream, and the null stream for it.
    blocking: bool,
    last: Option<Point>,
}

impl Default for Timeline {
    fn default() -> Self {
        let count = PRIORITIES.count() * QUEUES_PER_PRIORITY;
        let mut timeline = Self {
            queues: (0..count).map(|_| Arc::default()).collect(),
            loads: vec![0; count],
            streams: FxHashMap::default(),
            next_id: NULL_STREAM,
            blocking_work: FxHashMap::default(),
        };
        timeline.add_stream(false, 0);
        timeline
    }
}

impl Timeline {
    fn add_stream(&mut self, blocking: bool, priority: i32) -> u64 {
        let level = priority.clamp(*PRIORITIES.start(), *PRIORITIES.end()) - PRIORITIES.start();
        let first = level as usize * QUEUES_PER_PRIORITY;
        let candidates = first..first + QUEUES_PER_PRIORITY;
        let queue = candidates
            .min_by_key(|&queue| self.loads[queue])
            .unwrap_or(first);
        self.loads[queue] += 1;
        self.streams.insert(
            self.next_id,
            Track {
                queue,
                blocking,
                last: None,
            },
        );
        self.next_id += 1;
        self.next_id - 1
    }

    /// The work of other streams that new work in the stream `id` must follow.
    fn implied(&self, id: u64) -> Vec<Point> {
        match id {
            NULL_STREAM => self.blocking_work.values().cloned().collect(),
            _ if self.streams[&id].blocking => {
                self.streams[&NULL_STREAM].last.iter().cloned().collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Stream {
    pub fn new(device: &'static Device, blocking: bool, priority: i32) -> Self {
        Self {
            device,
            id: device.timeline.lock().add_stream(blocking, priority),
        }
    }

    pub fn null(device: &'static Device) -> Self {
        Self {
            device,
            id: NULL_STREAM,
        }
    }

    pub fn submit(&self, work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<Point> {
        self.submit_after(None, work)
    }

    pub(super) fn submit_after(
        &self,
        point: Option<Point>,
        work: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<Point> {
        let timeline = &mut *self.device.timeline.lock();
        let mut after = timeline.implied(self.id);
        after.extend(point);
        let track = timeline
            .streams
            .get_mut(&self.id)
            .expect("a stream has a track until dropped");
        let done = timeline.queues[track.queue].submit(Runtime::get()?, after, Box::new(work))?;
        track.last = Some(done.clone());
        if track.blocking {
            timeline.blocking_work.insert(track.queue, done.clone());
        } else if self.id == NULL_STREAM {
            timeline.blocking_work.clear();
        }
        Ok(done)
    }

    /// When all that the stream now holds, or would wait for, is done.
    pub fn end(&self) -> Vec<Point> {
        let timeline = self.device.timeline.lock();
        let mut points = timeline.implied(self.id);
        points.extend(timeline.streams[&self.id].last.clone());
        points
    }
}

/// Work that is already queued goes on.
impl Drop for Stream {
    fn drop(&mut self) {
        if self.id != NULL_STREAM {
            let mut timeline = self.device.timeline.lock();
            if let Some(track) = timeline.streams.remove(&self.id) {
                timeline.loads[track.queue] -= 1;
            }
        }
    }
}

impl Device {
    /// When all that the device now holds is done.
    pub fn end(&self) -> Vec<Point> {
        self.timeline.lock().queues.iter().map(Queue::end).collect()
    }
}
