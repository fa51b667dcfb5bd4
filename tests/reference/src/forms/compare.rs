//! Comparisons, selections and tests of a number's class.

use std::cmp::Ordering;

use crate::Format::{Bf16, F16, F32, F64};
use crate::Operand::{Bits, Float, Pair, Pred};
use crate::*;

pub const RELATIONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];

/// `order` is `None` if either operand is NaN.
pub fn holds(relation: &str, order: Option<Ordering>) -> bool {
    let Some(order) = order else {
        return relation.ends_with('u') || relation == "nan";
    };
    match relation.trim_end_matches('u') {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" | "lo" => order.is_lt(),
        "le" | "ls" => order.is_le(),
        "gt" | "hi" => order.is_gt(),
        "ge" | "hs" => order.is_ge(),
        other => other == "num",
    }
}

/// The type of the compared operands.
#[derive(Clone, Copy)]
enum Source {
    Untyped(u32),
    Integer(Int),
    Real {
        format: Format,
        ftz: bool,
        pair: bool,
    },
}

impl Source {
    fn integers() -> Vec<Self> {
        [
            &[16, 32, 64].map(Self::Untyped)[..],
            &INTS.map(Self::Integer),
        ]
        .concat()
    }

    fn reals(formats: &[Format], pair: bool) -> Vec<Self> {
        let variants = |&format| {
            let flushes: &[bool] = if matches!(format, F16 | F32) {
                &[false, true]
            } else {
                &[false]
            };
            flushes
                .iter()
                .map(move |&ftz| Self::Real { format, ftz, pair })
        };
        formats.iter().flat_map(variants).collect()
    }

    fn relations(self) -> Vec<&'static str> {
        let unordered = ["equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"];
        match self {
            Self::Untyped(_) => vec!["eq", "ne"],
            Self::Integer(Int { signed: true, .. }) => RELATIONS.into(),
            Self::Integer(_) => [&RELATIONS[..], &["lo", "ls", "hi", "hs"]].concat(),
            Self::Real { .. } => [&RELATIONS[..], &unordered].concat(),
        }
    }

    fn flushes(self) -> bool {
        matches!(self, Self::Real { ftz: true, .. })
    }

    fn name_and_operand(self) -> (String, Operand) {
        match self {
            Self::Untyped(bits) => (format!("b{bits}"), Bits(bits)),
            Self::Integer(int) => (int.to_string(), int.into()),
            Self::Real {
                format,
                pair: false,
                ..
            } => (format.to_string(), Float(format)),
            Self::Real { format, .. } => (format!("{format}x2"), Pair(format)),
        }
    }

    /// The order of the numbers in the low bits.
    fn order(self, a: u64, b: u64) -> Option<Ordering> {
        match self {
            Self::Untyped(_) => Some(a.cmp(&b)),
            Self::Integer(int) => Some(int.value(a).cmp(&int.value(b))),
            Self::Real { format, ftz, .. } => {
                let [a, b] = [a, b].map(|a| a & mask(format.bits()));
                let value = |a| format.value(if ftz { format.flush(a) } else { a });
                value(a).partial_cmp(&value(b))
            }
        }
    }
}

/// A relation, and how its truth is combined with a predicate.
#[derive(Clone, Copy)]
struct Comparison {
    source: Source,
    relation: &'static str,
    combination: &'static str,
    negated: bool,
}

impl Comparison {
    /// Every relation of every source. The combinations, which are independent of both, take turns.
    fn all(sources: &[Source]) -> Vec<Self> {
        let mut combinations = ["", ".and", "", ".or", ".xor"].into_iter().cycle();
        let mut all = Vec::new();
        for &source in sources {
            for (relation, combination) in source.relations().into_iter().zip(&mut combinations) {
                let negated = all.len() % 2 == 1;
                all.push(Self {
                    source,
                    relation,
                    combination,
                    negated,
                });
            }
        }
        all
    }

    fn combine(self, truth: bool, c: u64) -> bool {
        let c = (c == 1) != self.negated;
        match self.combination {
            ".and" => truth && c,
            ".or" => truth || c,
            ".xor" => truth != c,
            _ => truth,
        }
    }

    /// `results` is given the truth for the low and the high numbers, and the predicate.
    fn form<const M: usize, R: Into<Expected>>(
        self,
        (opcode, result_type): (&str, &str),
        outputs: [Operand; M],
        results: impl Fn([bool; 2], u64) -> [R; M] + 'static,
    ) -> Form {
        let Self {
            source,
            relation,
            combination,
            ..
        } = self;
        let (name, operand) = source.name_and_operand();
        let ftz = if source.flushes() { ".ftz" } else { "" };
        let destination = ["$0", "$1"][..M].join("|");
        let predicate = match (combination, self.negated) {
            ("", _) => String::new(),
            (_, false) => format!(", ${}", M + 2),
            (_, true) => format!(", !${}", M + 2),
        };
        let text = format!(
            "{opcode}.{relation}{combination}{ftz}{result_type}.{name} {destination}, ${M}, ${}{predicate};",
            M + 1
        );
        Form::sequence(text, outputs, [operand, operand, Pred], move |[a, b, c]| {
            let truth = |shift| holds(relation, source.order(a >> shift, b >> shift));
            results([truth(0), matches!(operand, Pair(_)) && truth(16)], c)
        })
    }

