//! Tells the software GPU what each access and synchronisation means, so that it can check them.
//!
//! This runs for the sanitizer alone. It follows `ensure_progress`, so that lanes meet as they would
//! without it, and precedes `expand_barriers`, which leaves no numbers to check.

mod objects;

use ptx_parser::Span;
use zluda_target::probe::{self, Action, Memory, Ordering, Probe};

use self::objects::Objects;
use crate::{
    Result,
    ir::{
        Access, Arena, AtomicOp, BarrierAction, Builder, Conversion, Definition, Instruction,
        IntegerOp, Local, Module, NamedBarrier, Op, Operand, Order, Product, SharedArena, Space,
        SpecialRegister, Strength, Symbol,
        Type::{self, U32},
        Variable, WarpOp,
    },
};

const ZERO: Operand = Operand::Immediate(0);

pub fn run(module: &mut Module) -> Result<()> {
    module.has_probes = true;
    let variables = &module.variables;
    let reserved = Op::Special(SpecialRegister::ReservedSmem);
    let has_shared = variables.iter().any(|(_, it)| it.space == Space::Shared)
        || module.instructions().any(|it| it.op == reserved);
    for (_, function) in module.functions.iter_mut() {
        let Some(body) = &mut function.body else {
            continue;
        };
        let prober = Prober {
            variables,
            locals: body.locals.clone(),
            objects: Objects::new(body),
            has_shared,
            function: function.span,
        };
        body.rewrite(|builder, instruction| prober.instruction(builder, instruction));
    }
    Ok(())
}

struct Prober<'m> {
    variables: &'m SharedArena<Variable>,
    locals: Arena<Local>,
    objects: Objects,
    /// Without shared memory nothing is checked for races, so the order of accesses is of no use.
    has_shared: bool,
    /// The span of what passes have added, and the program did not ask for.
    function: Span,
}

impl Prober<'_> {
    fn instruction(&self, builder: &mut Builder, instruction: Instruction) {
        let x = &instruction.operands;
        // The probe that follows the instruction, with its operand.
        let after = match instruction.op {
            Op::Load(access) => self.access(builder, access, Action::Read, x),
            Op::Store(access) => self.access(builder, access, Action::Write, x),
            Op::Atomic(atomic) => {
                let access = Access {
                    strength: Strength::Atomic(atomic.order, atomic.scope),
                    count: 1 + u8::from(atomic.paired),
                    ..Access::weak(atomic.space, atomic.ty)
                };
                let action = match atomic.op {
                    AtomicOp::Exch => Action::Exchange,
                    _ => Action::Update,
                };
                self.access(builder, access, action, x)
            }
            Op::Library(ref call) if call.file == "copy" => {
                self.partial_copy(builder, &call.function, x[0]);
                None
            }
            Op::Fence(order, _) if self.has_shared && order.releases() => {
                push(builder, Probe::Fence, []);
                None
            }
            Op::Warp(op) if instruction.span != self.function => {
                let required = op == WarpOp::Sync;
                if required || self.has_shared {
                    push(builder, Probe::Meet { required }, x.last().copied());
                }
                None
            }
            Op::NamedBarrier(named) => barrier(builder, named, x),
            _ => None,
        };
        builder.instructions.push(instruction);
        if let Some((op, operand)) = after {
            builder.push(op, [], [operand]);
        }
    }

    fn access(
        &self,
        builder: &mut Builder,
        access: Access,
        action: Action,
        operands: &[Operand],
    ) -> Option<(Op, Operand)> {
        let (address, space) = (operands[0], access.space);
        let object = self.object(address, space);
        let memory = object.map(|it| it.memory).or(space.memory())?;
        let bytes = access.bytes().next_power_of_two();
        if let (Operand::Address(Symbol::Local(_), offset), Some(object)) = (address, object)
            && u32::try_from(offset)
                .is_ok_and(|it| it.is_multiple_of(bytes) && it / bytes < object.bytes / bytes)
        {
            return None;
        }

        let ordering = ordering(access.strength);
        let probe = Probe::Access(probe::Access {
            memory,
            action,
            ordering,
            bytes: bytes as u8,
            element_bytes: access.ty.bytes() as u8,
            object_bytes: object.map(|it| it.bytes),
        });
        let start = object.map_or(address, |it| Operand::Address(it.symbol, 0));
        let digest = match action {
            Action::Write => digest(builder, access.ty, &operands[1..]),
            _ => ZERO,
        };
        builder.push(Op::Probe(probe, space), [], [address, start, digest]);

        // Programs seldom put a fence after the wait for a flag, and get away with it.
        let acquires = ordering != Ordering::Plain && action != Action::Write;
        (acquires && self.has_shared && memory != Memory::Scratch).then(|| {
            // The access may overwrite its address.
            let kept = builder.value(Op::Move(Type::Pointer(space)), [address]);
            (Op::Probe(Probe::Acquire(memory), space), kept)
        })
    }

    /// `cp.async` with a source size writes all of its destination, whatever it reads.
    fn partial_copy(&self, builder: &mut Builder, function: &str, to: Operand) {
        let bytes = function
            .strip_prefix("bytes")
            .and_then(|it| it.parse().ok());
        let access = Access {
            count: bytes.unwrap_or(4) / 4,
            ..Access::weak(Space::Shared, U32)
        };
        self.access(builder, access, Action::Write, &[to]);
    }

    /// The bounds of all other variables are those of their allocations.
    fn object(&self, address: Operand, used_as: Space) -> Option<Object> {
        let symbol = self.objects.of(address)?;
        let (space, size) = match symbol {
            Symbol::Local(id) => (Space::Local, self.locals[id].layout.size),
            Symbol::Variable(id) => match self.variables.get(id)? {
                Variable {
                    definition: Definition::DynamicShared,
                    ..
                } => (Space::Shared, u64::MAX),
                variable => (variable.space, variable.layout.size),
            },
            Symbol::KernelParam(_) => return None,
        };
        let is_bounded = matches!(space, Space::Local | Space::Shared);
        (is_bounded && Type::Pointer(used_as).holds_address_in(space)).then_some(Object {
            symbol,
            memory: space.memory()?,
            bytes: size.min(probe::Access::TO_END.into()) as u32,
        })
    }
}

