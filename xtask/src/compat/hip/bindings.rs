//! Reads the text of our bindings to HIP, and spells their types in C.

use std::fs;

use anyhow::Result;

use crate::workspace;

/// What bindgen wrote, without white space.
pub struct Bindings(String);

impl Bindings {
    /// Marks a record that has no name in C, and a member that has none.
    const UNNAMED: &str = "__bindgen_";

    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(workspace::root().join("ext/hip-sys/src/bindings.rs"))?;
        let text = text.replace("::core::ffi::", "");
        Ok(Self(text.replace(char::is_whitespace, "")))
    }

    pub fn structures(&self) -> impl Iterator<Item = &str> {
        let names = self
            .0
            .split("pubstruct")
            .skip(1)
            .filter_map(|rest| words(rest).next());
        // Bit fields have no offsets, so only the size of their structure is checked.
        names.filter(|name| {
            name.starts_with("hip")
                && !name.contains(Self::UNNAMED)
                && self
                    .fields(name)
                    .first()
                    .is_some_and(|(field, _)| !field.starts_with("_bit"))
        })
    }

    pub fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        let definitions = self
            .0
            .split("pubconst")
            .filter_map(|rest| rest.split(';').next());
        let named = definitions.filter(|text| text.starts_with("hip") || text.starts_with("HIP"));
        named.filter_map(|text| words(text).next().zip(words(text).last()))
    }

    /// The names and types of the public fields of a structure or union.
    pub fn fields(&self, record: &str) -> Vec<(&str, &str)> {
        let after = |kind| self.0.split_once(&format!("pub{kind}{record}{{"));
        let (_, rest) = after("struct")
            .or_else(|| after("union"))
            .unwrap_or_default();
        let (body, _) = rest.split_once(",}").unwrap_or_default();
        let fields = body.trim_start_matches("pub").split(",pub");
        let fields = fields.filter_map(|field| field.split_once(':'));
        let public = fields.filter(|(name, _)| !name.ends_with("__library"));
        // A name that Rust reserves got an underscore.
        public
            .map(|(name, of)| (name.trim_end_matches('_'), of))
            .collect()
    }

    /// Like `fields`, but goes into records without a name, and gives paths for `offsetof`.
    pub fn leaves(&self, record: &str) -> Vec<(String, &str)> {
        let mut leaves = Vec::new();
        for (name, of) in self.fields(record) {
            if !of.contains(Self::UNNAMED) {
                leaves.push((name.to_owned(), of));
            } else if name.contains(Self::UNNAMED) {
                // Its members are other names for the first, which not every HIP has.
                leaves.extend(self.leaves(of).into_iter().take(1));
            } else {
                let inner = self.leaves(of).into_iter();
                leaves.extend(inner.map(|(path, of)| (format!("{name}.{path}"), of)));
            }
        }
        leaves
    }

    pub fn c_record(&self, record: &str) -> String {
        let member = |(name, of): (&str, &str)| {
            let name = if name.contains(Self::UNNAMED) {
                ""
            } else {
                name
            };
            format!("{} {name};\n", self.c_type(of))
        };
        let is_union = self.0.contains(&format!("pubunion{record}{{"));
        let members = String::from_iter(self.fields(record).into_iter().map(member));
        format!(
            "{} {{\n{members}}}",
            if is_union { "union" } else { "struct" }
        )
    }

    pub fn c_type(&self, rust: &str) -> String {
        if let Some((parameters, result)) = rust.split_once(")->") {
            let parameters = parameters.split(',').filter_map(|it| it.split_once(':'));
            let types = Vec::from_iter(parameters.map(|(_, of)| self.c_type(of)));
            format!("typeof({}({}))", self.c_type(result), types.join(", "))
        } else if let Some(target) = rust.strip_prefix("*mut") {
            format!("typeof({} *)", self.c_type(target))
        } else if let Some(target) = rust.strip_prefix("*const") {
            format!("typeof(const {} *)", self.c_type(target))
        } else if let Some((element, count)) = rust.trim_start_matches('[').split_once(';') {
            format!(
                "typeof({}[{}])",
                self.c_type(element),
                count.trim_end_matches("usize]")
            )
        } else if rust.contains(Self::UNNAMED) {
            self.c_record(rust)
        } else {
            let name = rust.replace("usize", "size_t").replace("f32", "float");
            let name = name
                .replace("c_u", "unsigned ")
                .replace("longlong", "long long");
            name.trim_start_matches("c_").to_owned()
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}
