//! Reads elements of a matrix out of the registers of whichever lanes hold them.

use std::{array, collections::BTreeMap};

use rustc_hash::FxHashMap;

use crate::{
    emit::{
        builder::Builder,
        ops::{lanes, movement},
        value::{Value, Values},
    },
    ir::{Distribution, Position, Type, WARP_LANES},
};

/// A number that each lane makes of constant bits and bits of its own number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PerLane {
    constant: u32,
    /// For each bit of the lane's number, the bit that it becomes, if any.
    moved: [u32; 6],
}

impl PerLane {
    /// From a function of the lane that is of this form, as all that distributions give are.
    pub fn new(of_lane: impl Fn(u32) -> u32) -> Self {
        let constant = of_lane(0);
        let moved = array::from_fn(|bit| of_lane(1 << bit) ^ constant);
        Self { constant, moved }
    }

    /// The bits that differ between lanes.
    fn varying(self) -> u32 {
        self.moved.iter().sum()
    }

    pub fn least(self) -> u32 {
        self.constant
    }

    /// Builds the value for each number that this can be, and gives each lane that for its own.
    pub fn choose<'b>(
        self,
        builder: &'b Builder<'b>,
        mut value_for: impl FnMut(u32) -> Value<'b>,
    ) -> Value<'b> {
        let (least, varying) = (self.constant, self.varying());
        let others = (least + 1..=least | varying).filter(|other| other & !varying == least);
        others.fold(value_for(least), |so_far, other| {
            let is_chosen = self.value(builder).eq(builder.u32(other));
            is_chosen.select(value_for(other), so_far)
        })
    }

    pub fn value<'b>(self, builder: &'b Builder<'b>) -> Value<'b> {
        let mut masks = BTreeMap::<i64, i64>::new();
        for (to, from) in self.moved.into_iter().zip(0..) {
            if let Some(to) = to.checked_ilog2() {
                *masks.entry(i64::from(to) - from).or_default() |= 1 << from;
            }
        }
        let fields = masks.into_iter().map(|(distance, mask)| {
            let field = lanes::in_wave(builder) & mask;
            match distance {
                ..0 => field >> -distance,
                _ => field << distance,
            }
        });
        fields.fold(builder.u32(self.constant), |all, field| all | field)
    }
}

/// A matrix in the registers of a warp, or one in those of each warp of a pair.
pub struct Held<'b> {
    pub distribution: Distribution,
    element_bits: u32,
    ty: Type,
    registers: Values<'b>,
    /// By register and source lane.
    fetched: FxHashMap<(u32, PerLane), Value<'b>>,
}

impl<'b> Held<'b> {
    pub fn new(distribution: Distribution, element_bits: u32, registers: &[Value<'b>]) -> Self {
        let ty = if element_bits > 32 {
            Type::B64
        } else {
            Type::B32
        };
        Self {
            distribution,
            element_bits,
            ty,
            registers: registers.iter().map(|x| x.bits(ty)).collect(),
            fetched: FxHashMap::default(),
        }
    }

    /// Gives each lane the element at the position that it wants, in the low bits of an integer.
    /// Those that follow the element in its register lie above it.
    pub fn read(&mut self, wanted: impl Fn(u32) -> Position) -> Value<'b> {
        let builder = self.registers[0].builder;
        let per_register = self.ty.bits() / self.element_bits;
        let index = |lane| self.distribution.index_of(wanted(lane));
        let source = PerLane::new(|lane| self.distribution.lane_of(wanted(lane)));
        let register = PerLane::new(|lane| index(lane) / per_register);
        let shift = PerLane::new(|lane| index(lane) % per_register * self.element_bits);

        // Lanes may want different registers. Then all get each of them, and choose.
        let word = register.choose(builder, |register| self.fetch(register, source));
        word >> shift.value(builder).resize(self.ty, false)
    }

    fn fetch(&mut self, register: u32, source: PerLane) -> Value<'b> {
        let (own, ty) = (self.registers[register as usize], self.ty);
        let width = self.distribution.lanes();
        let read = match width {
            WARP_LANES => lanes::read,
            _ => lanes::read_in_wave,
        };
        if source == PerLane::new(|lane| lane % width) {
            return own;
        }
        *self.fetched.entry((register, source)).or_insert_with(|| {
            let source = source.value(own.builder);
            if ty == Type::B32 {
                return read(own, source);
            }
            let halves = movement::unpack(own, ty, 2);
            let halves = [halves[0], halves[1]].map(|half| read(half, source));
            movement::pack(own.builder, ty, &halves)
        })
    }
}

/// One register from the low `bits` of each part, the first lowest.
pub fn join<'b>(parts: &[Value<'b>], bits: u32) -> Value<'b> {
    match (parts, Type::with_bits(bits)) {
        ([_, _, ..], Some(ty)) => {
            let narrow: Values = parts.iter().map(|part| part.resize(ty, false)).collect();
            movement::pack(parts[0].builder, Type::B32, &narrow)
        }
        _ => parts[0],
    }
}
