//! Functions: their signatures, frames and control flow.

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    basic_block::BasicBlock,
    llvm_sys::LLVMCallConv,
    module::Linkage,
    types::{AnyType, BasicMetadataTypeEnum, FunctionType},
    values::{FunctionValue, MetadataValue},
};

use super::{
    Globals,
    builder::{Builder, Fault},
    loops, ops,
    registers::Registers,
    value::{Value, Values},
    variables::bytes,
};
use crate::{
    Result,
    ir::{
        Body, Call, Function, FunctionId, Instruction, Kernel, Local, Op, Operand, Param, Space,
        Symbol, Terminator, Type,
    },
};

pub(super) fn declare<'b>(
    builder: &'b Builder<'b>,
    function: &Function,
) -> Result<FunctionValue<'b>> {
    let body = function.body.as_ref().ok_or(Fault::Missing("body"))?;
    let declared = match &function.kernel {
        Some(kernel) => declare_kernel(builder, &function.name, kernel),
        None => builder.module.add_function(
            &function.name,
            function_type(builder, body),
            Some(Linkage::Internal),
        ),
    };
    for name in ["convergent", "nounwind", "null_pointer_is_valid"] {
        declared.add_attribute(AttributeLoc::Function, builder.attribute(name, 0));
    }
    Ok(declared)
}

/// Each PTX parameter is one argument, left in place in the argument buffer. LLVM lays those out by
/// size and alignment as CUDA does.
fn declare_kernel<'b>(builder: &Builder<'b>, name: &str, kernel: &Kernel) -> FunctionValue<'b> {
    let context = builder.context;
    let pointers = vec![builder.ty(Type::Pointer(Space::KernelParam)).into(); kernel.params.len()];
    let declared =
        builder
            .module
            .add_function(name, context.void_type().fn_type(&pointers, false), None);
    declared.set_call_conventions(LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32);

    let byref = Attribute::get_named_enum_kind_id("byref");
    for (param, index) in kernel.params.iter().zip(0..) {
        let contents = bytes(builder, param.size).as_any_type_enum();
        declared.add_attribute(
            AttributeLoc::Param(index),
            context.create_type_attribute(byref, contents),
        );
        declared.add_attribute(
            AttributeLoc::Param(index),
            builder.attribute("align", param.align.into()),
        );
    }

    let threads = kernel.thread_limit().min(builder.warps.max_threads());
    let most = threads * builder.warps.lanes_per_thread();
    let least = kernel.required_block.map_or(1, |_| most);
    let sizes = format!("{least},{most}");
    let sizes = context.create_string_attribute("amdgpu-flat-work-group-size", &sizes);
    declared.add_attribute(AttributeLoc::Function, sizes);
    declared
}

/// Results come back as one structure.
fn function_type<'b>(builder: &Builder<'b>, body: &Body) -> FunctionType<'b> {
    let types = |params: &[Param]| -> Vec<_> {
        let registers = params.iter().filter_map(Param::register);
        registers
            .map(|register| builder.ty(body.registers[register]))
            .collect()
    };
    let params: Vec<BasicMetadataTypeEnum> =
        types(&body.params).into_iter().map(Into::into).collect();
    match &types(&body.returns)[..] {
        [] => builder.context.void_type().fn_type(&params, false),
        results => builder
            .context
            .struct_type(results, false)
            .fn_type(&params, false),
    }
}

pub(super) fn define<'b>(
    builder: &'b Builder<'b>,
    globals: &Globals<'b>,
    id: FunctionId,
    function: &Function,
) -> Result<()> {
    let body = function.body.as_ref().ok_or(Fault::Missing("body"))?;
    let declared = *globals
        .functions
        .get(&id)
        .ok_or(Fault::Missing("such function"))?;
    let blocks = body
        .blocks
        .ids()
        .map(|_| builder.context.append_basic_block(declared, ""));
    let blocks: Vec<_> = blocks.collect();

    let move_to = |span| {
        if let Some(lines) = &globals.lines {
            lines.move_to(builder, declared, span);
        }
    };
    if let Some(lines) = &globals.lines {
        lines.describe(declared, &function.name, function.span);
    }
    move_to(function.span);
    builder.raw.position_at_end(blocks[Body::ENTRY.index()]);
    let mut emitter = BodyEmitter {
        builder,
        globals,
        body,
        arguments: declared
            .get_param_iter()
            .map(|argument| builder.wrap(argument))
            .collect(),
        locals: body
            .locals
            .values()
            .map(|local| allocate(builder, local))
            .collect(),
        registers: Registers::new(builder, body),
        blocks,
        rolled: (body.blocks.values())
            .map(|block| block.starts_rolled_loop().then(|| loops::rolled(builder)))
            .collect(),
    };
    let params = body.params.iter().filter_map(Param::register);
    for (register, &argument) in params.zip(&emitter.arguments) {
        emitter.registers.write(register, argument);
    }
    if function.kernel.is_some() {
        emitter.dismiss_idle_lanes(declared)?;
    }
    for (id, block) in body.blocks.iter() {
        builder.raw.position_at_end(emitter.blocks[id.index()]);
        for instruction in &block.instructions {
            move_to(instruction.span);
            emitter.instruction(instruction)?;
        }
        emitter.terminator(&block.terminator)?;
    }
    Ok(())
}

