//! Keeps a kernel's small local array in registers, though it is indexed at run time.
//!
//! Every `sinf` has one for its huge arguments, and would make the whole launch need scratch memory.
//! LLVM does this for native code, but not for addresses that count bytes. An access becomes a
//! choice among the words that it could reach, and the array's address becomes zero.

use crate::{
    Result,
    analysis::facts::{Fact, Facts},
    ir::{
        Access, Body, Builder, Comparison, Conversion, Instruction, IntegerOp, LocalId, Module, Op,
        Operand, Register, Space, Symbol,
        Type::{self, B32, B64, U32},
    },
    passes::pruning::remove_dead_code,
};

const WORD: u32 = 4;
/// A store costs two instructions for each word.
const MAX_WORDS: u64 = 8;

pub fn run(module: &mut Module) -> Result<()> {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    // A device function could be handed the address of another frame.
    let kernels = functions.filter(|function| function.kernel.is_some());
    for body in kernels.filter_map(|kernel| kernel.body.as_mut()) {
        let Some(array) = only_array(body).filter(|_| !has_stack(body)) else {
            continue;
        };
        // nvcc makes the frame's generic address whether it is needed or not.
        remove_dead_code::from(body, Op::is_removable);
        if stays_private(body, array) {
            promote(body, array);
        }
    }
    Ok(())
}

/// Whether `alloca` may give local addresses that are not the array's, here or in a callee.
fn has_stack(body: &Body) -> bool {
    body.instructions()
        .any(|it| matches!(&it.op, Op::Library(call) if call.file == "stack"))
}

/// The small local whose address is taken, if no other's is.
fn only_array(body: &Body) -> Option<LocalId> {
    let mut taken = body.instructions().flat_map(|instruction| {
        let skipped = usize::from(local_access(instruction).is_some());
        instruction.operands.iter().skip(skipped).filter_map(local)
    });
    let array = taken.next()?;
    let size = body.locals[array].layout.size;
    (size <= MAX_WORDS * u64::from(WORD) && taken.all(|other| other == array)).then_some(array)
}

fn local(operand: &Operand) -> Option<LocalId> {
    match *operand {
        Operand::Address(Symbol::Local(local), _) => Some(local),
        _ => None,
    }
}

fn local_access(instruction: &Instruction) -> Option<Access> {
    match instruction.op {
        Op::Load(access) | Op::Store(access) if access.space == Space::Local => Some(access),
        _ => None,
    }
}

/// An access through a register can reach nothing else.
fn array_access(instruction: &Instruction, array: LocalId) -> Option<Access> {
    let address = instruction.operands.first()?;
    local_access(instruction).filter(|_| local(address).is_none_or(|it| it == array))
}

/// Whether a value may stem from the array's address.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Derived(bool);

impl Fact for Derived {
    const FOREIGN: Self = Self(false);

    fn join(self, _: Self) -> Self {
        Self(true)
    }
}

/// Whether the address serves only for integer arithmetic, and for accesses of whole words here.
fn stays_private(body: &Body, array: LocalId) -> bool {
    let literal = |operand| Derived(local(&operand) == Some(array));
    let facts = Facts::solve(body, literal, |instruction, x| {
        let passes_on = instruction.op.is_pure() && !matches!(instruction.op, Op::Compare(..));
        Some(Derived(passes_on && x.contains(&Some(Derived(true)))))
    });
    let is_derived = |operand: &Operand| match operand.register() {
        Some(register) => facts.of(register) == Some(Derived(true)),
        None => literal(*operand).0,
    };
    body.instructions().all(|instruction| {
        if let Some(access) = array_access(instruction, array) {
            let (address, values) = (&instruction.operands[0], &instruction.operands[1..]);
            let is_of_words = matches!(access.ty.bits(), 32 | 64);
            return is_of_words && is_derived(address) && !values.iter().any(is_derived);
        }
        let types = instruction.op.signature().operands;
        let mut operands = instruction.operands.iter().zip(types);
        operands.all(|(operand, ty)| {
            !is_derived(operand) || (instruction.op.is_pure() && !matches!(ty, Type::Pointer(_)))
        })
    })
}

fn promote(body: &mut Body, array: LocalId) {
    let count = body.locals[array].layout.size.div_ceil(WORD.into());
    let words: Vec<_> = (0..count).map(|_| body.registers.add(B32)).collect();
    body.rewrite(|b, mut instruction| {
        let Some(access) = array_access(&instruction, array) else {
            let types = instruction.op.signature().operands;
            for (operand, ty) in instruction.operands.iter_mut().zip(types) {
                if let Operand::Address(Symbol::Local(local), offset) = *operand
                    && local == array
                {
                    *operand = immediate(offset, ty);
                }
            }
            return b.instructions.push(instruction);
        };
        let offset = offset_of(b, instruction.operands[0]);
        // An access is aligned to its size.
        let places = words.chunks_exact((access.bytes() / WORD) as usize);
        let places = places.zip((0..).step_by(access.bytes() as usize));
        let places: Vec<_> = places
            .map(|(words, start)| {
                let is_here = Op::Compare(Comparison::Eq, U32);
                (words, b.value(is_here, [offset, Operand::Immediate(start)]))
            })
            .collect();
        match instruction.op {
            Op::Load(_) => load(b, access, &places, &instruction.results),
            _ => store(b, access, &places, &instruction.operands[1..]),
        }
    });
}

fn immediate(value: i64, ty: Type) -> Operand {
    Operand::Immediate(value.cast_unsigned() & (u64::MAX >> (64 - ty.bits().min(64))))
}

fn offset_of(b: &mut Builder, address: Operand) -> Operand {
    let (register, displacement) = match address {
        Operand::Register(register) => (register, 0),
        Operand::Displaced(register, displacement) => (register, displacement),
        Operand::Address(_, offset) => return immediate(offset, U32),
        Operand::Immediate(offset) => return immediate(offset.cast_signed(), U32),
    };
    let from = Type::with_bits(b.registers[register].bits()).unwrap_or(B64);
    let base = b.value(
        Op::Convert(Conversion::resize(U32, from)),
        [register.into()],
    );
    let add = Op::Integer(IntegerOp::Add, U32);
    b.value(add, [base, immediate(displacement, U32)])
}

/// The words that an access could cover, and whether it does.
type Place<'a> = (&'a [Register], Operand);

fn load(b: &mut Builder, access: Access, places: &[Place], results: &[Register]) {
    let mut loaded = vec![Operand::Immediate(0); (access.bytes() / WORD) as usize];
    for &(words, is_here) in places {
        for (loaded, &word) in loaded.iter_mut().zip(words) {
            *loaded = b.value(Op::Select(B32), [word.into(), *loaded, is_here]);
        }
    }
    let values = loaded.chunks((access.ty.bytes() / WORD) as usize);
    for (&result, words) in results.iter().zip(values) {
        let op = match words {
            [_] => Op::Move(B32),
            _ => Op::Pack(B64, 2),
        };
        b.push(op, [result], words.iter().copied());
    }
}

fn store(b: &mut Builder, access: Access, places: &[Place], values: &[Operand]) {
    let mut stored = Vec::new();
    for &value in values {
        match access.ty.bytes() {
            WORD => stored.push(value),
            _ => stored.extend(
                b.values(Op::Unpack(B64, 2), [value])
                    .into_iter()
                    .map(Operand::from),
            ),
        }
    }
    for &(words, is_here) in places {
        for (&stored, &word) in stored.iter().zip(words) {
            b.push(Op::Select(B32), [word], [stored, word.into(), is_here]);
        }
    }
}
