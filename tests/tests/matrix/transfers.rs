//! Runs the instructions that move matrices: `wmma.load`, `wmma.store`, `ldmatrix`, `stmatrix` and
//! `movmatrix`.

use std::collections::HashSet;

use fastrand::Rng;
use zluda_tests::{Context, Result, Shape};

use crate::{
    element::{
        Element::{self, F16},
        Inputs,
    },
    form::{self, Form, Matrix},
    kernel::{self, Registers},
    layout, reference,
};

/// The size of the memory that matrices lie in.
const BYTES: usize = 4096;

/// How an instruction reaches that memory.
#[derive(Clone, Copy, Debug)]
enum Access {
    Global,
    Shared,
    GenericGlobal,
    GenericShared,
}

impl Access {
    fn modifier(self) -> &'static str {
        match self {
            Self::Global => ".global",
            Self::Shared => ".shared",
            _ => "",
        }
    }

    /// Runs `body` with the memory's address in `base`. Shared memory is a copy of `memory`.
    fn around(self, body: &str) -> String {
        let address = match self {
            Self::Global | Self::GenericGlobal => {
                return format!(".reg .b64 base; mov.b64 base, memory;\n{body}");
            }
            Self::Shared => "mov.u64 base, tile;",
            Self::GenericShared => "cvta.shared.u64 base, tile;",
        };
        let copy = |to, from| {
            let step =
                |at| format!("ld.v4.b32 words, [{from}+{at}]; st.v4.b32 [{to}+{at}], words;\n");
            (0..BYTES).step_by(32 * 16).map(step).collect::<String>()
        };
        format!(
            ".shared .align 128 .b8 tile[{BYTES}];
            .reg .b64 base, inside, outside;
            .reg .v4 .b32 words;
            cvta.shared.u64 inside, tile;
            mad.wide.u32 inside, thread, 16, inside;
            mad.wide.u32 outside, thread, 16, memory;
            {} bar.sync 0; {address} {body} bar.sync 0; {}",
            copy("inside", "outside"),
            copy("outside", "inside")
        )
    }
}

/// One instruction between a warp's registers and memory.
struct Transfer {
    stores: bool,
    /// With no operands.
    instruction: String,
    access: Access,
    element: Element,
    /// Each lane's distance from the start of the memory to its address operand, in bytes.
    offsets: Vec<u32>,
    /// The operand after the other two, with its comma.
    stride: String,
    /// For each element of each lane, its index in memory.
    indices: Vec<usize>,
}

impl Transfer {
    /// The address operands have this much in the instruction.
    const DISPLACEMENT: u32 = 32;

    fn check(&self, context: &Context, rng: &mut Rng) -> Result {
        let (element, instruction) = (self.element, &self.instruction);
        let fragment = Registers {
            name: "x",
            element,
            count: self.indices.len() / 32 / element.per_register(),
        };
        let vector = fragment.vector();
        let address = format!("[base+{}]", Self::DISPLACEMENT);
        let operands = match self.stores {
            true => format!("{address}, {vector}{}", self.stride),
            false => format!("{vector}, {address}{}", self.stride),
        };
        let body = format!(
            "{} .reg .b64 own; .reg .b32 offset;
            mad.wide.u32 own, thread, 4, offsets;
            ld.b32 offset, [own];
            mad.wide.u32 base, offset, 1, base;
            mov.b64 own, registers;
            {} {instruction} {operands}; {}",
            fragment.declare(),
            fragment.load("own"),
            fragment.store("registers")
        );
        let body = format!(
            ".reg .b32 stride; ld.b32 stride, [offsets+128]; {}",
            self.access.around(&body)
        );

        let mut random = |count| {
            (0..count)
                .map(|_| element.sample(Inputs::AnyBits, rng))
                .collect()
        };
        let mut memory: Vec<_> = random(BYTES * 8 / element.bits());
        let mut registers: Vec<_> = random(self.indices.len());
        let in_memory = context.upload(&element.pack(&memory))?;
        let in_registers = context.upload(&element.pack(&registers))?;
        let offsets = context.upload(&self.offsets)?;
        let module = context.load(kernel::module(&["memory", "registers", "offsets"], &body))?;
        let kernel = module.function("test")?;
        kernel.launch(Shape::linear(1, 32), &[&in_memory, &in_registers, &offsets])?;

        let skipped = Self::DISPLACEMENT as usize * 8 / element.bits();
        for (held, index) in registers.iter_mut().zip(&self.indices) {
            match self.stores {
                true => memory[skipped + index] = *held,
                false => *held = memory[skipped + index],
            }
        }
        let name = format!("{instruction} through {:?}", self.access);
        assert_eq!(
            element.unpack(&in_registers.download()?),
            registers,
            "{name}"
        );
        assert_eq!(element.unpack(&in_memory.download()?), memory, "{name}");
        Ok(())
    }
}

