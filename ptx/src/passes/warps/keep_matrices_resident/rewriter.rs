//! Finds or makes the resident form of each matrix that a product takes.

use std::collections::{BTreeMap, BTreeSet};

use ptx_parser::Span;
use rustc_hash::FxHashMap;

use super::{
    block::OpenBlock,
    control::{Control, Loop},
    loads, pairs, product,
};
use crate::analysis::lists::Lists;
use crate::ir::{
    Block, BlockId, Body, Fragment, Instruction, Lineup, MatrixOp, Op, Operand, Param, Register,
    Resident, ResidentOp, Results, Role, Terminator,
};

/// The registers of a fragment, or the values in them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub form: Resident,
    pub operands: Vec<Operand>,
}

impl Matrix {
    fn registers(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(Operand::register)
    }
}

pub struct Rewriter<'a> {
    body: &'a mut Body,
    control: &'a Control,
    lineup: Lineup,
    /// For each of the body's first registers, the blocks that write it and those that read it.
    writers: Lists<BlockId>,
    readers: Lists<BlockId>,
    /// And whether only whole warps write it.
    is_whole: Vec<bool>,
    open: BTreeMap<BlockId, OpenBlock>,
    /// The resident forms that each block has so far, and the first instruction that may use each.
    known: FxHashMap<(BlockId, Matrix), (usize, Vec<Operand>)>,
    /// A shadow holds the resident form of some registers at the start and the end of every block.
    shadows: FxHashMap<Matrix, Results>,
    /// The matrices with shadows, in the order of their making.
    shadowed: Vec<Matrix>,
}

impl<'a> Rewriter<'a> {
    pub fn new(body: &'a mut Body, control: &'a Control, lineup: Lineup) -> Self {
        let count = body.registers.len();
        let placed = || {
            let blocks = body.blocks.iter();
            blocks.flat_map(|(id, block)| block.instructions.iter().map(move |it| (id, it)))
        };
        let writers = Lists::new(count, || {
            placed().flat_map(|(id, it)| it.results.iter().map(move |it| (it.index(), id)))
        });
        let readers = Lists::new(count, || {
            placed().flat_map(|(id, it)| it.registers_read().map(move |it| (it.index(), id)))
        });
        let is_whole = |register| writers[register].iter().all(|&it| control.is_whole(it));
        let mut is_whole = Vec::from_iter((0..count).map(is_whole));
        for param in body.params.iter().filter_map(Param::register) {
            is_whole[param.index()] = false;
        }
        Self {
            body,
            control,
            lineup,
            writers,
            readers,
            is_whole,
            open: BTreeMap::new(),
            known: FxHashMap::default(),
            shadows: FxHashMap::default(),
            shadowed: Vec::new(),
        }
    }

    pub fn run(mut self) {
        let control = self.control;
        let loops = control.loops(self.body);
        for &block in &control.multiplying {
            self.rewrite_products(block);
        }
        for each in &loops {
            self.shadow_results(each);
        }
        // Keeping one shadow up to date may call for others.
        let mut done = 0;
        while let Some(matrix) = self.shadowed.get(done).cloned() {
            self.maintain_shadow(&matrix);
            done += 1;
        }
        self.body
            .blocks
            .ids()
            .for_each(|id| self.rewrite_stores(id));
        self.export_after(&loops);
        for (id, block) in self.open {
            block.close(self.body, id);
        }
    }

    fn block(&mut self, id: BlockId) -> &mut OpenBlock {
        (self.open.entry(id)).or_insert_with(|| OpenBlock::open(self.body, id))
    }

    fn matrix(&self, fragment: Fragment, operands: impl Into<Vec<Operand>>) -> Matrix {
        Matrix {
            form: Resident::new(fragment, self.lineup),
            operands: operands.into(),
        }
    }

    /// Puts an operation before the instruction at `index`, and gives its results.
    fn insert(
        &mut self,
        id: BlockId,
        index: usize,
        op: ResidentOp,
        operands: Vec<Operand>,
    ) -> Vec<Operand> {
        let block = (self.open.entry(id)).or_insert_with(|| OpenBlock::open(self.body, id));
        let mut builder = block.builder(index, &mut self.body.registers);
        as_operands(&builder.values(as_op(op), operands))
    }

