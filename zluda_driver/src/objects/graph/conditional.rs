//! Conditional nodes. The host waits for a condition's value, and then submits the body it selects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_sys::*;

use super::{Action, Graph, Keeper, Task};
use crate::error::{Error, Result, require};
use crate::hip::Pattern;
use crate::objects::context::Context;
use crate::objects::handle::Handle;
use crate::objects::memory::Scratch;
use crate::objects::stream::Stream;

/// Bounds what a mistaken size can cost.
const MAX_BODIES: u32 = 1 << 16;

/// What a conditional handle names. The handle is the word's address, so a kernel can set it.
pub struct Condition {
    word: Scratch,
    pub(super) context: Handle<Context>,
    /// The value at the start of each launch, if it is to be reset.
    default: Option<u32>,
    has_node: AtomicBool,
}

pub struct Conditional {
    pub condition: Arc<Condition>,
    pub kind: CUgraphConditionalNodeType,
    pub bodies: Vec<Handle<Graph>>,
}

impl Condition {
    pub fn handle(&self) -> u64 {
        self.word.address()
    }

    pub(super) fn reset(&self, stream: &Stream) -> Result {
        if let Some(value) = self.default {
            // SAFETY: The word is ours, and its release waits for the device.
            unsafe { stream.hip.fill(self.handle(), Pattern::U32(value), 1) }?;
        }
        Ok(())
    }
}

impl Conditional {
    pub(super) fn repeats(&self) -> bool {
        self.kind == CU_GRAPH_COND_TYPE_WHILE
    }

    /// The body to run after the present work of `stream`, which this waits for.
    pub(super) fn select(&self, stream: &Stream) -> Result<Option<usize>> {
        let mut value = 0_u32;
        let (to, from) = (&raw mut value as u64, self.condition.handle());
        // SAFETY: Both are words, and the local outlasts the wait.
        unsafe { stream.hip.copy(to, from, size_of::<u32>()) }?;
        stream.synchronize()?;
        let body = match self.kind {
            CU_GRAPH_COND_TYPE_SWITCH => value as usize,
            _ => usize::from(value == 0),
        };
        Ok((body < self.bodies.len()).then_some(body))
    }

    /// Undoes [`Graph::branch`], for a node that could not be added.
    pub(super) fn abandon(&self) {
        self.condition.has_node.store(false, Ordering::Release);
        self.bodies.iter().copied().for_each(Graph::dismantle);
    }
}

impl Graph {
    pub fn add_condition(&self, context: &Context, value: u32, resets: bool) -> Result<u64> {
        let word = Scratch::new(context.device, size_of::<u32>())?;
        let handle = word.address();
        // SAFETY: Nothing else has the word yet.
        unsafe { context.device.write(handle, &value) }?;
        self.state.lock().conditions.push(Arc::new(Condition {
            word,
            context: context.handle,
            default: resets.then_some(value),
            has_node: AtomicBool::new(false),
        }));
        Ok(handle)
    }

    /// Finds a condition of this graph, or of one that contains it.
    fn condition(&self, handle: u64) -> Result<Arc<Condition>> {
        let mut next = self.handle;
        loop {
            let graph = next.get()?;
            let state = graph.state.lock();
            let found = state.conditions.iter().rfind(|c| c.handle() == handle);
            match (found, state.keeper) {
                (Some(found), _) => return Ok(found.clone()),
                (None, Keeper::Parent(parent)) => next = parent,
                (None, _) => return Err(Error::InvalidValue("the graph has no such condition")),
            }
        }
    }

    /// Makes a conditional node's task, with empty bodies.
    pub(super) fn branch(
        &self,
        handle: u64,
        kind: CUgraphConditionalNodeType,
        size: u32,
        context: Handle<Context>,
    ) -> Result<Task> {
        let most = match kind {
            CU_GRAPH_COND_TYPE_WHILE => 1,
            CU_GRAPH_COND_TYPE_IF => 2,
            CU_GRAPH_COND_TYPE_SWITCH => MAX_BODIES,
            _ => return Err(Error::InvalidValue("unknown type of conditional node")),
        };
        require(
            (1..=most).contains(&size),
            "the size does not suit the type",
        )?;
        let condition = self.condition(handle)?;
        require(
            condition.context == context,
            "the condition is in another context",
        )?;
        let was_taken = condition.has_node.swap(true, Ordering::AcqRel);
        require(!was_taken, "another node has that condition")?;
        let bodies = (0..size).map(|_| self.create_child().handle).collect();
        let conditional = Conditional {
            condition,
            kind,
            bodies,
        };
        Ok(Task::within(context, Action::Conditional(conditional)))
    }
}
