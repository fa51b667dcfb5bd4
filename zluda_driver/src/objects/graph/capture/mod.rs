//! Stream capture: beginning, inspecting and ending it.
//!
//! All captures are behind one lock. Work in a stream that none of them concerns does not take it.

mod involvement;
mod record;
mod rules;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::ThreadId;

use cuda_sys::*;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashSet;

pub(in crate::objects) use involvement::Involvement;
use involvement::Mark;
pub(in crate::objects) use record::CapturedRecord;
pub use rules::{Violation, exchange_mode, forbid_unsafe_call};

use super::{Dependency, Graph, Node};
use crate::error::{Error, Result, require};
use crate::objects::context::Context;
use crate::objects::handle::Handle;
use crate::objects::stream::Stream;
use crate::objects::unique_id;

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Vec::new());
static ANY_CAPTURE: AtomicBool = AtomicBool::new(false);

struct Capture {
    id: u64,
    graph: Arc<Graph>,
    /// False if the program brought the graph.
    owns_graph: bool,
    mode: CUstreamCaptureMode,
    thread: ThreadId,
    is_valid: bool,
    /// The first is the stream that began the capture.
    members: Vec<Member>,
    /// The captured nodes that no other follows. In the end the first stream must wait for all.
    loose_ends: FxHashSet<Handle<Node>>,
}

/// A stream that takes part in a capture.
struct Member {
    stream: u64,
    context: Handle<Context>,
    is_blocking: bool,
    /// On the stream, and on the legacy stream if that would have to wait for it.
    _marks: (Mark, Option<Mark>),
    /// What its next node depends on.
    dependencies: Vec<Dependency>,
    /// The arrays that the last query lent to the program.
    lent: (Vec<Handle<Node>>, Vec<CUgraphEdgeData>),
}

/// What a program can ask about a stream's capture.
pub struct Info {
    pub is_valid: bool,
    pub id: u64,
    pub graph: Handle<Graph>,
    /// Both arrays last until the stream's dependencies have changed and it is asked again.
    pub nodes: *const CUgraphNode,
    pub edge_data: *const CUgraphEdgeData,
    pub count: usize,
    pub has_edge_data: bool,
}

/// The captures, if there are any.
fn ongoing() -> Option<MutexGuard<'static, Vec<Capture>>> {
    ANY_CAPTURE.load(Ordering::Acquire).then(|| CAPTURES.lock())
}

/// The index of a stream's capture, and the stream's among its members.
fn find(captures: &[Capture], stream: &Stream) -> Option<(usize, usize)> {
    captures.iter().enumerate().find_map(|(index, capture)| {
        let mut members = capture.members.iter();
        Some((index, members.position(|m| m.stream == stream.id)?))
    })
}

/// Abandons the captures that began in the `chosen` streams, which are being destroyed.
fn abandon(chosen: impl Fn(&Member) -> bool) {
    let Some(mut captures) = ongoing() else {
        return;
    };
    let ended: Vec<_> = captures.extract_if(.., |c| chosen(&c.members[0])).collect();
    for capture in captures.iter_mut() {
        capture.members.retain(|member| !chosen(member));
    }
    ANY_CAPTURE.store(!captures.is_empty(), Ordering::Release);
    drop(captures);
    ended.into_iter().for_each(Capture::discard);
}

pub(in crate::objects) fn forget_context(context: Handle<Context>) {
    abandon(|member| member.context == context);
}

impl Member {
    fn new(stream: &Stream, dependencies: Vec<Dependency>) -> Self {
        let is_blocking = stream.flags & CU_STREAM_NON_BLOCKING.0 == 0;
        let blocked = stream.context.borrow().ok().filter(|_| is_blocking);
        let on_legacy = blocked.map(|context| context.legacy_stream.captures.mark());
        Self {
            stream: stream.id,
            context: stream.context,
            is_blocking,
            _marks: (stream.captures.mark(), on_legacy),
            dependencies,
            lent: Default::default(),
        }
    }

    fn depend_on(&mut self, more: &[Dependency]) {
        let mut known: FxHashSet<_> = self.dependencies.iter().map(|d| d.node).collect();
        let new = more.iter().filter(|more| known.insert(more.node));
        self.dependencies.extend(new);
    }
}

impl Capture {
    fn check_valid(&self) -> Result {
        match self.is_valid {
            true => Ok(()),
            false => Err(Violation::Invalidated.into()),
        }
    }

    fn invalidate(&mut self, violation: Violation) -> Error {
        self.is_valid = false;
        violation.into()
    }