fn allocate<'b>(builder: &'b Builder<'b>, local: &Local) -> Value<'b> {
    builder.value(|| {
        let size = u32::try_from(local.layout.size).map_err(|_| Fault::Type)?;
        let slot = builder.wrap(builder.raw.build_alloca(bytes(builder, size), "")?);
        slot.instruction()
            .ok_or(Fault::Type)?
            .set_alignment(local.layout.align)?;
        Ok(slot.raw)
    })
}

struct BodyEmitter<'m, 'b> {
    builder: &'b Builder<'b>,
    globals: &'m Globals<'b>,
    body: &'m Body,
    arguments: Vec<Value<'b>>,
    locals: Vec<Value<'b>>,
    registers: Registers<'b>,
    blocks: Vec<BasicBlock<'b>>,
    /// For each block, the identity of the rolled loop that it starts.
    rolled: Vec<Option<MetadataValue<'b>>>,
}

impl<'b> BodyEmitter<'_, 'b> {
    /// Ends the lanes that have no thread, before the kernel's first instruction.
    fn dismiss_idle_lanes(&mut self, kernel: FunctionValue<'b>) -> Result<(), Fault> {
        let Some(has_thread) = ops::lanes::has_thread(self.builder) else {
            return Ok(());
        };
        ops::probe::end_unless(has_thread);
        let Builder { context, raw, .. } = self.builder;
        let [start, end] = [(); 2].map(|()| context.append_basic_block(kernel, ""));
        raw.build_conditional_branch(has_thread.int()?, start, end)?;
        raw.position_at_end(end);
        raw.build_return(None)?;
        self.blocks[Body::ENTRY.index()] = start;
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        if instruction.flush.is_some() {
            return Err(Fault::Missing("implicit flush"));
        }
        let typed = instruction
            .operands
            .iter()
            .zip(instruction.op.signature().operands);
        let operands = typed.map(|(&operand, ty)| self.operand(operand, ty));
        let operands = operands.collect::<Result<Values, _>>()?;
        let results = match &instruction.op {
            Op::Call(call) => self.call(call, &operands)?,
            op => ops::emit(self.builder, op, &operands)?,
        };
        for (&register, value) in instruction.results.iter().zip(results) {
            self.registers.write(register, value);
        }
        Ok(())
    }

    fn operand(&self, operand: Operand, ty: Type) -> Result<Value<'b>, Fault> {
        let displace = |base: Value<'b>, offset: i64| match offset {
            0 => base,
            _ => base.offset(self.builder.constant(Type::S64, offset.cast_unsigned())),
        };
        Ok(match operand {
            Operand::Register(register) => self.registers.read(register).reinterpret(ty),
            Operand::Immediate(bits) => self.builder.constant(ty, bits),
            Operand::Displaced(register, offset) => {
                displace(self.registers.read(register).reinterpret(ty), offset)
            }
            Operand::Address(symbol, offset) => {
                displace(self.symbol(symbol)?, offset).reinterpret(ty)
            }
        })
    }

    fn symbol(&self, symbol: Symbol) -> Result<Value<'b>, Fault> {
        let address = match symbol {
            Symbol::Variable(id) => self.globals.variables.get(&id),
            Symbol::Local(id) => self.locals.get(id.index()),
            Symbol::KernelParam(index) => self.arguments.get(index as usize),
        };
        address.copied().ok_or(Fault::Missing("such symbol"))
    }

    fn call(&self, call: &Call, arguments: &[Value<'b>]) -> Result<Values<'b>, Fault> {
        let callee = self.globals.functions.get(&call.callee);
        let results = self
            .builder
            .call(*callee.ok_or(Fault::Missing("such function"))?, arguments);
        let fields = 0..call.signature.results.len() as u32;
        Ok(fields
            .filter_map(|index| Some(results?.field(index)))
            .collect())
    }

    fn terminator(&self, terminator: &Terminator) -> Result<(), Fault> {
        let raw = self.builder.raw;
        let targets = terminator
            .successors()
            .iter()
            .map(|id| self.blocks[id.index()]);
        let targets: Vec<_> = targets.collect();
        let selector = |register, ty| self.registers.read(register).reinterpret(ty).int();
        let built = match (terminator, &targets[..]) {
            (Terminator::Jump(_), &[target]) => raw.build_unconditional_branch(target)?,
            (&Terminator::Branch(predicate, _), &[then, otherwise]) => {
                raw.build_conditional_branch(selector(predicate, Type::Pred)?, then, otherwise)?
            }
            (&Terminator::Switch(index, _), [others @ .., last]) => {
                let index = selector(index, Type::U32)?;
                let numbers = (0..).map(|number| index.get_type().const_int(number, false));
                let cases: Vec<_> = numbers.zip(others.iter().copied()).collect();
                raw.build_switch(index, *last, &cases)?
            }
            (Terminator::Return, _) if self.body.returns.is_empty() => raw.build_return(None)?,
            (Terminator::Return, _) => {
                let registers = self.body.returns.iter().filter_map(Param::register);
                let values: Vec<_> = registers
                    .map(|register| self.registers.read(register).raw)
                    .collect();
                raw.build_aggregate_return(&values)?
            }
            _ => return Err(Fault::Missing("instruction for this terminator")),
        };
        let mut successors = terminator.successors().iter();
        let rolled = successors.find_map(|id| self.rolled[id.index()]);
        rolled.map_or(Ok(()), |it| loops::identify(self.builder, built, it))
    }
}
