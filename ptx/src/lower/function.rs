//! Declarations of kernels and functions, and how their parameters reach their bodies.

use ptx_parser::{
    Span,
    ast::{self, FunctionDirective, FunctionKind, StateSpace},
    limits,
};

use super::{
    ModuleLowering,
    body::BodyLowering,
    scope::{Binding, Object, Registers, declared_twice},
    variable::{OPAQUE, element_size, layout, scalar_type},
};
use crate::{
    Error, Result,
    error::require_within,
    ir::{
        Access, Body, Function, FunctionId, Kernel, KernelParam, LocalId, Op, Operand, Param,
        Prototype, Space, Symbol,
    },
};

impl Prototype {
    pub(super) fn new(signature: &ast::Signature) -> Result<Self> {
        count_params(signature)?;
        let sizes = |params: &[ast::Variable]| -> Result<_> {
            params.iter().map(|param| Ok(layout(param)?.size)).collect()
        };
        Ok(Self {
            returns: sizes(signature.returns)?,
            params: sizes(signature.params)?,
        })
    }
}

fn count_params(signature: &ast::Signature) -> Result<()> {
    let mut params = signature.returns.iter().chain(signature.params).zip(1..);
    params.try_for_each(|(param, count)| require_within(limits::PARAMETERS, count, param.name.span))
}

impl<'a> ModuleLowering<'a> {
    pub(super) fn function(&mut self, function: &ast::Function<'a>) -> Result<()> {
        let id = self.declare_function(function)?;
        if function.body.is_none() {
            return Ok(());
        }
        let kernel = match function.kind {
            FunctionKind::Kernel => Some(kernel(&function.signature)?),
            FunctionKind::Function => None,
        };
        let body = match function.is_skipped {
            true => Body::default(),
            false => self.body(function)?,
        };
        self.define_function(id, function.name, kernel, body)
    }

    pub(super) fn body(&mut self, function: &ast::Function<'a>) -> Result<Body> {
        let is_kernel = function.kind == FunctionKind::Kernel;
        self.scopes.enter();
        let mut lowering = BodyLowering::new(self, function.name.span, is_kernel);
        if is_kernel {
            lowering.kernel_prologue(&function.signature)?;
        } else {
            lowering.function_prologue_and_epilogue(&function.signature)?;
        }
        lowering.block(function.body.unwrap_or_default())?;
        let body = lowering.finish();
        self.scopes.leave();
        Ok(body)
    }

    fn declare_function(&mut self, function: &ast::Function<'a>) -> Result<FunctionId> {
        let name = function.name;
        let own_name = self.aliases.get(name.text).copied().unwrap_or(name.text);
        let prototype = match function.kind {
            FunctionKind::Kernel => Prototype::default(),
            FunctionKind::Function => Prototype::new(&function.signature)?,
        };
        let id = *self.functions.entry(own_name).or_insert_with(|| {
            self.module.functions.add(Function {
                name: own_name.to_owned(),
                span: name.span,
                prototype: prototype.clone(),
                kernel: (function.kind == FunctionKind::Kernel).then(Kernel::default),
                body: None,
            })
        });

        let agrees = self.module.functions.get(id).is_some_and(|first| {
            first.kernel.is_some() == (function.kind == FunctionKind::Kernel)
                && first.prototype == prototype
        });
        if !agrees {
            let message = format!("`{}` was declared differently before", name.text);
            return Err(Error::invalid(name.span, message));
        }
        if !matches!(
            self.scopes.declared_here(name.text),
            Some(Binding::Function(_))
        ) {
            self.scopes.declare(name, Binding::Function(id))?;
        }
        Ok(id)
    }

    /// The prototype that the targets of a call share. `span` is the place that names them.
    pub(super) fn common_prototype(
        &self,
        targets: impl IntoIterator<Item = FunctionId>,
        span: Span,
    ) -> Result<Prototype> {
        let mut common = None;
        for target in targets
            .into_iter()
            .filter_map(|id| self.declared_function(id))
        {
            if target.kernel.is_some() {
                return Err(Error::invalid(span, "a kernel cannot be called"));
            }
            if *common.get_or_insert(&target.prototype) != &target.prototype {
                return Err(Error::invalid(
                    span,
                    "these functions have different prototypes",
                ));
            }
        }
        common
            .cloned()
            .ok_or_else(|| Error::invalid(span, "expected a list of functions"))
    }

