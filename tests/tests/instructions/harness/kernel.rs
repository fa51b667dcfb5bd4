//! Builds one kernel from many statements, runs it with a thread for each row of inputs, and
//! compares what it stores.

use zluda_tests::{Context, Result, Shape};

use super::{Form, Operand, Random, rows};

const BLOCK: usize = 64;

/// A use of a form, in which some inputs may be constants.
pub struct Statement<'a> {
    pub form: &'a Form,
    constants: Vec<Option<u64>>,
}

#[derive(Clone, Copy)]
pub enum Inputs {
    /// So many rows of edge values and random ones.
    Sample(usize),
    All16Bit,
}

impl Inputs {
    fn count(self) -> usize {
        match self {
            Self::Sample(count) => count,
            Self::All16Bit => 1 << 16,
        }
    }

    fn rows(self, form: &Form) -> Vec<Vec<u64>> {
        match self {
            Self::Sample(n) => rows(&form.inputs, n, &mut Random::named(&form.text)),
            Self::All16Bit => (0..1 << 16).map(|value| vec![value]).collect(),
        }
    }
}

impl<'a> Statement<'a> {
    pub fn new(form: &'a Form) -> Self {
        let constants = vec![None; form.inputs.len()];
        Self { form, constants }
    }

    /// For each of `samples`, a statement with only constants, and one with a single constant.
    pub fn with_constants(form: &'a Form, samples: usize) -> Vec<Self> {
        let count = form.inputs.len();
        let mut random = Random::named(&form.text);
        let mut choices: Vec<Vec<Option<u64>>> = Vec::new();
        let only = |position, value| (0..count).map(move |i| (i == position).then_some(value));
        for sample in 0..samples {
            let mut value = |input: &Operand| match random.below(2) {
                0 => random.pick(&input.edges()),
                _ => input.random(&mut random),
            };
            let values: Vec<_> = form.inputs.iter().map(&mut value).collect();
            choices.push(values.iter().copied().map(Some).collect());
            if count > 1 && sample % 2 == 0 {
                let position = random.below(count as u64) as usize;
                choices.push(only(position, values[position]).collect());
            }
        }
        if form.has_identities {
            let identities = |position: usize| form.inputs[position].identities().into_iter();
            choices.extend(identities(0).map(|a| only(0, a).collect()));
            match count {
                2 => choices.extend(identities(1).map(|b| only(1, b).collect())),
                _ => choices.extend(
                    (identities(1).zip(identities(2).skip(1)))
                        .map(|(b, c)| vec![None, Some(b), Some(c)]),
                ),
            }
        }
        let statement = |constants| Self { form, constants };
        choices.into_iter().map(statement).collect()
    }

    /// Describes the first row whose results are wrong. `found` has the outputs' columns.
    fn mismatch(&self, rows: &[Vec<u64>], found: &[&[u64]]) -> Option<String> {
        let all_constant = self.constants.iter().all(Option::is_some);
        let rows = if all_constant { &rows[..1] } else { rows };
        let mut values = Vec::new();
        rows.iter().enumerate().find_map(|(index, row)| {
            values.clear();
            values.extend((self.constants.iter().zip(row)).map(|(c, value)| c.unwrap_or(*value)));
            let expected = (self.form.reference)(&values);
            let output = (0..found.len()).find(|&i| !expected[i].allows(found[i][index]))?;
            let shown = |(value, constant): (&u64, &Option<u64>)| match constant {
                Some(_) => format!("constant {value:#x}"),
                None => format!("{value:#x}"),
            };
            let inputs: Vec<_> = values.iter().zip(&self.constants).map(shown).collect();
            Some(format!(
                "{:.100} of {}: ${output} is {:#x}, not {}",
                self.form.text,
                inputs.join(", "),
                found[output][index],
                expected[output],
            ))
        })
    }
}

/// The inputs of all the statements that have the same kinds of operand.
struct Table<'a> {
    operands: &'a [Operand],
    registers: Vec<String>,
    rows: Vec<Vec<u64>>,
}

/// A kernel in the making. Both its buffers are columns of 64-bit cells, a cell for each thread.
struct Kernel<'a> {
    inputs: Inputs,
    body: String,
    registers: usize,
    tables: Vec<Table<'a>>,
    cells: Vec<u64>,
    output_columns: usize,
}

/// Runs `statements` in one kernel, and describes those that are wrong.
pub fn run(statements: &[&Statement], inputs: Inputs) -> Vec<String> {
    let mut kernel = Kernel {
        inputs,
        body: String::new(),
        registers: 0,
        tables: Vec::new(),
        cells: Vec::new(),
        output_columns: 0,
    };
    let tables: Vec<_> = statements.iter().map(|s| kernel.add(s)).collect();
    let target = statements.iter().map(|s| s.form.target).max();
    let header = target.expect("there is a statement").header();
    let results = match kernel.launch(&header) {
        Ok(results) => results,
        Err(error) => {
            return vec![format!(
                "the kernel of {}: {error}",
                statements[0].form.text
            )];
        }
    };
    let mut columns = results.chunks(inputs.count());
    let mismatch = |(statement, table): (&&Statement, usize)| {
        let found: Vec<_> = (&mut columns).take(statement.form.outputs.len()).collect();
        statement.mismatch(&kernel.tables[table].rows, &found)
    };
    statements.iter().zip(tables).filter_map(mismatch).collect()
}

