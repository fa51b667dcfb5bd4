//! Runs `mma`, `mma.sp` and `wmma.mma` in every form.

use fastrand::Rng;
use zluda_tests::{Context, Result, Shape};

use crate::{
    element::{
        Element::{F16, S32, TF32},
        Inputs,
    },
    form::{self, Family, Form, Matrix},
    kernel::{self, Registers},
    reference,
};

const OPERANDS: [Matrix; 3] = [Matrix::A, Matrix::B, Matrix::C];

/// One for each warp. `Exact` is first, since it holds for any GPU. Where two warps share a wave, the
/// last has no neighbour.
const INPUTS: [Inputs; 7] = [
    Inputs::Exact,
    Inputs::Rounded,
    Inputs::AnyBits,
    Inputs::Edges,
    Inputs::Edges,
    Inputs::Tiny,
    Inputs::Rounded,
];

#[test]
fn dense_floats() -> Result {
    check_all(form::dense(), |form| form.types[3] != S32)
}

#[test]
fn dense_integers() -> Result {
    check_all(form::dense(), |form| form.types[3] == S32)
}

#[test]
fn sparse() -> Result {
    check_all(form::sparse(), |_| true)
}

#[test]
fn wmma() -> Result {
    check_all(form::wmma(), |_| true)
}

/// LLVM then folds much of the product.
#[test]
fn constant_operands() -> Result {
    let (context, mut rng) = (Context::new()?, Rng::with_seed(1));
    let mut forms = [form::dense(), form::sparse(), form::wmma()].concat();
    forms.dedup_by_key(|form| (form.types[0].bits(), form.types[3], form.products()));
    for (form, inputs) in forms.iter().zip(INPUTS.into_iter().cycle()) {
        let case = Case::random(form, inputs, &mut rng).same_in_all_lanes(form);
        let body = body(form, Some(&case));
        check(&context, form, &body, &[case.clone(), case])?;
    }
    Ok(())
}

/// Such a kernel runs in the hardware's flushing mode.
#[test]
fn subnormal_halves_count_in_a_kernel_that_flushes() -> Result {
    let (context, mut rng) = (Context::new()?, Rng::with_seed(2));
    let flush = ".reg .f32 spare; ld.f32 spare, [e]; add.ftz.f32 spare, spare, spare;
        st.f32 [e], spare;";
    let wanted = |form: &Form| form.shape == [16, 8, 16] && form.types == [F16; 4];
    let form = form::dense().into_iter().find(wanted).unwrap();
    let body = flush.to_owned() + &body(&form, None);
    let cases = [(); 2].map(|()| Case::random(&form, Inputs::Tiny, &mut rng));
    check(&context, &form, &body, &cases)
}

fn check_all(forms: Vec<Form>, wanted: fn(&Form) -> bool) -> Result {
    let (context, mut rng) = (Context::new()?, Rng::with_seed(0));
    let forms: Vec<_> = forms.into_iter().filter(wanted).collect();
    assert!(!forms.is_empty());
    for form in &forms {
        let cases = INPUTS.map(|inputs| Case::random(form, inputs, &mut rng));
        check(&context, form, &body(form, None), &cases)?;
    }
    Ok(())
}

/// The operands of one warp.
#[derive(Clone)]
struct Case {
    inputs: Inputs,
    matrices: [Vec<u64>; 3],
    metadata: Vec<u32>,
}

impl Case {
    fn random(form: &Form, inputs: Inputs, rng: &mut Rng) -> Self {
        let matrices = OPERANDS.map(|matrix| {
            let sample = |_| form.element(matrix).sample(inputs, rng);
            (0..form.elements(matrix)).map(sample).collect()
        });
        let ordered = [0b0100, 0b1000, 0b1001, 0b1100, 0b1101, 0b1110];
        let reversed = [0b0001, 0b0010, 0b0110, 0b0011, 0b0111, 0b1011];
        let choices = match form.types[0] {
            TF32 => vec![0b0100, 0b1110],
            _ if form.to_string().contains("ordered") => ordered.to_vec(),
            _ => [ordered, reversed].concat(),
        };
        let mut nibble = |n: u32| choices[rng.usize(..choices.len())] << (4 * n);
        let metadata = (0..32).map(|_| (0..8).map(&mut nibble).sum::<u32>());
        Self {
            inputs,
            matrices,
            metadata: metadata.collect(),
        }
    }

