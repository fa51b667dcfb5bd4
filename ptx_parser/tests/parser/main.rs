//! Tests of the parser's public interface.

mod cases;
mod diagnostics;
mod outline;
mod robustness;
mod skipping;

use ptx_parser::{Arena, parse};

const HEADER: &str = ".version 9.0\n.target sm_80\n";

fn messages(source: impl AsRef<[u8]>) -> Vec<String> {
    let errors = parse(source.as_ref(), &mut Arena::default()).errors;
    errors.into_iter().map(|error| error.message).collect()
}
