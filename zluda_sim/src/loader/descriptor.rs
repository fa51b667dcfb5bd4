//! The kernel descriptor, from which the hardware sets up a wave. See LLVM's `AMDGPUUsage`.

use super::{LoadError, require};
use crate::{
    architecture::Architecture,
    float::Mode,
    machine::{Allocation, Sreg},
};

/// Something that a wave finds in scalar registers when it starts.
#[derive(Clone, Copy)]
pub enum Preload {
    /// The buffer resource of the queue's scratch memory.
    ScratchResource,
    DispatchPacket,
    Queue,
    Arguments,
    DispatchId,
    /// The address of the queue's scratch memory.
    ScratchAddress,
    ScratchSize,
    WorkgroupId {
        dimension: usize,
    },
    /// Where the wave's own scratch memory starts within the queue's.
    ScratchOffset,
    /// 16 bits of y, and 16 of z if the kernel asks for that.
    WorkgroupYz {
        has_z: bool,
    },
    /// The wave's number within its workgroup, from bit 25 on.
    WaveNumber,
}

impl Preload {
    pub fn registers(self) -> u8 {
        match self {
            Self::ScratchResource => 4,
            Self::DispatchPacket
            | Self::Queue
            | Self::Arguments
            | Self::DispatchId
            | Self::ScratchAddress => 2,
            _ => 1,
        }
    }
}

pub struct Descriptor {
    pub lds_bytes: u32,
    /// A lane's fixed frame.
    pub scratch_bytes: u32,
    pub has_scratch: bool,
    /// From the descriptor to the first instruction.
    pub entry_offset: i64,
    pub allocation: Allocation,
    pub mode: Mode,
    pub preloads: Vec<(Sreg, Preload)>,
    /// How many of the work-item's coordinates a wave is given.
    pub workitem_dimensions: usize,
}

impl Descriptor {
    pub fn parse(bytes: &[u8; 64], architecture: &Architecture) -> Result<Self, LoadError> {
        let words: [u32; 16] =
            std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
        let [
            lds_bytes,
            scratch_bytes,
            _,
            _,
            entry_low,
            entry_high,
            ..,
            resource3,
            resource1,
            resource2,
            properties,
            _,
        ] = words;
        let mode_bit = |offset| bit(resource1, offset) || !architecture.has_ieee_mode;
        let supported = [
            (
                bit(properties, 10) || architecture.lanes == 64,
                "64-lane waves",
            ),
            (mode_bit(21), "DX10_CLAMP off"),
            (mode_bit(23), "IEEE mode off"),
            (!bit(resource1, 26), "FP16_OVFL on"),
            (
                !architecture.architected_scratch || (!bit(properties, 0) && !bit(properties, 5)),
                "scratch that it sets up itself",
            ),
            (!bit(resource2, 10), "the workgroup information register"),
            (
                field(resource2, 13, 2) == 0 && resource2 >> 24 == 0,
                "exceptions enabled",
            ),
            // As with firmware that preloads none, such a kernel starts with code that loads them.
            (
                properties >> 16 == 0 || architecture.has_accumulators,
                "preloaded arguments",
            ),
        ];
        for (holds, feature) in supported {
            require(
                holds,
                format_args!("the software GPU cannot run a kernel with {feature}"),
            )?;
        }

        Ok(Self {
            lds_bytes,
            scratch_bytes,
            has_scratch: bit(resource2, 0),
            entry_offset: (i64::from(entry_high) << 32) | i64::from(entry_low),
            allocation: allocation(resource1, resource3, architecture),
            mode: Mode(field(resource1, 12, 8) as u8),
            preloads: preloads(properties, resource2, architecture),
            workitem_dimensions: field(resource2, 11, 2) as usize + 1,
        })
    }
}

/// The accumulators are those of a wave's vector registers that lie beyond an offset.
fn allocation(resource1: u32, resource3: u32, architecture: &Architecture) -> Allocation {
    let all = (field(resource1, 0, 6) + 1) * architecture.vgpr_granule;
    let (vgprs, accumulators) = if architecture.has_accumulators {
        let offset = all.min((field(resource3, 0, 6) + 1) * 4);
        (offset, all - offset)
    } else {
        (all, 0)
    };
    Allocation {
        vgprs: vgprs.min(256) as u16,
        accumulators: accumulators.min(256) as u16,
    }
}

/// The registers that the runtime fills come first, and then those that the hardware does.
fn preloads(properties: u32, resource2: u32, architecture: &Architecture) -> Vec<(Sreg, Preload)> {
    let user = [
        Preload::ScratchResource,
        Preload::DispatchPacket,
        Preload::Queue,
        Preload::Arguments,
        Preload::DispatchId,
        Preload::ScratchAddress,
        Preload::ScratchSize,
    ];
    let user = (0..).zip(user).filter(|&(at, _)| bit(properties, at));
    let mut preloads = in_turn(Sreg(0), user.map(|(_, preload)| preload));

    let has_id = |dimension: usize| bit(resource2, 7 + dimension as u32);
    let mut system = Vec::new();
    if architecture.architected_workgroup_ids {
        let ids = [
            Preload::WorkgroupYz { has_z: has_id(2) },
            Preload::WaveNumber,
            Preload::WorkgroupId { dimension: 0 },
        ];
        preloads.extend(in_turn(Sreg::TTMP0.plus(7), ids));
    } else {
        let dimensions = (0..3).filter(|&dimension| has_id(dimension));
        system.extend(dimensions.map(|dimension| Preload::WorkgroupId { dimension }));
    }
    if bit(resource2, 0) && !architecture.architected_scratch {
        system.push(Preload::ScratchOffset);
    }
    preloads.extend(in_turn(Sreg(field(resource2, 1, 5) as u8), system));
    preloads
}

/// Gives `preloads` the registers from `next` on.
fn in_turn(mut next: Sreg, preloads: impl IntoIterator<Item = Preload>) -> Vec<(Sreg, Preload)> {
    let place = |preload: Preload| {
        let first = next;
        next = next.plus(preload.registers());
        (first, preload)
    };
    preloads.into_iter().map(place).collect()
}

fn field(word: u32, offset: u32, size: u32) -> u32 {
    (word >> offset) & ((1 << size) - 1)
}

fn bit(word: u32, offset: u32) -> bool {
    field(word, offset, 1) != 0
}
