//! What matrix instructions cost: the processor time to compile a kernel that has 256 of them, and
//! the wave-instructions that the software GPU executes for each in one warp of two.

use std::error::Error;

use cpu_time::ProcessTime;
use zluda_tests::software_gpu::counters;
use zluda_tests::{Context, Shape};

const COUNT: usize = 256;
/// Enough to fill a wave of 64 lanes.
const WARPS: u32 = 2;
const RUNS: usize = 3;

/// Each with its operands. A letter stands for a fragment of that many registers.
const INSTRUCTIONS: &[(&str, &str)] = &[
    (
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
        "D4, A4, B2, D4",
    ),
    (
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
        "D2, A4, B2, D2",
    ),
    (
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
        "D4, A4, B2, D4",
    ),
    (
        "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32",
        "D4, A4, B2, D4",
    ),
    (
        "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32",
        "D4, A4, B2, D4",
    ),
    (
        "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
        "D4, A4, B2, D4",
    ),
    (
        "wmma.mma.sync.aligned.m16n16k16.row.col.f32.f32",
        "D8, A8, B8, D8",
    ),
    (
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16",
        "D4, [address+OFFSET]",
    ),
    (
        "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16",
        "D4, [address+OFFSET]",
    ),
];

/// A kernel that runs `COUNT` instructions `rounds` times, on 2 × 4 tiles as a real product would.
fn kernel(opcode: &str, operands: &str) -> String {
    let instruction = |n: usize| {
        let mut operands = operands.replace("OFFSET", &(n * 16).to_string());
        for (letter, first) in [
            ('D', n % 8 * 8),
            ('A', 64 + n % 2 * 8),
            ('B', 80 + n / 2 % 4 * 8),
        ] {
            for count in [2, 4, 8] {
                let registers: Vec<_> = (first..first + count).map(|r| format!("r{r}")).collect();
                let vector = format!("{{{}}}", registers.join(", "));
                operands = operands.replace(&format!("{letter}{count}"), &vector);
            }
        }
        // A load needs a use, or it would be removed.
        let uses = (0..4).map(|i| format!("xor.b32 r{0}, r{0}, r{1};", 64 + i, n % 8 * 8 + i));
        let uses: String = uses.filter(|_| opcode.starts_with("ld")).collect();
        format!("{opcode} {operands}; {uses}\n")
    };
    let load = |r| format!("ld.global.b32 r{r}, [own+{}];\n", 128 * r);
    let store = |r| format!("st.global.b32 [own+{}], r{r};\n", 128 * r);
    format!(
        ".version 8.7
        .target sm_89
        .address_size 64
        .extern .shared .align 16 .b8 tiles[];
        .visible .entry bench(.param .u64 data, .param .u32 rounds) .maxntid 128 {{
            .reg .b32 r<112>, lane, address, left; .reg .b64 own; .reg .pred again;
            ld.param.u64 own, [data];
            ld.param.u32 left, [rounds];
            mov.u32 lane, %laneid;
            mad.wide.u32 own, lane, 4, own;
            mov.u32 address, tiles;
            mad.lo.u32 address, lane, 16, address;
            {}
        round:
            {}
            sub.u32 left, left, 1;
            setp.ne.u32 again, left, 0;
            @again bra round;
            {}
        }}",
        (0..112).map(load).collect::<String>(),
        (0..COUNT).map(instruction).collect::<String>(),
        (0..68).map(store).collect::<String>(),
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    // SAFETY: No other thread exists yet.
    unsafe {
        std::env::set_var("ZLUDA_DEVICE", "sim");
        std::env::set_var("CUDA_CACHE_DISABLE", "1");
    }
    let context = Context::new()?;
    let data = context.upload(&[0_u32; 112 * 32])?;
    let shape = Shape {
        shared_bytes: 8192,
        ..Shape::linear(1, 32 * WARPS)
    };

    println!("{:54}{:>12}{:>14}", "", "compile, s", "instructions");
    for (opcode, operands) in INSTRUCTIONS {
        let (mut best, mut executed) = (f64::MAX, [0; RUNS]);
        for (executed, rounds) in executed.iter_mut().zip(1_u32..) {
            // Of all threads, since LLVM runs on one of its own.
            let start = ProcessTime::now();
            let function = context.load(kernel(opcode, operands))?.function("bench")?;
            best = best.min(start.elapsed().as_secs_f64());
            let before = counters().wave_instructions;
            function.launch(shape, &[&data, &rounds])?;
            context.synchronize()?;
            *executed = counters().wave_instructions - before;
        }
        let each = (executed[1] - executed[0]) as f64 / COUNT as f64 / f64::from(WARPS);
        println!("{opcode:54}{best:12.2}{each:14.1}");
    }
    Ok(())
}
