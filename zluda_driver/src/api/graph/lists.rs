//! The arrays of nodes and edge data that graph functions take and give.

use std::ptr::null_mut;

use crate::api::prelude::*;
use crate::objects::graph::{Dependency, EdgeData, Node};

/// # Safety
///
/// Each array must be null or have `count` elements.
pub unsafe fn dependencies(
    nodes: *const CUgraphNode,
    data: *const CUgraphEdgeData,
    count: usize,
) -> Result<Vec<Dependency>> {
    let data_count = if data.is_null() { 0 } else { count };
    // SAFETY: The caller vouches for the elements.
    let (nodes, data) = unsafe { (ffi::slice(nodes, count)?, ffi::slice(data, data_count)?) };
    let dependency = |(index, &node)| {
        let data: Option<&CUgraphEdgeData> = data.get(index);
        Ok(Dependency {
            node: Handle::from_raw(node),
            data: data.map(EdgeData::new).transpose()?.unwrap_or_default(),
        })
    };
    nodes.iter().enumerate().map(dependency).collect()
}

/// Fills an array of `count` nodes, with nulls after the last, and sets `count` to the number
/// given. Without an array, it sets `count` to the number that there are.
///
/// # Safety
///
/// The array must have room for `count` elements.
pub unsafe fn give_nodes(
    out: Option<Out<CUgraphNode>>,
    count: &mut usize,
    nodes: impl ExactSizeIterator<Item = Handle<Node>>,
) -> Result {
    let capacity = std::mem::replace(count, nodes.len());
    if let Some(out) = out {
        let padded = nodes.map(Handle::raw).chain(std::iter::repeat(null_mut()));
        // SAFETY: The caller vouches for the room.
        unsafe { out.set_all(padded.take(capacity)) };
        *count = capacity.min(*count);
    }
    Ok(())
}

/// # Safety
///
/// As for [`give_nodes`], for both arrays.
pub unsafe fn give_dependencies(
    nodes: Option<Out<CUgraphNode>>,
    data: Option<Out<CUgraphEdgeData>>,
    count: &mut usize,
    edges: &[Dependency],
) -> Result {
    check_lossless(
        nodes.is_some(),
        data.is_some(),
        edges.iter().any(|edge| !edge.data.is_default()),
    )?;
    if let Some(out) = data {
        let given = edges.iter().map(|edge| edge.data.raw());
        let padded = given.chain(std::iter::repeat(CUgraphEdgeData::default()));
        // SAFETY: The caller vouches for the room.
        unsafe { out.set_all(padded.take(*count)) };
    }
    // SAFETY: As above.
    unsafe { give_nodes(nodes, count, edges.iter().map(|edge| edge.node)) }
}

pub fn check_lossless(wants_nodes: bool, wants_data: bool, has_data: bool) -> Result {
    require(wants_nodes || !wants_data, "edge data needs its nodes")?;
    match wants_nodes && has_data && !wants_data {
        true => Err(Error::LossyQuery),
        false => Ok(()),
    }
}
