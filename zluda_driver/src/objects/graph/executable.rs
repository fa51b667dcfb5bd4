//! An executable graph, whose launch submits its steps one after another.

use std::sync::Arc;

use cuda_sys::*;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use super::{Action, Graph, Node, next_id};
use crate::error::{Error, Result, require};
use crate::hip;
use crate::objects::context::Context;
use crate::objects::driver::Driver;
use crate::objects::handle::{Handle, Object, object};
use crate::objects::stream::Stream;

pub struct Executable {
    pub handle: Handle<Self>,
    pub id: u32,
    pub flags: u32,
    pub(super) instance: Mutex<Instance>,
}

object!(
    Executable,
    CUgraphExec_st,
    Error::InvalidValue("not an executable graph")
);

pub(super) struct Instance {
    pub plan: Plan,
    orders: Vec<Vec<usize>>,
    steps_by_node: FxHashMap<Handle<Node>, usize>,
    /// Held if the graph has memory nodes or conditions, which allow it only one executable.
    pub claim: Option<Arc<()>>,
    /// The stream of the last launch, and its end.
    last_launch: Option<(u64, hip::Event)>,
}

impl Graph {
    /// The right to run the memory nodes and conditions of the graph's `plan`, which the caller may
    /// be the one to have.
    pub(super) fn claim(&self, plan: &Plan, held: Option<&Arc<()>>) -> Result<Option<Arc<()>>> {
        let mut state = self.state.lock();
        state.require_independent()?;
        if let Some(claim) = state.instance.upgrade() {
            let is_ours = held.is_some_and(|held| Arc::ptr_eq(held, &claim));
            require(is_ours, "the graph has its one executable")?;
            return Ok(Some(claim));
        }
        let claim = (state.has_memory_nodes || !plan.conditions.is_empty()).then(|| Arc::new(()));
        state.instance = claim.as_ref().map(Arc::downgrade).unwrap_or_default();
        Ok(claim)
    }
}

impl Executable {
    pub fn new(graph: &Graph, flags: u64) -> Result<Arc<Self>> {
        let auto_free = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH.0;
        let on_device = CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH.0;
        let known = auto_free | on_device | CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY.0;
        require(flags & !u64::from(known) == 0, "unknown flags")?;
        let flags = flags as u32;
        if flags & on_device != 0 {
            require(flags & auto_free == 0, "the flags exclude each other")?;
            return Err(Error::unsupported("launching a graph from the device"));
        }
        let plan = Plan::of(graph)?;
        let claim = graph.claim(&plan, None)?;
        plan.check_bodies()?;
        let nodes = plan.steps.iter().map(|step| step.node);
        let instance = Mutex::new(Instance {
            orders: plan.orders()?,
            steps_by_node: nodes.zip(0..).collect(),
            plan,
            claim,
            last_launch: None,
        });
        Ok(Self::registry().insert(|handle| Self {
            handle,
            id: next_id(),
            flags,
            instance,
        }))
    }

    /// Loads the kernels, which is all that a first launch has to prepare.
    pub fn upload(&self, stream: &Stream) -> Result {
        stream.forbid_capture()?;
        for step in &self.instance.lock().plan.steps {
            if let Action::Kernel(launch) = &step.task.action {
                launch.function.get()?.load()?;
            }
        }
        Ok(())
    }

    pub fn launch(&self, stream: &Arc<Stream>) -> Result {
        stream.forbid_capture()?;
        stream.context.get()?.check_usable()?;
        let mut instance = self.instance.lock();
        if instance.claim.is_some() {
            let auto_free = self.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH.0 != 0;
            instance.check_memory(auto_free)?;
        }
        if let Some((_, end)) = instance.last_launch.as_ref().filter(|l| l.0 != stream.id) {
            stream.hip.wait_for(end)?;
        }
        let mut route = Route::new(stream);
        let submitted = instance.submit(&mut route);
        // Even a launch that failed half way has work to order and resources to keep.
        route.through(Some(stream.context))?;
        if !instance.plan.resources.is_empty() {
            let resources = instance.plan.resources.clone();
            stream.hip.run_on_host(move || drop(resources))?;
        }
        instance.last_launch = Some((stream.id, stream.mark()?));
        drop(instance);
        submitted?;
        if Driver::get()?.settings.launch_blocking {
            stream.synchronize()?;
        }
        Ok(())
    }

