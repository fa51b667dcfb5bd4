//! PTX, through all that a load runs: parsing, lowering and linking, whole and in outline.

use ptx::{Error, Outline, ir, passes::Pipeline};
use ptx_parser::{Arena, Diagnostic, Parse, ast};

use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::words,
};

/// A load does not run the passes, and they take many times as long as all that it does run.
const ONE_IN_FOR_PASSES: u32 = 8;

fn check(text: &[u8]) -> bool {
    let (mut first, mut second) = (Arena::default(), Arena::default());
    let whole = tree(ptx_parser::parse(text, &mut first), text);
    let outline = tree(ptx_parser::parse_outline(text, &mut second), text);
    let outlined = outline.and_then(|it| located(ptx::lower(&it).and_then(Outline::link), text));
    let outlined = outlined.map(|outline| {
        let declared = outline.declarations().unwrap();
        let read = |id| {
            located(
                outline.with_kernels(&[id], |span| &text[span.range()]),
                text,
            )
        };
        Vec::from_iter(kernels(&declared).map(|id| (id, read(id))))
    });

    let Some(whole) = whole else {
        return false;
    };
    let outline = outline.expect("the outline of a sound text parses");
    assert_same_items(&whole, &outline);
    let linked = ptx::lower(&whole)
        .and_then(|mut module| ptx::passes::prepare_program(&mut module).map(|()| module));
    if let Some(module) = located(linked, text) {
        let undefined = ptx::undefined_symbols(&module);
        undefined.iter().for_each(|it| assert_inside(it, text));
        ir::verify(&module).unwrap();
        if crc32fast::hash(text).is_multiple_of(ONE_IN_FOR_PASSES) {
            run_passes(&module, text);
        }
        // An outline that fails is no finding: a load then reads the whole.
        if let Some(outlined) = outlined {
            assert!(kernels(&module).eq(outlined.iter().map(|&(id, _)| id)));
            for (id, unit) in outlined {
                let unit = unit.expect("a kernel of a sound module can be read late");
                assert!(unit.is_none_or(|unit| sizes(&unit) == sizes(&module.with_kernels(&[id]))));
            }
        }
    }
    true
}

fn run_passes(module: &ir::Module, text: &[u8]) {
    let target = llvm_zluda::Target::find("gfx1100").unwrap();
    let pipeline = Pipeline::new(llvm_zluda::OptLevel::Full).for_target(target);
    for id in kernels(module) {
        located(pipeline.run(&mut module.with_kernels(&[id])), text);
    }
}

fn tree<'a>(parse: Parse<'a>, text: &[u8]) -> Option<ast::Module<'a>> {
    parse
        .errors
        .iter()
        .for_each(|error| assert_inside(error, text));
    parse.into_result().ok()
}

/// An error is the text's fault and points into it.
fn located<T>(result: ptx::Result<T>, text: &[u8]) -> Option<T> {
    match &result {
        Ok(_) => {}
        Err(Error::Invalid(error) | Error::Unsupported(error)) => assert_inside(error, text),
        Err(error) => panic!("{error}"),
    }
    result.ok()
}

fn assert_inside(error: &Diagnostic, text: &[u8]) {
    assert!(text.get(error.span.range()).is_some(), "{error:?}");
    let shown = error.render("input", text);
    assert!(
        !shown.contains(|it: char| it.is_control() && it != '\n'),
        "{shown:?}"
    );
}

fn assert_same_items(whole: &ast::Module, outline: &ast::Module) {
    assert_eq!(whole.items.len(), outline.items.len());
    for pair in whole.items.iter().zip(outline.items) {
        match pair {
            (ast::Item::Function(whole), ast::Item::Function(outline)) => {
                assert_eq!((whole.span, whole.name), (outline.span, outline.name));
            }
            (whole, outline) => assert_eq!(
                std::mem::discriminant(whole),
                std::mem::discriminant(outline)
            ),
        }
    }
}

fn kernels(module: &ir::Module) -> impl Iterator<Item = ir::FunctionId> {
    let functions = module.functions.iter();
    functions.filter_map(|(id, it)| (it.kernel.is_some() && it.body.is_some()).then_some(id))
}

/// How many variables there are, and how many instructions in each function. Handles may differ.
fn sizes(unit: &ir::Module) -> (usize, Vec<Option<usize>>) {
    let bodies = unit
        .functions
        .iter()
        .map(|(_, function)| function.body.as_ref());
    let instructions = bodies.map(|body| Some(body?.instructions().count()));
    (unit.variables.iter().count(), instructions.collect())
}

fn seeds() -> Vec<Vec<u8>> {
    let parses = |text: &&Vec<u8>| {
        ptx_parser::parse(text, &mut Arena::default())
            .errors
            .is_empty()
    };
    samples::PTX.iter().filter(parses).cloned().collect()
}
