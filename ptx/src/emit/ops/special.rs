//! Special registers, from the hardware's own and from what the runtime hands a kernel.

use zluda_target::Family;

use super::{Builder, Value, lanes, memory};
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

pub fn read<'b>(builder: &'b Builder<'b>, register: SpecialRegister) -> Value<'b> {
    let get = |intrinsic| builder.intrinsic(intrinsic, &[], &[]);
    let shared_size = || field(get("llvm.amdgcn.dispatch.ptr"), SHARED_SIZE, Type::U32);

    match register {
        SpecialRegister::Tid(axis) => lanes::thread_id(builder, axis),
        SpecialRegister::Ctaid(Axis::X) => get("llvm.amdgcn.workgroup.id.x"),
        SpecialRegister::Ctaid(Axis::Y) => get("llvm.amdgcn.workgroup.id.y"),
        SpecialRegister::Ctaid(Axis::Z) => get("llvm.amdgcn.workgroup.id.z"),
        SpecialRegister::Ntid(axis) => lanes::block_side(builder, axis),
        SpecialRegister::Nctaid(axis) => hidden(builder, BLOCK_COUNTS + 4 * axis as u32, Type::U32),
        SpecialRegister::LaneId => lanes::in_warp(builder),
        SpecialRegister::WarpId => lanes::thread_rank(builder) >> 5,
        SpecialRegister::LaneMask(relation) => {
            lane_mask(builder.u32(1) << lanes::in_warp(builder), relation)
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
            let fields = multiprocessor_fields(builder.target.family).iter();
            fields.fold(builder.u32(0), |id, field| {
                (id << i64::from(field.bits)) | field.read(builder)
            })
        }
        SpecialRegister::NsmId => {
            let fields = multiprocessor_fields(builder.target.family).iter();
            builder.u32(1 << fields.map(|field| field.bits).sum::<u32>())
        }
        SpecialRegister::NanosecondsPerTick => builder.u32(builder.target.nanoseconds_per_tick()),
        SpecialRegister::GridWorkspace => {
            let fault = Fault::Missing("register for the workspace");
            builder.value::<inkwell::values::IntValue>(|| Err(fault))
        }
        SpecialRegister::GridId => get("llvm.amdgcn.dispatch.id"),
    }
}

/// The hardware's counterpart of `%tid`.
pub fn workitem_id<'b>(builder: &'b Builder<'b>, axis: Axis) -> Value<'b> {
    let intrinsic = match axis {
        Axis::X => "llvm.amdgcn.workitem.id.x",
        Axis::Y => "llvm.amdgcn.workitem.id.y",
        Axis::Z => "llvm.amdgcn.workitem.id.z",
    };
    builder.intrinsic(intrinsic, &[], &[])
}

/// The hardware's counterpart of `%ntid`.
pub fn workgroup_side<'b>(builder: &'b Builder<'b>, axis: Axis) -> Value<'b> {
    hidden(builder, GROUP_SIZES + 2 * axis as u32, Type::U16)
}

fn hidden<'b>(builder: &'b Builder<'b>, offset: u32, ty: Type) -> Value<'b> {
    field(
        builder.intrinsic("llvm.amdgcn.implicitarg.ptr", &[], &[]),
        offset,
        ty,
    )
}

fn field(base: Value, offset: u32, ty: Type) -> Value {
    let address = base.offset(base.builder.u32(offset));
    memory::load(Access::weak(Space::Const, ty), address)[0].resize(Type::U32, false)
}

/// Some bits of a hardware register.
struct HardwareField {
    register: u32,
    offset: u32,
    bits: u32,
}

impl HardwareField {
    const fn new(register: u32, offset: u32, bits: u32) -> Self {
        Self {
            register,
            offset,
            bits,
        }
    }

    fn read<'b>(&self, builder: &'b Builder<'b>) -> Value<'b> {
        let name = self.register | (self.offset << 6) | ((self.bits - 1) << 11);
        builder.intrinsic("llvm.amdgcn.s.getreg", &[], &[builder.u32(name)])
    }
}

/// What says where a wave runs, from the largest part of the GPU down to the multiprocessor.
fn multiprocessor_fields(family: Family) -> &'static [HardwareField] {
    const HW_ID: u32 = 4;
    const XCC_ID: u32 = 20;
    const HW_ID1: u32 = 23;
    const UNIT: HardwareField = HardwareField::new(HW_ID, 8, 4);
    const FOUR_ENGINES: HardwareField = HardwareField::new(HW_ID, 13, 2);
    const EIGHT_ENGINES: HardwareField = HardwareField::new(HW_ID, 13, 3);
    const DIE: HardwareField = HardwareField::new(XCC_ID, 0, 3);
    const ENGINE_ARRAY_PROCESSOR: [HardwareField; 3] = [
        HardwareField::new(HW_ID1, 18, 3),
        HardwareField::new(HW_ID1, 16, 1),
        HardwareField::new(HW_ID1, 10, 4),
    ];
    match family {
        Family::Vega => &[FOUR_ENGINES, UNIT],
        Family::Cdna1 | Family::Cdna2 => &[EIGHT_ENGINES, UNIT],
        Family::Cdna3 => &[DIE, FOUR_ENGINES, UNIT],
        Family::Rdna1 | Family::Rdna2 | Family::Rdna3 | Family::Rdna4 => &ENGINE_ARRAY_PROCESSOR,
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
