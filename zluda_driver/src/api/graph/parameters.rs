//! From `CUgraphNodeParams` to a request, and from a task back.

use std::ptr::{null, null_mut};

use crate::api::prelude::*;
use crate::api::{copy, fill, launch, signal};
use crate::hip::{Pattern, Shape};
use crate::objects::code::function::Function;
use crate::objects::event::Event;
use crate::objects::graph::{Action, Request, SavedLaunch, Task};
use crate::objects::launch::Launch;
use crate::objects::memory::Location;
use crate::objects::transfer::{Memcpy, Memset};

/// # Safety
///
/// The member that the type names must be set, and its pointers be as `cuda.h` demands.
pub unsafe fn request(parameters: &CUgraphNodeParams) -> Result<Request> {
    require(
        parameters.reserved0 == [0; 3] && parameters.reserved2 == 0,
        "a reserved field is not zero",
    )?;
    let of = &parameters.__bindgen_anon_1;
    // SAFETY: Each arm reads its type's member, for which the caller vouches.
    let task = unsafe {
        match parameters.type_ {
            CU_GRAPH_NODE_TYPE_EMPTY => Task::anywhere(Action::Empty),
            CU_GRAPH_NODE_TYPE_KERNEL => kernel(&of.kernel)?,
            CU_GRAPH_NODE_TYPE_MEMCPY => memcpy(&of.memcpy)?,
            CU_GRAPH_NODE_TYPE_MEMSET => memset(&of.memset)?,
            CU_GRAPH_NODE_TYPE_HOST => Task::host(of.host.fn_, of.host.userData, of.host.syncMode)?,
            CU_GRAPH_NODE_TYPE_EVENT_RECORD => Task::record(&*event(of.eventRecord.event)?),
            CU_GRAPH_NODE_TYPE_WAIT_EVENT => {
                Task::anywhere(Action::WaitEvent(event(of.eventWait.event)?.handle))
            }
            CU_GRAPH_NODE_TYPE_BATCH_MEM_OP => {
                let batch = &of.memOp;
                let signals = signal::batch(batch.paramArray, batch.count, batch.flags)?;
                Task::signals(context(batch.ctx)?, signals)
            }
            CU_GRAPH_NODE_TYPE_GRAPH => return child(&of.graph),
            CU_GRAPH_NODE_TYPE_MEM_ALLOC => return allocation(&of.alloc),
            CU_GRAPH_NODE_TYPE_MEM_FREE => return Ok(Request::Free(of.free.dptr)),
            CU_GRAPH_NODE_TYPE_CONDITIONAL => {
                return Ok(Request::Conditional {
                    handle: of.conditional.handle,
                    kind: of.conditional.type_,
                    size: of.conditional.size,
                    context: context(of.conditional.ctx)?,
                });
            }
            CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL | CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT => {
                return Err(Error::unsupported("an external semaphore"));
            }
            _ => return Err(Error::InvalidValue("unknown type of node")),
        }
    };
    Ok(Request::Task(task))
}

/// The newest revisions refuse a context that is not the function's. The others ignore it.
///
/// # Safety
///
/// The member that the type names must be set.
pub unsafe fn check_kernel_context(parameters: &CUgraphNodeParams) -> Result {
    if parameters.type_ != CU_GRAPH_NODE_TYPE_KERNEL {
        return Ok(());
    }
    // SAFETY: That is the type's member.
    let kernel = unsafe { parameters.__bindgen_anon_1.kernel };
    match Handle::<Function>::from_raw(kernel.func).get() {
        Ok(function) if !kernel.ctx.is_null() && function.module.context.raw() != kernel.ctx => {
            Err(Error::InvalidContext("the function is in another context"))
        }
        _ => Ok(()),
    }
}

fn context(raw: CUcontext) -> Result<Handle<Context>> {
    let OrCurrent(context) = OrCurrent::new(raw)?;
    context.check_usable().map(|()| context.handle)
}

fn event(raw: CUevent) -> Result<Arc<Event>> {
    let found = Handle::from_raw(raw).get();
    found.or(Err(Error::InvalidValue("not an event")))
}

unsafe fn kernel(kernel: &CUDA_KERNEL_NODE_PARAMS_v3) -> Result<Task> {
    let raw = match kernel.func.is_null() {
        true => kernel.kern.cast(),
        false => kernel.func,
    };
    require(!raw.is_null(), "the function is null")?;
    let function = Function::resolve(raw, || context(kernel.ctx))?;
    let shape = Shape {
        grid: [kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ],
        block: [kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ],
        dynamic_shared_bytes: kernel.sharedMemBytes,
        cooperative: false,
    };
    // SAFETY: The program's arguments are those that its kernel takes.
    let launch = unsafe {
        let arguments = launch::arguments(kernel.kernelParams, kernel.extra)?;
        Launch::new(&function, shape, arguments)
    }?;
    Ok(Task::kernel(SavedLaunch::new(&launch)))
}

unsafe fn memcpy(node: &CUDA_MEMCPY_NODE_PARAMS) -> Result<Task> {
    require(node.flags | node.reserved == 0, "unknown flags")?;
    let context = context(node.copyCtx)?;
    let (to, from, extent) = copy::regions(&node.copyParams)?;
    // SAFETY: The program vouches for its pageable memory, at each launch.
    let saved = (node.copyParams, unsafe { Memcpy::new(to, from, extent) }?);
    Ok(Task::within(context, Action::Copy(saved.into())))
}

