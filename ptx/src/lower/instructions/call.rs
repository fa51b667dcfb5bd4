//! `call`. Every argument and return value is given a local, as if it were a `.param` variable.

use ptx_parser::ast::{self, Constant, OperandKind};

use super::{Decoder, control::name};
use crate::{
    Error, Result,
    ir::{Access, Call, FunctionId, Layout, LocalId, Op, Operand, Signature, Space, Symbol, Type},
    lower::{
        operands::Width,
        scope::{Binding, Object, undeclared},
    },
};

pub fn call(d: &mut Decoder) -> Result<()> {
    d.modifiers.flag("uni");
    let (results, rest) = take_list(d.operands);
    let (target, rest) = rest
        .split_first()
        .ok_or_else(|| d.invalid("expected a function"))?;
    let (arguments, rest) = take_list(rest);
    let callee = callee(d, target)?;
    let Some(prototype) = d.function.module.prototypes.get(&callee).cloned() else {
        return Err(Error::invalid(target.span, "a kernel cannot be called"));
    };
    if !rest.is_empty()
        || results.len() != prototype.returns.len()
        || arguments.len() != prototype.params.len()
    {
        let (returns, params) = (prototype.returns.len(), prototype.params.len());
        let message = format!("this function takes {params} and returns {returns} values");
        return Err(d.invalid(message));
    }

    let mut slots = Vec::new();
    let sizes = prototype.returns.iter().chain(&prototype.params);
    for (operand, &size) in results.iter().chain(arguments).zip(sizes) {
        slots.push(Slot::new(d, operand, size)?);
    }
    let (result_slots, argument_slots) = slots.split_at(results.len());
    for (slot, operand) in argument_slots.iter().zip(arguments) {
        slot.fill(d, operand)?;
    }
    let signature = Signature::new(&[], &vec![Type::Pointer(Space::Local); slots.len()]);
    let op = Op::Call(Box::new(Call { callee, signature }));
    d.builder().push(op, [], slots.iter().map(Slot::address));
    result_slots
        .iter()
        .zip(results)
        .try_for_each(|(slot, operand)| slot.drain(d, operand))
}

/// Splits off a leading list in parentheses, which may be left out.
fn take_list<'a>(
    operands: &'a [ast::Operand<'a>],
) -> (&'a [ast::Operand<'a>], &'a [ast::Operand<'a>]) {
    match operands {
        [
            ast::Operand {
                kind: OperandKind::List(list),
                ..
            },
            rest @ ..,
        ] => (list, rest),
        _ => (&[], operands),
    }
}

fn callee(d: &mut Decoder, target: &ast::Operand) -> Result<FunctionId> {
    let name = name(target)?;
    match d
        .function
        .resolve(name)
        .ok_or_else(|| undeclared(name, target.span))?
    {
        Binding::Function(callee) => Ok(callee),
        Binding::Registers(_) => Err(d.unsupported("indirect calls are not supported")),
        _ => Err(Error::invalid(
            target.span,
            format!("`{name}` is not a function"),
        )),
    }
}

/// The local through which one value crosses the call.
struct Slot {
    local: LocalId,
    /// How to copy the value, unless the operand is the local itself.
    copy: Option<Access>,
}

impl Slot {
    fn new(d: &mut Decoder, operand: &ast::Operand, size: u64) -> Result<Self> {
        if size == 0 {
            return Err(d.unsupported("parameters without a size are not supported"));
        }
        let mismatch = || Error::invalid(operand.span, format!("expected a value of {size} bytes"));
        match d.object(operand) {
            Some(Object {
                symbol: Symbol::Local(local),
                ..
            }) => {
                let fits = d.function.body.locals[local].layout.size == size;
                return fits
                    .then_some(Self { local, copy: None })
                    .ok_or_else(mismatch);
            }
            Some(_) => {
                return Err(d.unsupported("passing on a kernel's parameter is not supported"));
            }
            None => {}
        }

        let ty = match (operand.kind, size) {
            (OperandKind::Constant(Constant::F32(_) | Constant::F64(_)), 4) => Some(Type::F32),
            (OperandKind::Constant(Constant::F32(_) | Constant::F64(_)), 8) => Some(Type::F64),
            (_, ..=16) => d
                .register_type(operand)
                .or(Type::with_bits(size as u32 * 8)),
            _ => d.register_type(operand),
        };
        let access = Access {
            count: d.count_of(operand),
            ..Access::weak(Space::Local, ty.ok_or_else(mismatch)?)
        };
        if u64::from(access.bytes()) != size {
            return Err(mismatch());
        }
        let align = access.bytes().next_power_of_two();
        Ok(Self {
            local: d.function.add_local(Layout { size, align }),
            copy: Some(access),
        })
    }

    fn address(&self) -> Operand {
        Operand::Address(Symbol::Local(self.local), 0)
    }

    fn fill(&self, d: &mut Decoder, argument: &ast::Operand) -> Result<()> {
        if let Some(access) = self.copy {
            let mut operands = d.vector_source(argument, access.ty, access.count, Width::Exact)?;
            operands.insert(0, self.address());
            d.builder().push(Op::Store(access), [], operands);
        }
        Ok(())
    }

    fn drain(&self, d: &mut Decoder, result: &ast::Operand) -> Result<()> {
        if let Some(access) = self.copy {
            let results = d.vector_destination(result, access.ty, access.count, Width::Exact)?;
            let results = results.iter().map(|result| result.register);
            d.builder()
                .push(Op::Load(access), results, [self.address()]);
        }
        Ok(())
    }
}
