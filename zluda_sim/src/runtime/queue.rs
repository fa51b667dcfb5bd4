//! A hardware queue: a thread that runs packets strictly in order.

use std::{
    cell::Cell,
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
};

use hip_sys::hipError_t;
use parking_lot::{Condvar, Mutex};

use super::{Error, Result, Runtime};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub type Work = Box<dyn FnOnce() -> Result<()> + Send>;

struct Packet {
    after: Vec<Point>,
    work: Work,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    submitted: Condvar,
    completed: Condvar,
}

#[derive(Default)]
struct State {
    packets: VecDeque<Packet>,
    submitted: u64,
    completed: u64,
}

/// The moment at which a packet has completed.
#[derive(Clone)]
pub struct Point {
    queue: Arc<Queue>,
    number: u64,
}

impl Queue {
    /// Queues `work` behind all earlier packets. It holds up the queue until `after` has passed.
    pub fn submit(
        self: &Arc<Self>,
        runtime: &'static Runtime,
        after: Vec<Point>,
        work: Work,
    ) -> Result<Point> {
        let mut state = self.state.lock();
        if state.submitted == 0 {
            let queue = self.clone();
            let thread = thread::Builder::new().name("zluda-sim-queue".into());
            thread
                .spawn(move || queue.serve(runtime))
                .map_err(|_| Error::OUT_OF_MEMORY)?;
        }
        state.packets.push_back(Packet { after, work });
        state.submitted += 1;
        self.submitted.notify_one();
        Ok(Point {
            queue: self.clone(),
            number: state.submitted,
        })
    }

    /// The end of all that is queued now.
    pub fn end(self: &Arc<Self>) -> Point {
        Point {
            queue: self.clone(),
            number: self.state.lock().submitted,
        }
    }

    fn serve(&self, runtime: &Runtime) -> ! {
        let mut state = self.state.lock();
        loop {
            let Some(packet) = state.packets.pop_front() else {
                self.submitted.wait(&mut state);
                continue;
            };
            parking_lot::MutexGuard::unlocked(&mut state, || packet.run(runtime));
            state.completed += 1;
            self.completed.notify_all();
        }
    }
}

impl Packet {
    fn run(self, runtime: &Runtime) {
        self.after.iter().for_each(Point::block);
        if runtime.check_health().is_err() {
            return;
        }
        match catch_unwind(AssertUnwindSafe(self.work)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => runtime.fail(error),
            Err(_) => runtime.fail(hipError_t::hipErrorUnknown.into()),
        }
    }
}

impl Point {
    pub fn has_passed(&self) -> bool {
        self.queue.state.lock().completed >= self.number
    }

    fn block(&self) {
        let mut state = self.queue.state.lock();
        self.queue
            .completed
            .wait_while(&mut state, |state| state.completed < self.number);
    }
}

impl Runtime {
    /// Blocks the calling thread until `points` have passed.
    pub fn wait(&self, points: impl IntoIterator<Item = Point>) -> Result<()> {
        if IN_CALLBACK.get() {
            let reason = "a host callback waits for the device, which can deadlock real HIP";
            return Err(Error::explained(hipError_t::hipErrorNotSupported, reason));
        }
        points.into_iter().for_each(|point| point.block());
        self.check_health()
    }

    /// Succeeds if `points` have passed.
    pub fn query(&self, points: impl IntoIterator<Item = Point>) -> Result<()> {
        let passed = points.into_iter().all(|point| point.has_passed());
        self.check_health()?;
        if passed {
            Ok(())
        } else {
            Err(hipError_t::hipErrorNotReady.into())
        }
    }
}

/// Runs the program's own code on a queue's thread.
pub fn run_callback(callback: impl FnOnce()) {
    IN_CALLBACK.set(true);
    callback();
    IN_CALLBACK.set(false);
}
