//! `call`. Every argument and return value is given a local, as if it were a `.param` variable.

use ptx_parser::ast::{self, Constant, OperandKind};

use super::Decoder;
use crate::{
    Error, Result,
    ir::{
        Access, Call, Conversion, Definition, FunctionId, Layout, LocalId, Op, Operand, Prototype,
        Space, Symbol, Type,
    },
    lower::{
        operands::{Width, name},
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
    let (callee, prototype) = callee(d, target, rest)?;
    let (returns, params) = (prototype.returns.len(), prototype.params.len());
    let omits_last = prototype.is_variadic() && arguments.len() + 1 == params;
    if results.len() != returns || (arguments.len() != params && !omits_last) {
        let message = format!("this function takes {params} and returns {returns} values");
        return Err(d.invalid(message));
    }

    let mut slots = Vec::new();
    let sizes = prototype.returns.iter().chain(&*prototype.params);
    for (index, (operand, &size)) in results.iter().chain(arguments).zip(sizes).enumerate() {
        let is_open = prototype.is_variadic() && index + 1 == returns + params;
        slots.push(match is_open {
            true => Slot::open(d, operand)?,
            false => Slot::new(d, operand, size)?,
        });
    }
    if omits_last {
        let local = d.function.add_local(Layout { size: 0, align: 1 });
        slots.push(Slot { local, copy: None });
    }
    let (result_slots, argument_slots) = slots.split_at(results.len());
    for (slot, operand) in argument_slots.iter().zip(arguments) {
        slot.fill(d, operand)?;
    }
    let (op, address) = match callee {
        Callee::Named(callee) => {
            let signature = prototype.direct_signature();
            (Op::Call(Box::new(Call { callee, signature })), None)
        }
        Callee::At(address) => (Op::CallIndirect(Box::new(prototype)), Some(address)),
    };
    let operands = address.into_iter().chain(slots.iter().map(Slot::address));
    d.builder().push(op, [], operands);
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

enum Callee {
    Named(FunctionId),
    At(Operand),
}

/// `rest` is what follows the arguments.
fn callee(
    d: &mut Decoder,
    target: &ast::Operand,
    rest: &[ast::Operand],
) -> Result<(Callee, Prototype)> {
    let name = name(target)?;
    let binding = d.function.resolve(name);
    match (binding.ok_or_else(|| undeclared(name, target.span))?, rest) {
        (Binding::Function(callee), []) => {
            let prototype = d.function.module.common_prototype([callee], target.span)?;
            Ok((Callee::Named(callee), prototype))
        }
        (Binding::Function(_), _) => Err(d.invalid("a direct call ends with its arguments")),
        (Binding::Registers(_), [targets]) => {
            let ty = match d.register_type(target).map(Type::bits) {
                Some(32) => Type::U32,
                _ => Type::U64,
            };
            let address = d.source(target, ty)?;
            let widen = Op::Convert(Conversion::resize(Type::U64, ty));
            let address = d.builder().value(widen, [address]);
            Ok((Callee::At(address), prototype_of_targets(d, targets)?))
        }
        (Binding::Registers(_), _) => {
            Err(d.invalid("an indirect call ends with a prototype or a list of targets"))
        }
        _ => Err(Error::invalid(
            target.span,
            format!("`{name}` is not a function"),
        )),
    }
}

/// From a `.callprototype`, a `.calltargets` or a call table.
fn prototype_of_targets(d: &mut Decoder, targets: &ast::Operand) -> Result<Prototype> {
    let (name, lowering) = (name(targets)?, &mut *d.function.module);
    let binding = lowering.scopes.find(name);
    let table = match binding.ok_or_else(|| undeclared(name, targets.span))? {
        Binding::Prototype(prototype) => return Ok(prototype.clone()),
        &Binding::Object(Object {
            symbol: Symbol::Variable(table),
            ..
        }) => table,
        _ => return lowering.common_prototype([], targets.span),
    };
    if let Some(known) = lowering.table_prototypes.get(&table) {
        return Ok(known.clone());
    }
    let entries = match lowering.declared_variable(table).map(|it| &it.definition) {
        Some(Definition::Defined(initializer)) => &initializer.functions[..],
        _ => &[],
    };
    let prototype = lowering.common_prototype(entries.iter().map(|it| it.target), targets.span)?;
    lowering.table_prototypes.insert(table, prototype.clone());
    Ok(prototype)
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
                let message =
                    "expected a register, a constant or a `.param` variable of this function";
                return Err(Error::invalid(operand.span, message));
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

    /// For the parameter that has no size.
    fn open(d: &Decoder, operand: &ast::Operand) -> Result<Self> {
        match d.object(operand).map(|object| object.symbol) {
            Some(Symbol::Local(local)) => Ok(Self { local, copy: None }),
            _ => Err(Error::invalid(operand.span, "expected a `.param` array")),
        }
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