    fn rewrite_products(&mut self, id: BlockId) {
        for index in 0..self.block(id).end() {
            let Some(product) = product(&self.block(id).instructions[index]) else {
                continue;
            };
            let instruction = self.block(id).instructions[index].clone();
            let [fragments @ .., d] = product.fragments();
            let mut operands = Vec::new();
            for (fragment, values) in fragments
                .into_iter()
                .zip(pairs::parts(product, &instruction))
            {
                operands.extend(self.resident(id, index, self.matrix(fragment, values)));
            }
            let sums = self.insert(
                id,
                index,
                ResidentOp::Multiply(product, self.lineup),
                operands,
            );
            let result = self.matrix(d, as_operands(&instruction.results));
            self.block(id).instructions[index] = Instruction {
                op: as_op(ResidentOp::Export(result.form)),
                operands: sums.as_slice().into(),
                ..instruction
            };
            self.known.insert((id, result), (index, sums));
        }
    }

    /// The resident form of some values, for use before the instruction at `index` or later.
    fn resident(&mut self, id: BlockId, index: usize, matrix: Matrix) -> Vec<Operand> {
        if let Some(found) = self.existing(id, index, &matrix) {
            return found;
        }
        let (first, found) = if let Some(constant) = uniform_constant(self.block(id), &matrix) {
            (0, vec![constant; matrix.form.registers().len()])
        } else if self.can_shadow(&matrix) {
            (0, self.add_shadow(matrix.clone()))
        } else if let Some(load) = loads::find(self.block(id), &matrix) {
            (
                load.index,
                self.insert(id, load.index, load.op, load.operands),
            )
        } else {
            let import = ResidentOp::Import(matrix.form);
            (
                index,
                self.insert(id, index, import, matrix.operands.clone()),
            )
        };
        self.known.insert((id, matrix), (first, found.clone()));
        found
    }

    /// One that costs nothing more. In an open block, old registers have their values from its start.
    fn existing(&self, id: BlockId, index: usize, matrix: &Matrix) -> Option<Vec<Operand>> {
        let known = self.known.get(&(id, matrix.clone()));
        let ready = known.filter(|(first, _)| *first <= index);
        ready
            .map(|(_, values)| values.clone())
            .or_else(|| Some(as_operands(self.shadows.get(matrix)?)))
    }

    /// Whether these are old registers, which only whole warps write.
    fn can_shadow(&self, matrix: &Matrix) -> bool {
        (matrix.registers()).all(|it| self.is_whole.get(it.index()) == Some(&true))
            && matrix.registers().count() == matrix.operands.len()
    }

    fn add_shadow(&mut self, matrix: Matrix) -> Vec<Operand> {
        let types = matrix.form.registers().into_iter();
        let shadow: Results = types.map(|ty| self.body.registers.add(ty)).collect();
        self.shadows.insert(matrix.clone(), shadow.clone());
        self.shadowed.push(matrix);
        as_operands(&shadow)
    }

    fn writers_of(&self, matrix: &Matrix) -> BTreeSet<BlockId> {
        let writers = matrix
            .registers()
            .flat_map(|it| self.control.effort.ration(&self.writers[it.index()]));
        writers.copied().collect()
    }

    fn maintain_shadow(&mut self, matrix: &Matrix) {
        for id in self.writers_of(matrix) {
            let block = self.block(id);
            let last = Matrix {
                operands: matrix
                    .operands
                    .iter()
                    .map(|&it| block.last_value(it))
                    .collect(),
                ..*matrix
            };
            let end = block.end();
            let values = self.resident(id, end, last);
            let shadow = self.shadows[matrix].clone();
            self.block(id)
                .outputs
                .extend(shadow.into_iter().zip(values));
        }
    }

    fn is_read_after(&self, each: &Loop, register: Register) -> bool {
        let readers = self.readers[register.index()].iter();
        let mut readers = readers.take_while(|_| self.control.effort.spend(1));
        readers.any(|it| !each.blocks.contains(it))
    }

