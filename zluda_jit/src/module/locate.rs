//! From an instruction of a compiled kernel back to its PTX, and through `.loc` to its source.

use llvm_zluda::Target;
use ptx_parser::{
    Arena, Diagnostic, Span,
    ast::{self, Item, Loc, SourcePosition, Statement},
};

use crate::{Error, Module, Variant, source::Source};

/// A PTX instruction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PtxLine {
    /// What messages call its translation unit.
    pub unit: String,
    pub line: usize,
    pub text: String,
    /// Where `.loc` puts it, and then the calls that this was inlined at.
    pub source: Vec<SourceLine>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
}

impl Module {
    /// The origin of the instruction at `offset` from the start of what [`Self::compile_variant`] gives,
    /// and then those of the calls that it was inlined at.
    ///
    /// Only code with probes has a line table. Other code is compiled again to get one.
    pub fn locate(
        &self,
        kernel: usize,
        target: &'static Target,
        variant: Variant,
        offset: i64,
    ) -> Result<Vec<PtxLine>, Error> {
        let (compiled, kernel) = (
            self.compile_variant(kernel, target, variant)?,
            self.kernel(kernel)?,
        );
        let again;
        let object = if self.has_probes {
            compiled.object()
        } else {
            again = self.build_as(kernel, target, variant, true)?;
            if !llvm_zluda::have_same_code(again.object(), compiled.object()) {
                return Err(Error::compiler("a line table changes this kernel's code"));
            }
            again.object()
        };
        let lines = llvm_zluda::lines_at(object, &kernel.name, offset).map_err(Error::compiler)?;
        let starts = lines.into_iter().filter_map(ptx::emit::span_start);
        let found = starts.filter_map(|start| self.program.sources.find(Span::new(start, start)));
        Ok(found.map(|(source, at)| origin(source, at)).collect())
    }
}

fn origin(source: &Source, at: Span) -> PtxLine {
    let rest = source.text.get(at.start as usize..).unwrap_or_default();
    let text = rest.split(|byte| b";\r\n".contains(byte)).next();
    let text = String::from_utf8_lossy(text.unwrap_or_default());
    PtxLine {
        unit: source.name.clone(),
        line: Diagnostic::new(at, "").location(&source.text).line,
        text: Vec::from_iter(text.split_whitespace()).join(" "),
        source: source_lines(&source.text, at.start).unwrap_or_default(),
    }
}

fn source_lines(text: &[u8], at: u32) -> Option<Vec<SourceLine>> {
    let (mut unit_arena, mut body_arena) = (Arena::default(), Arena::default());
    let items = ptx_parser::parse_outline(text, &mut unit_arena)
        .module
        .items;
    let span = items.iter().find_map(|item| match item {
        Item::Function(ast::Function { span, .. }) if (span.start..span.end).contains(&at) => {
            Some(*span)
        }
        _ => None,
    })?;
    let function = ptx_parser::parse_function(text.get(span.range())?, &mut body_arena).ok()?;
    let mut locs = Vec::new();
    if !collect_locs(function.body?, at - span.start, &mut locs) {
        return None;
    }

    let line = |position: SourcePosition| {
        let path = items.iter().find_map(|item| match item {
            Item::File(file) if file.index == position.file => Some(file.path),
            _ => None,
        })?;
        (position.line != 0).then(|| SourceLine {
            file: unescape(path),
            line: position.line,
            column: position.column,
        })
    };
    Some(call_chain(&locs).into_iter().filter_map(line).collect())
}

/// Adds the `.loc`s before the instruction that starts at `at`, and says whether it was found.
fn collect_locs<'a>(statements: &[Statement<'a>], at: u32, locs: &mut Vec<Loc<'a>>) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Loc(loc) => {
            locs.push(*loc);
            false
        }
        Statement::Block(inner) => collect_locs(inner, at, locs),
        Statement::Instruction(instruction) => instruction.span.start == at,
        _ => false,
    })
}

/// The last position, and those that it was inlined at. `inlined_at` gives only one level: the next
/// is in the latest earlier `.loc` of that position.
fn call_chain(mut locs: &[Loc]) -> Vec<SourcePosition> {
    let mut chain = Vec::from_iter(locs.last().map(|loc| loc.position));
    while let Some(index) = locs
        .iter()
        .rposition(|it| Some(&it.position) == chain.last())
        && let Some(inlined) = locs[index].inlined
    {
        chain.push(inlined.at);
        locs = &locs[..index];
    }
    chain
}

/// Compilers write a path as LLVM's assembler wants it: with `\\`, `\"` and octal bytes.
fn unescape(mut path: &[u8]) -> String {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match *path {
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                ref rest @ ..,
            ] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, rest),
            [b'\\', byte @ (b'\\' | b'"'), ref rest @ ..] | [byte, ref rest @ ..] => (byte, rest),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        path = rest;
    }
}
