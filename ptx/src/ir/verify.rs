//! Checks that a module is well formed. A failure is a fault of ours, never of the PTX.

use super::{
    Body, Call, Definition, Function, Instruction, Module, Op, Operand, Param, Register, Signature,
    Space, Symbol, Terminator, Type,
};
use crate::{Error, Result};

/// What is wrong, without its place.
type Verdict = Result<(), &'static str>;

fn ensure(condition: bool, otherwise: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub fn verify(module: &Module) -> Result<()> {
    for (_, variable) in module.variables.iter() {
        if let Definition::Defined(initializer) = &variable.definition {
            let mut addresses = initializer.addresses.iter();
            let whole = addresses.all(|address| module.variables.get(address.target).is_some());
            ensure(whole, "its initializer names a missing variable")
                .map_err(|fault| Error::Internal(format!("{}: {fault}", variable.name)))?;
        }
    }
    for (_, function) in module.functions.iter() {
        if let Some(body) = &function.body {
            let verifier = Verifier {
                module,
                function,
                body,
            };
            verifier
                .body()
                .map_err(|fault| Error::Internal(format!("{}: {fault}", function.name)))?;
        }
    }
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    body: &'a Body,
}

impl Verifier<'_> {
    fn body(&self) -> Result<(), String> {
        ensure(!self.body.blocks.is_empty(), "it has no entry block")?;
        for param in self.body.params.iter().chain(&self.body.returns) {
            let exists = match *param {
                Param::Memory(local) => self.body.locals.get(local).is_some(),
                Param::Register(register) => self.body.registers.get(register).is_some(),
            };
            ensure(exists, "a parameter is missing")?;
        }
        for block in self.body.blocks.values() {
            for instruction in &block.instructions {
                self.instruction(instruction)
                    .map_err(|fault| format!("`{instruction}`: {fault}"))?;
            }
            self.terminator(&block.terminator)
                .map_err(|fault| format!("`{}`: {fault}", block.terminator))?;
        }
        Ok(())
    }

    fn instruction(&self, instruction: &Instruction) -> Verdict {
        let Signature { results, operands } = instruction.op.signature();
        ensure(
            results.len() == instruction.results.len()
                && operands.len() == instruction.operands.len(),
            "wrong number of results or operands",
        )?;
        for (&register, ty) in instruction.results.iter().zip(results) {
            self.register(register, ty)?;
        }
        for (&operand, ty) in instruction.operands.iter().zip(operands) {
            self.operand(operand, ty)?;
        }
        match &instruction.op {
            Op::Integer(_, ty) | Op::Bits(_, ty) => ensure(!ty.is_float(), "not an integer type"),
            Op::Float(_, ty) | Op::Classify(_, ty) => ensure(ty.is_float(), "not a float type"),
            Op::Compare(comparison, ty) => ensure(
                ty.is_float() || !comparison.is_float_only(),
                "not an integer comparison",
            ),
            Op::Call(call) => self.call(call),
            _ => Ok(()),
        }
    }

    fn call(&self, call: &Call) -> Verdict {
        let callee = self.module.functions.get(call.callee);
        let callee = callee.ok_or("the callee is missing")?;
        ensure(callee.kernel.is_none(), "the callee is a kernel")?;
        let Some(body) = &callee.body else {
            return Ok(());
        };
        let mut expected = Signature::default();
        for (index, param) in body.returns.iter().chain(&body.params).enumerate() {
            match *param {
                Param::Memory(_) => expected.operands.push(Type::Pointer(Space::Local)),
                Param::Register(register) if index < body.returns.len() => {
                    expected
                        .results
                        .extend(body.registers.get(register).copied());
                }
                Param::Register(register) => {
                    expected
                        .operands
                        .extend(body.registers.get(register).copied());
                }
            }
        }
        ensure(call.signature == expected, "the callee's signature differs")
    }

    fn operand(&self, operand: Operand, ty: Type) -> Verdict {
        match operand {
            Operand::Register(register) => self.register(register, ty),
            Operand::Immediate(bits) => ensure(
                bits.checked_shr(ty.bits()).unwrap_or(0) == 0,
                "an immediate is too wide",
            ),
            Operand::Displaced(register, _) => {
                ensure(
                    matches!(ty, Type::Pointer(_)),
                    "only pointers are displaced",
                )?;
                self.register(register, ty)
            }
            Operand::Address(symbol, _) => {
                let space = self.space(symbol).ok_or("a symbol is missing")?;
                ensure(
                    ty.holds_address_in(space),
                    "an address does not fit its type",
                )
            }
        }
    }

    fn space(&self, symbol: Symbol) -> Option<Space> {
        match symbol {
            Symbol::Variable(id) => Some(self.module.variables.get(id)?.space),
            Symbol::Local(id) => self.body.locals.get(id).map(|_| Space::Local),
            Symbol::KernelParam(index) => {
                let params = &self.function.kernel.as_ref()?.params;
                params.get(index as usize).map(|_| Space::KernelParam)
            }
        }
    }

    fn register(&self, register: Register, wanted: Type) -> Verdict {
        let held = self.body.registers.get(register);
        let held = held.ok_or("a register is missing")?;
        ensure(held.serves_as(wanted), "a register has the wrong type")
    }

    fn terminator(&self, terminator: &Terminator) -> Verdict {
        for &target in terminator.successors() {
            ensure(self.body.blocks.get(target).is_some(), "no such block")?;
            ensure(target != Body::ENTRY, "it targets the entry block")?;
        }
        match terminator {
            Terminator::Branch(predicate, _) => self.register(*predicate, Type::Pred),
            Terminator::Switch(index, targets) => {
                ensure(!targets.is_empty(), "it has no targets")?;
                self.register(*index, Type::U32)
            }
            Terminator::Jump(_) | Terminator::Return | Terminator::Exit => Ok(()),
        }
    }
}
