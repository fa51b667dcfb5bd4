//! Which values are computed from which. Straight code is followed exactly. Elsewhere a read of a
//! register depends on all its writes.

use std::ops::Range;

use petgraph::{
    Direction,
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
    visit::NodeFiltered,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    analysis::{effort::Effort, flow::Flow},
    ir::{BlockId, Body, Instruction, LocalId, Op, Operand, Register, Space, Strength, Symbol},
};

pub type Value = NodeIndex;

pub enum Node<'a> {
    /// A register between blocks, or a local that is accessed by name.
    Variable,
    /// All local memory that is accessed through pointers.
    Stack,
    Instruction {
        block: BlockId,
        instruction: &'a Instruction,
        /// The value of each operand that is a register.
        operands: SmallVec<[Option<Value>; 3]>,
    },
    Branch(BlockId),
}

pub struct Dependences<'a> {
    /// Edges lead from a value to its users. The registers come first, then the locals.
    graph: DiGraph<Node<'a>, ()>,
    pub stack: Value,
    /// Each block's instructions, and then its branch.
    in_block: Vec<Range<u32>>,
    /// The number of the cycle that each value is part of, or one of its own.
    cycles: Vec<u32>,
    effort: &'a Effort,
}

impl<'a> Dependences<'a> {
    pub fn new(body: &'a Body, flow: &Flow, effort: &'a Effort) -> Self {
        let values = body.instructions().count() + body.blocks.len();
        let mut graph = DiGraph::with_capacity(body.registers.len() + values, 2 * values);
        for _ in 0..body.registers.len() + body.locals.len() {
            graph.add_node(Node::Variable);
        }
        let mut this = Self {
            stack: graph.add_node(Node::Stack),
            graph,
            in_block: vec![0..0; body.blocks.len()],
            cycles: Vec::new(),
            effort,
        };
        let has_stack = body.instructions().any(takes_local_address);
        let mut written = FxHashMap::default();
        let mut previous = Body::ENTRY;
        for &block in &flow.order {
            let straight = body.blocks[previous].terminator.successors() == [block];
            if !straight || flow.predecessors(block).len() > 1 {
                this.publish(std::mem::take(&mut written));
            }
            let first = this.len() as u32;
            this.add_block(body, block, has_stack, &mut written);
            this.in_block[block.index()] = first..this.len() as u32;
            previous = block;
        }
        this.publish(written);
        this.find_cycles();
        this
    }

    pub fn variable(register: Register) -> Value {
        Value::new(register.index())
    }

    fn publish(&mut self, written: FxHashMap<Register, Value>) {
        for (register, value) in written {
            self.graph.add_edge(value, Self::variable(register), ());
        }
    }

    fn add_block(
        &mut self,
        body: &'a Body,
        block: BlockId,
        has_stack: bool,
        written: &mut FxHashMap<Register, Value>,
    ) {
        let read = |written: &FxHashMap<_, _>, register| {
            written
                .get(&register)
                .copied()
                .unwrap_or(Self::variable(register))
        };
        let local = |local: LocalId| Value::new(body.registers.len() + local.index());
        for instruction in &body.blocks[block].instructions {
            let operands = instruction.operands.iter();
            let operands: SmallVec<_> = operands
                .map(|it| Some(read(written, it.register()?)))
                .collect();
            let sources = operands.clone().into_iter().flatten();
            let node = self.add(
                Node::Instruction {
                    block,
                    instruction,
                    operands,
                },
                sources,
            );
            written.extend(instruction.results.iter().map(|&result| (result, node)));

            if let Op::Load(access) | Op::Store(access) = instruction.op {
                let may_be_stack = matches!(access.space, Space::Local | Space::Generic);
                let memory = match instruction.operands[0] {
                    Operand::Address(Symbol::Local(id), _) => local(id),
                    _ if has_stack && may_be_stack && access.strength == Strength::Weak => {
                        self.stack
                    }
                    _ => continue,
                };
                match instruction.op {
                    Op::Load(_) => self.graph.add_edge(memory, node, ()),
                    _ => self.graph.add_edge(node, memory, ()),
                };
            }
        }
        if let Some(selector) = body.blocks[block].terminator.selector() {
            self.add(Node::Branch(block), [read(written, selector)]);
        }
    }

    fn add(&mut self, node: Node<'a>, sources: impl IntoIterator<Item = Value>) -> Value {
        let value = self.graph.add_node(node);
        for source in sources {
            self.graph.add_edge(source, value, ());
        }
        value
    }

    /// The stack is left out, as it would join all cycles into one.
    fn find_cycles(&mut self) {
        let components = kosaraju_scc(&NodeFiltered::from_fn(&self.graph, |it| it != self.stack));
        self.cycles = vec![u32::MAX; self.len()];
        for (component, number) in components.into_iter().zip(0..) {
            component
                .into_iter()
                .for_each(|it| self.cycles[it.index()] = number);
        }
    }

    pub fn len(&self) -> usize {
        self.graph.node_count()
    }

    pub fn node(&self, value: Value) -> &Node<'a> {
        &self.graph[value]
    }

    pub fn block(&self, value: Value) -> Option<BlockId> {
        match *self.node(value) {
            Node::Instruction { block, .. } | Node::Branch(block) => Some(block),
            Node::Variable | Node::Stack => None,
        }
    }

    pub fn instruction(&self, value: Value) -> Option<&'a Instruction> {
        match self.node(value) {
            Node::Instruction { instruction, .. } => Some(instruction),
            _ => None,
        }
    }

    /// The value of an operand of the one instruction in `site`, if that is a register.
    pub fn operand(&self, site: BlockId, index: usize) -> Option<Value> {
        match self.node(self.in_block(site).next()?) {
            Node::Instruction { operands, .. } => *operands.get(index)?,
            _ => None,
        }
    }

    /// The one instruction in `site`.
    pub fn site(&self, site: BlockId) -> Value {
        self.in_block[site.index()].start.into()
    }

    pub fn branch(&self, block: BlockId) -> Option<Value> {
        let last = self.in_block[block.index()].clone().next_back()?.into();
        matches!(self.node(last), Node::Branch(_)).then_some(last)
    }

    pub fn in_block(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.ration(self.in_block[block.index()].clone().map(Value::from))
    }

    pub fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        self.ration(self.graph.neighbors_directed(value, Direction::Outgoing))
    }

    pub fn sources(&self, value: Value) -> impl Iterator<Item = Value> {
        self.ration(self.graph.neighbors_directed(value, Direction::Incoming))
    }

    fn ration(&self, values: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
        values.take_while(|_| self.effort.spend(1))
    }

    /// Whether a value is computed from an earlier one of its own, as a loop's counter is.
    pub fn is_recurrent(&self, value: Value) -> bool {
        let cycle = |it: Value| self.cycles[it.index()];
        self.sources(value)
            .any(|source| cycle(source) == cycle(value))
    }
}

fn takes_local_address(instruction: &Instruction) -> bool {
    let accessed = usize::from(matches!(instruction.op, Op::Load(_) | Op::Store(_)));
    let mut others = instruction.operands.iter().skip(accessed);
    others.any(|operand| matches!(operand, Operand::Address(Symbol::Local(_), _)))
}