    /// With `wmma`, whose lanes we may not know, each matrix is filled with one value.
    fn same_in_all_lanes(mut self, form: &Form) -> Self {
        for elements in &mut self.matrices {
            let period = match form.family {
                Family::Wmma => 1,
                _ => elements.len() / 32,
            };
            *elements = elements[..period].repeat(elements.len() / period);
        }
        self.metadata = vec![self.metadata[0]; 32];
        self
    }
}

fn body(form: &Form, constants: Option<&Case>) -> String {
    let registers = |matrix: Matrix| Registers {
        name: ["a", "b", "c", "d"][matrix as usize],
        element: form.element(matrix),
        count: form.registers(matrix),
    };
    let wmma = |verb, matrix| {
        let Registers { name, element, .. } = registers(matrix);
        let (layout, shape) = (reference::memory_layout(form, matrix), form.shape_name());
        let bytes = form.elements(matrix) * element.bits() / 8;
        format!(
            "mad.wide.u32 {name}, warp, {bytes}, {name};
            wmma.{verb}.{name}.sync.aligned.{layout}.{shape}.{element}"
        )
    };

    let mut text = String::new();
    for matrix in OPERANDS {
        let fragment = registers(matrix);
        let (name, vector) = (fragment.name, fragment.vector());
        text += &fragment.declare();
        text += &match (constants, form.family) {
            (Some(case), _) => fragment.set(&case.matrices[matrix as usize]),
            (None, Family::Wmma) => format!("{} {vector}, [{name}];\n", wmma("load", matrix)),
            (None, _) => fragment.load(name),
        };
    }
    let mut operands = OPERANDS.map(|matrix| registers(matrix).vector()).join(", ");
    if let Family::Sparse { selector } = form.family {
        let metadata = Registers {
            name: "e",
            element: S32,
            count: 1,
        };
        text += &metadata.declare();
        text += &match constants {
            Some(case) => metadata.set(&[case.metadata[0].into()]),
            None => metadata.load("e"),
        };
        operands += &format!(", e0, {selector}");
    }
    let result = registers(Matrix::D);
    text += &result.declare();
    text += &format!("{form} {}, {operands};\n", result.vector());
    text + &match form.family {
        Family::Wmma => format!("{} [d], {};", wmma("store", Matrix::D), result.vector()),
        _ => result.store("d"),
    }
}

fn check(context: &Context, form: &Form, body: &str, cases: &[Case]) -> Result {
    let upload = |matrix: Matrix| {
        let pack = |case: &Case| form.element(matrix).pack(&case.matrices[matrix as usize]);
        context.upload(&cases.iter().flat_map(pack).collect::<Vec<_>>())
    };
    let (a, b, c) = (upload(Matrix::A)?, upload(Matrix::B)?, upload(Matrix::C)?);
    let metadata = cases.iter().flat_map(|case| case.metadata.clone());
    let e = context.upload(&metadata.collect::<Vec<_>>())?;
    let (element, count) = (form.element(Matrix::D), form.elements(Matrix::D));
    let d = context.upload(&vec![0xa5_u8; cases.len() * count * element.bits() / 8])?;

    let mut text = kernel::module(&["a", "b", "c", "d", "e"], body);
    if (form.shape[2], element) == (64, F16) {
        text = text.replace("sm_90", "sm_120a");
    }
    let module = context.load(text)?;
    let shape = Shape::linear(1, 32 * cases.len() as u32);
    module
        .function("test")?
        .launch(shape, &[&a, &b, &c, &d, &e])?;

    let (results, places) = (
        element.unpack(&d.download()?),
        reference::places(form, Matrix::D),
    );
    for (case, results) in cases.iter().zip(results.chunks(count)) {
        let expected = reference::multiply(form, &case.matrices, &case.metadata);
        for ((&result, expected), place) in results.iter().zip(expected).zip(&places) {
            assert!(
                expected.accepts(element, result),
                "{form} on {:?} inputs: {place:?} is {result:#x}, not {expected:x?}",
                case.inputs
            );
        }
    }
    Ok(())
}
