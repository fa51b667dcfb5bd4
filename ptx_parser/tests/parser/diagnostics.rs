//! Spans, and how errors are shown.

use ptx_parser::ast::{Item, Statement};
use ptx_parser::{Arena, Diagnostic, Span, parse};

use crate::{HEADER, messages};

fn render(source: &[u8], start: u32, end: u32) -> String {
    Diagnostic::new(Span::new(start, end), "wrong").render("a.ptx", source)
}

#[test]
fn spans_cover_their_nodes() {
    let source = format!("\u{feff}{HEADER}.visible .entry k() {{ @p ld.u32 r, [a + 4] ; }} // end");
    let mut arena = Arena::default();
    let module = parse(source.as_bytes(), &mut arena).into_result().unwrap();
    let [Item::Function(kernel)] = module.items else {
        panic!("{module:?}");
    };
    let Some([Statement::Instruction(load)]) = kernel.body else {
        panic!("{kernel:?}");
    };
    let text = |span: Span| &source[span.range()];
    assert_eq!(
        text(kernel.span),
        ".visible .entry k() { @p ld.u32 r, [a + 4] ; }"
    );
    assert_eq!(text(kernel.name.span), "k");
    assert_eq!(text(load.span), "ld.u32 r, [a + 4]");
    assert_eq!(text(load.operands[1].span), "[a + 4]");
}

#[test]
fn an_error_shows_its_line_a_caret_and_what_was_expected() {
    let source = b".version 9.0\r\n.target sm_80\r\n.entry k() {\r\n\tadd.s32 %r1, %r2 %r3;\r\n}";
    let errors = parse(source, &mut Arena::default()).errors;
    let expected = "\
error: expected `,` or `;`, found `%r3`
 --> add.ptx:4:19
  |
4 |     add.s32 %r1, %r2 %r3;
  |                      ^^^";
    assert_eq!(errors[0].render("add.ptx", source), expected);
}

#[test]
fn a_huge_line_is_cut_around_the_error() {
    let side = "1, ".repeat(100_000);
    let shown = render(format!("{side}oops {side}").as_bytes(), 300_000, 300_004);
    let [.., line, carets] = shown.lines().collect::<Vec<_>>()[..] else {
        panic!("{shown}");
    };
    assert!(line.len() < 250 && line.starts_with("1 | ...") && line.ends_with("..."));
    assert_eq!(line.find("oops"), carets.find("^^^^"));
}

#[test]
fn control_characters_are_not_passed_to_the_terminal() {
    let shown = render(b"\x1b[2J\x07 \xe9 here", 8, 12);
    assert!(shown.ends_with("1 | \u{fffd}[2J\u{fffd} \u{fffd} here\n  |         ^^^^"));
}

#[test]
fn any_span_can_be_rendered() {
    let source = "\u{feff}é\r\n\n\0b".as_bytes();
    for start in 0..16 {
        for end in 0..16 {
            assert!(render(source, start, end).ends_with('^'));
        }
    }
}

#[test]
fn a_bad_header_gives_one_error() {
    for (source, message) in [
        (
            "// nothing",
            "expected `.version`, found the end of the text",
        ),
        (
            "__global__ void k() {}",
            "expected `.version`, found `__global__`",
        ),
        ("\x7fELF", "expected `.version`, found the byte 0x7f"),
        (".version 9", "expected a version such as `9.0`, found `9`"),
        (
            ".version 9.0 .entry k() {}",
            "expected `.target`, found `.entry`",
        ),
        (
            ".version 9.0 .target debug",
            "expected an architecture such as `sm_80`",
        ),
        (
            ".version 9.0 .target sm_80 .address_size 48",
            "expected 32 or 64",
        ),
    ] {
        assert_eq!(messages(source), [message]);
    }
}

#[test]
fn text_that_is_cut_short_gives_one_error() {
    for (text, message) in [
        (
            ".entry k() { { { ret;",
            "expected `}`, found the end of the text",
        ),
        (
            ".entry k() { { mov.b32 a,",
            "expected an operand, found the end of the text",
        ),
        (".entry k() { /* ret; }", "this comment is never closed"),
        (".file 1 \"a.cu", "this string is never closed"),
    ] {
        assert_eq!(messages(format!("{HEADER}{text}")), [message]);
    }
}

#[test]
fn errors_are_limited() {
    let source = format!("{HEADER}.entry k() {{ {} }}", "1;".repeat(1000));
    assert_eq!(messages(source).len(), 20);
}
