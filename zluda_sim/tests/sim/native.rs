//! The cases of `tests/kernels/cases`, on the software GPU against the same C on the host.

use std::ffi::{CStr, c_char};

use fastrand::Rng;
use libloading::Library;

use crate::{
    isolated::isolated,
    support::{self, Array, Module},
};

const BLOCK: u32 = 256;
const COUNT: u32 = 16 * BLOCK;
const DEFAULT_MODE: u8 = 0xf0;

const OPTIMISED: &[&str] = &["-O2"];
/// This also has LLVM's other way with 16-bit values, a whole register for each. With the usual one,
/// LLVM 22 loses half of the bytes of an unoptimised 64-bit byte swap.
const UNOPTIMISED: &[&str] = &[
    "-O0",
    "-Xclang",
    "-target-feature",
    "-Xclang",
    "-real-true16",
];

/// Checks `file` on each of the processors.
macro_rules! cases {
    ($file:ident: $levels:expr, $modes:expr, on $($processor:ident)*) => {
        mod $file {
            use super::*;
            $(
                #[test]
                fn $processor() {
                    let device = [("ZLUDA_SIM_DEVICES", stringify!($processor))];
                    isolated(&device, &[], || check(stringify!($file), $levels, $modes));
                }
            )*
        }
    };
}

cases!(integer: &[OPTIMISED, UNOPTIMISED], &[DEFAULT_MODE], on gfx90a gfx942 gfx1030 gfx1100 gfx1201);
cases!(float: &[OPTIMISED, UNOPTIMISED], &[DEFAULT_MODE], on gfx90a gfx942 gfx1030 gfx1100 gfx1201);
cases!(memory: &[OPTIMISED, UNOPTIMISED], &[DEFAULT_MODE], on gfx90a gfx942 gfx1030 gfx1100 gfx1201);
cases!(instructions: &[OPTIMISED], &[DEFAULT_MODE], on gfx1030 gfx1100 gfx1201);
cases!(before_rdna3: &[OPTIMISED], &[DEFAULT_MODE], on gfx1010 gfx1030);
cases!(after_rdna3: &[OPTIMISED], &[DEFAULT_MODE], on gfx1151 gfx1201);
cases!(cdna: &[OPTIMISED], &[DEFAULT_MODE], on gfx90a gfx942);
cases!(modes: &[OPTIMISED], &all_modes(), on gfx942 gfx1030 gfx1100 gfx1201);

/// Both rounding fields are the same, and the denormal fields take all their values.
fn all_modes() -> Vec<u8> {
    let mode = |index: u8| ((index / 4) << 4) | (index % 4 * 5);
    (0..64).map(mode).collect()
}

#[test]
fn without_simd_extensions() {
    isolated(&[("ZLUDA_SIM_PORTABLE", "1")], &[], || {
        check("instructions", &[OPTIMISED], &[DEFAULT_MODE]);
        check("modes", &[OPTIMISED], &[DEFAULT_MODE, 0x05]);
    });
}

/// `struct entry` of `case.h`.
#[repr(C)]
struct Entry {
    name: *const c_char,
    result: Kind,
    argument: Kind,
    ulps: u64,
}

struct Native(Library);

impl Native {
    fn compile(source: &str) -> Self {
        let flags = ["-shared", "-fPIC", "-O0", "-frounding-math", "-lm"];
        // SAFETY: the library has no initialisers.
        Self(unsafe { Library::new(support::clang(source, &flags).as_os_str()) }.unwrap())
    }

    fn entries(&self) -> Vec<&Entry> {
        // SAFETY: the type is the one in `case.h`.
        let entry = unsafe {
            self.0
                .get::<extern "C" fn(u32) -> Option<&'static Entry>>("entry")
        }
        .unwrap();
        (0..).map_while(|index| entry(index)).collect()
    }

    fn evaluate(&self, entry: &Entry, inputs: &[u64], rounding: u8) -> Vec<u64> {
        type Evaluate = unsafe extern "C" fn(&Entry, *mut u64, *const u64, u32, u32);
        let mut results = vec![0; COUNT as usize];
        // SAFETY: the type is the one in `case.h`, and both arrays are for `COUNT` cases.
        unsafe {
            let evaluate = self.0.get::<Evaluate>("evaluate").unwrap();
            evaluate(
                entry,
                results.as_mut_ptr(),
                inputs.as_ptr(),
                COUNT,
                rounding.into(),
            );
        }
        results
    }
}