    pub fn is_enabled(&self, node: &Node) -> Result<bool> {
        Ok(*self.instance.lock().switch(node)?)
    }

    pub fn set_enabled(&self, node: &Node, enabled: bool) -> Result {
        *self.instance.lock().switch(node)? = enabled;
        Ok(())
    }
}

impl Instance {
    pub fn step_of(&self, node: &Node) -> Result<usize> {
        let step = self.steps_by_node.get(&node.handle).copied();
        step.ok_or(Error::InvalidValue("the executable has no such node"))
    }

    fn switch(&mut self, node: &Node) -> Result<&mut bool> {
        let step = self.step_of(node)?;
        let step = &mut self.plan.steps[step];
        match step.task.action {
            Action::Kernel(_) | Action::Copy(_) | Action::Fill(_) => Ok(&mut step.enabled),
            _ => Err(Error::InvalidValue("that type of node cannot be disabled")),
        }
    }

    fn submit(&self, route: &mut Route) -> Result {
        for condition in &self.plan.conditions {
            condition.reset(route.through(Some(condition.context))?)?;
        }
        // What is left of the graph, and of each body that is running.
        let mut running = vec![&self.orders[0][..]];
        while let Some(order) = running.pop() {
            let [step, rest @ ..] = order else { continue };
            let step = &self.plan.steps[*step];
            running.push(rest);
            if !step.enabled {
                continue;
            }
            let stream = route.through(step.task.context)?;
            step.task.run(stream, step.cooperative)?;
            if let Action::Conditional(conditional) = &step.task.action
                && let Some(body) = conditional.select(stream)?
            {
                if conditional.repeats() {
                    running.pop();
                    running.push(order);
                }
                running.push(&self.orders[step.children.start + body]);
            }
        }
        Ok(())
    }

    /// Checks that each block is in the state that its first node expects.
    fn check_memory(&self, auto_free: bool) -> Result {
        let mut seen = FxHashSet::default();
        for step in self.orders[0].iter().map(|&step| &self.plan.steps[step]) {
            let first = step.task.block();
            let Some(block) = first.filter(|block| seen.insert(Arc::as_ptr(block))) else {
                continue;
            };
            match step.task.action {
                Action::Free { .. } => require(
                    block.is_allocated(),
                    "the graph frees memory that is not allocated",
                )?,
                _ => require(
                    auto_free || !block.is_allocated(),
                    "memory from the last launch has not been freed",
                )?,
            }
        }
        Ok(())
    }
}

/// The streams that a launch passes through: the program's, and one of ours in each other context.
struct Route {
    streams: Vec<Arc<Stream>>,
    current: usize,
}

impl Route {
    fn new(stream: &Arc<Stream>) -> Self {
        Self {
            streams: vec![stream.clone()],
            current: 0,
        }
    }

    /// A stream in `context` that is ordered after the launch's work so far.
    fn through(&mut self, context: Option<Handle<Context>>) -> Result<&Stream> {
        if let Some(context) = context.filter(|&c| c != self.streams[self.current].context) {
            let known = self.streams.iter().position(|s| s.context == context);
            let next = known.unwrap_or(self.streams.len());
            if known.is_none() {
                let context = context.get()?;
                context.check_usable()?;
                let stream = Stream::create(&context, CU_STREAM_NON_BLOCKING.0, 0)?;
                self.streams.push(stream);
            }
            let so_far = self.streams[self.current].mark()?;
            self.streams[next].hip.wait_for(&so_far)?;
            self.current = next;
        }
        Ok(&self.streams[self.current])
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        for stream in &self.streams[1..] {
            // Its context may have destroyed it already.
            let _ = Stream::destroy(stream.handle);
        }
    }
}
