//! A kernel's inputs, and its start and end.

use zluda_reference::Operand::{Bits, Pred};
use zluda_reference::{Int, U32};

use super::body::{Datum, values};
use super::memory::{Pointer, SLOT, Space};
use super::{Company, Generator};
use crate::program::{Cell, Effect, Program, Scope, Special};

const CELL: u64 = 8;

impl Generator<'_> {
    pub(super) fn kernel(mut self) -> Program {
        let (style, row) = (self.style, self.row());
        let threads = style.blocks * style.block_size();
        let mut bytes: Vec<_> = (0..threads).flat_map(|_| self.fill(&row)).collect();
        let counters = bytes.len() as u64;
        bytes.extend([0; SLOT as usize]);
        let buffer = self.region("buffer", Scope::Grid, bytes);
        let bytes = self.fill(&row);
        let argument = Pointer::new(Space::Param, self.region("argument", Scope::Grid, bytes));
        self.body.function.heading = format!(
            ".visible .entry {}(.param .u64 buffer, .param .align 16 .b8 argument[{}])",
            Program::KERNEL,
            self.row_bytes(),
        );
        self.declare_tables(&argument);

        let buffer = self.value("ld.param.u64", vec![buffer]);
        self.body.buffer = self.value("cvta.to.global.u64", values![buffer]);
        let own = self.find_row(&argument);
        self.load_data(&own, &argument);
        self.start_slots(&own);
        if style.has_counters {
            self.start_counters(counters);
        }
        while self.budget > 0 {
            self.statement(&Company::Block);
        }
        self.read_counters();
        self.store_results(&own);

        self.functions.push(self.body.function);
        Program {
            blocks: style.blocks,
            block: style.block,
            variables: self.variables,
            functions: self.functions,
            regions: self.regions,
            row,
        }
    }

    /// The slot, the checksum, and the data.
    fn row(&self) -> Vec<Cell> {
        let cell = |name: String, kind| Cell { name, kind };
        let slot = (0..SLOT / CELL).map(|it| cell(format!("slot+{}", it * CELL), Bits(64)));
        let mut row: Vec<_> = slot.chain([cell("checksum".into(), Bits(32))]).collect();
        let data = self.style.data.iter().enumerate();
        row.extend(data.map(|(index, &kind)| cell(format!("%data{index}"), kind)));
        let count = (self.row_bytes() / CELL) as usize;
        row.resize(count, cell("padding".into(), Bits(64)));
        row
    }

    pub(super) fn row_bytes(&self) -> u64 {
        (offset_of_datum(self.style.data.len()) as u64).next_multiple_of(16)
    }

    fn fill(&mut self, row: &[Cell]) -> Vec<u8> {
        let number = |cell: &Cell| match cell.kind {
            Bits(bits) if self.random.chance(50) => self.random.word() >> (64 - bits),
            kind => self.number(kind),
        };
        row.iter().map(number).flat_map(u64::to_le_bytes).collect()
    }

    fn declare_tables(&mut self, argument: &Pointer) {
        self.tables.push(argument.clone());
        for (name, space) in [("constants", Space::Const), ("table", Space::Global)] {
            let bytes: Vec<_> = (0..SLOT).map(|_| self.random.word() as u8).collect();
            let list = format!("{bytes:?}").replace('[', "{").replace(']', "}");
            self.variables
                .push(format!("{space} .align 16 .b8 {name}[{SLOT}] = {list};"));
            let address = self.region(name, Scope::Grid, bytes);
            self.tables.push(Pointer::new(space, address));
        }
    }

    /// Also sets the thread's number, and the uniform one.
    fn find_row(&mut self, argument: &Pointer) -> Pointer {
        let [width, height] = self.style.block.map(u64::from);
        let mut thread = self.special(Special::Column);
        if height > 1 {
            let row = self.special(Special::Row);
            thread = self.value("mad.lo.u32", values![row, width, thread]);
        }
        let (block, number) = (self.special(Special::Block), self.register("v", 32));
        self.load(argument, 0, U32, vec![number]);
        let (uniform, index) = (
            self.value("mad.lo.u32", values![block, 0x9e37_79b1_u64, number]),
            self.value("mad.lo.u32", values![block, width * height, thread]),
        );
        (self.body.thread, self.body.uniform) = (thread, uniform);
        let operands = values![index, self.row_bytes(), self.body.buffer];
        Pointer::new(Space::Global, self.value("mad.wide.u32", operands))
    }

    fn load_data(&mut self, own: &Pointer, argument: &Pointer) {
        self.body.checksum = self.copy(32, self.body.thread.into());
        for (index, &kind) in self.style.data.iter().enumerate() {
            let register = self.register("data", kind.bits());
            self.body.function.registers[register].0 = format!("%data{index}");
            let is_uniform = self.random.chance(self.style.uniformity);
            let (from, offset) = (
                if is_uniform { argument } else { own },
                offset_of_datum(index),
            );
            if kind == Pred {
                let word = self.register("v", 32);
                self.load(from, offset, U32, vec![word]);
                self.assign(register, "setp.ne.u32", values![word, 0_u64]);
            } else {
                self.load(from, offset, Int::unsigned(kind.bits()), vec![register]);
            }
            let is_unread = false;
            self.body.data.push(Datum {
                register,
                kind,
                is_unread,
            });
        }
    }

    fn start_slots(&mut self, own: &Pointer) {
        self.body.slots.push(own.clone());
        for &space in &self.style.spaces {
            let address = if space == Space::Shared {
                let size = u64::from(self.style.block_size()) * SLOT;
                self.variables
                    .push(format!(".shared .align 16 .b8 slots[{size}];"));
                let slots = self.region("slots", Scope::Block, vec![0; size as usize]);
                let slots = self.value("mov.u64", vec![slots]);
                self.value("mad.wide.u32", values![self.body.thread, SLOT, slots])
            } else {
                self.push(
                    format!(".local .align 16 .b8 frame[{SLOT}];"),
                    Effect::Nothing,
                );
                let frame = self.region("frame", Scope::Thread, vec![0; SLOT as usize]);
                self.value("mov.u64", vec![frame])
            };
            let slot = Pointer::new(space, address);
            let (thread, uniform) = (self.body.thread, self.body.uniform);
            for offset in [0, 16] {
                let words = values![self.word(), thread, self.word(), uniform];
                self.store(&slot, offset, U32, words);
            }
            self.body.slots.push(slot);
        }
        if self.style.has_generic_addresses {
            let address = self.generic_slot();
            self.body.slots.push(Pointer::new(Space::Generic, address));
        }
    }

    pub(super) fn observe_slot(&mut self, slot: &Pointer) {
        for offset in [0, 16] {
            let words: Vec<_> = (0..4).map(|_| self.register("v", 32)).collect();
            self.load(slot, offset, U32, words.clone());
            words.into_iter().for_each(|it| self.observe(it, Bits(32)));
        }
    }

    fn store_results(&mut self, own: &Pointer) {
        for slot in self.body.slots.clone() {
            if self.style.spaces.contains(&slot.space) {
                self.observe_slot(&slot);
            }
        }
        self.store(own, SLOT as i64, U32, values![self.body.checksum]);
        for index in 0..self.body.data.len() {
            let Datum { register, kind, .. } = self.body.data[index];
            let (value, bits) = match kind {
                Pred => (self.settled(register, kind), 32),
                _ => (register, kind.bits()),
            };
            self.store(
                own,
                offset_of_datum(index),
                Int::unsigned(bits),
                values![value],
            );
        }
        self.push("ret;".into(), Effect::Exit);
    }
}

fn offset_of_datum(index: usize) -> i64 {
    (SLOT + CELL + CELL * index as u64) as i64
}