    fn check_complete(&mut self) -> Result {
        if self.mode != CU_STREAM_CAPTURE_MODE_RELAXED && self.thread != std::thread::current().id()
        {
            return Err(Violation::WrongThread.into());
        }
        self.check_valid()?;
        for joined in &self.members[0].dependencies {
            self.loose_ends.remove(&joined.node);
        }
        match self.loose_ends.is_empty() {
            true => Ok(()),
            false => Err(Violation::Unjoined.into()),
        }
    }

    fn hand_over(&self) -> Handle<Graph> {
        self.graph.state.lock().is_being_captured = false;
        self.graph.handle
    }

    fn discard(self) {
        match self.owns_graph {
            true => Graph::dismantle(self.graph.handle),
            false => _ = self.hand_over(),
        }
    }
}

impl Stream {
    /// Captures into a new graph, or into `target` after some of its nodes.
    pub fn begin_capture(
        &self,
        mode: CUstreamCaptureMode,
        target: Option<(Arc<Graph>, Vec<Dependency>)>,
    ) -> Result {
        rules::check_mode(mode)?;
        if self.is_legacy() {
            return Err(Violation::Unsupported.into());
        }
        let mut captures = CAPTURES.lock();
        if find(&captures, self).is_some() {
            return Err(Error::IllegalState("the stream is already capturing"));
        }
        let owns_graph = target.is_none();
        let (graph, dependencies) = target.unwrap_or_else(|| (Graph::create(), Vec::new()));
        let mut state = graph.state.lock();
        state.resolve(&graph, &dependencies, true)?;
        require(!state.is_being_captured, "the graph is being captured")?;
        state.is_being_captured = true;
        drop(state);
        captures.push(Capture {
            id: unique_id(),
            graph,
            owns_graph,
            mode,
            thread: std::thread::current().id(),
            is_valid: true,
            members: vec![Member::new(self, dependencies)],
            loose_ends: FxHashSet::default(),
        });
        ANY_CAPTURE.store(true, Ordering::Release);
        Ok(())
    }

    pub fn end_capture(&self) -> Result<Handle<Graph>> {
        let mut captures = CAPTURES.lock();
        let (index, member) = find(&captures, self).ok_or(NOT_CAPTURING)?;
        if member != 0 {
            return Err(captures[index].invalidate(Violation::Unmatched));
        }
        let mut capture = captures.swap_remove(index);
        ANY_CAPTURE.store(!captures.is_empty(), Ordering::Release);
        drop(captures);
        match capture.check_complete() {
            Ok(()) => Ok(capture.hand_over()),
            Err(error) => {
                capture.discard();
                Err(error)
            }
        }
    }

    pub(in crate::objects) fn leave_capture(&self) {
        abandon(|member| member.stream == self.id);
    }

    pub fn capture_info(&self) -> Result<Option<Info>> {
        let Some(mut captures) = ongoing() else {
            return Ok(None);
        };
        if captures.iter().any(|capture| capture.blocks(self)) {
            return Err(Violation::Implicit.into());
        }
        Ok(find(&captures, self).map(|(index, member)| {
            let capture = &mut captures[index];
            let Member {
                dependencies, lent, ..
            } = &mut capture.members[member];
            lent.0.clear();
            lent.0.extend(dependencies.iter().map(|d| d.node));
            lent.1.clear();
            lent.1.extend(dependencies.iter().map(|d| d.data.raw()));
            Info {
                is_valid: capture.is_valid,
                id: capture.id,
                graph: capture.graph.handle,
                nodes: lent.0.as_ptr().cast(),
                edge_data: lent.1.as_ptr(),
                count: dependencies.len(),
                has_edge_data: dependencies.iter().any(|d| !d.data.is_default()),
            }
        }))
    }

    pub fn update_capture(&self, dependencies: &[Dependency], replace: bool) -> Result {
        let mut captures = CAPTURES.lock();
        let (index, member) = find(&captures, self).ok_or(NOT_CAPTURING)?;
        let capture = &mut captures[index];
        capture.check_valid()?;
        for dependency in dependencies {
            let is_ours = dependency.node.get()?.graph == capture.graph.handle;
            require(is_ours, "the node is in another graph")?;
        }
        let member = &mut capture.members[member];
        if replace {
            let kept: FxHashSet<_> = dependencies.iter().map(|d| d.node).collect();
            let former = member.dependencies.drain(..);
            for dropped in former.filter(|d| !kept.contains(&d.node)) {
                capture.loose_ends.remove(&dropped.node);
            }
        }
        member.depend_on(dependencies);
        Ok(())
    }
}

const NOT_CAPTURING: Error = Error::IllegalState("the stream is not capturing");
