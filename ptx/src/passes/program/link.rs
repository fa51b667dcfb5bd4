//! Joins the module's translation units: each name that they share comes to mean one definition.
//!
//! A name that no unit defines stays a declaration in each unit that uses it. A later pass may
//! define it; otherwise it fails the kernels that reach it.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Error, Result,
    ir::{
        Definition, Item, LinkSymbol, Linkage, Module, Prototype, Reference, Space, Unit, Variable,
    },
};

/// One unit's word on a name.
#[derive(Clone, Copy)]
struct Claim<'a> {
    unit: &'a str,
    symbol: &'a LinkSymbol,
}

type Definitions<'a> = FxHashMap<&'a str, Claim<'a>>;

pub fn run(module: &mut Module) -> Result<()> {
    let units = mem::take(&mut module.units);
    if units.len() < 2 {
        return Ok(());
    }
    let definitions = choose_definitions(module, &units)?;

    let mut replacements = FxHashMap::default();
    for claim in claims(&units) {
        let LinkSymbol { name, item, .. } = claim.symbol;
        match definitions.get(name.as_str()) {
            Some(chosen) if chosen.symbol.item == *item => {}
            Some(&chosen) => {
                check_agreement(module, claim, chosen)?;
                keep_alignment(module, *item, chosen.symbol.item);
                replacements.insert(*item, chosen.symbol.item);
            }
            None => leave_undefined(module, *item),
        }
    }
    // A function that lost under one name may have won under an alias.
    for chosen in definitions.values() {
        replacements.remove(&chosen.symbol.item);
    }
    replace(module, &replacements);
    separate_names(module, &definitions);
    Ok(())
}

fn claims(units: &[Unit]) -> impl Iterator<Item = Claim<'_>> {
    units.iter().flat_map(|Unit { name, symbols }| {
        symbols.iter().map(|symbol| Claim { unit: name, symbol })
    })
}

/// The strongest definition of each name. Among equals that is the largest `.common`, or the first.
fn choose_definitions<'a>(module: &Module, units: &'a [Unit]) -> Result<Definitions<'a>> {
    let strength = |Claim { symbol, .. }: Claim| {
        let common = variable(module, symbol.item).filter(|_| symbol.linkage == Linkage::Common);
        (symbol.linkage, common.map(|it| it.layout.size))
    };
    let is_exclusive = |claim: Claim| claim.symbol.linkage >= Linkage::InitializedCommon;

    let mut definitions = Definitions::default();
    for claim in claims(units).filter(|claim| claim.symbol.linkage != Linkage::Extern) {
        let LinkSymbol { name, span, .. } = claim.symbol;
        match definitions.get(name.as_str()) {
            Some(&first) if is_exclusive(first) && is_exclusive(claim) => {
                let (first, second) = (first.unit, claim.unit);
                let message = format!("`{name}` is defined in both {first} and {second}");
                return Err(Error::invalid(*span, message));
            }
            Some(&first) if strength(first) >= strength(claim) => {}
            _ => drop(definitions.insert(name, claim)),
        }
    }
    Ok(definitions)
}

fn check_agreement(module: &Module, claim: Claim, chosen: Claim) -> Result<()> {
    let is_common = |Claim { symbol, .. }: Claim| {
        matches!(symbol.linkage, Linkage::Common | Linkage::InitializedCommon)
    };
    let items = [claim, chosen].map(|it| it.symbol.item);
    let agrees = match items.map(|item| variable(module, item)) {
        [Some(declared), Some(defined)] => {
            let size_fits = match declared.layout.size {
                size if is_common(claim) && is_common(chosen) => size <= defined.layout.size,
                // An array of unstated length.
                0 if claim.symbol.linkage == Linkage::Extern => true,
                size => size == defined.layout.size,
            };
            let kind = |it: &Variable| (it.space, it.managed, it.reference);
            size_fits && kind(declared) == kind(defined)
        }
        [None, None] => {
            let [declared, defined] = items.map(|item| interface(module, item));
            declared == defined
        }
        _ => false,
    };
    if agrees {
        return Ok(());
    }
    let [here, there] = [claim, chosen].map(|it| describe(module, it.symbol));
    let message = format!(
        "`{}` is {here} in {}, but {there} in {}",
        claim.symbol.name, claim.unit, chosen.unit
    );
    Err(Error::invalid(claim.symbol.span, message))
}

