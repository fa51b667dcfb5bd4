//! Logic, shifts, bit fields and byte permutations.

use crate::Operand::{Amount, Below, Bits, Packed, Pred};
use crate::*;

const NOT_FOUND: u64 = 0xffff_ffff;

fn bit(a: u64, position: u64) -> bool {
    a >> position & 1 == 1
}

/// The number of `bits` bits, each given by `at`.
fn from_bits(bits: u32, at: impl Fn(u64) -> bool) -> u64 {
    (0..bits.into()).map(|i| u64::from(at(i)) << i).sum()
}

pub fn negations() -> Vec<Form> {
    let mut forms = vec![Form::new("not.pred", Pred, [Pred], |[a]| a == 0)];
    for n in [16, 32, 64] {
        forms.push(Form::new(
            format!("not.b{n}"),
            Bits(n),
            [Bits(n)],
            move |[a]| !a & mask(n),
        ));
        forms.push(Form::new(
            format!("cnot.b{n}"),
            Bits(n),
            [Bits(n)],
            |[a]| a == 0,
        ));
    }
    forms
}

pub fn logic() -> Vec<Form> {
    let mut forms = negations();
    for (name, ty) in [
        ("pred", Pred),
        ("b16", Bits(16)),
        ("b32", Bits(32)),
        ("b64", Bits(64)),
    ] {
        forms.push(Form::new(format!("and.{name}"), ty, [ty; 2], |[a, b]| {
            a & b
        }));
        forms.push(Form::new(format!("or.{name}"), ty, [ty; 2], |[a, b]| a | b));
        forms.push(Form::new(format!("xor.{name}"), ty, [ty; 2], |[a, b]| {
            a ^ b
        }));
    }
    forms
}

pub fn lookup_tables() -> Vec<Form> {
    let look_up = |table: u64, a: u64, b: u64, c: u64| {
        from_bits(32, |i| {
            bit(table, (a >> i & 1) << 2 | (b >> i & 1) << 1 | c >> i & 1)
        })
    };
    let plain = |table| {
        let text = format!("lop3.b32 $0, $1, $2, $3, {table};");
        Form::sequence(text, [U32], [U32; 3], move |[a, b, c]| {
            [look_up(table, a, b, c)]
        })
    };
    let mut forms: Vec<_> = (0..256).map(plain).collect();
    for (name, table) in [("and", 0x80), ("or", 0x40), ("and", 0x1a), ("or", 0)] {
        let text = format!("lop3.{name}.b32 $0|$1, $2, $3, $4, {table}, $5;");
        let inputs = [Bits(32), Bits(32), Bits(32), Pred];
        forms.push(Form::sequence(
            text,
            [Bits(32), Pred],
            inputs,
            move |[a, b, c, q]| {
                let d = look_up(table, a, b, c);
                let p = u64::from(d != 0);
                [d, if name == "and" { p & q } else { p | q }]
            },
        ));
    }
    forms
}

pub fn shifts() -> Vec<Form> {
    let mut forms = Vec::new();
    for n in [16, 32, 64] {
        let shift = |name: String, int: Int, by: fn(i128, u64) -> i128| {
            let reference = move |[a, b]: [u64; 2]| int.wrap(by(int.value(a), b.min(n.into())));
            Form::new(name, int, [Bits(n), Amount], reference)
        };
        forms.extend([
            shift(format!("shl.b{n}"), Int::unsigned(n), |a, b| a << b),
            shift(format!("shr.b{n}"), Int::unsigned(n), |a, b| a >> b),
            shift(format!("shr.u{n}"), Int::unsigned(n), |a, b| a >> b),
            shift(format!("shr.s{n}"), Int::signed(n), |a, b| a >> b),
        ]);
    }
    for name in spellings(&[&["shf.l", "shf.r"], &[".clamp", ".wrap"], &[".b32"]]) {
        let (left, clamp) = (has(&name, "l"), has(&name, "clamp"));
        forms.push(Form::new(
            name,
            U32,
            [Bits(32), Bits(32), Amount],
            move |[a, b, c]| {
                let (both, n) = (b << 32 | a, if clamp { c.min(32) } else { c & 31 });
                if left {
                    both << n >> 32
                } else {
                    both >> n & mask(32)
                }
            },
        ));
    }
    forms
}

