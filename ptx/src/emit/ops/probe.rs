//! Probes for the software GPU.

use zluda_target::probe::{self, Action, Memory, Ordering, Probe};

use super::{Builder, Value, assembly};
use crate::ir::{Access, Type};

/// `x` is as [`Op::Probe`](crate::ir::Op::Probe) describes it.
pub fn emit<'b>(builder: &'b Builder<'b>, probe: Probe, x: &[Value<'b>]) {
    let operands = match probe {
        Probe::Access(access) => {
            let offset = access.object_bytes.map(|_| low(x[0]) - low(x[1]));
            let [low, high] = match (access.memory, offset) {
                // Naming its address would keep the object out of registers.
                (Memory::Scratch, Some(_)) => [offset, None],
                (memory, _) => halves(memory, x[0]),
            };
            let may_be_in_lds = matches!(access.memory, Memory::Flat | Memory::Lds);
            let digest = (access.action == Action::Write && may_be_in_lds).then_some(x[2]);
            [low, high, offset, digest]
        }
        Probe::Acquire(memory) => {
            let [low, high] = halves(memory, x[0]);
            [low, high, None, None]
        }
        _ => std::array::from_fn(|index| x.get(index).copied()),
    };
    assembly::probe(builder, probe, operands);
}

/// Announces one of the accesses that a matrix instruction becomes, if the module has probes.
pub fn element<'b>(access: Access, address: Value<'b>, stored: Option<Value<'b>>) {
    let builder = address.builder;
    if let Some(memory) = access.space.memory().filter(|_| builder.has_probes) {
        let bytes = access.bytes() as u8;
        let access = probe::Access {
            memory,
            action: stored.map_or(Action::Read, |_| Action::Write),
            ordering: Ordering::Plain,
            bytes,
            element_bytes: bytes,
            object_bytes: None,
        };
        let digest = stored.map_or(builder.u32(0), |it| it.resize(Type::U32, false));
        emit(builder, Probe::Access(access), &[address, address, digest]);
    }
}

/// Announces that the whole warp meets, if the module has probes.
pub fn meeting<'b>(builder: &'b Builder<'b>) {
    if builder.has_probes {
        let everyone = builder.u32(u32::MAX);
        emit(builder, Probe::Meet { required: false }, &[everyone]);
    }
}

/// Announces the end of the lanes that have no thread, if the module has probes.
pub fn end_unless(has_thread: Value) {
    if has_thread.builder.has_probes {
        let flag = has_thread.resize(Type::U32, false);
        emit(has_thread.builder, Probe::EndUnless, &[flag]);
    }
}

fn low(address: Value) -> Value {
    address.reinterpret(Type::U32)
}

fn halves(memory: Memory, address: Value) -> [Option<Value>; 2] {
    let is_wide = matches!(memory, Memory::Flat | Memory::Global);
    let high = || (address.reinterpret(Type::U64) >> 32).resize(Type::U32, false);
    [Some(low(address)), is_wide.then(high)]
}
