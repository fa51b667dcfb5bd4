//! Turning a capturing stream's operations into nodes and edges.

use std::sync::Arc;

use cuda_sys::*;

use super::{Capture, Member, Violation, find, ongoing, rules};
use crate::error::{Error, Result, require};
use crate::objects::driver::Driver;
use crate::objects::event::Event;
use crate::objects::graph::{Action, Dependency, EdgeData, Request, SavedLaunch, Task};
use crate::objects::memory::Location;
use crate::objects::stream::{Operation, Stream};

/// What an event stands for when it was last recorded in a capture.
#[derive(Clone)]
pub(in crate::objects) struct CapturedRecord {
    pub(super) capture: u64,
    dependencies: Vec<Dependency>,
}

impl Stream {
    /// Makes the task a node if the stream is capturing, and otherwise gives it back.
    pub(in crate::objects::graph) fn capture(&self, task: Task) -> Result<Option<Task>> {
        let Some(mut captures) = ongoing() else {
            return Ok(Some(task));
        };
        rules::forbid_implicit(&mut captures, self)?;
        let Some((index, member)) = find(&captures, self) else {
            return Ok(Some(task));
        };
        captures[index].check_valid()?;
        captures[index].add(self, member, Request::Task(task))?;
        Ok(None)
    }

    /// Makes the task a node, for a call that has no meaning outside a capture.
    pub fn capture_only(&self, task: Task) -> Result {
        require(self.capture(task)?.is_none(), "the stream is not capturing")
    }

    /// Takes an operation if it belongs in a capture, and says whether it does.
    pub(in crate::objects) fn intercept(&self, operation: &Operation) -> Result<bool> {
        if !self.captures.is_marked() && !matches!(operation, Operation::WaitEvent(_)) {
            return Ok(false);
        }
        let Some(mut captures) = ongoing() else {
            return Ok(false);
        };
        rules::forbid_implicit(&mut captures, self)?;
        let place = find(&captures, self);
        if let Operation::WaitEvent(event) = operation {
            return self.capture_wait(&mut captures, place, event);
        }
        let Some((index, member)) = place else {
            return Ok(false);
        };
        captures[index].check_valid()?;
        captures[index].record(self, member, operation)?;
        Ok(true)
    }

    /// Waiting for a captured event adds edges, and draws an ordinary stream into the capture.
    fn capture_wait(
        &self,
        captures: &mut [Capture],
        place: Option<(usize, usize)>,
        event: &Event,
    ) -> Result<bool> {
        let record = event.captured.lock().clone();
        let source = record.and_then(|record| {
            let index = captures.iter().position(|c| c.id == record.capture)?;
            Some((index, record.dependencies))
        });
        match (place, source) {
            (None, None) => return Ok(false),
            (Some((own, _)), None) => {
                captures[own].check_valid()?;
                if event.is_recorded() {
                    return Err(captures[own].invalidate(Violation::Isolation));
                }
            }
            (None, Some((other, _))) if self.is_legacy() => {
                return Err(captures[other].invalidate(Violation::Implicit));
            }
            (None, Some((other, dependencies))) => {
                captures[other].check_valid()?;
                let member = Member::new(self, dependencies);
                captures[other].members.push(member);
            }
            (Some((own, _)), Some((other, _))) if own != other => {
                captures[other].is_valid = false;
                return Err(captures[own].invalidate(Violation::Merge));
            }
            (Some((own, member)), Some((_, dependencies))) => {
                captures[own].check_valid()?;
                captures[own].members[member].depend_on(&dependencies);
            }
        }
        Ok(true)
    }
}

impl Capture {
    fn record(&mut self, stream: &Stream, member: usize, operation: &Operation) -> Result {
        let context = stream.context;
        let foreign = Error::InvalidHandle("the stream is in another context");
        let task = match operation {
            Operation::Launch(launch) if launch.function.module.context != context => {
                return Err(foreign);
            }
            Operation::RecordEvent(event) if event.context != context => return Err(foreign),
            Operation::Launch(launch) => Task::kernel(SavedLaunch::new(launch)),
            Operation::Copy(copy) => {
                let saved = (copy.describe(), Some(copy.clone()));
                Task::within(context, Action::Copy(saved.into()))
            }
            Operation::Fill(fill) => {
                let saved = (fill.describe(), Some(fill.clone()));
                Task::within(context, Action::Fill(saved.into()))
            }
            Operation::Signal(signal) => Task::signals(context, vec![*signal]),
            Operation::RecordEvent(event) => {
                *event.captured.lock() = Some(CapturedRecord {
                    capture: self.id,
                    dependencies: self.members[member].dependencies.clone(),
                });
                return Ok(());
            }
            Operation::Allocate {
                pool,
                size,
                address,
            } => {
                let location = pool.class.location.filter(|_| !pool.class.managed);
                let Some(Location::Device(ordinal)) = location else {
                    return Err(self.invalidate(Violation::Unsupported));
                };
                let (device, size) = (Driver::get()?.device(ordinal)?, *size);
                let task = self.add(stream, member, Request::Allocate { device, size })?;
                address.set(task.block().map_or(0, |block| block.allocation.address()));
                return Ok(());
            }
            Operation::Free(address) => {
                return self.add(stream, member, Request::Free(*address)).map(drop);
            }
            // A stream callback cannot be a node, and a wait does not come here.
            Operation::HostFunction(_) | Operation::WaitEvent(_) => {
                return Err(self.invalidate(Violation::Unsupported));
            }
        };
        self.add(stream, member, Request::Task(task)).map(drop)
    }

    fn add(&mut self, stream: &Stream, member: usize, request: Request) -> Result<Arc<Task>> {
        let dependencies = &mut self.members[member].dependencies;
        let (node, task) = self.graph.add(dependencies, request)?;
        for followed in dependencies.drain(..) {
            self.loose_ends.remove(&followed.node);
        }
        self.loose_ends.insert(node);
        let data = EdgeData::default();
        dependencies.push(Dependency { node, data });
        if task.is_kernel() && stream.priority() != 0 {
            let mut value = CUkernelNodeAttrValue::default();
            value.priority = stream.priority();
            // SAFETY: That is the attribute's member.
            unsafe {
                node.get()?
                    .set_attribute(CU_LAUNCH_ATTRIBUTE_PRIORITY, &value)
            }?;
        }
        Ok(task)
    }
}
