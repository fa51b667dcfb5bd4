//! Runs a program as the PTX manual describes it: each thread by itself, until it must meet others.

mod meeting;
mod memory;

use zluda_reference::{Expected, mask};

use crate::program::{Effect, Function, Meeting, Program, Register, Special, Value};
use memory::Memory;

/// The buffer's contents after the launch.
pub fn evaluate(program: &Program) -> Vec<u8> {
    let mut memory = Memory::new(program);
    for block in 0..program.blocks {
        let start = |index| Thread::new(program, block, index);
        let mut threads: Vec<_> = (0..program.block_size()).map(start).collect();
        while threads.iter().any(|thread| !thread.has_exited()) {
            for thread in &mut threads {
                while thread.waiting.is_none() && !thread.has_exited() {
                    thread.step(&mut memory);
                }
            }
            meeting::release(&mut threads);
        }
    }
    memory.into_buffer()
}

struct Thread<'p> {
    program: &'p Program,
    block: u32,
    /// Its number in the block.
    index: u32,
    stack: Vec<Frame<'p>>,
    waiting: Option<&'p Meeting>,
}

struct Frame<'p> {
    function: &'p Function,
    registers: Vec<u64>,
    next: usize,
    /// The caller's register for the result.
    result: Register,
}

impl<'p> Frame<'p> {
    fn new(function: &'p Function, result: Register) -> Self {
        Self {
            function,
            registers: vec![0; function.registers.len()],
            next: 0,
            result,
        }
    }
}

impl<'p> Thread<'p> {
    fn new(program: &'p Program, block: u32, index: u32) -> Self {
        let kernel = program.functions.last().expect("a program has a kernel");
        Self {
            program,
            block,
            index,
            stack: vec![Frame::new(kernel, 0)],
            waiting: None,
        }
    }

    fn has_exited(&self) -> bool {
        self.stack.is_empty()
    }

    fn frame(&mut self) -> &mut Frame<'p> {
        self.stack.last_mut().expect("the thread has not exited")
    }

    fn read(&self, value: &Value) -> u64 {
        match *value {
            Value::Register(register) => self.stack[self.stack.len() - 1].registers[register],
            Value::Constant(_, number) => number,
            Value::Special(Special::Column) => (self.index % self.program.block[0]).into(),
            Value::Special(Special::Row) => (self.index / self.program.block[0]).into(),
            Value::Special(Special::Lane) => (self.index % 32).into(),
            Value::Special(Special::Block) => self.block.into(),
        }
    }

    fn read_all(&self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|value| self.read(value)).collect()
    }

    fn write(&mut self, register: Register, bits: u64) {
        let frame = self.frame();
        frame.registers[register] = bits & mask(frame.function.registers[register].1);
    }

    fn jump(&mut self, label: usize) {
        let frame = self.frame();
        let mut statements = frame.function.statements.iter();
        let found = statements.position(|it| matches!(it.effect, Effect::Label(l) if l == label));
        frame.next = found.expect("the label is defined");
    }

    fn step(&mut self, memory: &mut Memory) {
        let frame = self.frame();
        let statement = &frame.function.statements[frame.next];
        frame.next += 1;
        if let Some((predicate, truth)) = statement.guard
            && frame.registers[predicate] != u64::from(truth)
        {
            return;
        }
        match &statement.effect {
            Effect::Nothing | Effect::Label(_) => {}
            Effect::Compute(form, results, operands) => {
                let values = (form.reference)(&self.read_all(operands));
                for (&result, value) in results.iter().zip(&values) {
                    self.write(result, representative(value));
                }
            }
            Effect::Load(place, results) => {
                for (index, &result) in results.iter().enumerate() {
                    let bits = memory.element(self, place, index).get();
                    self.write(result, place.element.value(bits) as u64);
                }
            }
            Effect::Store(place, values) => {
                for (index, value) in values.iter().enumerate() {
                    memory.element(self, place, index).set(self.read(value));
                }
            }
            Effect::Atomic(place, update, result, [b, c]) => {
                let mut element = memory.element(self, place, 0);
                let old = element.get();
                element.set(update(place.element, old, [self.read(b), self.read(c)]));
                if let Some(result) = *result {
                    self.write(result, old);
                }
            }
            Effect::Jump(label) => self.jump(*label),
            Effect::Switch(index, labels) => {
                let index = frame.registers[*index] as usize;
                self.jump(labels[index]);
            }
            Effect::Call(callee, arguments, result) => {
                let function = &self.program.functions[self.read(callee) as usize];
                let arguments = self.read_all(arguments);
                self.stack.push(Frame::new(function, *result));
                for (&parameter, argument) in function.parameters.iter().zip(arguments) {
                    self.write(parameter, argument);
                }
            }
            Effect::Return(value) => {
                let (value, result) = (frame.registers[*value], frame.result);
                self.stack.pop();
                self.write(result, value);
            }
            Effect::Exit => self.stack.clear(),
            Effect::Meet(meeting) => self.waiting = Some(meeting),
        }
    }
}

/// Any NaN will do, as a kernel lets no NaN's bits show.
fn representative(expected: &Expected) -> u64 {
    match expected {
        Expected::Bits(bits) => *bits,
        Expected::AnyNan(format) => format.canonical_nan(),
        Expected::Halves(bits, halves) => {
            representative(&halves[1]) << bits | representative(&halves[0])
        }
        open => panic!("the generator has asked for a result that is {open}"),
    }
}
