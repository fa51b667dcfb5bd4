//! A generated kernel: for each statement its PTX, and its meaning to the evaluator.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use zluda_reference::{Form, Format, Int, Operand, Target};

/// An index into [`Function::registers`].
pub type Register = usize;
pub type Label = usize;

#[derive(Clone)]
pub enum Value {
    Register(Register),
    /// A literal or a symbol: how it is spelt, and what the evaluator takes it for.
    Constant(String, u64),
    Special(Special),
}

impl From<Register> for Value {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Constant(format!("{number:#x}"), number)
    }
}

#[derive(Clone, Copy)]
pub enum Special {
    Column,
    Row,
    Lane,
    Block,
}

/// A predicate, and the truth for which a statement runs.
pub type Guard = (Register, bool);

#[derive(Clone)]
pub struct Statement {
    pub text: String,
    pub guard: Option<Guard>,
    pub effect: Effect,
}

#[derive(Clone)]
pub enum Effect {
    Nothing,
    Compute(Rc<Form>, Vec<Register>, Vec<Value>),
    Load(Place, Vec<Register>),
    Store(Place, Vec<Value>),
    /// The function makes the new contents from the old ones and the operands.
    Atomic(Place, Update, Option<Register>, [Value; 2]),
    Label(Label),
    Jump(Label),
    Switch(Register, Vec<Label>),
    /// The value is an index into [`Program::functions`].
    Call(Value, Vec<Value>, Register),
    Return(Register),
    Exit,
    Meet(Meeting),
}

pub type Update = fn(Int, u64, [u64; 2]) -> u64;

/// Where an access starts, and the type of its elements.
#[derive(Clone)]
pub struct Place {
    pub base: Value,
    pub offset: i64,
    pub element: Int,
}

/// An instruction that waits for other threads.
#[derive(Clone)]
pub struct Meeting {
    /// The opcode with its modifiers.
    pub name: String,
    /// The mask of lanes, or None for the whole block.
    pub members: Option<Value>,
    pub operands: Vec<Value>,
    pub result: Option<Register>,
    pub predicate: Option<Register>,
}

#[derive(Clone, Default)]
pub struct Function {
    /// The text up to the body's brace.
    pub heading: String,
    /// Each one's name and width.
    pub registers: Vec<(String, u32)>,
    pub parameters: Vec<Register>,
    pub statements: Vec<Statement>,
    /// Statements without which the program is still defined.
    pub optional: Vec<Range<usize>>,
}

/// Who shares a region.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Grid,
    Block,
    Thread,
}

/// A buffer or a variable. A kernel never shows an address, so the evaluator can make up its own.
#[derive(Clone)]
pub struct Region {
    pub scope: Scope,
    pub bytes: Vec<u8>,
}

impl Region {
    pub const ADDRESS_SHIFT: u32 = 20;
    /// The kernel's first argument points to this one. It holds the results.
    pub const BUFFER: usize = 0;
    /// The kernel's second argument.
    pub const ARGUMENT: usize = 1;

    pub fn address(index: usize) -> u64 {
        (index as u64 + 1) << Self::ADDRESS_SHIFT
    }
}

/// Eight bytes of the buffer.
#[derive(Clone)]
pub struct Cell {
    pub name: String,
    pub kind: Operand,
}

impl Cell {
    /// The manual leaves a NaN's sign and payload open.
    pub fn canonical(&self, bits: u64) -> u64 {
        let number = |format: Format, bits| match format.is_nan(bits) {
            true => bits | format.sign() | format.canonical_nan(),
            false => bits,
        };
        match self.kind {
            Operand::Float(format) => number(format, bits),
            Operand::Pair(format) => number(format, bits >> 16) << 16 | number(format, bits),
            _ => bits,
        }
    }
}

#[derive(Clone)]
pub struct Program {
    pub blocks: u32,
    pub block: [u32; 2],
    pub variables: Vec<String>,
    /// Callees come before their callers, and the kernel is the last.
    pub functions: Vec<Function>,
    pub regions: Vec<Region>,
    /// The buffer has such a row for each thread of the grid, and then counters for all.
    pub row: Vec<Cell>,
}

impl Program {
    pub const KERNEL: &str = "random";

    pub fn block_size(&self) -> u32 {
        self.block[0] * self.block[1]
    }
}

impl Function {
    pub fn spell(&self, value: &Value) -> String {
        match value {
            Value::Register(register) => self.registers[*register].0.clone(),
            Value::Constant(text, _) => text.clone(),
            Value::Special(Special::Column) => "%tid.x".into(),
            Value::Special(Special::Row) => "%tid.y".into(),
            Value::Special(Special::Lane) => "%laneid".into(),
            Value::Special(Special::Block) => "%ctaid.x".into(),
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {{", self.heading)?;
        for (name, bits) in &self.registers {
            match bits {
                1 => writeln!(f, "    .reg .pred {name};")?,
                _ => writeln!(f, "    .reg .b{bits} {name};")?,
            }
        }
        for Statement { text, guard, .. } in &self.statements {
            let name = |predicate: Register| &self.registers[predicate].0;
            match *guard {
                _ if text.is_empty() => {}
                Some((predicate, true)) => writeln!(f, "    @{} {text}", name(predicate))?,
                Some((predicate, false)) => writeln!(f, "    @!{} {text}", name(predicate))?,
                None => writeln!(f, "    {text}")?,
            }
        }
        writeln!(f, "}}")
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "// {} blocks of {:?} threads", self.blocks, self.block)?;
        writeln!(f, "{}{}", Target::Sm90.header(), self.variables.join("\n"))?;
        self.functions.iter().try_for_each(|it| write!(f, "\n{it}"))
    }
}
