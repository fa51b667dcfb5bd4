//! Device functions, and direct and indirect calls of them.

use std::mem::{self, Discriminant};

use zluda_reference::Operand::{Bits, Pred};

use super::body::{Body, Datum, values};
use super::memory::{Pointer, Space};
use super::{Company, Generator};
use crate::program::{Effect, Value};

/// Every function takes two words, the uniform number, a mask of lanes and a generic pointer.
const WIDTHS: [u32; 5] = [32, 32, 32, 32, 64];

#[derive(Clone, Copy)]
pub struct Callee {
    index: usize,
    passing: Passing,
    /// The company that it was written for.
    needs: Discriminant<Company>,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// A `.param` for each argument.
    Apart,
    /// One array of bytes for all.
    Together,
}

impl Passing {
    fn declarations(self, stem: &str) -> Vec<String> {
        match self {
            Self::Apart => {
                let declare = |(index, bits)| format!(".param .b{bits} {stem}{index}");
                WIDTHS.iter().enumerate().map(declare).collect()
            }
            Self::Together => vec![format!(".param .align 8 .b8 {stem}0[24]")],
        }
    }

    fn place(self, stem: &str, index: usize) -> String {
        match self {
            Self::Apart => format!("[{stem}{index}]"),
            Self::Together => format!("[{stem}0+{}]", 4 * index),
        }
    }
}

impl Generator<'_> {
    pub(super) fn call(&mut self, company: &Company) {
        let is_indirect = self.random.chance(20);
        let (callee, passing, prototype) = if is_indirect {
            let passing = self.random.pick(&[Passing::Apart, Passing::Together]);
            let [first, second] = [(); 2].map(|()| {
                let index = self.write_callee(&Company::Unknown, passing).index;
                self.value("mov.u64", vec![symbol(index)])
            });
            let operands = values![first, second, self.condition()];
            (
                self.value("selp.b64", operands).into(),
                passing,
                ", prototype",
            )
        } else {
            let callee = self.callee(company);
            (symbol(callee.index), callee.passing, "")
        };
        let mask = company.mask().unwrap_or(0_u64.into());
        let arguments = values![
            self.word(),
            self.word(),
            self.body.uniform,
            mask,
            self.generic_slot()
        ];
        let result = self.destination(Bits(32));

        let declarations = passing.declarations("out");
        let mut lines = vec![".param .b32 back".to_owned()];
        lines.extend(declarations.clone());
        if is_indirect {
            let parameters = passing.declarations("in").join(", ");
            lines.push(format!(
                "prototype: .callprototype (.param .b32 _) _ ({parameters})"
            ));
        }
        for (index, (argument, bits)) in arguments.iter().zip(WIDTHS).enumerate() {
            let (place, value) = (passing.place("out", index), self.spell(argument.clone()));
            lines.push(format!("st.param.b{bits} {place}, {value}"));
        }
        let names = Vec::from_iter((0..declarations.len()).map(|it| format!("out{it}")));
        let target = self.spell(Value::clone(&callee));
        lines.push(format!(
            "call (back), {target}, ({}){prototype}",
            names.join(", ")
        ));
        lines.push(format!("ld.param.b32 {}, [back]", self.spell(result)));
        let text = format!("{{ {}; }}", lines.join(";\n      "));
        self.push(text, Effect::Call(callee, arguments, result));
    }

    /// An earlier function that suits the company, or else a new one.
    fn callee(&mut self, company: &Company) -> Callee {
        let suitable = [company, &Company::Unknown].map(mem::discriminant);
        let earlier = self.callees.iter().find(|it| suitable.contains(&it.needs));
        earlier.copied().unwrap_or_else(|| {
            let passing = self.random.pick(&[Passing::Apart, Passing::Together]);
            self.write_callee(company, passing)
        })
    }

    fn write_callee(&mut self, company: &Company, passing: Passing) -> Callee {
        let caller = mem::take(&mut self.body);
        self.in_callee = true;
        let parameters = WIDTHS.map(|bits| self.register("p", bits));
        for (index, (parameter, bits)) in parameters.into_iter().zip(WIDTHS).enumerate() {
            let (register, place) = (self.spell(parameter), passing.place("in", index));
            self.push(
                format!("ld.param.b{bits} {register}, {place};"),
                Effect::Nothing,
            );
        }
        let [a, b, uniform, mask, pointer] = parameters;
        self.body.function.parameters = parameters.into();
        self.body.slots = vec![Pointer::new(Space::Generic, pointer)];
        (self.body.uniform, self.body.checksum) = (uniform, self.copy(32, a.into()));
        self.body.depth = 1;
        for (&kind, turn) in self.style.data.iter().zip(0..) {
            let word = [a, b][turn % 2];
            let register = match kind.bits() {
                _ if kind == Pred => self.value("setp.lt.s32", values![word, 0_u64]),
                16 => self.value("cvt.u16.u32", values![word]),
                32 => self.value("add.u32", values![word, turn as u64]),
                _ => self.value("mul.wide.s32", values![word, a]),
            };
            let is_unread = false;
            self.body.data.push(Datum {
                register,
                kind,
                is_unread,
            });
        }
        match company {
            Company::Lanes(_) => self.statements(4, &Company::Lanes(mask.into())),
            _ => self.statements(4, company),
        }
        let unread = self.body.data.iter().filter(|it| it.is_unread);
        for (register, kind) in Vec::from_iter(unread.map(|it| (it.register, it.kind))) {
            self.observe(register, kind);
        }
        let checksum = self.body.checksum;
        let text = format!("st.param.b32 [result], {}; ret;", self.spell(checksum));
        self.push(text, Effect::Return(checksum));

        let Body { mut function, .. } = mem::replace(&mut self.body, caller);
        let (index, parameters) = (self.functions.len(), passing.declarations("in").join(", "));
        function.heading = format!(".func (.param .b32 result) function{index}({parameters})");
        self.functions.push(function);
        self.in_callee = false;
        let needs = mem::discriminant(company);
        self.callees.push(Callee {
            index,
            passing,
            needs,
        });
        Callee {
            index,
            passing,
            needs,
        }
    }
}

fn symbol(index: usize) -> Value {
    Value::Constant(format!("function{index}"), index as u64)
}
