//! Special registers, from the hardware's own and from what the runtime hands a kernel.

use super::{Builder, Value, memory, warp};
use crate::{
    emit::{
        builder::Fault,
        variables::{dynamic_shared, reserved_shared},
    },
    ir::{Access, Axis, LaneRelation, Space, SpecialRegister, Type},
};

/// Offsets among the hidden kernel arguments of code object version 5.
const BLOCK_COUNTS: u32 = 0;
const GROUP_SIZES: u32 = 12;
/// The offset of `group_segment_size` in the dispatch packet.
const SHARED_SIZE: u32 = 28;
/// What `%total_smem_size` is rounded up to on `sm_80`.
const SHARED_UNIT: i64 = 128;
/// All 32 bits of the hardware register that says where a wave runs, as `s_getreg` names them.
const HW_ID1: u32 = 23 | (31 << 11);

pub fn read<'b>(builder: &'b Builder<'b>, register: SpecialRegister) -> Value<'b> {
    let get = |intrinsic| builder.intrinsic(intrinsic, &[], &[]);
    let field = |base, offset, ty| {
        let address = get(base).offset(builder.u32(offset));
        memory::load(Access::weak(Space::Const, ty), address)[0].resize(Type::U32, false)
    };
    let hidden = |offset, ty| field("llvm.amdgcn.implicitarg.ptr", offset, ty);
    let shared_size = || field("llvm.amdgcn.dispatch.ptr", SHARED_SIZE, Type::U32);

    match register {
        SpecialRegister::Tid(Axis::X) => get("llvm.amdgcn.workitem.id.x"),
        SpecialRegister::Tid(Axis::Y) => get("llvm.amdgcn.workitem.id.y"),
        SpecialRegister::Tid(Axis::Z) => get("llvm.amdgcn.workitem.id.z"),
        SpecialRegister::Ctaid(Axis::X) => get("llvm.amdgcn.workgroup.id.x"),
        SpecialRegister::Ctaid(Axis::Y) => get("llvm.amdgcn.workgroup.id.y"),
        SpecialRegister::Ctaid(Axis::Z) => get("llvm.amdgcn.workgroup.id.z"),
        SpecialRegister::Ntid(axis) => hidden(GROUP_SIZES + 2 * axis as u32, Type::U16),
        SpecialRegister::Nctaid(axis) => hidden(BLOCK_COUNTS + 4 * axis as u32, Type::U32),
        SpecialRegister::LaneId => warp::lane(builder),
        SpecialRegister::WarpId => {
            let [x, y, z] =
                [Axis::X, Axis::Y, Axis::Z].map(|axis| read(builder, SpecialRegister::Tid(axis)));
            let [width, height] =
                [Axis::X, Axis::Y].map(|axis| read(builder, SpecialRegister::Ntid(axis)));
            ((z * height + y) * width + x) >> 5
        }
        SpecialRegister::LaneMask(relation) => {
            lane_mask(builder.u32(1) << warp::lane(builder), relation)
        }
        // Dynamic shared memory runs from its symbol to the end.
        SpecialRegister::DynamicSmemSize => {
            shared_size()
                - builder
                    .wrap(dynamic_shared(builder, 1).as_pointer_value())
                    .reinterpret(Type::U32)
        }
        SpecialRegister::TotalSmemSize => (shared_size() + (SHARED_UNIT - 1)) & -SHARED_UNIT,
        SpecialRegister::ReservedSmem => builder
            .wrap(reserved_shared(builder).as_pointer_value())
            .reinterpret(Type::U32),
        SpecialRegister::SmId => {
            let id = builder.intrinsic("llvm.amdgcn.s.getreg", &[], &[builder.u32(HW_ID1)]);
            let (processor, array, engine) = ((id >> 10) & 15, (id >> 16) & 1, (id >> 18) & 7);
            (engine << 5) | (array << 4) | processor
        }
        SpecialRegister::NsmId => builder.u32(1 << 8),
        SpecialRegister::GridWorkspace => {
            let fault = Fault::Missing("register for the workspace");
            builder.value::<inkwell::values::IntValue>(|| Err(fault))
        }
        SpecialRegister::GridId => get("llvm.amdgcn.dispatch.id"),
    }
}

fn lane_mask(own: Value, relation: LaneRelation) -> Value {
    let lower = own - 1;
    match relation {
        LaneRelation::Eq => own,
        LaneRelation::Lt => lower,
        LaneRelation::Le => lower | own,
        LaneRelation::Gt => !(lower | own),
        LaneRelation::Ge => !lower,
    }
}