fn check(file: &str, levels: &[&[&str]], modes: &[u8]) {
    let source = format!("tests/kernels/cases/{file}.c");
    let native = Native::compile(&source);
    let entries = native.entries();
    assert!(!entries.is_empty());
    let lanes_only = !matches!(file, "integer" | "float" | "memory");
    let shapes = [("lanes", COUNT / BLOCK, BLOCK), ("waves", COUNT / 4, 1)];
    let mut failures = Vec::new();
    for level in levels {
        let module = Module::load(support::compile(&source, level));
        // Without architected scratch, LLVM 22 puts a variable array at the frame's offset times
        // the width of the wave.
        let stack = match &*support::processor() {
            "gfx90a" | "gfx1030" => 64 << 10,
            _ => 4096,
        };
        ok!(hipDeviceSetLimit(
            hip_sys::hipLimit_t::hipLimitStackSize,
            stack
        ));
        for entry in &entries {
            // SAFETY: it is a string literal.
            let name = unsafe { CStr::from_ptr(entry.name) }.to_str().unwrap();
            let inputs = entry.argument.inputs();
            let (input, output) = (Array::new(&inputs), Array::<u64>::zeroed(COUNT as usize));
            for &mode in modes {
                let seen: Vec<_> = inputs
                    .iter()
                    .map(|&bits| entry.argument.flush(bits, mode, 1))
                    .collect();
                let expected = native.evaluate(entry, &seen, mode & 3);
                for &(form, blocks, threads) in &shapes[..if lanes_only { 1 } else { 2 }] {
                    ok!(hipMemsetD8Async(
                        output.pointer,
                        0x5a,
                        8 * COUNT as usize,
                        std::ptr::null_mut()
                    ));
                    let kernel = module
                        .kernel(&format!("{name}_{form}"))
                        .shaped(blocks, threads);
                    kernel.run(&[output.address(), input.address(), mode.into()]);
                    let results = output.read();
                    let wanted = |index: usize| entry.result.flush(expected[index], mode, 2);
                    let differs = |&index: &usize| {
                        !entry
                            .result
                            .close(results[index], wanted(index), entry.ulps)
                    };
                    if let Some(index) = (0..(blocks * threads) as usize).find(differs) {
                        failures.push(format!(
                            "{name}_{form} {level:?}, mode {mode:#x}: {:x?} gives {:#x}, not {:#x}",
                            &inputs[3 * index..][..3],
                            results[index],
                            wanted(index),
                        ));
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A type's size in bytes, negated for a float.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Kind(i32);

impl Kind {
    fn bits(self) -> u32 {
        8 * self.0.unsigned_abs()
    }

    fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The least normal number and infinity, for a float.
    fn float_limits(self) -> Option<(u64, u64)> {
        let normal = match self.0 {
            -2 => 1 << 10,
            -4 => 1 << 23,
            -8 => 1 << 52,
            _ => return None,
        };
        Some((normal, self.sign() - normal))
    }

    /// Flushes a denormal unless `bit` is set in the type's denormal field of `mode`.
    fn flush(self, bits: u64, mode: u8, bit: u8) -> u64 {
        let kept = (mode >> if self.bits() == 32 { 4 } else { 6 }) & bit != 0;
        match self.float_limits() {
            Some((normal, _)) if !kept && bits & !self.sign() < normal => bits & self.sign(),
            _ => bits,
        }
    }

    /// All NaNs count as one.
    fn close(self, a: u64, b: u64, ulps: u64) -> bool {
        let is_nan = |bits: u64| {
            self.float_limits()
                .is_some_and(|(_, infinity)| bits & !self.sign() > infinity)
        };
        if is_nan(a) || is_nan(b) {
            is_nan(a) && is_nan(b)
        } else {
            a.abs_diff(b) <= ulps
        }
    }

    /// Three for each case: a mix of edge values, everyday values and random bits.
    fn inputs(self) -> Vec<u64> {
        let mut random = Rng::with_seed(1);
        let value = |_| {
            let short = random.u64(..) >> random.u32(..64);
            let bits = match (self.float_limits(), random.u8(..4)) {
                (_, 0) => random.u64(..),
                (None, 1) => (1u64 << random.u32(..self.bits())).wrapping_sub(random.u64(..2)),
                (None, _) => {
                    if random.bool() {
                        short
                    } else {
                        short.wrapping_neg()
                    }
                }
                (Some((normal, infinity)), choice) => {
                    let one = infinity / normal / 2 * normal;
                    let edges = [
                        0,
                        0,
                        1,
                        normal - 1,
                        normal,
                        one - 1,
                        one,
                        one + 1,
                        infinity - 1,
                        infinity,
                        infinity + 1,
                        infinity + normal / 2,
                    ];
                    let magnitude = match choice {
                        1 => edges[random.usize(..edges.len())],
                        // Few significant bits make ties and exact results.
                        2 => one + random.u64(..15 * 8) * (normal / 8),
                        _ => one - 8 * normal + random.u64(..22 * normal),
                    };
                    magnitude | (random.u64(..) & self.sign())
                }
            };
            bits & (u64::MAX >> (64 - self.bits()))
        };
        (0..3 * COUNT).map(value).collect()
    }
}
