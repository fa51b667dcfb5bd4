//! The texts of a module's translation units, kept so that errors can quote them.

use std::sync::Arc;

use ptx::ir;
use ptx_parser::{Arena, Diagnostic, Parse, Span, limits};

use crate::{Error, ErrorKind, Image};

/// Later errors mostly follow from the first few.
const MAX_ERRORS_SHOWN: usize = 5;

#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: Vec<u8>,
}

/// A unit that is good PTX on its own.
#[derive(Debug, Clone)]
pub(crate) struct Lowered {
    pub source: Arc<Source>,
    pub ir: ir::Module,
}

impl Source {
    /// Units that the image does not name are called `name`, with a number if it has several.
    pub fn of_image(image: &Image, name: &str) -> Result<Vec<Arc<Self>>, Error> {
        let units = image.ptx()?;
        check_length(units.iter().map(|unit| unit.text.len() as u64).sum())?;
        let is_only_one = units.len() == 1;
        let sources = units.into_iter().zip(1..).map(|(unit, number)| Self {
            name: unit.name.unwrap_or_else(|| match is_only_one {
                true => name.to_owned(),
                false => format!("{name}#{number}"),
            }),
            text: unit.text.into_owned(),
        });
        Ok(sources.map(Arc::new).collect())
    }

    pub fn lower(self: &Arc<Self>) -> Result<Lowered, Error> {
        self.lower_with(ptx_parser::parse)
    }

    pub fn lower_outline(self: &Arc<Self>) -> Result<Lowered, Error> {
        self.lower_with(ptx_parser::parse_outline)
    }

    fn lower_with(
        self: &Arc<Self>,
        parse: for<'a> fn(&'a [u8], &'a mut Arena) -> Parse<'a>,
    ) -> Result<Lowered, Error> {
        let render = |diagnostic: &Diagnostic| diagnostic.render(&self.name, &self.text);
        let mut arena = Arena::default();
        let parsed = parse(&self.text, &mut arena).into_result();
        let unit = parsed.map_err(|errors| invalid(&errors, render))?;
        Ok(Lowered {
            ir: ptx::lower(&unit).map_err(|error| located(error, render))?,
            source: self.clone(),
        })
    }
}

/// The units of a module in order, each with the offset at which its spans start.
#[derive(Debug, Default)]
pub(crate) struct Sources(Vec<(u32, Arc<Source>)>);

impl Sources {
    /// Makes one module of the units, and runs the passes that link it.
    pub fn link(
        units: impl Iterator<Item = Result<Lowered, Error>>,
        identity: u64,
    ) -> Result<(Self, ir::Module), Error> {
        let (sources, mut module) = Self::join(units, identity)?;
        ptx::passes::prepare_program(&mut module).map_err(|error| sources.locate(error))?;
        Ok((sources, module))
    }

    /// Makes one module of the units, in which they stay apart.
    pub fn join(
        units: impl Iterator<Item = Result<Lowered, Error>>,
        identity: u64,
    ) -> Result<(Self, ir::Module), Error> {
        let (mut sources, mut module) = (Self::default(), ir::Module::default());
        let (mut start, mut length) = (0, 0);
        for unit in units {
            let Lowered { source, ir } = unit?;
            length += source.text.len() as u64;
            check_length(length)?;
            // One more, so that the end of a text is not the start of the next.
            let end = start + source.text.len() as u32 + 1;
            module.append(ir, &source.name, start);
            sources.0.push((start, source));
            start = end;
        }
        module.identity = identity;
        Ok((sources, module))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.iter().map(|(_, source)| source)
    }

    pub fn text(&self, span: Span) -> &[u8] {
        let found = self.find(span);
        let text = found.and_then(|(source, span)| source.text.get(span.range()));
        text.unwrap_or_default()
    }

    pub fn locate(&self, error: ptx::Error) -> Error {
        located(error, |diagnostic| self.render(diagnostic))
    }

    pub fn invalid(&self, errors: &[Diagnostic]) -> Error {
        invalid(errors, |diagnostic| self.render(diagnostic))
    }

    fn render(&self, Diagnostic { span, message }: &Diagnostic) -> String {
        match self.find(*span) {
            Some((source, span)) => {
                Diagnostic::new(span, message).render(&source.name, &source.text)
            }
            None => message.clone(),
        }
    }

    /// The unit that a span of the module lies in, and its place there.
    pub fn find(&self, span: Span) -> Option<(&Source, Span)> {
        let later = self.0.partition_point(|&(start, _)| start <= span.start);
        let (start, source) = self.0[..later].last()?;
        Some((
            source,
            Span::new(span.start - start, span.end.saturating_sub(*start)),
        ))
    }
}

pub(crate) fn check_length(bytes_of_ptx: u64) -> Result<(), Error> {
    let verdict = limits::TEXT.check(bytes_of_ptx);
    verdict.map_err(|exceeded| Error::new(ErrorKind::Unsupported, exceeded))
}

fn located(error: ptx::Error, render: impl Fn(&Diagnostic) -> String) -> Error {
    match &error {
        ptx::Error::Invalid(found) => Error::new(ErrorKind::InvalidPtx, render(found)),
        ptx::Error::Unsupported(found) => Error::new(ErrorKind::Unsupported, render(found)),
        ptx::Error::Internal(_) => Error::compiler(error),
    }
}

fn invalid(errors: &[Diagnostic], render: impl Fn(&Diagnostic) -> String) -> Error {
    let mut shown: Vec<_> = errors.iter().take(MAX_ERRORS_SHOWN).map(render).collect();
    if errors.len() > shown.len() {
        shown.push(format!("and {} more", errors.len() - shown.len()));
    }
    Error::new(ErrorKind::InvalidPtx, shown.join("\n"))
}