    fn define_function(
        &mut self,
        id: FunctionId,
        name: ast::Name,
        kernel: Option<Kernel>,
        body: Body,
    ) -> Result<()> {
        match self.module.functions.get_mut(id) {
            Some(function) if function.body.is_none() => {
                (function.span, function.kernel, function.body) = (name.span, kernel, Some(body));
                Ok(())
            }
            _ => Err(declared_twice(name)),
        }
    }
}

fn kernel(signature: &ast::Signature) -> Result<Kernel> {
    count_params(signature)?;
    let mut kernel = Kernel::default();
    let mut end = 0u64;
    for param in signature.params {
        let layout = layout(param)?;
        let offset = end.next_multiple_of(layout.align.into());
        end = offset + layout.size;
        if let Err(exceeded) = limits::KERNEL_PARAMETERS.check(end) {
            return Err(Error::invalid(param.name.span, exceeded.to_string()));
        }
        kernel.params.push(KernelParam {
            offset: offset as u32,
            size: layout.size as u32,
            align: layout.align,
        });
    }
    for directive in signature.directives {
        match *directive {
            FunctionDirective::MaxNTid(sides) => {
                kernel.max_threads = Some(sides.into_iter().fold(1, u32::saturating_mul));
            }
            FunctionDirective::ReqNTid(sides) => kernel.required_block = Some(sides),
            _ => {}
        }
    }
    Ok(kernel)
}

impl<'a> BodyLowering<'_, 'a> {
    fn kernel_prologue(&mut self, signature: &ast::Signature<'a>) -> Result<()> {
        for (param, index) in signature.params.iter().zip(0..) {
            let binding = match scalar_type(param.ty) {
                Some(_) => Binding::Object(Object {
                    symbol: Symbol::KernelParam(index),
                    space: Space::KernelParam,
                    element_size: element_size(param),
                }),
                None => Binding::Unsupported(OPAQUE),
            };
            self.module.scopes.declare(param.name, binding)?;
        }
        let needs_clusters = signature
            .directives
            .iter()
            .any(|directive| match directive {
                FunctionDirective::ReqNCtaPerCluster(sides) => *sides != [1; 3],
                other => *other == FunctionDirective::BlocksAreClusters,
            });
        if needs_clusters {
            self.refuse("clusters of several blocks are not supported");
        }
        Ok(())
    }

    /// Gives every parameter a local. Those declared `.reg` are loaded from it or stored to it.
    fn function_prologue_and_epilogue(&mut self, signature: &ast::Signature<'a>) -> Result<()> {
        for param in signature.params {
            let (local, registers) = self.formal(param)?;
            self.body.params.push(Param::Memory(local));
            if let Some(registers) = registers {
                let (access, address) = self.whole(local, registers);
                self.builder()
                    .push(Op::Load(access), registers.iter(), [address]);
            }
        }
        let entry = std::mem::replace(&mut self.current, self.epilogue);
        for param in signature.returns {
            let (local, registers) = self.formal(param)?;
            self.body.returns.push(Param::Memory(local));
            if let Some(registers) = registers {
                let (access, address) = self.whole(local, registers);
                let operands = std::iter::once(address).chain(registers.iter().map(Into::into));
                self.builder().push(Op::Store(access), [], operands);
            }
        }
        self.current = entry;
        Ok(())
    }

    fn formal(&mut self, param: &ast::Variable<'a>) -> Result<(LocalId, Option<Registers>)> {
        if param.space != StateSpace::Reg {
            return Ok((self.declare_local(param)?, None));
        }
        let registers = self.declare_registers(param)?;
        Ok((self.add_local(layout(param)?), Some(registers)))
    }

    /// The access that moves `registers` to or from the whole of `local`.
    fn whole(&self, local: LocalId, registers: Registers) -> (Access, Operand) {
        let access = Access {
            count: registers.count,
            ..Access::weak(Space::Local, self.body.registers[registers.first])
        };
        (access, Operand::Address(Symbol::Local(local), 0))
    }
}
