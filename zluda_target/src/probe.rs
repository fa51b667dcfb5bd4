//! Probes: notes in machine code that say what the code beside them means.
//!
//! Machine code does not show the alignment that an access must have, the object that it is meant
//! for, or what orders it. A compiler says so in a probe, and the software GPU checks it. Hardware
//! branches over a probe:
//!
//! ```text
//! s_branch 5
//! .long MARK, FIELDS, EXTRA
//! v_add3_u32 A, B, C, D       ; only names the four operands
//! ```
//!
//! Work-items are taken in *groups* of 32, which is a wave or half of one.

use strum::FromRepr;

/// The word after the branch, which is no instruction on any family.
const MARK: u32 = 0xffff_5a17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Comes before an access. Takes the halves of its address, its offset in its object, and a
    /// digest of what it writes.
    Access(Access),
    /// Comes after a strong read, with the halves of its address. What follows is ordered after
    /// all that was released there.
    Acquire(Memory),
    /// The group's later strong writes release what it has done so far.
    Fence,
    /// Orders memory among the lanes of a mask. A `required` meeting does not end without them all.
    Meet { required: bool },
    /// Takes a barrier's number, and how many work-items it needs: 0 for all that have not ended.
    /// With a `place`, all must come to it through probes that have the same.
    Arrive { waits: bool, place: Option<u32> },
    /// Takes the number of a barrier that the group arrived at without waiting.
    Wait,
    /// Comes after a wait, with the barrier's number.
    Pass,
    /// Takes a flag. A group in which no lane has it set ends, though its wave may go on.
    EndUnless,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub memory: Memory,
    pub action: Action,
    pub ordering: Ordering,
    /// A power of two, and the alignment too.
    pub bytes: u8,
    /// The size of each value, if the access moves several.
    pub element_bytes: u8,
    /// The size of the object that it must stay in. One in scratch memory may have been given
    /// registers instead, so there the offset stands for the address.
    pub object_bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr)]
#[repr(u8)]
pub enum Memory {
    Flat,
    Global,
    Lds,
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum Action {
    Read,
    Write,
    /// An atomic whose result in memory depends on what was there.
    Update,
    Exchange,
}

/// All but `Plain` are *strong*, and two strong accesses do not race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum Ordering {
    Plain,
    Relaxed,
    Acquire,
    /// It may acquire too.
    Release,
}

impl Access {
    /// The size of an object that reaches to the end of its memory.
    pub const TO_END: u32 = i32::MAX as u32;
}

impl Probe {
    /// The size of a probe, and where in it the instruction with the operands starts.
    pub const BYTES: u64 = 24;
    pub const OPERANDS_OFFSET: u64 = 16;

    /// The probe's assembly, with these texts for its operands.
    pub fn assembly(self, [a, b, c, d]: [&str; 4]) -> String {
        let (skipped, [mark, fields, extra]) = (Self::BYTES / 4 - 1, self.encode());
        format!(
            "s_branch {skipped}\n\t.long {mark:#x}\n\t.long {fields:#x}\n\t.long {extra:#x}\n\t\
             v_add3_u32 {a}, {b}, {c}, {d}"
        )
    }

    fn encode(self) -> [u32; 3] {
        let (fields, extra) = match self {
            Self::Access(access) => {
                let class = access.memory as u8 | (access.action as u8) << 2;
                let class = class | (access.ordering as u8) << 4;
                let fields = [0, class, access.bytes, access.element_bytes];
                (fields, access.object_bytes)
            }
            Self::Acquire(memory) => ([1, memory as u8, 0, 0], None),
            Self::Fence => ([2, 0, 0, 0], None),
            Self::Meet { required } => ([3, required.into(), 0, 0], None),
            Self::Arrive { waits, place } => ([4, waits.into(), 0, 0], place),
            Self::Wait => ([5, 0, 0, 0], None),
            Self::Pass => ([6, 0, 0, 0], None),
            Self::EndUnless => ([7, 0, 0, 0], None),
        };
        [MARK, u32::from_le_bytes(fields), extra.unwrap_or(u32::MAX)]
    }

    /// Reads the three words after a branch.
    pub fn decode([mark, fields, extra]: [u32; 3]) -> Option<Self> {
        let extra = Some(extra).filter(|&extra| extra != u32::MAX);
        Some(match fields.to_le_bytes() {
            _ if mark != MARK => return None,
            [0, class, bytes @ (1 | 2 | 4 | 8 | 16 | 32), element_bytes]
                if element_bytes.is_power_of_two() && element_bytes <= bytes =>
            {
                Self::Access(Access {
                    memory: Memory::from_repr(class & 3)?,
                    action: Action::from_repr(class >> 2 & 3)?,
                    ordering: Ordering::from_repr(class >> 4)?,
                    bytes,
                    element_bytes,
                    object_bytes: extra,
                })
            }
            [1, memory, 0, 0] => Self::Acquire(Memory::from_repr(memory)?),
            [2, 0, 0, 0] => Self::Fence,
            [3, required, 0, 0] => Self::Meet {
                required: required != 0,
            },
            [4, waits, 0, 0] => Self::Arrive {
                waits: waits != 0,
                place: extra,
            },
            [5, 0, 0, 0] => Self::Wait,
            [6, 0, 0, 0] => Self::Pass,
            [7, 0, 0, 0] => Self::EndUnless,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_probe_is_read_as_it_was_written() {
        let access = |class: u8| Access {
            memory: Memory::from_repr(class & 3).unwrap(),
            action: Action::from_repr(class >> 2 & 3).unwrap(),
            ordering: Ordering::from_repr(class >> 4).unwrap(),
            bytes: 16,
            element_bytes: 4,
            object_bytes: class.is_multiple_of(3).then_some(class.into()),
        };
        let others = [
            Probe::Acquire(Memory::Lds),
            Probe::Fence,
            Probe::Meet { required: true },
            Probe::Arrive {
                waits: true,
                place: Some(0),
            },
            Probe::Wait,
            Probe::Pass,
            Probe::EndUnless,
        ];
        for probe in (0..64).map(access).map(Probe::Access).chain(others) {
            let [mark, fields, extra] = probe.encode();
            assert_eq!(Probe::decode([mark, fields, extra]), Some(probe));
            assert_eq!(Probe::decode([!mark, fields, extra]), None);
        }
    }
}