impl<'a> Kernel<'a> {
    /// Appends a statement and the stores of its results, and returns the index of its table.
    fn add(&mut self, statement: &Statement<'a>) -> usize {
        let form = statement.form;
        let table = self.table(form);
        let mut operands: Vec<_> = form.outputs.iter().map(|o| self.register(*o)).collect();
        for (position, (input, constant)) in
            form.inputs.iter().zip(&statement.constants).enumerate()
        {
            operands.push(match *constant {
                None => self.tables[table].registers[position].clone(),
                Some(value) => match input.literal(value) {
                    Some(literal) if form.takes_literals => literal,
                    _ => self.constant(*input, value),
                },
            });
        }
        let fill = |text: String, (index, operand): (_, &String)| {
            text.replace(&format!("${index}"), operand)
        };
        let text = operands.iter().enumerate().fold(form.text.clone(), fill);
        self.line(format!("{{ {text} }}"));
        for (output, register) in form.outputs.iter().zip(&operands) {
            self.store(*output, register);
        }
        table
    }

    fn table(&mut self, form: &'a Form) -> usize {
        if let Some(index) = self.tables.iter().position(|t| t.operands == form.inputs) {
            return index;
        }
        let rows = self.inputs.rows(form);
        let load = |(position, input): (usize, &Operand)| {
            let offset = size_of_val(&self.cells[..]);
            self.cells.extend(rows.iter().map(|row| row[position]));
            self.load(*input, offset)
        };
        let registers = form.inputs.iter().enumerate().map(load).collect();
        self.tables.push(Table {
            operands: &form.inputs,
            registers,
            rows,
        });
        self.tables.len() - 1
    }

    fn line(&mut self, text: String) {
        self.body.extend(["    ", &text, "\n"]);
    }

    fn register(&mut self, operand: Operand) -> String {
        let name = format!("%v{}", self.registers);
        self.registers += 1;
        self.line(match operand {
            Operand::Pred => format!(".reg .pred {name};"),
            _ => format!(".reg .b{} {name};", operand.bits()),
        });
        name
    }

    fn constant(&mut self, operand: Operand, value: u64) -> String {
        let register = self.register(operand);
        self.line(match operand.bits() {
            1 => format!("mov.pred {register}, {value};"),
            8 => format!("cvt.u8.u32 {register}, {value};"),
            bits => format!("mov.b{bits} {register}, {value:#x};"),
        });
        register
    }

    fn load(&mut self, operand: Operand, offset: usize) -> String {
        let (register, cell) = (self.register(operand), format!("[%in + {offset}]"));
        self.line(match operand.bits() {
            1 => format!("ld.global.b32 %word, {cell}; setp.ne.b32 {register}, %word, 0;"),
            bits => format!("ld.global.b{bits} {register}, {cell};"),
        });
        register
    }

    fn store(&mut self, operand: Operand, register: &str) {
        let offset = self.output_columns * self.inputs.count() * size_of::<u64>();
        let cell = format!("[%out + {offset}]");
        self.output_columns += 1;
        self.line(match operand.bits() {
            1 => format!("selp.b32 %word, 1, 0, {register}; st.global.b32 {cell}, %word;"),
            bits => format!("st.global.b{bits} {cell}, {register};"),
        });
    }

    fn launch(&self, header: &str) -> Result<Vec<u64>> {
        let (body, rows) = (&self.body, self.inputs.count());
        let ptx = format!(
            "{header}
.visible .entry forms(.param .u64 inputs, .param .u64 outputs) {{
    .reg .b32 %word, %block, %thread;
    .reg .b64 %in, %out;
    ld.param.u64 %in, [inputs];
    ld.param.u64 %out, [outputs];
    mov.u32 %block, %ctaid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %thread, %block, {BLOCK}, %thread;
    mad.wide.u32 %in, %thread, 8, %in;
    mad.wide.u32 %out, %thread, 8, %out;
{body}    ret;
}}
"
        );
        let context = Context::new()?;
        let function = context.load(ptx)?.function("forms")?;
        let inputs = context.upload(&self.cells)?;
        let outputs = context.upload(&vec![0_u64; self.output_columns * rows])?;
        let shape = Shape::linear((rows / BLOCK) as u32, BLOCK as u32);
        function.launch(shape, &[&inputs, &outputs])?;
        outputs.download()
    }
}
