//! An input near a limit, and what the driver must make of it.

use zluda_tests::api::CUresult;

/// The module is loaded, and then its kernel `k` is compiled.
pub struct Case {
    pub name: &'static str,
    pub input: Box<dyn Fn() -> Input + Send>,
    /// The code of the first step that fails, and words that stderr must have.
    pub refusal: Option<(CUresult, &'static str)>,
}

pub enum Input {
    Memory(Vec<u8>),
    /// A file of this length that starts with these bytes. The rest is a hole.
    File(Vec<u8>, u64),
    /// This is only added to a link, as a library.
    Library(Vec<u8>),
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(bytes)
    }
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Self::Memory(text.into_bytes())
    }
}

impl Case {
    pub fn accepted<I: Into<Input>>(
        name: &'static str,
        input: impl Fn() -> I + Send + 'static,
    ) -> Self {
        Self {
            name,
            input: Box::new(move || input().into()),
            refusal: None,
        }
    }

    pub fn refused<I: Into<Input>>(
        name: &'static str,
        code: CUresult,
        words: &'static str,
        input: impl Fn() -> I + Send + 'static,
    ) -> Self {
        Self {
            refusal: Some((code, words)),
            ..Self::accepted(name, input)
        }
    }
}
