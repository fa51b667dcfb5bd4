//! The per-thread instructions that kernels are made of.

use std::collections::HashMap;
use std::rc::Rc;

use zluda_reference::Format::{Bf16, F16, F32, F64};
use zluda_reference::Operand::{Bits, Float, Pair, Pred};
use zluda_reference::forms::{bits, carry, compare, convert, float, integer, movement};
use zluda_reference::{Form, Format, Operand, S32, Target, U32, U64, mask};

type List = fn() -> Vec<Form>;

/// Every kernel draws from these, since an optimiser knows the most about them.
const COMMON: &[List] = &[
    integer::sums_and_extremes,
    bits::logic,
    bits::shifts,
    compare::integers,
];

const INTEGER: &[List] = &[
    integer::signs,
    integer::pairs_and_relu,
    integer::products,
    integer::products_of_24_bits,
    integer::quotients,
    integer::dot_products,
    bits::lookup_tables,
    bits::counts_and_searches,
    bits::fields,
    bits::masks_and_extensions,
    bits::permutations,
    carry::links_of_a_chain,
    carry::wide_numbers,
    compare::selections,
    convert::integers,
    convert::integers_in_wider_registers,
    movement::packing,
];

const FLOAT: &[List] = &[
    float::single_precision,
    float::double_precision,
    float::half_precision,
    float::brain_float_sums_and_products,
    float::quotients_and_roots,
    float::signs,
    float::extremes,
    float::extremes_of_magnitudes,
    compare::singles_and_doubles,
    compare::halves,
    compare::brain_floats,
    compare::classes,
    convert::integers_to_floats,
    convert::floats_to_integers,
    convert::floats,
    convert::brain_floats,
    convert::brain_floats_and_integers,
];

pub type Family = Vec<Rc<Form>>;

pub struct Catalogue {
    pub common: Vec<Family>,
    pub integer: Vec<Family>,
    pub float: Vec<Family>,
    by_name: HashMap<String, Rc<Form>>,
}

impl Catalogue {
    pub fn new() -> Self {
        let family = |list: &List| -> Family {
            let forms = list().into_iter().filter(|it| it.target <= Target::Sm90);
            forms.map(Rc::new).collect()
        };
        let [common, integer, float] =
            [COMMON, INTEGER, FLOAT].map(|lists| Vec::from_iter(lists.iter().map(family)));
        let mut by_name = HashMap::new();
        let listed = common
            .iter()
            .chain(&integer)
            .chain(&float)
            .flatten()
            .cloned();
        for form in scaffolding().into_iter().map(Rc::new).chain(listed) {
            by_name.entry(name(&form).to_owned()).or_insert(form);
        }
        for format in [F16, Bf16, F32, F64] {
            for kind in [Float(format), Pair(format)] {
                by_name.insert(format!("{kind:?}"), Rc::new(settle_nan(kind, format)));
            }
        }
        for format in [F32, F64] {
            let name = format!("cvt.rn.{format}.u32");
            let exact = move |[a]: [u64; 1]| format.nearest(a as f64);
            by_name.insert(name.clone(), Rc::new(Form::new(name, format, [U32], exact)));
        }
        Self {
            common,
            integer,
            float,
            by_name,
        }
    }

    /// The form with this opcode and these modifiers.
    pub fn named(&self, name: &str) -> Rc<Form> {
        let form = self.by_name.get(name);
        form.unwrap_or_else(|| panic!("no form is named {name}"))
            .clone()
    }

    /// A form that copies floats of this kind, but sets all the bits of a NaN.
    pub fn settling(&self, kind: Operand) -> Rc<Form> {
        self.named(&format!("{kind:?}"))
    }
}

/// The first instruction's opcode and modifiers.
pub fn name(form: &Form) -> &str {
    form.text.split(' ').next().unwrap_or_default()
}

/// What addresses and branches need. To the evaluator, a generic address is the same as any other.
fn scaffolding() -> Vec<Form> {
    let copy = |name: String, kind: Operand| Form::new(name, kind, [kind], |[a]| a);
    let argument = "ld.param.u64 $0, [$1];";
    let mut forms = vec![Form::sequence(argument, [U64], [U64], |a| a)];
    forms.extend([16, 32, 64].map(|bits| copy(format!("mov.b{bits}"), Bits(bits))));
    forms.extend([32, 64].map(|bits| copy(format!("mov.u{bits}"), Bits(bits))));
    for space in ["global", "shared", "local", "const"] {
        forms.push(copy(format!("cvta.{space}.u64"), Bits(64)));
        forms.push(copy(format!("cvta.to.{space}.u64"), Bits(64)));
    }
    for int in [U32, S32, U64] {
        forms.extend(compare::RELATIONS.map(|relation| {
            Form::new(
                format!("setp.{relation}.{int}"),
                Pred,
                [int; 2],
                move |[a, b]| compare::holds(relation, Some(int.value(a).cmp(&int.value(b)))),
            )
        }));
    }
    forms
}

/// Its `.ftz` lets a kernel stay in the flushing mode.
fn settle_nan(kind: Operand, format: Format) -> Form {
    let (bits, ftz) = (kind.bits(), if format == F32 { ".ftz" } else { "" });
    let text = match kind {
        Pair(_) => {
            format!(".reg .b32 nan; set.nan.u32.{format}x2 nan, $1, $1; or.b32 $0, $1, nan;")
        }
        _ => format!(
            ".reg .pred nan; setp.nan{ftz}.{format} nan, $1, $1; selp.b{bits} $0, -1, $1, nan;"
        ),
    };
    Form::sequence(text, [Bits(bits)], [kind], move |[a]| {
        let shifts = (0..bits).step_by(format.bits() as usize);
        let nans = shifts.filter(|shift| format.is_nan(a >> shift));
        [nans.fold(a, |a, shift| a | mask(format.bits()) << shift)]
    })
}