#[derive(Clone, Copy)]
struct Object {
    symbol: Symbol,
    memory: Memory,
    bytes: u32,
}

fn barrier(builder: &mut Builder, barrier: NamedBarrier, x: &[Operand]) -> Option<(Op, Operand)> {
    let waits = barrier.action != BarrierAction::Arrive;
    if barrier.action == BarrierAction::Wait {
        push(builder, Probe::Wait, [x[0]]);
    } else {
        let place = barrier.aligned.then_some(builder.span.start);
        push(builder, Probe::Arrive { waits, place }, [x[0], x[1]]);
    }
    waits.then(|| {
        let number = builder.value(Op::Move(U32), [x[0]]);
        (Op::Probe(Probe::Pass, Space::Generic), number)
    })
}

fn push(builder: &mut Builder, probe: Probe, operands: impl IntoIterator<Item = Operand>) {
    builder.push(Op::Probe(probe, Space::Generic), [], operands);
}

fn ordering(strength: Strength) -> Ordering {
    match strength {
        Strength::Weak => Ordering::Plain,
        Strength::Atomic(Order::Acquire, _) => Ordering::Acquire,
        Strength::Atomic(order, _) if order.releases() => Ordering::Release,
        Strength::Volatile | Strength::Atomic(..) => Ordering::Relaxed,
    }
}

/// A word that is the same for two stores of the same values, and seldom for others.
fn digest(builder: &mut Builder, ty: Type, values: &[Operand]) -> Operand {
    const ODD_FACTOR: Operand = Operand::Immediate(0x9e37_79b1);
    let mut digest = ZERO;
    for &value in values {
        let widen = |narrow| Op::Convert(Conversion::resize(U32, narrow));
        let to_words = match ty.bits() {
            8 => widen(Type::U8),
            16 => widen(Type::U16),
            32 => Op::Move(ty),
            bits => Op::Unpack(ty, (bits / 32) as u8),
        };
        for word in builder.values(to_words, [value]) {
            let multiply = Op::Integer(IntegerOp::Mul(Product::Lo), U32);
            let scaled = builder.value(multiply, [digest, ODD_FACTOR]);
            digest = builder.value(Op::Integer(IntegerOp::Add, U32), [scaled, word.into()]);
        }
    }
    digest
}
