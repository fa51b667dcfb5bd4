//! A graph in Graphviz's DOT language. Each child graph is a cluster of its own.

use std::collections::VecDeque;

use cuda_sys::*;

use super::{Action, Entry, Graph};
use crate::error::Result;

impl Graph {
    pub fn to_dot(&self, flags: u32) -> Result<String> {
        let wants = |flag: CUgraphDebugDot_flags| {
            flags & (flag.0 | CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE.0) != 0
        };
        let mut text = String::from("digraph dot {\n");
        let mut pending = VecDeque::from([self.handle]);
        while let Some(graph) = pending.pop_front() {
            let graph = graph.get()?;
            let (id, state) = (graph.id, graph.state.lock());
            text += &format!("subgraph cluster_{id} {{\nlabel=\"graph_{id}\";\n");
            for (index, entry) in state.live() {
                let label = label(entry, wants)?.join("\\n");
                text += &format!("\"graph_{id}_node_{index}\" [label=\"{index}\\n{label}\"];\n");
                pending.extend(entry.task.children());
            }
            for (to, entry) in state.live() {
                for (position, edge) in entry.dependencies.iter().enumerate() {
                    let (from, data) = (edge.node, edge.data);
                    text += &format!("\"graph_{id}_node_{from}\" -> \"graph_{id}_node_{to}\"");
                    if wants(CU_GRAPH_DEBUG_DOT_FLAGS_EXTRA_TOPO_INFO) {
                        text += &format!(" [headlabel={position}]");
                    }
                    if !data.is_default() {
                        let kind = if data.programmatic {
                            "programmatic, "
                        } else {
                            ""
                        };
                        text += &format!(" [label=\"{kind}port {}\"]", data.from_port);
                    }
                    text += ";\n";
                }
            }
            text += "}\n";
        }
        Ok(text + "}\n")
    }
}

/// The lines of a node's label.
fn label(entry: &Entry, wants: impl Fn(CUgraphDebugDot_flags) -> bool) -> Result<Vec<String>> {
    let (title, detail) = summary(&entry.task.action)?;
    let mut lines = vec![title];
    lines.extend(
        detail
            .filter(|(flag, _)| wants(*flag))
            .map(|(_, line)| line),
    );
    if entry.task.is_kernel() && wants(CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_ATTRIBUTES) {
        lines.push(format!("priority {}", entry.attributes.priority()));
    }
    if wants(CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES) {
        lines.push(format!("node {:p}", entry.handle.raw()));
    }
    Ok(lines)
}

/// A title, and the parameters with the flag that asks for them.
fn summary(action: &Action) -> Result<(String, Option<(CUgraphDebugDot_flags, String)>)> {
    let event = |title, event: CUevent| {
        let flag = CU_GRAPH_DEBUG_DOT_FLAGS_EVENT_NODE_PARAMS;
        (title, flag, format!("event {event:p}"))
    };
    let (title, flag, detail) = match action {
        Action::Empty => return Ok(("EMPTY".into(), None)),
        Action::Child(child) => return Ok((format!("GRAPH\\ngraph_{}", child.get()?.id), None)),
        Action::Kernel(launch) => {
            let (function, shape) = (launch.function.get()?, launch.shape);
            let name = &function.properties()?.declaration.name;
            let detail = format!(
                "grid {:?}, block {:?}, {} shared bytes",
                shape.grid, shape.block, shape.dynamic_shared_bytes
            );
            let flag = CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS;
            return Ok((format!("KERNEL\\n{name}"), Some((flag, detail))));
        }
        Action::Copy(copy) => (
            "MEMCPY",
            CU_GRAPH_DEBUG_DOT_FLAGS_MEMCPY_NODE_PARAMS,
            format!(
                "{} x {} x {} bytes",
                copy.0.WidthInBytes, copy.0.Height, copy.0.Depth
            ),
        ),
        Action::Fill(fill) => {
            let fill = fill.0;
            let size = format!(
                "{} x {} x {} bytes",
                fill.elementSize, fill.width, fill.height
            );
            let detail = format!("{size} of {:#x} at {:#x}", fill.value, fill.dst);
            (
                "MEMSET",
                CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS,
                detail,
            )
        }
        Action::Host { function, data, .. } => (
            "HOST",
            CU_GRAPH_DEBUG_DOT_FLAGS_HOST_NODE_PARAMS,
            format!("{:p}({data:#x})", *function),
        ),
        Action::Conditional(conditional) => {
            let bodies = conditional.bodies.iter().map(|body| Ok(body.get()?.id));
            let bodies = bodies.collect::<Result<Vec<_>>>()?;
            let flag = CU_GRAPH_DEBUG_DOT_FLAGS_CONDITIONAL_NODE_PARAMS;
            (
                "CONDITIONAL",
                flag,
                format!("type {}, graphs {bodies:?}", conditional.kind.0),
            )
        }
        Action::RecordEvent(handle) => event("EVENT_RECORD", handle.raw()),
        Action::WaitEvent(handle) => event("EVENT_WAIT", handle.raw()),
        Action::Signals(_, signals) => (
            "BATCH_MEM_OP",
            CU_GRAPH_DEBUG_DOT_FLAGS_BATCH_MEM_OP_NODE_PARAMS,
            format!("{} operations", signals.len()),
        ),
        Action::Allocate { block, size } => (
            "MEM_ALLOC",
            CU_GRAPH_DEBUG_DOT_FLAGS_MEM_ALLOC_NODE_PARAMS,
            format!("{size} bytes at {:#x}", block.allocation.address()),
        ),
        Action::Free { block, .. } => (
            "MEM_FREE",
            CU_GRAPH_DEBUG_DOT_FLAGS_MEM_FREE_NODE_PARAMS,
            format!("{:#x}", block.allocation.address()),
        ),
    };
    Ok((title.into(), Some((flag, detail))))
}
