//! A snapshot of a graph and its children, and an order in which to run it.

use std::ops::Range;
use std::sync::Arc;

use super::{Action, Condition, Edge, Graph, Node, Resource, Task};
use crate::error::{Error, Result};
use crate::objects::handle::Handle;

#[derive(Default)]
pub(super) struct Plan {
    /// The steps of each graph lie together, in the order in which its nodes were added.
    pub steps: Vec<Step>,
    /// The steps of the outermost graph, and then of each child.
    pub graphs: Vec<Range<usize>>,
    pub conditions: Vec<Arc<Condition>>,
    pub resources: Vec<Arc<Resource>>,
}

pub(super) struct Step {
    pub node: Handle<Node>,
    pub task: Arc<Task>,
    pub priority: i32,
    pub cooperative: bool,
    /// By index in `steps`.
    pub dependencies: Vec<Edge>,
    pub is_exit: bool,
    /// Its child or its bodies, as indices in `graphs`.
    pub children: Range<usize>,
    pub enabled: bool,
}

impl Plan {
    pub fn of(graph: &Graph) -> Result<Self> {
        let (mut plan, mut graphs) = (Self::default(), vec![graph.handle]);
        while let Some(graph) = graphs.get(plan.graphs.len()) {
            let graph = graph.get()?;
            let state = graph.state.lock();
            let start = plan.steps.len();
            let mut places = vec![0; state.entries.len()];
            for (place, (index, _)) in (start..).zip(state.live()) {
                places[index] = place;
            }
            for (_, entry) in state.live() {
                let dependencies = entry.dependencies.iter().map(|edge| Edge {
                    node: places[edge.node],
                    data: edge.data,
                });
                let children = entry.task.children();
                plan.steps.push(Step {
                    node: entry.handle,
                    task: entry.task.clone(),
                    priority: entry.attributes.priority(),
                    cooperative: entry.attributes.is_cooperative(),
                    dependencies: dependencies.collect(),
                    is_exit: entry.dependents.is_empty(),
                    children: graphs.len()..graphs.len() + children.len(),
                    enabled: true,
                });
                graphs.extend(children);
            }
            plan.graphs.push(start..plan.steps.len());
            let resources = state.resources.iter().map(|(found, _)| found.clone());
            plan.conditions.extend(state.conditions.iter().cloned());
            plan.resources.extend(resources);
        }
        Ok(plan)
    }

    /// Each step after all that it depends on, and otherwise in the order of their adding.
    ///
    /// The outermost graph and each conditional body have an order, which takes in their children.
    pub fn orders(&self) -> Result<Vec<Vec<usize>>> {
        #[derive(Clone, Copy)]
        enum Visit {
            NotYet,
            Open,
            Done,
        }

        let mut visits = vec![Visit::NotYet; self.steps.len()];
        let mut orders = vec![Vec::new(); self.graphs.len()];
        let graphs = self.graphs.iter().enumerate();
        for (graph, root) in
            graphs.flat_map(|(graph, steps)| steps.clone().map(move |step| (graph, step)))
        {
            if !matches!(visits[root], Visit::NotYet) {
                continue;
            }
            visits[root] = Visit::Open;
            let mut path = vec![(root, self.prerequisites(root))];
            while let Some((step, prerequisites)) = path.last_mut() {
                let Some(next) = prerequisites.next() else {
                    visits[*step] = Visit::Done;
                    orders[graph].push(*step);
                    path.pop();
                    continue;
                };
                match visits[next] {
                    Visit::Done => {}
                    Visit::Open => return Err(Error::Cycle(self.steps[next].node.raw().addr())),
                    Visit::NotYet => {
                        visits[next] = Visit::Open;
                        path.push((next, self.prerequisites(next)));
                    }
                }
            }
        }
        Ok(orders)
    }

    /// Conditional bodies, with all that they contain, may have only device work of one context.
    pub fn check_bodies(&self) -> Result {
        // A graph comes after the one that contains it.
        let mut contexts = vec![None; self.graphs.len()];
        for (graph, steps) in self.graphs.iter().enumerate() {
            let required = contexts[graph];
            for step in &self.steps[steps.clone()] {
                let context = step.task.context.or(required);
                if required.is_some() && (context != required || !step.task.suits_a_body()) {
                    return Err(Error::UnfitForBody(step.node.raw().addr()));
                }
                contexts[step.children.clone()].fill(context);
            }
        }
        Ok(())
    }

    /// A child node is done once its dependencies and then all the nodes in it are.
    fn prerequisites(&self, step: usize) -> impl Iterator<Item = usize> {
        let step = &self.steps[step];
        let inner = match step.task.action {
            Action::Child(_) => self.graphs[step.children.start].clone(),
            _ => 0..0,
        };
        step.dependencies.iter().map(|edge| edge.node).chain(inner)
    }
}