/// Programs index these fragments and pass them to `mma`, though the manual forbids it.
#[test]
fn square_wmma_fragments_lie_as_on_sm_80() -> Result {
    use Access::*;
    let (context, mut rng) = (Context::new()?, Rng::with_seed(0));
    let mut accesses = [Global, Shared, GenericGlobal, GenericShared]
        .into_iter()
        .cycle();
    let mut seen = HashSet::new();
    for form in form::wmma()
        .iter()
        .filter(|form| form.shape[0] == form.shape[1])
    {
        for matrix in [Matrix::A, Matrix::B, Matrix::C, Matrix::D] {
            if seen.insert(wmma_instruction(form, matrix)) {
                let access = accesses.nth(rng.usize(..2)).unwrap();
                wmma_transfer(form, matrix, access, rng.bool()).check(&context, &mut rng)?;
            }
        }
    }
    assert!(!seen.is_empty());
    Ok(())
}

fn wmma_instruction(form: &Form, matrix: Matrix) -> String {
    let verb = ["load.a", "load.b", "load.c", "store.d"][matrix as usize];
    let (layout, shape) = (reference::memory_layout(form, matrix), form.shape_name());
    let element = form.element(matrix);
    format!("wmma.{verb}.sync.aligned.{layout}.{shape}.{element}")
}

fn wmma_transfer(form: &Form, matrix: Matrix, access: Access, constant_stride: bool) -> Transfer {
    let element = form.element(matrix);
    let stride = 96 * 8 / element.bits();
    let per_lane = form.registers(matrix) * element.per_register();
    let index = |n| {
        let (row, column) = layout::square_wmma(form, matrix, n / per_lane, n % per_lane);
        match reference::memory_layout(form, matrix) {
            "row" => row * stride + column,
            _ => column * stride + row,
        }
    };
    Transfer {
        stores: matrix == Matrix::D,
        instruction: wmma_instruction(form, matrix) + access.modifier(),
        access,
        element,
        offsets: [&[0; 32][..], &[stride as u32]].concat(),
        stride: match constant_stride {
            true => format!(", {stride}"),
            false => ", stride".to_owned(),
        },
        indices: (0..32 * per_lane).map(index).collect(),
    }
}

#[test]
fn ldmatrix_and_stmatrix() -> Result {
    let (context, mut rng) = (Context::new()?, Rng::with_seed(1));
    for stores in [false, true] {
        for count in [1, 2, 4] {
            for transposed in [false, true] {
                for access in [Access::Shared, Access::GenericShared] {
                    tile_transfer(stores, count, transposed, access, &mut rng)
                        .check(&context, &mut rng)?;
                }
            }
        }
    }
    Ok(())
}

fn tile_transfer(
    stores: bool,
    count: usize,
    trans: bool,
    access: Access,
    rng: &mut Rng,
) -> Transfer {
    let mut rows: Vec<u32> = (0..200).map(|row| row * 16).collect();
    rng.shuffle(&mut rows);
    // The addresses of lanes that give no row are ignored.
    rows.truncate(8 * count);
    rows.resize(33, 1 << 30);
    let index = |n: usize| {
        let (lane, tile, half) = (n / (2 * count), n / 2 % count, n % 2);
        let (row, column) = (lane / 4, lane % 4 * 2 + half);
        let (row, column) = if trans { (column, row) } else { (row, column) };
        rows[8 * tile + row] as usize / 2 + column
    };
    let opcode = if stores { "stmatrix" } else { "ldmatrix" };
    let (trans, space) = (if trans { ".trans" } else { "" }, access.modifier());
    Transfer {
        stores,
        instruction: format!("{opcode}.sync.aligned.m8n8.x{count}{trans}{space}.b16"),
        access,
        element: F16,
        stride: String::new(),
        indices: (0..64 * count).map(index).collect(),
        offsets: rows,
    }
}

#[test]
fn movmatrix() -> Result {
    let body = ".reg .b32 x;
        mad.wide.u32 tiles, thread, 4, tiles;
        ld.b32 x, [tiles];
        movmatrix.sync.aligned.m8n8.trans.b16 x, x;
        st.b32 [tiles], x;";
    let context = Context::new()?;
    // Lane after lane, a tile's halfwords are in the order of its rows.
    let value = |tile: u16, row: u16, column: u16| 0x8000 + tile * 0x100 + row * 0x10 + column;
    let before: Vec<u16> = (0..128).map(|n| value(n / 64, n / 8 % 8, n % 8)).collect();
    let after: Vec<u16> = (0..128).map(|n| value(n / 64, n % 8, n / 8 % 8)).collect();
    let tiles = context.upload(&before)?;
    let module = context.load(kernel::module(&["tiles"], body))?;
    module
        .function("test")?
        .launch(Shape::linear(1, 64), &[&tiles])?;
    assert_eq!(tiles.download::<u16>()?, after);
    Ok(())
}
