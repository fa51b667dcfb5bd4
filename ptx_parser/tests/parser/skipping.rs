//! An outline skips exactly the text that a whole parse takes for each body.

use std::fs;

use ptx_parser::ast::{Function, Item, Module};
use ptx_parser::{Arena, parse, parse_function, parse_outline};

use crate::{HEADER, cases};

fn functions<'a>(module: &Module<'a>) -> Vec<&'a Function<'a>> {
    let function = |item: &Item<'a>| match *item {
        Item::Function(function) => Some(function),
        _ => None,
    };
    module.items.iter().filter_map(function).collect()
}

/// Holds the outline against the whole tree, and counts the bodies that it skipped.
#[track_caller]
fn skipped_in(source: &[u8]) -> usize {
    let (mut first, mut second) = (Arena::default(), Arena::default());
    let whole = parse(source, &mut first).into_result().unwrap();
    let outline = parse_outline(source, &mut second).into_result().unwrap();
    assert_eq!(outline.items.len(), whole.items.len());
    let mut count = 0;
    for (outlined, parsed) in functions(&outline).into_iter().zip(functions(&whole)) {
        assert_eq!(outlined.span, parsed.span);
        if outlined.is_skipped {
            let mut arena = Arena::default();
            let late = parse_function(&source[outlined.span.range()], &mut arena).unwrap();
            assert_eq!(late.body.map(<[_]>::len), parsed.body.map(<[_]>::len));
            count += 1;
        } else {
            assert_eq!(outlined, parsed);
        }
    }
    count
}

fn skips(body: &str) -> bool {
    skipped_in(format!("{HEADER}.entry k() {{{body}}}.func after();").as_bytes()) == 1
}

#[test]
fn the_valid_cases_have_the_same_functions_in_outline() {
    let files = cases::files("valid").into_iter();
    let counts = files.map(|path| skipped_in(&fs::read(path).unwrap()));
    assert!(counts.sum::<usize>() > 0);
}

#[test]
fn braces_count_only_outside_comments_and_strings() {
    for body in [
        "",
        "{{}}{}",
        "// } \" /*\n",
        "/* } \" // */",
        "/*/ } **/",
        "/**/// }\n",
        ".pragma \"} // \\\";",
        "mov.b64 {a, b}, 4/2; // .global\n",
        ".reg .b32 a; .shared .b8 s[4]; ld.global.u32 a, [s]; ld.const.u32 a, [s];",
    ] {
        assert!(skips(body), "{body}");
    }
}

#[test]
fn a_body_that_bears_on_the_module_is_parsed() {
    for body in [
        ".global .u32 a;",
        "ret;.const .u32 a = 1;",
        "{label:.global .u32 a;}",
        "/**/.extern .func f();",
        ".alias a, b;",
        "\n# 7 \"}\n",
    ] {
        assert!(!skips(body), "{body}");
    }
}

#[test]
fn a_body_without_an_end_is_an_error_in_outline_too() {
    for body in ["", "{}", "// }", "/* }", "\" }", "/", "."] {
        let source = format!("{HEADER}.entry k() {{{body}");
        let errors = parse_outline(source.as_bytes(), &mut Arena::default()).errors;
        assert!(!errors.is_empty(), "{body}");
    }
}
