//! Gives bodies to the functions that CUDA's driver supplies, where the program has none of its own.

use crate::{
    Result,
    ir::{
        Access, Axis, Body, Function, Module, Op, Operand, Param, Prototype, Signature, Space,
        SpecialRegister::{self, Tid},
        Symbol, Terminator,
        Type::{self, U32, U64},
    },
};

const TEXT: Type = Type::Pointer(Space::Generic);

struct SystemCall {
    name: &'static str,
    returns: &'static [Type],
    params: &'static [Type],
    /// What the implementation takes after the parameters.
    registers: &'static [SpecialRegister],
    /// The file and the function in the device library.
    implementation: (&'static str, &'static str),
    then: Terminator,
}

const SYSTEM_CALLS: &[SystemCall] = &[
    SystemCall {
        name: "vprintf",
        returns: &[U32],
        params: &[TEXT, TEXT],
        registers: &[],
        implementation: ("printf", "print"),
        then: Terminator::Return,
    },
    SystemCall {
        name: "__assertfail",
        returns: &[],
        params: &[TEXT, TEXT, U32, TEXT, U64],
        registers: &[Tid(Axis::X), Tid(Axis::Y), Tid(Axis::Z)],
        implementation: ("assert", "fail"),
        then: Terminator::Exit,
    },
    SystemCall {
        name: "malloc",
        returns: &[U64],
        params: &[U64],
        registers: &[],
        implementation: ("heap", "allocate"),
        then: Terminator::Return,
    },
    SystemCall {
        name: "__cuda_syscall_aligned_malloc",
        returns: &[U64],
        params: &[U64, U64],
        registers: &[],
        implementation: ("heap", "allocate_aligned"),
        then: Terminator::Return,
    },
    SystemCall {
        name: "free",
        returns: &[],
        params: &[U64],
        registers: &[],
        implementation: ("heap", "release"),
        then: Terminator::Return,
    },
    SystemCall {
        name: "cudaGraphSetConditional",
        returns: &[],
        params: &[U64, U32],
        registers: &[],
        implementation: ("graph", "set_conditional"),
        then: Terminator::Return,
    },
];

pub fn run(module: &mut Module) -> Result<()> {
    for (_, function) in module.functions.iter_mut() {
        if function.body.is_none() {
            let call = SYSTEM_CALLS.iter().find(|call| call.is(function));
            function.body = call.map(|call| call.body(function));
        }
    }
    Ok(())
}

impl SystemCall {
    fn is(&self, function: &Function) -> bool {
        let sizes = |types: &[Type]| types.iter().map(|ty| ty.bytes().into()).collect();
        function.name == self.name
            && function.prototype
                == Prototype {
                    returns: sizes(self.returns),
                    params: sizes(self.params),
                }
    }

    fn body(&self, function: &Function) -> Body {
        let mut body = Body::with_prototype(&function.prototype);
        let address = |param: &Param| Some(Operand::Address(Symbol::Local(param.local()?), 0));
        let params: Vec<_> = body.params.iter().filter_map(address).collect();
        let returns: Vec<_> = body.returns.iter().filter_map(address).collect();
        body.blocks[Body::ENTRY].terminator = self.then.clone();

        let mut builder = body.builder(Body::ENTRY, function.span);
        let access = |ty| Access::weak(Space::Local, if ty == TEXT { U64 } else { ty });
        let arguments = params.into_iter().zip(self.params);
        let mut arguments: Vec<_> = arguments
            .map(|(param, &ty)| builder.value(Op::Load(access(ty)), [param]))
            .collect();
        let (file, name) = self.implementation;
        let mut signature = Signature::new(self.returns, self.params);
        for &register in self.registers {
            arguments.push(builder.value(Op::Special(register), []));
            signature.operands.push(U32);
        }
        let results = builder.values(Op::library(file, name, signature), arguments);
        for ((slot, result), &ty) in returns.into_iter().zip(results).zip(self.returns) {
            builder.push(Op::Store(access(ty)), [], [slot, result.into()]);
        }
        body
    }
}
