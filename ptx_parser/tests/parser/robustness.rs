//! Encodings, and input that could crash or stall a parser.

use std::{fs, thread};

use ptx_parser::ast::Item;
use ptx_parser::{Arena, parse};

use crate::{HEADER, cases, messages};

/// Clients call the driver on threads of their own; this is the default stack of one under musl.
fn messages_on_a_small_stack(source: String) -> Vec<String> {
    let builder = thread::Builder::new().stack_size(128 << 10);
    builder.spawn(|| messages(source)).unwrap().join().unwrap()
}

#[test]
fn line_ends_marks_and_padding_are_accepted() {
    let sources: [&[u8]; 7] = [
        b"// start\r.version 9.0\r.target sm_80\r",
        b".version 9.0\r\n.target sm_80\r\n.entry k() {\r\n} // end\r\n",
        b"\xef\xbb\xbf.version 9.0\n.target sm_80",
        b"\xef\xbb\xbf.version 9.0\n.target sm_80 // caf\xe9",
        b".version 9.0 /* caf\xc3\xa9 **/ .target sm_80",
        b".version 9.0\n.target sm_80\n\0",
        b".version 9.0\n.target sm_80\0\0\n\0",
    ];
    for source in sources {
        assert_eq!(messages(source), [""; 0], "{}", source.escape_ascii());
    }
}

#[test]
fn strings_keep_their_bytes() {
    let source = b".version 9.0 .target sm_80 .file 1 \"caf\xe9.cu\"";
    let mut arena = Arena::default();
    let module = parse(source, &mut arena).into_result().unwrap();
    assert!(matches!(module.items, [Item::File(file)] if file.path == b"caf\xe9.cu"));
}

#[test]
fn utf16_is_named() {
    for text in [HEADER.to_owned(), format!("\u{feff}{HEADER}")] {
        for encode in [u16::to_le_bytes, u16::to_be_bytes] {
            let source: Vec<u8> = text.encode_utf16().flat_map(encode).collect();
            assert_eq!(
                messages(source),
                ["this text is UTF-16; save it as ASCII or UTF-8"]
            );
        }
    }
}

#[test]
fn nesting_is_bounded() {
    let variable = ".global .u32 a = ";
    for (start, repeated) in [
        (".entry k() ", "{"),
        (variable, "{"),
        (variable, "("),
        (variable, "-"),
        (variable, "(.s64)"),
        (variable, "1 ? "),
        (variable, "1 ? 1 : "),
        (variable, "1 || 1 && 1 | 1 + 1 * ("),
    ] {
        let source = format!("{HEADER}{start}{}", repeated.repeat(10_000));
        let messages = messages_on_a_small_stack(source);
        assert_eq!(
            messages[0],
            "this exceeds the limit of 64 levels for nesting"
        );
    }
}

#[test]
fn length_takes_no_stack() {
    for (start, repeated, end) in [
        ("/*", "* /", "*/"),
        ("", "// comment\n", ""),
        (".global .u32 a", "b", ";"),
        (".global .u32 a = 1", " + 1", ";"),
        (".global .u32 a[] = {1", ", 1", "};"),
        (".entry k() { ld.a", "::b", "; }"),
        (".entry k() {", "label: ", "}"),
    ] {
        let source = format!("{HEADER}{start}{}{end}", repeated.repeat(20_000));
        assert_eq!(messages_on_a_small_stack(source), [""; 0]);
    }
}

#[test]
fn damaged_text_gives_errors_inside_it() {
    const DAMAGE: &[u8] = b"{}()[];,.:\"/*|@<0\0\xc3\n";
    for path in cases::files("valid") {
        let whole = fs::read(path).unwrap();
        for at in (0..whole.len()).step_by(7) {
            let mut changed = whole.clone();
            changed[at] = DAMAGE[at % DAMAGE.len()];
            for source in [&whole[..at], &changed] {
                for error in parse(source, &mut Arena::default()).errors {
                    assert!(source.get(error.span.range()).is_some(), "{error:?}");
                }
            }
        }
    }
}
