//! The IR as text, for people and for tests. Nothing reads it back.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Atomic, Body, Conversion, Definition, Function, Instruction, LibraryCall, Module, Op,
    Operand, Param, Register, Strength, Subnormals, Symbol, Terminator, Variable, WarpLayout,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.f32_subnormals == Subnormals::Flushed {
            writeln!(f, "mode ftz.f32")?;
        }
        if self.warps != WarpLayout::Whole {
            writeln!(f, "warps {}", self.warps)?;
        }
        for (id, variable) in self.variables.iter() {
            writeln!(f, "{} = {variable}", Symbol::Variable(id))?;
        }
        for (id, function) in self.functions.iter() {
            write!(f, "f{} = {function}", id.index())?;
        }
        Ok(())
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (size, align) = (self.layout.size, self.layout.align);
        write!(
            f,
            "{} {}, size {size}, align {align}",
            self.space, self.name
        )?;
        match &self.definition {
            Definition::Defined(_) => Ok(()),
            Definition::DynamicShared => write!(f, ", dynamic"),
            Definition::Undefined => write!(f, ", undefined"),
            Definition::Unsupported(_) => write!(f, ", unsupported"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (&self.kernel, &self.body) {
            (_, None) => return writeln!(f, "declaration {}", self.name),
            (Some(kernel), Some(_)) => {
                let params = kernel.params.iter();
                let params = params.map(|param| format!("{} at {}", param.size, param.offset));
                writeln!(f, "kernel {}({})", self.name, list(params))?;
            }
            (None, Some(body)) => {
                let (params, returns) = (list(&body.params), list(&body.returns));
                writeln!(f, "function {}({params}) -> ({returns})", self.name)?;
            }
        }
        self.body.iter().try_for_each(|body| body.fmt(f))
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, local) in self.locals.iter() {
            let (size, align) = (local.layout.size, local.layout.align);
            writeln!(f, "    {} = size {size}, align {align}", Symbol::Local(id))?;
        }
        for (id, block) in self.blocks.iter() {
            writeln!(f, "  b{}:", id.index())?;
            for instruction in &block.instructions {
                writeln!(f, "    {instruction}")?;
            }
            writeln!(f, "    {}", block.terminator)?;
        }
        Ok(())
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.results.is_empty() {
            write!(f, "{} = ", list(&self.results))?;
        }
        self.op.fmt(f)?;
        if self.flush.is_some() {
            write!(f, ".ftz")?;
        }
        if !self.operands.is_empty() {
            write!(f, " {}", list(&self.operands))?;
        }
        Ok(())
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move(ty) => write!(f, "mov.{ty}"),
            Self::Pack(ty, _) => write!(f, "pack.{ty}"),
            Self::Unpack(ty, _) => write!(f, "unpack.{ty}"),
            Self::Select(ty) => write!(f, "select.{ty}"),
            Self::Integer(op, ty) => write!(f, "{op}.{ty}"),
            Self::Bits(op, ty) => write!(f, "{op}.{ty}"),
            Self::Float(op, ty) => match op.rounding() {
                Some(rounding) => write!(f, "{op}.{rounding}.{ty}"),
                None => write!(f, "{op}.{ty}"),
            },
            Self::Compare(comparison, ty) => write!(f, "compare.{comparison}.{ty}"),
            Self::Classify(class, ty) => write!(f, "classify.{class}.{ty}"),
            Self::Convert(conversion) => conversion.fmt(f),
            Self::Matrix(op) => write!(f, "matrix.{op}"),
            Self::CastPointer { from, to } => write!(f, "cast.{to}.{from}"),
            Self::OffsetPointer(space) => write!(f, "offset.{space}"),
            Self::PointsInto(space) => write!(f, "points_into.{space}"),
            Self::Load(access) => write!(f, "load{access}"),
            Self::Store(access) => write!(f, "store{access}"),
            Self::Atomic(Atomic {
                op,
                space,
                ty,
                paired,
                order,
                scope,
                is_native,
            }) => {
                let native = if *is_native { ".native" } else { "" };
                let pair = if *paired { "x2" } else { "" };
                write!(f, "atomic.{order}.{scope}.{space}.{op}.{ty}{pair}{native}")
            }
            Self::Fence(order, scope) => write!(f, "fence.{order}.{scope}"),
            Self::Special(register) => write!(f, "%{register}"),
            Self::Warp(op) => write!(f, "warp.{op}"),
            Self::Barrier => write!(f, "barrier"),
            Self::NoUnroll => write!(f, "nounroll"),
            Self::ActiveMask => write!(f, "activemask"),
            Self::NamedBarrier(barrier) => {
                let aligned = if barrier.aligned { ".aligned" } else { "" };
                write!(f, "barrier.{}{aligned}", barrier.action)
            }
            Self::Probe(probe, _) => write!(f, "probe {probe:?}"),
            Self::Call(call) => write!(f, "call f{}", call.callee.index()),
            Self::CallIndirect(_) => write!(f, "call.indirect"),
            Self::FunctionAddress(id, ty) => write!(f, "address.{ty} f{}", id.index()),
            Self::Stack(op) => write!(f, "stack.{op}"),
            Self::Library(call) => write!(f, "call {call}"),
            Self::Unsupported(reason) => write!(f, "unsupported {reason:?}"),
        }
    }
}

/// This is also the function's symbol.
impl Display for LibraryCall {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.file, self.function)
    }
}

impl Display for Conversion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "convert")?;
        if self.to.is_float() || self.from.is_float() {
            write!(f, ".{}", self.rounding)?;
        }
        if self.saturate {
            write!(f, ".sat")?;
        }
        write!(f, ".{}.{}", self.to, self.from)
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.strength {
            Strength::Weak => {}
            Strength::Volatile => write!(f, ".volatile")?,
            Strength::Atomic(order, scope) => write!(f, ".{order}.{scope}")?,
        }
        write!(f, ".{}.{}", self.space, self.ty)
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let targets = list(
            self.successors()
                .iter()
                .map(|id| format!("b{}", id.index())),
        );
        match self {
            Self::Jump(_) => write!(f, "jump {targets}"),
            Self::Branch(predicate, _) => write!(f, "branch {predicate}, {targets}"),
            Self::Switch(index, _) => write!(f, "switch {index}, {targets}"),
            Self::Return => write!(f, "return"),
            Self::Exit => write!(f, "exit"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => register.fmt(f),
            Self::Immediate(bits @ ..10) => write!(f, "{bits}"),
            Self::Immediate(bits) => write!(f, "{bits:#x}"),
            Self::Displaced(register, offset) => write!(f, "{register}{offset:+}"),
            Self::Address(symbol, 0) => write!(f, "&{symbol}"),
            Self::Address(symbol, offset) => write!(f, "&{symbol}{offset:+}"),
        }
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Memory(local) => Symbol::Local(local).fmt(f),
            Self::Register(register) => register.fmt(f),
        }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.index())
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(id) => write!(f, "v{}", id.index()),
            Self::Local(id) => write!(f, "l{}", id.index()),
            Self::KernelParam(index) => write!(f, "p{index}"),
        }
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
