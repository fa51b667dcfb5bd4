//! Extended-precision arithmetic, which passes a carry or a borrow between instructions.

use super::integer::high_product;
use crate::*;

/// `name` between an instruction that sets the flag to `$2 != 0`, and one that reads it into `$1`.
/// `exact` gives the result without the flag, from inputs whose bits are taken as unsigned.
fn link<const N: usize>(
    name: String,
    int: Int,
    exact: impl Fn([u64; N]) -> i128 + 'static,
) -> Form {
    let subtracts = name.starts_with("sub");
    let reads_flag = ["addc", "subc", "madc"]
        .iter()
        .any(|opcode| has(&name, opcode));
    let writes_flag = has(&name, "cc");
    let (set, get) = match subtracts {
        true => (
            "sub.cc.u32 $1, 0, $2;",
            "subc.u32 $1, 0, 0; neg.s32 $1, $1;",
        ),
        false => ("add.cc.u32 $1, -1, $2;", "addc.u32 $1, 0, 0;"),
    };
    let sources = ["$3", "$4", "$5"][..N].join(", ");
    let text = format!("{set} {name}.{int} $0, {sources}; {get}");
    let inputs = [Operand::Below(2), int.into(), int.into(), int.into()];
    Form::sequence(text, [int, U32], inputs, move |[flag, sources @ ..]| {
        let carry = i128::from(reads_flag && flag == 1);
        let result = exact(std::array::from_fn(|i| sources[i]));
        let result = if subtracts {
            result - carry
        } else {
            result + carry
        };
        let overflows = result >> int.bits != 0;
        [
            int.wrap(result),
            if writes_flag { overflows.into() } else { flag },
        ]
    })
}

pub fn links_of_a_chain() -> Vec<Form> {
    let mut forms = Vec::new();
    for int in [U32, S32, U64, S64] {
        for suffix in [".cc", "c", "c.cc"] {
            forms.push(link(format!("add{suffix}"), int, |[a, b]| {
                i128::from(a) + i128::from(b)
            }));
            forms.push(link(format!("sub{suffix}"), int, |[a, b]| {
                i128::from(a) - i128::from(b)
            }));
        }
        for name in [
            "mad.lo.cc",
            "madc.lo",
            "madc.lo.cc",
            "mad.hi.cc",
            "madc.hi",
            "madc.hi.cc",
        ] {
            let high = has(name, "hi");
            forms.push(link(name.into(), int, move |[a, b, c]| {
                let (a, b) = (int.value(a), int.value(b));
                let half = if high {
                    high_product(int, a, b)
                } else {
                    a.wrapping_mul(b)
                };
                i128::from(int.wrap(half)) + i128::from(c)
            }));
        }
    }
    forms
}

pub fn wide_numbers() -> Vec<Form> {
    let wide = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
    let words = |value: u128| [value as u64, (value >> 64) as u64];
    let sum = "add.cc.u64 $0, $2, $3; addc.u64 $1, $4, $5;";
    let difference = "sub.cc.u64 $0, $2, $3; subc.u64 $1, $4, $5;";
    let product = ".reg .b32 a<2>, b<2>, d<4>;
        mov.b64 {a0, a1}, $2;          mov.b64 {b0, b1}, $3;
        mul.lo.u32 d0, a0, b0;         mul.hi.u32 d1, a0, b0;
        mad.lo.cc.u32 d1, a1, b0, d1;  madc.hi.u32 d2, a1, b0, 0;
        mad.lo.cc.u32 d1, a0, b1, d1;  madc.hi.cc.u32 d2, a0, b1, d2;  addc.u32 d3, 0, 0;
        mad.lo.cc.u32 d2, a1, b1, d2;  madc.hi.u32 d3, a1, b1, d3;
        mov.b64 $0, {d0, d1};          mov.b64 $1, {d2, d3};";
    vec![
        Form::sequence(sum, [U64; 2], [U64; 4], move |[a, b, c, d]| {
            words(wide(a, c).wrapping_add(wide(b, d)))
        }),
        Form::sequence(difference, [U64; 2], [U64; 4], move |[a, b, c, d]| {
            words(wide(a, c).wrapping_sub(wide(b, d)))
        }),
        Form::sequence(product, [U64; 2], [U64; 2], move |[a, b]| {
            words(u128::from(a) * u128::from(b))
        })
        .without_literals(),
    ]
}
