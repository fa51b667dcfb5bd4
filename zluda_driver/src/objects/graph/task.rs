//! What a node does. A task never changes, so clones and executables share it.

use std::ffi::c_void;
use std::sync::Arc;

use cuda_sys::*;

use super::{Conditional, Graph, SavedLaunch};
use crate::error::{Error, Result, require};
use crate::objects::context::Context;
use crate::objects::device::Device;
use crate::objects::event::Event;
use crate::objects::handle::Handle;
use crate::objects::memory::GraphBlock;
use crate::objects::stream::{Operation, Signal, Stream};
use crate::objects::transfer::{Memcpy, Memset};

pub struct Task {
    /// Where it has to run. None if any stream will do.
    pub context: Option<Handle<Context>>,
    pub action: Action,
}

// SAFETY: The pointers in a task are to its own buffers, or are the program's and only handed on.
unsafe impl Send for Task {}
// SAFETY: As above, and a task never changes.
unsafe impl Sync for Task {}

/// The C structures are what a query gives back.
pub enum Action {
    Empty,
    Kernel(SavedLaunch),
    /// None if the box is empty.
    Copy(Box<(CUDA_MEMCPY3D, Option<Memcpy>)>),
    Fill(Box<(CUDA_MEMSET_NODE_PARAMS, Option<Memset>)>),
    Host {
        function: unsafe extern "C" fn(*mut c_void),
        data: usize,
        mode: u32,
    },
    Child(Handle<Graph>),
    Conditional(Conditional),
    RecordEvent(Handle<Event>),
    WaitEvent(Handle<Event>),
    Signals(Vec<CUstreamBatchMemOpParams>, Vec<Signal>),
    Allocate {
        block: Arc<GraphBlock>,
        size: usize,
    },
    Free {
        block: Arc<GraphBlock>,
        /// Whether another graph allocates it.
        foreign: bool,
    },
}

/// What a program asks for. Some tasks can be made only by the graph that gets them.
pub enum Request {
    Task(Task),
    Child {
        graph: Arc<Graph>,
        moved: bool,
    },
    Allocate {
        device: &'static Device,
        size: usize,
    },
    Free(u64),
    Conditional {
        handle: u64,
        kind: CUgraphConditionalNodeType,
        size: u32,
        context: Handle<Context>,
    },
}

impl Request {
    pub(super) fn require_type_of(&self, task: &Task) -> Result {
        let kind = match self {
            Self::Task(task) => task.kind(),
            Self::Child { .. } => CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Allocate { .. } => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Conditional { .. } => CU_GRAPH_NODE_TYPE_CONDITIONAL,
            Self::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
        };
        task.require_type(kind)
    }

    pub(super) fn fixed() -> Error {
        Error::unsupported("changing an allocation, free or conditional node")
    }
}

impl Task {
    pub fn anywhere(action: Action) -> Self {
        Self {
            context: None,
            action,
        }
    }

    pub fn within(context: Handle<Context>, action: Action) -> Self {
        Self {
            context: Some(context),
            action,
        }
    }

    pub fn kernel(launch: SavedLaunch) -> Self {
        Self::within(launch.context, Action::Kernel(launch))
    }

    pub fn record(event: &Event) -> Self {
        Self::within(event.context, Action::RecordEvent(event.handle))
    }

    pub fn signals(context: Handle<Context>, signals: Vec<Signal>) -> Self {
        let described = signals.iter().map(Signal::describe).collect();
        Self::within(context, Action::Signals(described, signals))
    }

    /// # Safety
    ///
    /// The function must be safe to call with `data`, on any thread and any number of times.
    pub unsafe fn host(function: CUhostFn, data: *mut c_void, mode: u32) -> Result<Self> {
        require(mode <= CU_HOST_TASK_SPINWAIT.0, "unknown mode")?;
        Ok(Self::anywhere(Action::Host {
            function: function.ok_or(Error::InvalidValue("the function is null"))?,
            data: data as usize,
            mode,
        }))
    }

    pub fn kind(&self) -> CUgraphNodeType {
        match self.action {
            Action::Empty => CU_GRAPH_NODE_TYPE_EMPTY,
            Action::Kernel(_) => CU_GRAPH_NODE_TYPE_KERNEL,
            Action::Copy(_) => CU_GRAPH_NODE_TYPE_MEMCPY,
            Action::Fill(_) => CU_GRAPH_NODE_TYPE_MEMSET,
            Action::Host { .. } => CU_GRAPH_NODE_TYPE_HOST,
            Action::Child(_) => CU_GRAPH_NODE_TYPE_GRAPH,
            Action::Conditional(_) => CU_GRAPH_NODE_TYPE_CONDITIONAL,
            Action::RecordEvent(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Action::WaitEvent(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Action::Signals(..) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            Action::Allocate { .. } => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Action::Free { .. } => CU_GRAPH_NODE_TYPE_MEM_FREE,
        }
    }

    pub fn require_type(&self, kind: CUgraphNodeType) -> Result {
        require(self.kind() == kind, "the node is of another type")
    }

    pub(super) fn is_kernel(&self) -> bool {
        matches!(self.action, Action::Kernel(_))
    }

    /// Whether `cuda.h` allows this type of node in the body of a conditional one.
    pub(super) fn suits_a_body(&self) -> bool {
        use Action::*;
        matches!(
            self.action,
            Empty | Kernel(_) | Copy(_) | Fill(_) | Child(_) | Conditional(_)
        )
    }

    pub(super) fn children(&self) -> &[Handle<Graph>] {
        match &self.action {
            Action::Child(graph) => std::slice::from_ref(graph),
            Action::Conditional(conditional) => &conditional.bodies,
            _ => &[],
        }
    }

    /// The memory that an allocation or free node is about.
    pub fn block(&self) -> Option<&Arc<GraphBlock>> {
        match &self.action {
            Action::Allocate { block, .. } | Action::Free { block, .. } => Some(block),
            _ => None,
        }
    }

    /// Captures the task, or else runs it.
    pub fn submit(self, stream: &Stream) -> Result {
        stream
            .capture(self)?
            .map_or(Ok(()), |task| task.run(stream, false))
    }

    pub(super) fn run(&self, stream: &Stream, cooperative: bool) -> Result {
        match &self.action {
            // The nodes of a child or a body are steps of their own.
            Action::Empty | Action::Child(_) | Action::Conditional(_) => Ok(()),
            Action::Kernel(launch) => launch.run(stream, cooperative),
            Action::Copy(copy) => copy.1.as_ref().map_or(Ok(()), |copy| copy.replay(stream)),
            Action::Fill(fill) => fill.1.as_ref().map_or(Ok(()), |fill| fill.replay(stream)),
            // SAFETY: The program asked for this call, on any thread.
            &Action::Host { function, data, .. } => unsafe { stream.call_host(function, data) },
            Action::RecordEvent(event) => stream.run(&Operation::RecordEvent(event.get()?)),
            Action::WaitEvent(event) => stream.run(&Operation::WaitEvent(event.get()?)),
            Action::Signals(_, signals) => signals.iter().try_for_each(|signal| {
                signal.require_present()?;
                stream.run(&Operation::Signal(*signal))
            }),
            Action::Allocate { block, .. } => block.allocate(stream),
            Action::Free { block, .. } => block.free(Some(stream)),
        }
    }
}