    fn setp(self) -> Form {
        let name = ("setp", "");
        match self.source {
            Source::Real { pair: true, .. } => self.form(name, [Pred; 2], move |truths, c| {
                truths.map(|t| self.combine(t, c))
            }),
            Source::Real {
                format: F16 | Bf16, ..
            } => self.form(name, [Pred], move |[t, _], c| [self.combine(t, c)]),
            _ => self.form(name, [Pred; 2], move |[t, _], c| {
                [t, !t].map(|t| self.combine(t, c))
            }),
        }
    }

    fn set(self, result_type: &str) -> Form {
        let pair = matches!(self.source, Source::Real { pair: true, .. });
        let (bits, true_value) = match result_type {
            ".u16" | ".s16" => (16, 0xffff),
            ".f16" => (16, F16.one()),
            ".bf16" => (16, Bf16.one()),
            ".f16x2" => (32, F16.one()),
            ".bf16x2" => (32, Bf16.one()),
            ".f32" => (32, F32.one()),
            _ => (32, mask(if pair { 16 } else { 32 })),
        };
        self.form(("set", result_type), [Bits(bits)], move |truths, c| {
            let [low, high] = truths.map(|t| if self.combine(t, c) { true_value } else { 0 });
            [if pair { high << 16 | low } else { low }]
        })
    }
}

/// `setp`, and `set` with the result types in turn.
fn comparisons(sources: &[Source], result_types: &[&str]) -> Vec<Form> {
    let all = Comparison::all(sources).into_iter();
    let both = |(c, result_type): (Comparison, &&str)| [c.setp(), c.set(result_type)];
    all.zip(result_types.iter().cycle())
        .flat_map(both)
        .collect()
}

pub fn integers() -> Vec<Form> {
    comparisons(&Source::integers(), &[".u32", ".s32", ".f32"])
}

pub fn singles_and_doubles() -> Vec<Form> {
    comparisons(
        &Source::reals(&[F32, F64], false),
        &[".u32", ".s32", ".f32"],
    )
}

/// Where the result is a half, only `.eq` to `.ge` compare integers.
fn into_half(sources: Vec<Source>, result_type: &str) -> impl Iterator<Item = Form> {
    let all = Comparison::all(&sources).into_iter();
    all.filter(|c| !["lo", "ls", "hi", "hs"].contains(&c.relation))
        .map(|c| c.set(result_type))
}

pub fn halves() -> Vec<Form> {
    let mut forms = comparisons(
        &Source::reals(&[F16], false),
        &[".f16", ".u16", ".s16", ".u32", ".s32", ".f16"],
    );
    forms.extend(comparisons(
        &Source::reals(&[F16], true),
        &[".f16x2", ".u32", ".s32"],
    ));
    forms.extend(into_half(
        [Source::integers(), Source::reals(&[F32, F64], false)].concat(),
        ".f16",
    ));
    forms
}

pub fn brain_floats() -> Vec<Form> {
    let mut forms = comparisons(
        &Source::reals(&[Bf16], false),
        &[".u16", ".s16", ".u32", ".s32"],
    );
    forms.extend(comparisons(
        &Source::reals(&[Bf16], true),
        &[".bf16x2", ".u32", ".s32"],
    ));
    let mut sources = [Source::integers(), Source::reals(&[F16, F32, F64], false)].concat();
    sources.retain(|source| !source.flushes());
    forms.extend(into_half(sources, ".bf16"));
    forms
        .into_iter()
        .map(|form| form.since(Target::Sm90))
        .collect()
}

pub fn selections() -> Vec<Form> {
    let mut sources = [Source::integers(), Source::reals(&[F32, F64], false)].concat();
    sources.retain(|source| !source.flushes());
    let mut forms = Vec::new();
    for (name, ty) in sources.into_iter().map(Source::name_and_operand) {
        let select = |name: String, third: Operand, first: fn(u64) -> bool| {
            Form::new(
                name,
                ty,
                [ty, ty, third],
                move |[a, b, c]| if first(c) { a } else { b },
            )
        };
        forms.extend([
            select(format!("selp.{name}"), Pred, |c| c == 1),
            select(format!("slct.{name}.s32"), Bits(32), |c| S32.value(c) >= 0),
            select(format!("slct.{name}.f32"), Float(F32), |c| {
                F32.value(c) >= 0.0
            }),
            select(format!("slct.ftz.{name}.f32"), Float(F32), |c| {
                F32.value(F32.flush(c)) >= 0.0
            }),
        ]);
    }
    forms
}

pub fn classes() -> Vec<Form> {
    let mut forms = Vec::new();
    for f in [F32, F64] {
        for class in [
            "finite",
            "infinite",
            "number",
            "notanumber",
            "normal",
            "subnormal",
        ] {
            forms.push(Form::new(
                format!("testp.{class}.{f}"),
                Pred,
                [f],
                move |[a]| {
                    let (value, subnormal) = (f.value(a), f.flush(a) != a);
                    match class {
                        "finite" => value.is_finite(),
                        "infinite" => value.is_infinite(),
                        "number" => !value.is_nan(),
                        "notanumber" => value.is_nan(),
                        "normal" => value.is_finite() && !subnormal,
                        _ => subnormal,
                    }
                },
            ));
        }
    }
    forms
}
