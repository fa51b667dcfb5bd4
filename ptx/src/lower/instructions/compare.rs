//! Comparison and selection.

use ptx_parser::ast::OperandKind;

use super::{DATA, Decoder, HALVES};
use crate::{
    Result,
    ir::{
        BitOp, Builder, Comparison, Op, Operand, Operands,
        Type::{self, *},
    },
    lower::modifiers::Shape,
};

const COMPARED: &[Type] = &[
    B16, B32, B64, U16, U32, U64, S16, S32, S64, F16, BF16, F32, F64,
];

/// `.and`, `.or` or `.xor`, which joins a result with one more predicate.
pub fn take_combiner(d: &mut Decoder) -> Option<BitOp> {
    d.modifiers.take_with(|word| match word {
        "and" => Some(BitOp::And),
        "or" => Some(BitOp::Or),
        "xor" => Some(BitOp::Xor),
        _ => None,
    })
}

/// What `setp` and `set` share: all but the form of the result.
struct Test {
    shape: Shape,
    comparison: Comparison,
    combiner: Option<BitOp>,
}

impl Test {
    fn take(d: &mut Decoder, may_flush: bool) -> Result<Self> {
        let shape = d.modifiers.shape(COMPARED, HALVES)?;
        let ty = shape.ty;
        if may_flush {
            d.take_ftz(ty);
        }
        let unsigned = matches!(ty, U16 | U32 | U64);
        let comparison = d.modifiers.take_with(|word| match word {
            "lo" if unsigned => Some(Comparison::Lt),
            "ls" if unsigned => Some(Comparison::Le),
            "hi" if unsigned => Some(Comparison::Gt),
            "hs" if unsigned => Some(Comparison::Ge),
            _ => word.parse().ok().filter(|op: &Comparison| match ty {
                B16 | B32 | B64 => matches!(op, Comparison::Eq | Comparison::Ne),
                _ => ty.is_float() || !op.is_float_only(),
            }),
        });
        Ok(Self {
            shape,
            comparison: comparison.ok_or_else(|| d.modifiers.missing("a comparison"))?,
            combiner: take_combiner(d),
        })
    }

    fn source_types(&self) -> Vec<Type> {
        let whole = self.shape.whole();
        [whole, whole]
            .into_iter()
            .chain(self.combiner.map(|_| Pred))
            .collect()
    }

    /// A predicate for each lane.
    fn compare(&self, b: &mut Builder, sources: &[Operand]) -> Operands {
        let lanes = self.shape.split(b, &sources[..2]).into_iter();
        lanes
            .map(|lane| b.value(Op::Compare(self.comparison, self.shape.ty), lane))
            .collect()
    }

    fn combine(&self, b: &mut Builder, holds: Operand, sources: &[Operand]) -> Operand {
        match self.combiner {
            Some(op) => b.value(Op::Bits(op, Pred), [holds, sources[2]]),
            None => holds,
        }
    }
}

pub fn setp(d: &mut Decoder) -> Result<()> {
    let test = Test::take(d, true)?;
    let types = test.source_types();
    let Some((pair, sources)) = d
        .operands
        .split_first()
        .filter(|(first, _)| matches!(first.kind, OperandKind::Pair(..)))
    else {
        return d.computed(Pred, &types, |b, x| {
            let holds = test.compare(b, x)[0];
            test.combine(b, holds, x)
        });
    };

    let one_result =
        matches!(pair.kind, OperandKind::Pair(_, second) if second.kind == OperandKind::Sink);
    if HALVES.contains(&test.shape.ty) && !test.shape.paired && !one_result {
        return Err(d.invalid("a comparison of halves has one result"));
    }
    let x = d.sources(sources, &types)?;
    let results = d.destination_pair(pair, Pred)?;
    let mut b = d.builder();
    let mut holds = test.compare(&mut b, &x);
    if !test.shape.paired {
        holds.push(b.value(Op::Bits(BitOp::Not, Pred), [holds[0]]));
    }
    // Both are computed before either is written, as a result may also be a source.
    let values = [holds[0], holds[1]].map(|holds| test.combine(&mut b, holds, &x));
    for (result, value) in results.into_iter().zip(values) {
        b.push(Op::Move(Pred), [result], [value]);
    }
    Ok(())
}

pub fn set(d: &mut Decoder) -> Result<()> {
    let result = d.modifiers.shape(COMPARED, HALVES)?;
    let test = Test::take(d, result.ty != BF16)?;
    let source = test.shape;
    let fits = match (result.ty, result.paired) {
        (_, true) => source == result,
        (U32 | S32, _) => true,
        _ if source.paired => false,
        (U16 | S16, _) => HALVES.contains(&source.ty),
        (F16, _) => source.ty != BF16,
        (F32, _) => !HALVES.contains(&source.ty),
        (ty, _) => ty == BF16,
    };
    if !fits {
        return Err(d.invalid("these types do not go together"));
    }
    // The answers for a pair share one register, whatever that is called.
    let lane = if source.paired && !result.paired {
        U16
    } else {
        result.ty
    };
    let truth = if lane.is_float() {
        lane.one()
    } else {
        u64::MAX >> (64 - lane.bits())
    };

    d.computed(result.whole(), &test.source_types(), |b, x| {
        let answers = test.compare(b, x).into_iter().map(|holds| {
            let holds = test.combine(b, holds, x);
            b.value(
                Op::Select(lane),
                [Operand::Immediate(truth), Operand::Immediate(0), holds],
            )
        });
        let answers = answers.collect();
        test.shape.join(b, answers)
    })
}

pub fn selp(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(DATA)?;
    d.plain(Op::Select(ty))
}

pub fn slct(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(DATA)?;
    let tested = d.modifiers.ty(&[S32, F32])?;
    d.take_ftz(tested);
    d.computed(ty, &[ty, ty, tested], |b, x| {
        let first = b.value(
            Op::Compare(Comparison::Ge, tested),
            [x[2], Operand::Immediate(0)],
        );
        b.value(Op::Select(ty), [x[0], x[1], first])
    })
}