fn describe(module: &Module, symbol: &LinkSymbol) -> String {
    match variable(module, symbol.item) {
        Some(Variable {
            reference: Some(usage),
            ..
        }) => format!("a {usage:?} reference").to_lowercase(),
        Some(variable) => {
            let (space, size) = (variable.space, variable.layout.size);
            let managed = if variable.managed { "managed " } else { "" };
            format!("a {managed}{space} variable of {size} bytes")
        }
        None => match interface(module, symbol.item) {
            Some(Prototype { returns, params }) => {
                format!("a function that takes {params:?} and returns {returns:?} bytes")
            }
            None => "a kernel".to_owned(),
        },
    }
}

fn variable(module: &Module, item: Item) -> Option<&Variable> {
    match item {
        Item::Variable(id) => module.variables.get(id),
        Item::Function(_) => None,
    }
}

/// Only a device function has one.
fn interface(module: &Module, item: Item) -> Option<&Prototype> {
    let Item::Function(id) = item else {
        return None;
    };
    let function = module.functions.get(id)?;
    function.kernel.is_none().then_some(&function.prototype)
}

/// Each unit's code relies on the alignment that it declared.
fn keep_alignment(module: &mut Module, replaced: Item, chosen: Item) {
    if let Some(align) = variable(module, replaced).map(|it| it.layout.align)
        && let Item::Variable(id) = chosen
        && let Some(Variable { layout, .. }) = module.variables.get_mut(id)
    {
        layout.align = layout.align.max(align);
    }
}

/// A unit that is a whole program has its sized `.extern .shared` variables to itself. Among
/// several, that would give each a copy of what they mean to share.
fn leave_undefined(module: &mut Module, item: Item) {
    if let Item::Variable(id) = item
        && let Some(variable) = module.variables.get_mut(id)
        && variable.space == Space::Shared
    {
        variable.definition = Definition::Undefined;
    }
}

fn replace(module: &mut Module, replacements: &FxHashMap<Item, Item>) {
    let is_kept = |item| !replacements.contains_key(&item);
    module.functions.retain(|id, _| is_kept(Item::Function(id)));
    module.variables.retain(|id, _| is_kept(Item::Variable(id)));
    module.visit_references(|reference| match reference {
        Reference::Function(id) => {
            if let Some(&Item::Function(chosen)) = replacements.get(&Item::Function(*id)) {
                *id = chosen;
            }
        }
        Reference::Variable(id) => {
            if let Some(&Item::Variable(chosen)) = replacements.get(&Item::Variable(*id)) {
                *id = chosen;
            }
        }
    });
}

/// Makes the names of definitions unique, since the host and the code object go by name. An internal
/// name that is taken gets a suffix, which no PTX identifier can have.
fn separate_names(module: &mut Module, definitions: &Definitions) {
    let exported: FxHashSet<_> = definitions.values().map(|it| it.symbol.item).collect();
    let mut bearers: FxHashMap<_, _> = definitions.keys().map(|&it| (it.to_owned(), 1)).collect();
    let mut separate = |item, name: &mut String| {
        if !exported.contains(&item) {
            let count = bearers.entry(name.clone()).or_insert(0_usize);
            *count += 1;
            if *count > 1 {
                *name = format!("{name}.{count}");
            }
        }
    };
    // What the host can look up goes first.
    for for_host in [true, false] {
        for (id, function) in module.functions.iter_mut() {
            if function.body.is_some() && function.kernel.is_some() == for_host {
                separate(Item::Function(id), &mut function.name);
            }
        }
        for (id, variable) in module.variables.iter_mut() {
            let is_defined = !matches!(variable.definition, Definition::Undefined);
            if is_defined && (variable.space != Space::Shared) == for_host {
                separate(Item::Variable(id), &mut variable.name);
            }
        }
    }
}
