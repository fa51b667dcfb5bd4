//! Where the registers of a function live.
//!
//! A register that carries a value from block to block gets a stack slot, for LLVM to promote. Most
//! never leave their block, and are plain values from the start.

use super::{builder::Builder, value::Value};
use crate::ir::{Body, Register, Type};

pub struct Registers<'b> {
    builder: &'b Builder<'b>,
    states: Vec<State<'b>>,
}

struct State<'b> {
    ty: Type,
    slot: Option<Value<'b>>,
    /// The last value written, if there is no slot.
    value: Option<Value<'b>>,
}

impl<'b> Registers<'b> {
    /// Makes the slots and zeroes them, at the builder's position.
    pub fn new(builder: &'b Builder<'b>, body: &Body) -> Self {
        let types = body.registers.values();
        let states = types.zip(body.crossing_registers()).map(|(&ty, crosses)| {
            let slot = crosses.then(|| {
                let slot = builder.value(|| Ok(builder.raw.build_alloca(builder.ty(ty), "")?));
                store(slot, builder.constant(ty, 0));
                slot
            });
            State {
                ty,
                slot,
                value: None,
            }
        });
        Self {
            builder,
            states: states.collect(),
        }
    }

    pub fn read(&self, register: Register) -> Value<'b> {
        let (builder, state) = (self.builder, &self.states[register.index()]);
        match state.slot {
            Some(slot) => builder.value(|| {
                Ok(builder
                    .raw
                    .build_load(builder.ty(state.ty), slot.pointer()?, "")?)
            }),
            None => state.value.unwrap_or_else(|| builder.constant(state.ty, 0)),
        }
    }

    pub fn write(&mut self, register: Register, value: Value<'b>) {
        let state = &mut self.states[register.index()];
        let value = value.reinterpret(state.ty);
        match state.slot {
            Some(slot) => store(slot, value),
            None => state.value = Some(value),
        }
    }
}

fn store<'b>(slot: Value<'b>, value: Value<'b>) {
    slot.builder
        .run(|| Ok(slot.builder.raw.build_store(slot.pointer()?, value.raw)?));
}
