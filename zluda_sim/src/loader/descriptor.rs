//! The kernel descriptor, from which the hardware sets up a wave. See LLVM's `AMDGPUUsage`.

use super::{LoadError, require};
use crate::{float::Mode, machine::Sreg, processor::Processor};

/// Something that a wave finds in scalar registers when it starts.
#[derive(Clone, Copy)]
pub enum Preload {
    DispatchPacket,
    Queue,
    Arguments,
    DispatchId,
    ScratchSize,
    WorkgroupId { dimension: usize },
}

impl Preload {
    pub fn is_pair(self) -> bool {
        !matches!(self, Self::ScratchSize | Self::WorkgroupId { .. })
    }
}

pub struct Descriptor {
    pub lds_bytes: u32,
    /// A lane's fixed frame.
    pub scratch_bytes: u32,
    pub has_scratch: bool,
    /// From the descriptor to the first instruction.
    pub entry_offset: i64,
    pub vgprs: u16,
    pub mode: Mode,
    pub preloads: Vec<(Sreg, Preload)>,
    /// How many of the work-item's coordinates `v0` holds.
    pub workitem_dimensions: usize,
}

impl Descriptor {
    pub fn parse(bytes: &[u8; 64], processor: &Processor) -> Result<Self, LoadError> {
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
            resource1,
            resource2,
            properties,
            _,
        ] = words;
        let field = |word: u32, offset: u32, size: u32| (word >> offset) & ((1 << size) - 1);
        let bit = |word, offset| field(word, offset, 1) != 0;

        let supported = [
            (bit(properties, 10), "64-lane waves"),
            (bit(resource1, 21), "DX10_CLAMP off"),
            (bit(resource1, 23), "IEEE mode off"),
            (!bit(resource1, 26), "FP16_OVFL on"),
            (
                !bit(properties, 0) && !bit(properties, 5),
                "scratch that it sets up itself",
            ),
            (!bit(resource2, 10), "the workgroup information register"),
            (
                field(resource2, 13, 2) == 0 && resource2 >> 24 == 0,
                "exceptions enabled",
            ),
            (properties >> 16 == 0, "preloaded arguments"),
        ];
        for (holds, feature) in supported {
            require(
                holds,
                format_args!("the software GPU cannot run a kernel with {feature}"),
            )?;
        }

        let user = [
            (1, Preload::DispatchPacket),
            (2, Preload::Queue),
            (3, Preload::Arguments),
            (4, Preload::DispatchId),
            (6, Preload::ScratchSize),
        ];
        let system =
            [0, 1, 2].map(|dimension| (7 + dimension as u32, Preload::WorkgroupId { dimension }));
        let first_system = Sreg(field(resource2, 1, 5) as u8);
        let mut preloads = Vec::new();
        for (mut next, word, group) in [
            (Sreg(0), properties, &user[..]),
            (first_system, resource2, &system),
        ] {
            for &(_, preload) in group.iter().filter(|(enable, _)| bit(word, *enable)) {
                preloads.push((next, preload));
                next = next.plus(1 + u8::from(preload.is_pair()));
            }
        }

        Ok(Self {
            lds_bytes,
            scratch_bytes,
            has_scratch: bit(resource2, 0),
            entry_offset: (i64::from(entry_high) << 32) | i64::from(entry_low),
            vgprs: ((field(resource1, 0, 6) + 1) * processor.vgpr_granule).min(256) as u16,
            mode: Mode(field(resource1, 12, 8) as u8),
            preloads,
            workitem_dimensions: field(resource2, 11, 2) as usize + 1,
        })
    }
}
