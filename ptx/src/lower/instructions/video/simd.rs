//! The video instructions that work on two halves or four bytes at once.

use super::{Decoder, Opcode, Part, Primary, split_selector};
use crate::{
    Result,
    ir::{
        IntegerOp, Op,
        Type::{B32, S32},
    },
    lower::operands::is_literal,
};

/// Each of the `lanes` takes its inputs from any of the parts of the first two sources.
pub fn simd(d: &mut Decoder, opcode: Opcode, lanes: u32) -> Result<()> {
    let primary = Primary::take(d, opcode)?;
    let accumulates = !primary.saturate && d.modifiers.flag("add");
    let bits = 32 / lanes;
    let [result, first, second, third] = d.exactly()?;

    let (result, mask) = split_selector(result, |size, numbers| {
        let ascending = numbers.is_sorted_by(|a, b| a < b);
        (size == bits && ascending && numbers.iter().all(|&n| n < lanes)).then_some(numbers)
    })?;
    let selection = |size, numbers: Vec<u32>| {
        let complete = size == bits && numbers.len() == lanes as usize;
        (complete && numbers.iter().all(|&n| n < 2 * lanes)).then_some(numbers)
    };
    let (first, first_parts) = split_selector(first, selection)?;
    let (second, second_parts) = split_selector(second, selection)?;
    let selections = [first_parts, second_parts];
    if [first, second, *third].iter().any(is_literal) {
        return Err(d.invalid("this instruction takes only registers"));
    }
    let x = d.sources(&[first, second, *third], &[B32; 3])?;
    let result = d.destination(&result, B32)?;

    let b = &mut d.builder();
    let mut whole = x[2];
    for lane in mask.unwrap_or_else(|| (0..lanes).collect()) {
        let inputs = [0, 1].map(|side| {
            let own = side as u32 * lanes + lane;
            let selection = selections[side].as_ref();
            let number = selection.map_or(own, |numbers| numbers[lane as usize]);
            let (register, index) = (x[(number / lanes) as usize], number % lanes);
            Part { index, bits }.extract(b, primary.sources[side], register)
        });
        let value = primary.apply(b, S32, bits, inputs);
        whole = match accumulates {
            true => b.value(Op::Integer(IntegerOp::Add, S32), [whole, value]),
            false => Part { index: lane, bits }.insert(b, value, whole),
        };
    }
    b.push(Op::Move(B32), [result], [whole]);
    Ok(())
}
