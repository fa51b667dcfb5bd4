//! A form of an instruction, with its reference.

use super::{Expected, Format, Operand};

/// The first architecture that has a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Sm80,
    Sm86,
    Sm89,
    Sm90,
    Sm100,
    Sm120a,
}

impl Target {
    /// The directives that open a module.
    pub fn header(self) -> String {
        let (version, name) = match self {
            Self::Sm80 => ("8.2", "sm_80"),
            Self::Sm86 => ("8.2", "sm_86"),
            Self::Sm89 => ("8.2", "sm_89"),
            Self::Sm90 => ("8.3", "sm_90"),
            Self::Sm100 => ("8.8", "sm_100"),
            Self::Sm120a => ("9.1", "sm_120a"),
        };
        format!(".version {version}\n.target {name}\n.address_size 64\n")
    }
}

type Reference = dyn Fn(&[u64]) -> Vec<Expected>;

pub struct Form {
    /// PTX in which `$0` to `$9` stand for the outputs and then the inputs, as in inline assembly.
    pub text: String,
    pub outputs: Vec<Operand>,
    pub inputs: Vec<Operand>,
    pub reference: Box<Reference>,
    pub target: Target,
    pub takes_literals: bool,
    pub has_identities: bool,
}

impl Form {
    /// The instruction `name`, with one output and its inputs in order.
    pub fn new<const N: usize, R: Into<Expected>>(
        name: impl AsRef<str>,
        output: impl Into<Operand>,
        inputs: [impl Into<Operand>; N],
        reference: impl Fn([u64; N]) -> R + 'static,
    ) -> Self {
        let operands: String = (1..=N).map(|index| format!(", ${index}")).collect();
        let text = format!("{} $0{operands};", name.as_ref());
        Self::sequence(text, [output], inputs, move |values| [reference(values)])
    }

    /// Any statements. They have a scope of their own.
    pub fn sequence<const M: usize, const N: usize, R: Into<Expected>>(
        text: impl Into<String>,
        outputs: [impl Into<Operand>; M],
        inputs: [impl Into<Operand>; N],
        reference: impl Fn([u64; N]) -> [R; M] + 'static,
    ) -> Self {
        let reference = move |values: &[u64]| {
            let values = values.try_into().expect("each input has a value");
            reference(values).map(Into::into).into()
        };
        Self {
            text: text.into(),
            outputs: outputs.map(Into::into).into(),
            inputs: inputs.map(Into::into).into(),
            reference: Box::new(reference),
            target: Target::Sm80,
            takes_literals: true,
            has_identities: false,
        }
    }

    pub fn since(self, target: Target) -> Self {
        let target = target.max(self.target);
        Self { target, ..self }
    }

    /// Constants are to be moved into registers first.
    pub fn without_literals(mut self) -> Self {
        self.takes_literals = false;
        self
    }

    /// The form is also to be tried with the constants that may let an optimiser drop it.
    pub fn with_identities(mut self) -> Self {
        self.has_identities = true;
        self
    }

    pub fn flushes(&self) -> bool {
        self.text.contains(".ftz")
    }

    /// The opcode, rounding and floating-point types, on which a choice of denormal mode can rest.
    pub fn kin(&self) -> Vec<&str> {
        let name = self.text.split(' ').next().unwrap_or_default();
        let matters = |word: &&str| {
            let rounding =
                ["rn", "rz", "rm", "rp", "approx", "full"].contains(&word.trim_end_matches('i'));
            rounding || ["f16", "bf16", "f32", "f64"].contains(&word.trim_end_matches("x2"))
        };
        let mut words = name.split('.');
        words
            .next()
            .into_iter()
            .chain(words.filter(matters))
            .collect()
    }

    /// Whether it has an operand of type `.f32`, or of `.bf16`, which has the same range.
    pub fn has_f32(&self) -> bool {
        use Format::{Bf16, F32};
        use Operand::{Between, Float, Pair};
        let mut operands = self.inputs.iter().chain(&self.outputs);
        operands.any(|operand| {
            matches!(
                operand,
                Float(F32 | Bf16) | Pair(F32 | Bf16) | Between(F32, ..)
            )
        })
    }
}
