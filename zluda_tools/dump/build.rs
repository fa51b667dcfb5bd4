//! Describes the types of `cuda-sys` for `describe::types`, and makes the library stand in for
//! NVIDIA's in the eyes of the dynamic loader.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use quote::{ToTokens, quote};
use syn::{Fields, Ident, Item, ItemStruct, Type};

const TYPES: &str = "../../ext/cuda-sys/src/types.rs";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TYPES}");
    let items = syn::parse_file(&fs::read_to_string(TYPES)?)?.items;
    let output = Path::new(&env::var("OUT_DIR")?).join("described.rs");
    fs::write(output, describe(&items))?;

    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        // The driver's build script gives the reasons.
        for argument in ["-soname,libcuda.so.1", "-Bsymbolic", "-z,nodelete"] {
            println!("cargo::rustc-cdylib-link-arg=-Wl,{argument}");
        }
    }
    Ok(())
}

fn describe(items: &[Item]) -> String {
    let mut constants = HashMap::<&Ident, Vec<&Ident>>::new();
    for item in items {
        if let Item::Const(constant) = item
            && let Type::Path(of) = &*constant.ty
            && let Some(of) = of.path.get_ident()
        {
            constants.entry(of).or_default().push(&constant.ident);
        }
    }
    let description = |item: &Item| match item {
        Item::Struct(it) if matches!(it.fields, Fields::Unnamed(_)) => {
            let (name, constants) = (&it.ident, constants.get(&it.ident)?);
            Some(format!(
                "{}\n",
                quote!(enumeration!(#name: #(#constants),*);)
            ))
        }
        Item::Struct(it) => Some(structure(it)),
        Item::Union(it) => Some(format!("described!(Kind::Bytes => {});\n", it.ident)),
        _ => None,
    };
    items.iter().filter_map(description).collect()
}

fn structure(item: &ItemStruct) -> String {
    let name = &item.ident;
    let all = item.fields.iter();
    let all = all.filter_map(|field| Some((field.ident.as_ref()?.to_string(), &field.ty)));
    // This is how bindgen marks a type that the header only declares.
    if all.clone().any(|(field, _)| field == "_unused") {
        return format!("described!(Kind::Opaque(\"{name}\") => {name});\n");
    }
    let is_filler = |field: &str| {
        ["reserved", "pad", "_"]
            .iter()
            .any(|it| field.starts_with(it))
    };
    let fields = all.filter(|(field, _)| !is_filler(field));
    let fields: String = fields
        .map(|(field, of)| format!("{field}: {}, ", of.to_token_stream()))
        .collect();
    match fields.is_empty() {
        true => format!("described!(Kind::Bytes => {name});\n"),
        false => format!("structure!({name} {{ {fields} }});\n"),
    }
}
