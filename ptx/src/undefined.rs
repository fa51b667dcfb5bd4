//! Names that a linked module uses and does not define.

use ptx_parser::{Diagnostic, Span};

use crate::{
    Error,
    ir::{Definition, Module},
};

/// The functions that NVIDIA's driver supplies, and that its linker therefore leaves undefined.
const DRIVER_FUNCTIONS: &[&str] = &[
    "__assertfail",
    "__profile",
    "cudaGraphSetConditional",
    "free",
    "malloc",
    "vfprintf",
    "vprintf",
];
const DRIVER_PREFIX: &str = "__cuda_syscall";
/// With a capital after it, this begins the calls behind dynamic parallelism.
const NESTED_LAUNCH_PREFIX: &str = "cnp";

fn is_from_driver(name: &str) -> bool {
    let nested_launch = name.strip_prefix(NESTED_LAUNCH_PREFIX);
    DRIVER_FUNCTIONS.contains(&name)
        || name.starts_with(DRIVER_PREFIX)
        || nested_launch.is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// What fails an explicit link, in the order of the text: any undefined variable, and the undefined
/// functions that kernels reach, except those that a driver is expected to supply.
pub fn undefined_symbols(linked: &Module) -> Vec<Diagnostic> {
    let reached = linked.reachable();
    let functions = reached.functions.iter().map(|(_, function)| function);
    let functions = functions.filter(|it| it.body.is_none() && it.kernel.is_none());
    let functions = functions.filter(|it| !is_from_driver(&it.name));
    let variables = linked.variables.iter().map(|(_, variable)| variable);
    let variables = variables.filter(|it| matches!(it.definition, Definition::Undefined));

    let mut found: Vec<_> = (functions.map(|it| undefined(it.span, &it.name)))
        .chain(variables.map(|it| undefined(it.span, &it.name)))
        .collect();
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found
}

/// The failure of a kernel that reaches an undefined name at `span`.
pub(crate) fn error(span: Span, name: &str) -> Error {
    if is_from_driver(name) {
        let message = format!("`{name}`, a function of NVIDIA's driver, is not supported");
        return Error::unsupported(span, message);
    }
    Error::Invalid(undefined(span, name))
}

fn undefined(span: Span, name: &str) -> Diagnostic {
    let message = format!("`{name}` is undefined: no unit has a `.visible` definition of it");
    Diagnostic::new(span, message)
}
