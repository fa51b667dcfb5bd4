//! `mov`, as it packs and unpacks registers.

use crate::Operand::Bits;
use crate::*;

/// Both directions between a register of `bits` bits and its `N` parts.
fn both_ways<const N: usize>(bits: u32) -> [Form; 2] {
    let part = bits / N as u32;
    let list = |first| {
        (first..first + N)
            .map(|i| format!("${i}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let pack = format!("mov.b{bits} $0, {{{}}};", list(1));
    let unpack = format!("mov.b{bits} {{{}}}, ${N};", list(0));
    [
        Form::sequence(pack, [Bits(bits)], [Bits(part); N], move |parts| {
            [(0..N).map(|i| parts[i] << (i as u32 * part)).sum::<u64>()]
        }),
        Form::sequence(unpack, [Bits(part); N], [Bits(bits)], move |[a]| {
            std::array::from_fn(|i| a >> (i as u32 * part) & mask(part))
        })
        .without_literals(),
    ]
}

pub fn packing() -> Vec<Form> {
    let mut forms = vec![
        Form::sequence("mov.b64 {_, $0}, $1;", [U32], [U64], |[a]| [a >> 32]).without_literals(),
    ];
    forms.extend([16, 32, 64].into_iter().flat_map(both_ways::<2>));
    forms.extend([32, 64].into_iter().flat_map(both_ways::<4>));
    forms
}

pub fn packing_128_bits() -> Vec<Form> {
    let join = ".reg .b128 all; mov.b128 all, {$2, $3, $4, $5}; mov.b128 {$0, $1}, all;";
    let split = ".reg .b128 all; mov.b128 all, {$4, $5}; mov.b128 {$0, $1, $2, $3}, all;";
    let forms = [
        Form::sequence(join, [U64; 2], [U32; 4], |[a, b, c, d]| {
            [b << 32 | a, d << 32 | c]
        }),
        Form::sequence(split, [U32; 4], [U64; 2], |[a, b]| {
            [a & mask(32), a >> 32, b & mask(32), b >> 32]
        }),
    ];
    forms
        .map(|form| form.without_literals().since(Target::Sm90))
        .into()
}
