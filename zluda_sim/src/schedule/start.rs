//! The registers that a wave starts with.

use std::array;

use super::{Dispatch, coordinates};
use crate::{
    loader::Preload,
    machine::{MOST_LANES, Sreg, Vreg, Wave, WholeRow, scratch},
    processor::Processor,
};

/// What is the same for a wave of this number in every workgroup.
pub struct Start {
    number: u32,
    /// The lanes that have a work-item.
    lanes: u64,
    /// The first vector registers, which hold the work-items' coordinates.
    workitems: Vec<WholeRow>,
}

impl Start {
    pub fn new(dispatch: &Dispatch, number: u32) -> Self {
        let first = number * dispatch.lanes() as u32;
        let ids: [_; MOST_LANES] = array::from_fn(|lane| {
            coordinates(u64::from(first) + lane as u64, dispatch.workgroup_size)
        });
        let dimensions = 0..dispatch.code.descriptor.workitem_dimensions.min(3);
        let workitems = if dispatch.code.program.architecture.packed_workitem_ids {
            let fields = |lane: usize| dimensions.clone().map(move |d| ids[lane][d] << (10 * d));
            vec![array::from_fn(|lane| fields(lane).sum())]
        } else {
            dimensions.map(|d| ids.map(|id| id[d])).collect()
        };
        let count = (dispatch.workitems() - first).min(dispatch.lanes() as u32);
        Self {
            number,
            lanes: !u64::MAX.unbounded_shl(count),
            workitems,
        }
    }

    /// Starts `wave` in the workgroup that has this index and these coordinates.
    pub fn apply(&self, wave: &mut Wave, dispatch: &Dispatch, index: u64, workgroup: [u32; 3]) {
        let descriptor = &dispatch.code.descriptor;
        wave.restart(dispatch.code.entry, descriptor.mode);
        wave.hardware_id = self.number | ((index as u32 % Processor::MULTIPROCESSORS) << 10);
        wave.set_scalar_pair(Sreg::EXEC, self.lanes);
        for (number, &row) in (0..).zip(&self.workitems) {
            wave.write_whole(Vreg::numbered(number), row, self.lanes);
        }
        for &(first, preload) in &descriptor.preloads {
            let value = self.preloaded(preload, dispatch, workgroup);
            for word in 0..preload.registers() {
                wave.set_scalar(first.plus(word), (value >> (32 * word)) as u32);
            }
        }
    }

    fn preloaded(&self, preload: Preload, dispatch: &Dispatch, workgroup: [u32; 3]) -> u128 {
        match preload {
            Preload::ScratchResource => scratch::resource(scratch::QUEUE_ADDRESS),
            Preload::DispatchPacket => dispatch.packet.address.into(),
            Preload::Queue => 0,
            Preload::Arguments => dispatch.arguments.address.into(),
            Preload::DispatchId => dispatch.id.into(),
            Preload::ScratchAddress => scratch::QUEUE_ADDRESS.into(),
            Preload::ScratchSize => dispatch.scratch_bytes.into(),
            Preload::WorkgroupId { dimension } => workgroup[dimension].into(),
            Preload::ScratchOffset => scratch::WAVE_OFFSET.into(),
            Preload::WorkgroupYz { has_z } => {
                let z = if has_z { workgroup[2] } else { 0 };
                ((workgroup[1] & 0xffff) | (z << 16)).into()
            }
            Preload::WaveNumber => (self.number << 25).into(),
        }
    }
}
