//! Prints the record of one `printf`. As under CUDA, the host's C library formats each value.
//!
//! This must agree with `ptx/device/printf.c` on what a format takes. The C library sees only
//! conversions that we have put together ourselves, never the kernel's own text.

use std::ffi::{CString, c_int};

use super::record::Record;
use crate::os::{PrintfValue, Stdout};

pub fn print(mut record: Record, out: &mut Stdout) -> Option<()> {
    let mut rest = record.string()?.to_bytes();
    loop {
        out.write(take_while(&mut rest, |c| c != b'%'));
        if rest.is_empty() {
            return Some(());
        }
        print_conversion(&mut rest, &mut record, out)?;
    }
}

/// `rest` starts with the `%`.
fn print_conversion(rest: &mut &[u8], record: &mut Record, out: &mut Stdout) -> Option<()> {
    let whole = *rest;
    rest.split_off_first();
    let flags = take_while(rest, |c| b"-+ #0'".contains(&c));
    let width = number(rest, record)?;
    let precision = if take(rest, b'.') {
        number(rest, record)?
    } else {
        -1
    };
    let length = take_while(rest, |c| b"hlLqjzt".contains(&c));
    let conversion = rest.split_off_first().copied().unwrap_or(0);

    let (length, value): (&[u8], _) = match conversion {
        b'c' => (b"", PrintfValue::Int(record.word()? as c_int)),
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => match length {
            // The device's `long` has 64 bits, whatever the host's has.
            _ if length.iter().any(|&c| c != b'h') => {
                (b"ll", PrintfValue::LongLong(record.word()?.cast_signed()))
            }
            _ => (
                &length[..length.len().min(2)],
                PrintfValue::Int(record.word()? as c_int),
            ),
        },
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            (b"", PrintfValue::Double(f64::from_bits(record.word()?)))
        }
        b'p' => (b"", PrintfValue::Pointer(record.word()? as usize)),
        b's' => (b"", PrintfValue::String(record.string()?)),
        // The thread that wanted the count has long gone on.
        b'n' => return record.word().map(drop),
        _ => {
            let as_written = &whole[..whole.len() - rest.len()];
            out.write(if conversion == b'%' { b"%" } else { as_written });
            return Some(());
        }
    };
    let format = CString::new([b"%", flags, b"*.*", length, &[conversion]].concat()).ok()?;
    // SAFETY: The format is one conversion that takes a width, a precision and a value of this type.
    unsafe { out.print(&format, width, precision, value) };
    Some(())
}

/// A width or a precision, which is zero if it has no digits.
fn number(rest: &mut &[u8], record: &mut Record) -> Option<c_int> {
    if take(rest, b'*') {
        return Some(record.word()? as c_int);
    }
    let digits = take_while(rest, |c| c.is_ascii_digit()).iter();
    Some(digits.fold(0, |number: c_int, digit| {
        number
            .saturating_mul(10)
            .saturating_add((digit - b'0').into())
    }))
}

fn take(rest: &mut &[u8], wanted: u8) -> bool {
    rest.first() == Some(&wanted) && rest.split_off_first().is_some()
}

fn take_while<'a>(rest: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let count = rest.iter().take_while(|&&c| wanted(c)).count();
    rest.split_off(..count).unwrap_or_default()
}
