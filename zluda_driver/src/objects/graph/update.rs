//! Changing an executable's parameters, for one node or from a whole graph.

use std::sync::Arc;

use cuda_sys::*;

use super::executable::Executable;
use super::plan::Plan;
use super::{Action, Graph, Node, Request, Task};
use crate::error::{Error, Result, require};
use crate::objects::handle::Handle;
use crate::objects::transfer::{Memcpy, Memset};

/// Why a graph cannot update an executable, with the graph's nodes that show it.
pub struct Mismatch {
    pub reason: CUgraphExecUpdateResult,
    pub node: Option<Handle<Node>>,
    pub dependency: Option<Handle<Node>>,
}

impl Mismatch {
    fn new(reason: CUgraphExecUpdateResult, node: Option<Handle<Node>>) -> Self {
        Self {
            reason,
            node,
            dependency: None,
        }
    }

    fn topology(node: Option<Handle<Node>>) -> Self {
        Self::new(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node)
    }
}

impl Executable {
    pub fn set(&self, node: &Node, request: Request) -> Result {
        const REFUSED: &str = "an executable's node cannot change in that way";
        let mut instance = self.instance.lock();
        let index = instance.step_of(node)?;
        let step = &mut instance.plan.steps[index];
        request.require_type_of(&step.task)?;
        match (request, step.children.start) {
            (Request::Task(task), _) => {
                let allowed =
                    can_become(&step.task, &task) && is_settable(&step.task) && is_settable(&task);
                require(allowed, REFUSED)?;
                step.task = Arc::new(task);
                Ok(())
            }
            (Request::Child { graph, .. }, child) => {
                graph.state.lock().forbid_memory_nodes()?;
                let new = Plan::of(&graph)?;
                require(new.conditions.is_empty(), REFUSED)?;
                let updated = self.take_parameters(&mut instance.plan, child, &new);
                require(updated.is_ok(), REFUSED)?;
                let resources = &mut instance.plan.resources;
                resources.extend(new.resources);
                resources.sort_by_key(Arc::as_ptr);
                resources.dedup_by_key(|resource| Arc::as_ptr(resource));
                Ok(())
            }
            _ => Err(Request::fixed()),
        }
    }

    /// Changes everything or nothing.
    pub fn update(&self, graph: &Graph) -> Result<Result<(), Mismatch>> {
        let mut instance = self.instance.lock();
        let new = Plan::of(graph)?;
        let claim = graph.claim(&new, instance.claim.as_ref())?;
        let updated = match new.orders() {
            Err(Error::Cycle(_)) => Err(Mismatch::topology(None)),
            _ => self.take_parameters(&mut instance.plan, 0, &new),
        };
        if updated.is_ok() {
            (instance.plan.resources, instance.plan.conditions) = (new.resources, new.conditions);
            instance.claim = claim;
        }
        Ok(updated)
    }

    /// Updates one of the graphs in `plan`, and its children.
    fn take_parameters(&self, plan: &mut Plan, graph: usize, new: &Plan) -> Result<(), Mismatch> {
        let pairs = pair(plan, graph, new)?;
        let uses_priority = self.flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY.0 != 0;
        for &(old, fresh) in &pairs {
            let (old, fresh) = (&plan.steps[old], &new.steps[fresh]);
            let reason = if old.task.kind() != fresh.task.kind() {
                CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED
            } else if !can_become(&old.task, &fresh.task) {
                match old.task.is_kernel() {
                    true => CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE,
                    false => CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED,
                }
            } else if old.cooperative != fresh.cooperative
                || uses_priority && old.priority != fresh.priority
            {
                CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED
            } else {
                continue;
            };
            return Err(Mismatch::new(reason, Some(fresh.node)));
        }
        for (old, fresh) in pairs {
            plan.steps[old].task = new.steps[fresh].task.clone();
        }
        Ok(())
    }
}

/// Pairs steps as CUDA does: the exits in their order, and from there each one's dependencies.
fn pair(old: &Plan, graph: usize, new: &Plan) -> Result<Vec<(usize, usize)>, Mismatch> {
    let mut pairs = Vec::with_capacity(new.steps.len());
    let mut partners = vec![None; new.steps.len()];
    let mut is_taken = vec![false; old.steps.len()];
    let mut graphs = vec![(graph, 0, None)];
    while let Some((old_graph, new_graph, parent)) = graphs.pop() {
        let (old_steps, new_steps) = (old.graphs[old_graph].clone(), new.graphs[new_graph].clone());
        if old_steps.len() != new_steps.len() {
            return Err(Mismatch::topology(parent));
        }
        let (mut next, end) = (pairs.len(), pairs.len() + new_steps.len());
        let mut old_exits = old_steps.filter(|&step| old.steps[step].is_exit);
        for exit in new_steps.filter(|&step| new.steps[step].is_exit) {
            let unmatched = Mismatch::topology(Some(new.steps[exit].node));
            pairs.push((old_exits.next().ok_or(unmatched)?, exit));
        }
        while let Some(&(before, after)) = pairs.get(next) {
            next += 1;
            let (before, after) = (&old.steps[before], &new.steps[after]);
            if before.dependencies.len() != after.dependencies.len() {
                return Err(Mismatch::topology(Some(after.node)));
            }
            for (was, is) in before.dependencies.iter().zip(&after.dependencies) {
                if partners[is.node].is_none() && !is_taken[was.node] {
                    (partners[is.node], is_taken[was.node]) = (Some(was.node), true);
                    pairs.push((was.node, is.node));
                }
                if partners[is.node] != Some(was.node) || was.data != is.data {
                    return Err(Mismatch {
                        dependency: Some(new.steps[is.node].node),
                        ..Mismatch::topology(Some(after.node))
                    });
                }
            }
            for (was, is) in before.children.clone().zip(after.children.clone()) {
                graphs.push((was, is, Some(after.node)));
            }
        }
        // Nodes on a cycle lead to no exit.
        if pairs.len() != end {
            return Err(Mismatch::topology(parent));
        }
    }
    Ok(pairs)
}

/// CUDA's limits on an update between two tasks of one type.
fn can_become(old: &Task, new: &Task) -> bool {
    match (&old.action, &new.action) {
        (Action::Copy(old), Action::Copy(new)) => {
            old.1.as_ref().map(Memcpy::devices) == new.1.as_ref().map(Memcpy::devices)
        }
        (Action::Fill(old), Action::Fill(new)) => {
            let rows = |fill: &CUDA_MEMSET_NODE_PARAMS| {
                (fill.height > 1).then_some((fill.width, fill.height, fill.pitch, fill.elementSize))
            };
            rows(&old.0) == rows(&new.0)
                && old.1.as_ref().map(Memset::device) == new.1.as_ref().map(Memset::device)
        }
        (Action::Conditional(was), Action::Conditional(is)) => {
            (was.kind, was.bodies.len()) == (is.kind, is.bodies.len()) && old.context == new.context
        }
        _ => old.context == new.context,
    }
}

/// The further limits on changing a single node.
fn is_settable(task: &Task) -> bool {
    match &task.action {
        Action::Copy(copy) => copy.1.is_some() && copy.0.Height == 1 && copy.0.Depth == 1,
        Action::Fill(fill) => fill.1.is_some(),
        _ => true,
    }
}