fn memset(node: &CUDA_MEMSET_NODE_PARAMS_v2) -> Result<Task> {
    let context = context(node.ctx)?;
    let pattern = match node.elementSize {
        1 => Pattern::U8(node.value as u8),
        2 => Pattern::U16(node.value as u16),
        4 => Pattern::U32(node.value),
        _ => return Err(Error::InvalidValue("the element size is not 1, 2 or 4")),
    };
    let (to, extent) = fill::rows(node.dst, node.pitch, pattern, [node.width, node.height]);
    let saved = (without_context(node), Memset::new(to, pattern, extent)?);
    Ok(Task::within(context, Action::Fill(saved.into())))
}

fn child(child: &CUDA_CHILD_GRAPH_NODE_PARAMS) -> Result<Request> {
    let moved = child.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
    require(
        moved || child.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE,
        "unknown ownership",
    )?;
    let graph = Handle::from_raw(child.graph).get()?;
    Ok(Request::Child { graph, moved })
}

unsafe fn allocation(node: &CUDA_MEM_ALLOC_NODE_PARAMS_v2) -> Result<Request> {
    let pool = &node.poolProps;
    require(
        pool.allocType == CU_MEM_ALLOCATION_TYPE_PINNED
            && pool.handleTypes == CU_MEM_HANDLE_TYPE_NONE,
        "a graph's memory is pinned, and cannot be shared",
    )?;
    let location = Location::new(pool.location)?;
    let Location::Device(ordinal) = location else {
        return Err(Error::unsupported("an allocation node for host memory"));
    };
    // SAFETY: The program's array has that many elements.
    for access in unsafe { ffi::slice(node.accessDescs, node.accessDescCount) }? {
        if Location::new(access.location)? != location {
            return Err(Error::unsupported("peer access to a graph's memory"));
        }
    }
    Ok(Request::Allocate {
        device: Driver::get()?.device(ordinal)?,
        size: node.bytesize,
    })
}

pub fn without_context(fill: &CUDA_MEMSET_NODE_PARAMS_v2) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS {
        dst: fill.dst,
        pitch: fill.pitch,
        value: fill.value,
        elementSize: fill.elementSize,
        width: fill.width,
        height: fill.height,
    }
}

pub fn with_context(fill: &CUDA_MEMSET_NODE_PARAMS, ctx: CUcontext) -> CUDA_MEMSET_NODE_PARAMS_v2 {
    CUDA_MEMSET_NODE_PARAMS_v2 {
        dst: fill.dst,
        pitch: fill.pitch,
        value: fill.value,
        elementSize: fill.elementSize,
        width: fill.width,
        height: fill.height,
        ctx,
    }
}

/// The pointers in the result are to memory that the task owns.
pub fn describe(task: &Task) -> CUgraphNodeParams {
    let mut parameters = CUgraphNodeParams {
        type_: task.kind(),
        ..Default::default()
    };
    let of = &mut parameters.__bindgen_anon_1;
    let ctx = task.context.map_or(null_mut(), Handle::raw);
    match &task.action {
        Action::Empty => {}
        Action::Kernel(launch) => of.kernel = launch.describe(),
        Action::Copy(copy) => (of.memcpy.copyParams, of.memcpy.copyCtx) = (copy.0, ctx),
        Action::Fill(fill) => of.memset = with_context(&fill.0, ctx),
        &Action::Host {
            function,
            data,
            mode,
        } => {
            (of.host.fn_, of.host.userData) = (Some(function), data as *mut c_void);
            of.host.syncMode = mode;
        }
        Action::Child(graph) => {
            of.graph.graph = graph.raw();
            of.graph.ownership = CU_GRAPH_CHILD_GRAPH_OWNERSHIP_INVALID;
        }
        Action::Conditional(conditional) => {
            of.conditional = CUDA_CONDITIONAL_NODE_PARAMS {
                handle: conditional.condition.handle(),
                type_: conditional.kind,
                size: conditional.bodies.len() as c_uint,
                phGraph_out: conditional.bodies.as_ptr().cast_mut().cast(),
                ctx,
            }
        }
        Action::RecordEvent(event) => of.eventRecord.event = event.raw(),
        Action::WaitEvent(event) => of.eventWait.event = event.raw(),
        Action::Signals(operations, _) => {
            (of.memOp.ctx, of.memOp.count) = (ctx, operations.len() as c_uint);
            of.memOp.paramArray = operations.as_ptr().cast_mut();
        }
        Action::Allocate { block, size } => {
            of.alloc = CUDA_MEM_ALLOC_NODE_PARAMS_v2 {
                poolProps: CUmemPoolProps {
                    allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
                    location: Location::raw_of(block.allocation.device.ordinal()),
                    ..Default::default()
                },
                accessDescs: null(),
                accessDescCount: 0,
                bytesize: *size,
                dptr: block.allocation.address(),
            }
        }
        Action::Free { block, .. } => of.free.dptr = block.allocation.address(),
    }
    parameters
}
