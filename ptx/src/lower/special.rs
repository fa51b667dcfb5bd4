//! Special registers, by name.

use crate::ir::{
    Builder, IntegerOp, Op, Operand, Register, Signature, SpecialRegister,
    Type::{self, Pred, U32, U64},
};

/// The most warps that a block can have.
const WARPS: u64 = 32;
/// Where cooperative groups find their scratch space in reserved shared memory.
const RESERVED_SCRATCH: u64 = 64;

/// Reads `name.selector`, if there is such a register. A cluster is one block.
pub(super) fn read(builder: &mut Builder, name: &str, selector: Option<&str>) -> Option<Register> {
    use SpecialRegister::*;
    let name = name.strip_prefix('%')?;
    if let Some(selector) = selector {
        return component(builder, name, selector);
    }
    let numbered = |stem, suffix, count| {
        let number = name.strip_prefix(stem)?.strip_suffix(suffix)?;
        (0..count).find(|known: &u32| known.to_string() == number)
    };
    let register = match name {
        "laneid" => LaneId,
        "warpid" => WarpId,
        "smid" => SmId,
        "nsmid" => NsmId,
        "gridid" => GridId,
        "dynamic_smem_size" => DynamicSmemSize,
        "total_smem_size" | "aggr_smem_size" => TotalSmemSize,
        "reserved_smem_offset_begin" | "reserved_smem_offset_0" => ReservedSmem,
        "reserved_smem_offset_1" => return Some(reserved(builder, RESERVED_SCRATCH)),
        "reserved_smem_offset_end" => return Some(reserved(builder, RESERVED_BYTES)),
        "reserved_smem_offset_cap" => return Some(constant(builder, U32, RESERVED_BYTES)),
        "clock64" | "globaltimer" => return Some(time(builder)),
        "clock" | "globaltimer_lo" => return Some(half_of_time(builder, 0)),
        "clock_hi" | "globaltimer_hi" => return Some(half_of_time(builder, 1)),
        "envreg1" => return Some(half_of_workspace(builder, 1)),
        "envreg2" => return Some(half_of_workspace(builder, 0)),
        "nwarpid" => return Some(constant(builder, U32, WARPS)),
        "cluster_ctarank" => return Some(constant(builder, U32, 0)),
        "cluster_nctarank" => return Some(constant(builder, U32, 1)),
        "is_explicit_cluster" => return Some(constant(builder, Pred, 0)),
        "current_graph_exec" => return Some(constant(builder, U64, 0)),
        // The counters are undefined, and no launch sets the rest of the environment.
        _ if numbered("pm", "", 8)
            .or(numbered("envreg", "", 32))
            .is_some() =>
        {
            return Some(constant(builder, U32, 0));
        }
        _ if numbered("pm", "_64", 8).is_some() => return Some(constant(builder, U64, 0)),
        _ => LaneMask(name.strip_prefix("lanemask_")?.parse().ok()?),
    };
    Some(builder.values(Op::Special(register), [])[0])
}

const RESERVED_BYTES: u64 = SpecialRegister::RESERVED_SMEM_BYTES as u64;

/// Whether `name` is a register of four components.
pub(super) fn is_vector(name: &str) -> bool {
    const VECTORS: &str =
        "%tid %ntid %ctaid %nctaid %clusterid %nclusterid %cluster_ctaid %cluster_nctaid";
    name.starts_with('%') && VECTORS.split(' ').any(|vector| vector == name)
}

fn component(builder: &mut Builder, name: &str, selector: &str) -> Option<Register> {
    if selector == "w" && is_vector(&format!("%{name}")) {
        return Some(constant(builder, U32, 0));
    }
    let axis = selector.parse().ok()?;
    let register = match name {
        "tid" => SpecialRegister::Tid(axis),
        "ntid" => SpecialRegister::Ntid(axis),
        "ctaid" | "clusterid" => SpecialRegister::Ctaid(axis),
        "nctaid" | "nclusterid" => SpecialRegister::Nctaid(axis),
        "cluster_ctaid" => return Some(constant(builder, U32, 0)),
        "cluster_nctaid" => return Some(constant(builder, U32, 1)),
        _ => return None,
    };
    Some(builder.values(Op::Special(register), [])[0])
}

fn constant(builder: &mut Builder, ty: Type, value: u64) -> Register {
    builder.values(Op::Move(ty), [Operand::Immediate(value)])[0]
}

fn reserved(builder: &mut Builder, offset: u64) -> Register {
    let start = builder.value(Op::Special(SpecialRegister::ReservedSmem), []);
    let add = Op::Integer(IntegerOp::Add, U32);
    builder.values(add, [start, Operand::Immediate(offset)])[0]
}

fn time(builder: &mut Builder) -> Register {
    let tick = builder.value(Op::Special(SpecialRegister::NanosecondsPerTick), []);
    let now = Op::library("time", "nanoseconds", Signature::new(&[U64], &[U32]));
    builder.values(now, [tick])[0]
}

fn half_of_time(builder: &mut Builder, half: usize) -> Register {
    let now = time(builder);
    builder.values(Op::Unpack(U64, 2), [now.into()])[half]
}

fn half_of_workspace(builder: &mut Builder, half: usize) -> Register {
    let address = builder.value(Op::Special(SpecialRegister::GridWorkspace), []);
    builder.values(Op::Unpack(U64, 2), [address])[half]
}

/// Whether PTX has a special register of this name that [`read`] does not know.
pub(super) fn is_unsupported(name: &str) -> bool {
    name.starts_with("%perctamemory")
}