pub fn counts_and_searches() -> Vec<Form> {
    let inputs = [Bits(32), Below(32), Amount];
    let backwards = ".reg .s32 offset; neg.s32 offset, $3; fns.b32 $0, $1, $2, offset;";
    let mut forms = vec![
        Form::new("fns.b32", U32, inputs, |[a, b, c]| {
            nth_set_bit(a, b, S32.value(c))
        }),
        Form::sequence(
            backwards,
            [U32],
            [Bits(32), Below(32), Below(34)],
            |[a, b, c]| [nth_set_bit(a, b, -S32.value(c))],
        ),
    ];
    for n in [32, 64] {
        let top = u64::from(n) - 1;
        let ones = move |a| (0..=top).filter(move |i| bit(a, *i));
        forms.extend([
            Form::new(format!("popc.b{n}"), U32, [Bits(n)], move |[a]| {
                ones(a).count() as u64
            }),
            Form::new(format!("clz.b{n}"), U32, [Bits(n)], move |[a]| {
                ones(a).next_back().map_or(top + 1, |i| top - i)
            }),
            Form::new(format!("brev.b{n}"), Bits(n), [Bits(n)], move |[a]| {
                from_bits(n, |i| bit(a, top - i))
            }),
        ]);
        for int in [Int::unsigned(n), Int::signed(n)] {
            let find = move |a| ones(if int.value(a) < 0 { !a } else { a }).next_back();
            forms.push(Form::new(format!("bfind.{int}"), U32, [int], move |[a]| {
                find(a).unwrap_or(NOT_FOUND)
            }));
            forms.push(Form::new(
                format!("bfind.shiftamt.{int}"),
                U32,
                [int],
                move |[a]| find(a).map_or(NOT_FOUND, |i| top - i),
            ));
        }
    }
    forms
}

fn nth_set_bit(bits: u64, base: u64, offset: i128) -> u64 {
    let is_set = |position: &u64| bit(bits, *position);
    let found = match offset {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(offset as usize - 1),
        _ => (0..=base).rev().filter(is_set).nth(-offset as usize - 1),
    };
    found.unwrap_or(NOT_FOUND)
}

/// ptxas takes a literal position or length only up to 255.
pub fn fields() -> Vec<Form> {
    let mut forms = Vec::new();
    for int in [U32, S32, U64, S64] {
        let top = u64::from(int.bits) - 1;
        let inputs = [int.into(), Amount, Amount];
        forms.push(Form::new(
            format!("bfe.{int}"),
            int,
            inputs,
            move |[a, b, c]| {
                let (start, length) = (b & 0xff, c & 0xff);
                let sign = int.signed && length != 0 && bit(a, top.min(start + length - 1));
                from_bits(int.bits, |i| match i < length && start + i <= top {
                    true => bit(a, start + i),
                    false => sign,
                })
            },
        ));
    }
    for n in [32, 64] {
        let inputs = [Bits(n), Bits(n), Amount, Amount];
        forms.push(Form::new(
            format!("bfi.b{n}"),
            Bits(n),
            inputs,
            move |[a, b, c, d]| {
                let field = c & 0xff..(c & 0xff) + (d & 0xff);
                from_bits(n, |i| match field.contains(&i) {
                    true => bit(a, i - field.start),
                    false => bit(b, i),
                })
            },
        ));
    }
    forms.into_iter().map(Form::without_literals).collect()
}

pub fn masks_and_extensions() -> Vec<Form> {
    let mut forms = Vec::new();
    for mode in ["clamp", "wrap"] {
        let limit = move |n: u64| if mode == "clamp" { n.min(32) } else { n & 31 };
        forms.push(Form::new(
            format!("bmsk.{mode}.b32"),
            U32,
            [Amount; 2],
            move |[a, b]| from_bits(32, |i| (limit(a)..limit(a) + limit(b)).contains(&i)),
        ));
        for int in [U32, S32] {
            let reference = move |[a, b]: [u64; 2]| match limit(b) {
                0 => 0,
                n => int.wrap(int.with_bits(n as u32).value(a)),
            };
            forms.push(Form::new(
                format!("szext.{mode}.{int}"),
                int,
                [Bits(32), Amount],
                reference,
            ));
        }
    }
    forms
}

fn permute(a: u64, b: u64, selectors: u64) -> u64 {
    let byte = |i: u64| {
        let selector = selectors >> (4 * i);
        let byte = (b << 32 | a) >> (8 * (selector & 7)) & 0xff;
        if bit(selector, 3) {
            (byte >> 7) * 0xff
        } else {
            byte
        }
    };
    (0..4).map(|i| byte(i) << (8 * i)).sum()
}

pub fn permutations() -> Vec<Form> {
    let inputs = [Packed(8); 3];
    let mut forms = vec![Form::new("prmt.b32", U32, inputs, |[a, b, c]| {
        permute(a, b, c)
    })];
    for (mode, table) in [
        ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
        ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
        ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
        ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
        ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
        ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
    ] {
        let reference = move |[a, b, c]: [u64; 3]| permute(a, b, table[c as usize & 3]);
        forms.push(Form::new(
            format!("prmt.b32.{mode}"),
            U32,
            inputs,
            reference,
        ));
    }
    let mut random = Random::named("selectors");
    for selectors in (0..24).map(|i| random.word() & [0x7777, 0xffff][i % 2]) {
        let text = format!("prmt.b32 $0, $1, $2, {selectors:#x};");
        let reference = move |[a, b]: [u64; 2]| [permute(a, b, selectors)];
        forms.push(Form::sequence(text, [U32], [Packed(8); 2], reference));
    }
    forms
}
