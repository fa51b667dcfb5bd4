//! Module variables as LLVM globals.

use inkwell::{
    GlobalVisibility,
    types::{BasicType, BasicTypeEnum},
    values::{BasicValueEnum, GlobalValue},
};
use ptx_parser::limits;
use rustc_hash::FxHashMap;

use super::{
    builder::{Builder, Fault, address_space},
    value::Value,
};
use crate::{
    Error, Result,
    error::require_sum_within,
    ir::{Definition, Initializer, Module, Space, SpecialRegister, Type, Variable, VariableId},
};

/// Who holds the variables in global and constant memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The driver, so that separately compiled kernels share them. Each is an undefined symbol
    /// that [`variable_index`] understands.
    Driver,
    /// The code object, under their own names.
    CodeObject,
}

/// The [`VariableId::index`] of the variable that an undefined symbol stands for.
pub fn variable_index(symbol: &str) -> Option<usize> {
    symbol.rsplit_once('.')?.1.parse().ok()
}

/// What a 16-byte vector needs. Programs cast shared arrays to those without saying so, and on
/// NVIDIA's GPUs that works.
const VECTOR_ALIGN: u32 = 16;
/// A 16-bit atomic works on the whole word around it.
const ATOMIC_WORD: u32 = 4;

pub(super) fn declare<'b>(
    builder: &'b Builder<'b>,
    module: &Module,
    storage: Storage,
) -> Result<FxHashMap<VariableId, Value<'b>>> {
    if storage == Storage::CodeObject {
        let variables = module.variables.iter().map(|(_, it)| it);
        require_sum_within(
            limits::EMBEDDED,
            variables.map(|it| (it.span, room_in_file(it))),
        )?;
    }
    let mut globals = FxHashMap::default();
    let mut embedded = Vec::new();
    for (id, variable) in module.variables.iter() {
        let global = match (&variable.definition, variable.space, storage) {
            (Definition::DynamicShared, ..) => dynamic_shared(builder, variable.layout.align),
            (_, Space::Shared, _) => static_shared(builder, variable)?,
            (Definition::Defined(initializer), _, Storage::CodeObject) => {
                let pieces = pieces(variable, initializer)?;
                let types: Vec<_> = pieces.iter().map(|piece| piece.ty(builder)).collect();
                let ty = builder.context.struct_type(&types, true);
                let global = add(builder, variable, &variable.name, ty);
                global.set_visibility(GlobalVisibility::Protected);
                global.set_externally_initialized(true);
                embedded.push((global, pieces));
                global
            }
            // With default visibility, code finds the address in the GOT, where the link puts it.
            _ => add(
                builder,
                variable,
                &format!("{}.{}", variable.name, id.index()),
                bytes(builder, 0),
            ),
        };
        globals.insert(id, builder.wrap(global.as_pointer_value()));
    }
    for (global, pieces) in embedded {
        let fields = pieces.iter().map(|piece| piece.value(builder, &globals));
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        global.set_initializer(&builder.context.const_struct(&fields, true));
    }
    Ok(globals)
}

/// A variable without an initializer takes none.
fn room_in_file(variable: &Variable) -> u64 {
    match &variable.definition {
        Definition::Defined(it) if !it.bytes.runs().is_empty() => {
            (variable.layout.size).next_multiple_of(variable.layout.align.into())
        }
        _ => 0,
    }
}

/// The start of the shared memory that is sized at launch. All its names are one global, or LLVM
/// would take them for different objects.
pub(super) fn dynamic_shared<'b>(builder: &'b Builder<'b>, align: u32) -> GlobalValue<'b> {
    const NAME: &str = "dynamic.shared";
    let global = builder.module.get_global(NAME).unwrap_or_else(|| {
        builder
            .module
            .add_global(bytes(builder, 0), Some(address_space(Space::Shared)), NAME)
    });
    global.set_alignment(global.get_alignment().max(align).max(VECTOR_ALIGN));
    global
}