    /// Shadows the registers in which products leave their results for the code after a loop.
    fn shadow_results(&mut self, each: &Loop) {
        let mut results = Vec::new();
        let blocks = BTreeSet::from_iter(&each.blocks).into_iter();
        for (&id, block) in blocks.filter_map(|id| self.open.get_key_value(id)) {
            let outputs = block.outputs.iter();
            let holders: FxHashMap<Operand, Operand> = outputs
                .filter(|&(&register, _)| self.is_read_after(each, register))
                .map(|(&register, &value)| (value, register.into()))
                .collect();
            for instruction in self.control.effort.ration(&block.instructions) {
                let holder = |&value: &Register| holders.get(&value.into()).copied();
                if let Op::Matrix(MatrixOp::Resident(ResidentOp::Export(form))) = instruction.op
                    && let Some(operands) = instruction.results.iter().map(holder).collect()
                {
                    results.push((id, Matrix { form, operands }));
                }
            }
        }
        for (id, matrix) in results {
            // Any other write in the loop would cost an import on each turn.
            let is_free = |it: &BlockId| *it == id || !each.blocks.contains(it);
            if !self.shadows.contains_key(&matrix)
                && self.can_shadow(&matrix)
                && self.writers_of(&matrix).iter().all(is_free)
            {
                self.add_shadow(matrix);
            }
        }
    }

    /// Writes sums back from their shadows where a loop is left. That changes no value, but nothing
    /// needs the exports inside the loop any more.
    fn export_after(&mut self, loops: &[Loop]) {
        let mut edges = BTreeMap::<_, BTreeSet<usize>>::new();
        let sums = self.shadowed.iter().enumerate();
        let sums = sums.filter(|(_, it)| it.form.fragment.role == Role::Accumulator);
        let writes = sums.flat_map(|(number, it)| {
            (self.writers_of(it).into_iter()).map(move |block| (block.index(), number))
        });
        let writes = Vec::from_iter(writes);
        let written = Lists::new(self.body.blocks.len(), || writes.iter().copied());
        for each in loops {
            let inside = each
                .blocks
                .iter()
                .flat_map(|it| self.control.effort.ration(&written[it.index()]));
            let mut wanted = BTreeSet::from_iter(inside.copied());
            wanted.retain(|&it| {
                (self.shadowed[it].registers()).any(|it| self.is_read_after(each, it))
            });
            for &edge in &each.exits {
                edges.entry(edge).or_default().extend(&wanted);
            }
        }
        for ((from, to), wanted) in edges {
            let export = |matrix: &Matrix| {
                let op = as_op(ResidentOp::Export(matrix.form));
                let shadow = as_operands(&self.shadows[matrix]);
                Instruction::new(Span::default(), op, matrix.registers(), shadow)
            };
            let between = Block {
                instructions: wanted
                    .iter()
                    .map(|&it| export(&self.shadowed[it]))
                    .collect(),
                terminator: Terminator::Jump(to),
            };
            let between = self.body.blocks.add(between);
            let targets = self.body.blocks[from]
                .terminator
                .successors_mut()
                .iter_mut();
            targets.filter(|it| **it == to).for_each(|it| *it = between);
        }
    }

    fn rewrite_stores(&mut self, id: BlockId) {
        let stores = |it: &Instruction| matches!(it.op, Op::Matrix(MatrixOp::Store(..)));
        if !self.open.contains_key(&id) && !self.body.blocks[id].instructions.iter().any(stores) {
            return;
        }
        for index in 0..self.block(id).end() {
            let Op::Matrix(MatrixOp::Store(fragment, space)) =
                self.block(id).instructions[index].op
            else {
                continue;
            };
            let values = self.block(id).instructions[index].operands[2..].to_vec();
            if let Some(sums) = self.existing(id, index, &self.matrix(fragment, values)) {
                let lineup = self.lineup;
                let store = &mut self.block(id).instructions[index];
                store.op = as_op(ResidentOp::Store(Resident { fragment, lineup }, space));
                store.operands.truncate(2);
                store.operands.extend(sums);
            }
        }
    }
}

/// A constant that all elements have, which makes every layout the same.
fn uniform_constant(block: &OpenBlock, matrix: &Matrix) -> Option<Operand> {
    let mut constants = matrix.operands.iter().map(|&it| block.constant(it));
    let first = constants.next()??;
    constants
        .all(|it| it == Some(first))
        .then_some(Operand::Immediate(first))
}

fn as_op(op: ResidentOp) -> Op {
    Op::Matrix(MatrixOp::Resident(op))
}

fn as_operands(registers: &[Register]) -> Vec<Operand> {
    registers.iter().copied().map(Operand::from).collect()
}
