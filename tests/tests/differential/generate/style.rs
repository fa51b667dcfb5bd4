//! What a seed's kernel may contain.
//!
//! Each seed leaves most features out. Many optimisations apply only in the absence of something.

use std::rc::Rc;

use zluda_reference::Format::{Bf16, F16, F32, F64};
use zluda_reference::Operand::{self, Bits, Float, Pair, Pred};
use zluda_reference::{Form, Random, has};

use super::catalogue::{Catalogue, Family, name};
use super::memory::Space;

pub struct Style {
    pub blocks: u32,
    pub block: [u32; 2],
    /// The kind of each register that holds data.
    pub data: Vec<Operand>,
    pub families: Vec<Family>,
    /// Where each thread has a slot of its own, besides global memory.
    pub spaces: Vec<Space>,
    /// How many of a hundred registers start with the same value in all threads.
    pub uniformity: u64,
    pub has_generic_addresses: bool,
    pub has_narrow_accesses: bool,
    pub reuses_temporaries: bool,
    /// Threads may end early. What they have written is then not for others to read.
    pub has_exits: bool,
    pub has_counters: bool,
    pub has_lock: bool,
    pub weights: Weights,
}

/// How likely each kind of statement is.
pub struct Weights {
    pub arithmetic: u64,
    pub memory: u64,
    pub branch: u64,
    pub repetition: u64,
    pub tangle: u64,
    pub dispatch: u64,
    pub call: u64,
    pub exchange: u64,
    pub barrier: u64,
}

impl Style {
    pub fn new(catalogue: &Catalogue, seed: u64, random: &mut Random) -> Self {
        let mut data = vec![Bits(32), Bits(32), Bits(32), Pred, Pred];
        let extras: [&[Operand]; 9] = [
            &[Bits(16)],
            &[Bits(64)],
            &[Bits(64), Bits(16)],
            &[Float(F32)],
            &[Float(F32), Float(F32)],
            &[Float(F64)],
            &[Float(F16)],
            &[Pair(F16)],
            &[random.pick(&[Float(Bf16), Pair(Bf16)])],
        ];
        for _ in 0..2 {
            let kinds = random.pick(&extras);
            data.extend(kinds.iter().cycle().take(2));
        }
        let has_counters = random.chance(25);
        let spaces = [Space::Shared, Space::Local].into_iter();
        let spaces = spaces.filter(|_| random.chance(35)).collect();
        let mut weight = |percent, weight| if random.chance(percent) { weight } else { 0 };
        let weights = Weights {
            arithmetic: 12,
            memory: weight(60, 7).max(2 * u64::from(has_counters)),
            branch: weight(70, 3),
            repetition: weight(45, 2),
            tangle: weight(25, 2),
            // A further draw would change the kernels of the seeds that are known to meet traps.
            dispatch: if seed % 10 == 3 { 12 } else { 0 },
            call: weight(20, 2),
            exchange: weight(40, 5),
            barrier: weight(25, 3),
        };
        let blocks = [[32, 1], [64, 1], [64, 1], [96, 1], [128, 1], [16, 4]];
        let ragged_blocks = [[1, 1], [20, 1], [33, 1], [47, 1], [70, 1], [13, 5]];
        let shapes = random.pick(&[blocks, ragged_blocks]);
        Self {
            blocks: random.pick(&[1, 1, 2]),
            block: random.pick(&shapes),
            families: families(catalogue, &data, random),
            data,
            spaces,
            uniformity: random.pick(&[10, 10, 10, 85]),
            has_generic_addresses: random.chance(50),
            has_narrow_accesses: random.chance(50),
            reuses_temporaries: random.chance(50),
            has_exits: random.chance(15),
            has_counters,
            has_lock: has_counters && random.chance(25),
            weights,
        }
    }

    pub fn block_size(&self) -> u32 {
        self.block[0] * self.block[1]
    }
}

/// The kind of register that holds an operand. Only floats' registers may have a NaN with open bits.
pub fn register_kind(operand: Operand) -> Operand {
    match operand {
        Pred | Float(_) | Pair(_) => operand,
        _ => Bits(operand.bits()),
    }
}

/// A few families, with the forms that these registers allow.
fn families(catalogue: &Catalogue, data: &[Operand], random: &mut Random) -> Vec<Family> {
    let has_register = |operand: &Operand| data.contains(&register_kind(*operand));
    // A product and a sum may fuse if neither names its rounding.
    let must_round = random.pick(&[&["mul"][..], &["add", "sub"]]);
    let may_fuse = |form: &Form| {
        let named = |words: &[&str]| words.iter().any(|word| has(name(form), word));
        let is_float = matches!(form.outputs[0], Float(_) | Pair(_));
        is_float && named(must_round) && !named(&["rn", "rz", "rm", "rp"])
    };
    let unflushed = random.pick(&[100, 100, 10, 0]);
    let mut choose = |families: &[Family], count: usize| {
        let mut chosen = Vec::new();
        for _ in 0..4 * count {
            let family = &families[random.below(families.len() as u64) as usize];
            let fits = |form: &&Rc<Form>| {
                form.inputs.iter().chain(&form.outputs).all(has_register)
                    && !may_fuse(form)
                    && (!form.has_f32() || form.flushes() || random.chance(unflushed))
            };
            let forms: Family = family.iter().filter(fits).cloned().collect();
            if !forms.is_empty() && chosen.len() < count {
                chosen.push(forms);
            }
        }
        chosen
    };
    let (common, integer) = (choose(&catalogue.common, 3), choose(&catalogue.integer, 3));
    [common, integer, choose(&catalogue.float, 8)].concat()
}