/// Only the kernels that ask for its address have it.
pub(super) fn reserved_shared<'b>(builder: &'b Builder<'b>) -> GlobalValue<'b> {
    const NAME: &str = "reserved.shared";
    builder.module.get_global(NAME).unwrap_or_else(|| {
        let ty = bytes(builder, SpecialRegister::RESERVED_SMEM_BYTES);
        let space = Some(address_space(Space::Shared));
        let global = builder.module.add_global(ty, space, NAME);
        global.set_initializer(&ty.get_poison());
        global.set_externally_initialized(true);
        global.set_alignment(VECTOR_ALIGN);
        global
    })
}

fn static_shared<'b>(builder: &'b Builder<'b>, variable: &Variable) -> Result<GlobalValue<'b>> {
    let size = size(variable)?;
    // LLVM would take a size of zero for dynamic shared memory.
    let room = size.max(1).checked_next_multiple_of(ATOMIC_WORD);
    let ty = bytes(builder, room.unwrap_or(size));
    let global = add(builder, variable, &variable.name, ty);
    global.set_initializer(&ty.get_poison());
    // Or a read of a variable that is never written would yield that poison.
    global.set_externally_initialized(true);
    let least_align = match size.is_multiple_of(VECTOR_ALIGN) {
        true => VECTOR_ALIGN,
        false => ATOMIC_WORD,
    };
    global.set_alignment(variable.layout.align.max(least_align));
    Ok(global)
}

fn add<'b>(
    builder: &Builder<'b>,
    variable: &Variable,
    name: &str,
    ty: impl BasicType<'b>,
) -> GlobalValue<'b> {
    let global = builder
        .module
        .add_global(ty, Some(address_space(variable.space)), name);
    global.set_alignment(variable.layout.align);
    global
}

pub(super) fn bytes<'b>(builder: &Builder<'b>, count: u32) -> inkwell::types::ArrayType<'b> {
    builder.context.i8_type().array_type(count)
}

fn size(variable: &Variable) -> Result<u32> {
    let too_large = |_| {
        Error::unsupported(
            variable.span,
            "a variable in a code object must be under 4 GiB",
        )
    };
    variable.layout.size.try_into().map_err(too_large)
}

/// A run of a variable's first contents.
enum Piece<'m> {
    Bytes(&'m [u8]),
    Address(VariableId, i64),
    Zeros(u32),
}

fn pieces<'m>(variable: &Variable, initializer: &'m Initializer) -> Result<Vec<Piece<'m>>> {
    let (size, mut addresses) = (size(variable)?, initializer.addresses.iter().peekable());
    let (mut pieces, mut end) = (Vec::new(), 0);
    for run in initializer.bytes.runs() {
        if run.offset > end {
            pieces.push(Piece::Zeros((run.offset - end) as u32));
        }
        end = run.end();
        let mut done = 0;
        while let Some(address) = addresses.next_if(|it| it.offset < end) {
            let offset = (address.offset - run.offset) as usize;
            if !address.is_whole() {
                let message = "a code object cannot hold part of an address";
                return Err(Error::unsupported(variable.span, message));
            }
            pieces.push(Piece::Bytes(&run.bytes[done..offset]));
            pieces.push(Piece::Address(address.target, address.addend));
            done = offset + 8;
        }
        pieces.push(Piece::Bytes(&run.bytes[done..]));
    }
    pieces.push(Piece::Zeros(size - end as u32));
    Ok(pieces)
}

impl Piece<'_> {
    fn ty<'b>(&self, builder: &Builder<'b>) -> BasicTypeEnum<'b> {
        match *self {
            Self::Bytes(contents) => bytes(builder, contents.len() as u32).into(),
            Self::Address(..) => builder.ty(Type::U64),
            Self::Zeros(count) => bytes(builder, count).into(),
        }
    }

    fn value<'b>(
        &self,
        builder: &Builder<'b>,
        globals: &FxHashMap<VariableId, Value<'b>>,
    ) -> Result<BasicValueEnum<'b>, Fault> {
        Ok(match *self {
            Self::Bytes(contents) => builder.context.const_string(contents, false).into(),
            Self::Address(target, addend) => {
                let word = builder.integer(Type::U64);
                let target = globals
                    .get(&target)
                    .ok_or(Fault::Missing("such variable"))?;
                let addend = word.const_int(addend.cast_unsigned(), true);
                target
                    .pointer()?
                    .const_to_int(word)
                    .const_add(addend)
                    .into()
            }
            Self::Zeros(count) => bytes(builder, count).const_zero().into(),
        })
    }
}
