//! Writes a random kernel whose results the PTX manual defines.
//!
//! A kernel loads its registers from a thread's row of the buffer, runs random statements, and stores
//! them again. What it overwrites unread goes into a checksum first, so that little of it is dead.

mod arithmetic;
mod atomics;
mod body;
mod calls;
mod catalogue;
mod control;
mod dispatch;
mod kernel;
mod meetings;
mod memory;
mod style;

pub use catalogue::Catalogue;

use zluda_reference::Random;

use crate::program::{Function, Program, Region, Scope, Value};
use body::Body;
use style::Style;

pub fn generate(catalogue: &Catalogue, seed: u64) -> Program {
    let mut random = Random::named(&seed.to_string());
    let style = Style::new(catalogue, seed, &mut random);
    let generator = Generator {
        catalogue,
        style: &style,
        budget: 12 + random.below(12) as u32,
        random,
        body: Body::default(),
        variables: Vec::new(),
        regions: Vec::new(),
        functions: Vec::new(),
        callees: Vec::new(),
        counters: Vec::new(),
        tables: Vec::new(),
        in_callee: false,
    };
    generator.kernel()
}

struct Generator<'a> {
    catalogue: &'a Catalogue,
    style: &'a Style,
    random: Random,
    /// How many statements are still to be written, each of a few instructions.
    budget: u32,
    /// The function that is being written.
    body: Body,
    in_callee: bool,
    variables: Vec<String>,
    regions: Vec<Region>,
    functions: Vec<Function>,
    callees: Vec<calls::Callee>,
    counters: Vec<atomics::Counter>,
    /// The read-only regions.
    tables: Vec<memory::Pointer>,
}

/// Which threads are sure to come to a place in the code.
#[derive(Clone)]
enum Company {
    Block,
    /// The lanes in this mask, unless they have exited.
    Lanes(Value),
    Unknown,
}

impl Generator<'_> {
    /// Up to `most` statements.
    fn statements(&mut self, most: u64, company: &Company) {
        for _ in 0..=self.random.below(most) {
            self.statement(company);
        }
    }

    fn statement(&mut self, company: &Company) {
        self.budget = self.budget.saturating_sub(1);
        let weights = &self.style.weights;
        let nests = self.budget > 1 && self.body.depth < 3;
        type Writer<'a> = fn(&mut Generator<'a>, &Company);
        let choices: [(u64, bool, Writer); 10] = [
            (weights.arithmetic, true, |it, _| it.arithmetic()),
            (weights.memory, true, |it, _| it.memory()),
            (weights.branch, nests, Self::branch),
            (weights.repetition, nests, Self::repetition),
            (weights.tangle, nests, |it, _| it.tangle()),
            (weights.dispatch, true, |it, _| it.dispatch()),
            (weights.call, nests && !self.in_callee, Self::call),
            (weights.exchange, company.mask().is_some(), Self::exchange),
            (
                weights.barrier,
                matches!(company, Company::Block),
                |it, _| it.barrier(),
            ),
            (2, self.style.has_exits, |it, _| it.early_exit()),
        ];
        let allowed = choices.into_iter().filter(|(_, allowed, _)| *allowed);
        let lots = allowed.flat_map(|(weight, _, write)| vec![write; weight as usize]);
        let write = self.random.pick(&Vec::from_iter(lots));

        let start = self.body.function.statements.len();
        self.body.depth += 1;
        write(self, company);
        self.body.depth -= 1;
        let function = &mut self.body.function;
        function.optional.push(start..function.statements.len());
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u64) as usize].clone()
    }

    /// Gives the new region's address under its name.
    fn region(&mut self, name: &str, scope: Scope, bytes: Vec<u8>) -> Value {
        self.regions.push(Region { scope, bytes });
        Value::Constant(name.into(), Region::address(self.regions.len() - 1))
    }
}

impl Company {
    fn mask(&self) -> Option<Value> {
        match self {
            Self::Block => Some(0xffff_ffff_u64.into()),
            Self::Lanes(mask) => Some(mask.clone()),
            Self::Unknown => None,
        }
    }
}
