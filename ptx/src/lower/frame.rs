//! The registers and the local variables that a function declares.

use ptx_parser::{
    ast::{self, Shape, StateSpace},
    limits,
};

use super::{
    body::BodyLowering,
    scope::{Binding, Object, Registers},
    variable::{NUMBERED, OPAQUE, element_size, layout, scalar_type},
};
use crate::{
    Error, Result,
    ir::{Arena, Layout, Local, LocalId, Space, Symbol, Type},
};

impl<'a> BodyLowering<'_, 'a> {
    /// A numbered register is made when it is first named.
    pub fn resolve(&mut self, name: &str) -> Option<Binding> {
        let registers = &mut self.body.registers;
        self.module
            .scopes
            .resolve(name, |ty, lanes| allocate(registers, ty, lanes))
    }

    pub fn variable(&mut self, variable: &ast::Variable<'a>) -> Result<()> {
        let name = variable.name;
        let in_frame = matches!(
            variable.space,
            StateSpace::Reg | StateSpace::Local | StateSpace::Param
        );
        if !in_frame {
            return self.module.variable(variable);
        }
        if let Some(initializer) = variable.initializer {
            let message = "this variable cannot have an initializer";
            return Err(Error::invalid(initializer.span, message));
        }
        match (variable.space, variable.shape, scalar_type(variable.ty)) {
            (_, _, None) => self
                .module
                .scopes
                .declare(name, Binding::Unsupported(OPAQUE)),
            (StateSpace::Reg, Shape::Numbered(count), Some(ty)) => {
                self.count_registers(variable, count);
                let lanes = variable.vector.unwrap_or(1);
                self.module.scopes.declare_family(name, count, ty, lanes)
            }
            (StateSpace::Reg, ..) => self.declare_registers(variable).map(drop),
            (_, Shape::Numbered(_), _) => Err(Error::unsupported(
                name.span,
                format!("{NUMBERED} are not supported"),
            )),
            _ => self.declare_local(variable).map(drop),
        }
    }

    pub fn declare_registers(&mut self, variable: &ast::Variable<'a>) -> Result<Registers> {
        let (Shape::Single, Some(ty)) = (variable.shape, scalar_type(variable.ty)) else {
            let message = "a register must be a scalar or a vector";
            return Err(Error::invalid(variable.name.span, message));
        };
        self.count_registers(variable, 1);
        let registers = allocate(&mut self.body.registers, ty, variable.vector.unwrap_or(1));
        self.module
            .scopes
            .declare(variable.name, Binding::Registers(registers))?;
        Ok(registers)
    }

    pub fn declare_local(&mut self, variable: &ast::Variable<'a>) -> Result<LocalId> {
        let layout = layout(variable)?;
        self.admits(limits::LOCAL, layout.size, variable.name.span);
        let local = self.add_local(layout);
        let object = Object {
            symbol: Symbol::Local(local),
            space: Space::Local,
            element_size: element_size(variable),
        };
        self.module
            .scopes
            .declare(variable.name, Binding::Object(object))?;
        Ok(local)
    }

    fn count_registers(&mut self, variable: &ast::Variable, count: u32) {
        self.declared_registers += u64::from(count) * u64::from(variable.vector.unwrap_or(1));
        self.admits(
            limits::REGISTERS,
            self.declared_registers,
            variable.name.span,
        );
    }

    pub fn add_local(&mut self, layout: Layout) -> LocalId {
        self.body.locals.add(Local { layout })
    }
}

fn allocate(registers: &mut Arena<Type>, ty: Type, count: u8) -> Registers {
    let first = registers.add(ty);
    for _ in 1..count {
        registers.add(ty);
    }
    Registers { first, count }
}
