//! The header and the directives at module scope.

use super::{Parser, Result, move_to_arena, variable};
use crate::ast::{AddressSize, Alias, Item, Module, Pragma, Target, Version};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    pub(super) fn module(&mut self) -> Module<'a> {
        // Text without a header is seldom PTX at all, so further errors would be noise.
        let Ok(header) = self.header() else {
            return Module::default();
        };
        while self.token != Token::End && !self.has_given_up() {
            let first = self.span;
            if self.item().is_err() {
                self.skip_item(first);
            }
        }
        let items = move_to_arena(&mut self.stacks.items, 0, self.arena);
        Module { items, ..header }
    }

    fn header(&mut self) -> Result<Module<'a>> {
        let version = self.version()?;
        let target = self.target(None)?;
        while self.at_word(".target") {
            self.later_target()?;
        }
        Ok(Module {
            version,
            target,
            address_size: self.address_size()?,
            items: &[],
        })
    }

    fn version(&mut self) -> Result<Version> {
        self.expect_word(".version")?;
        let expected = "a version such as `9.0`";
        let number = self.name_from(Token::Decimal, expected)?;
        let version = number.text.split_once('.').and_then(|(major, minor)| {
            Some(Version {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
                span: number.span,
            })
        });
        version.ok_or_else(|| self.error(number.span, format!("expected {expected}")))
    }

    /// Without `default_sm`, the list has to name an architecture.
    fn target(&mut self, default_sm: Option<u32>) -> Result<Target<'a>> {
        let first = self.expect_word(".target")?;
        let specifiers = self.list(|p| p.name("a target such as `sm_80`"))?;
        let span = self.span_from(first);
        let sm = specifiers.iter().find_map(|name| architecture(name.text));
        let Some(sm) = sm.or(default_sm) else {
            return Err(self.error(span, "expected an architecture such as `sm_80`"));
        };
        Ok(Target {
            sm,
            specifiers,
            span,
        })
    }

    pub(super) fn later_target(&mut self) -> Result<()> {
        let target = self.target(Some(0))?;
        self.stacks.items.push(Item::Target(target));
        Ok(())
    }

    fn address_size(&mut self) -> Result<Option<AddressSize>> {
        if !self.eat_word(".address_size") {
            return Ok(None);
        }
        let span = self.span;
        match self.literal("32 or 64")? {
            bits @ (32 | 64) => Ok(Some(AddressSize { bits, span })),
            _ => Err(self.error(span, "expected 32 or 64")),
        }
    }

    fn item(&mut self) -> Result<()> {
        if self.eat(Token::DwarfLine) {
            return Ok(());
        }
        let first = self.span;
        let linkage = self.linkage();
        let item = match (self.dotted(), linkage) {
            (".entry" | ".func", _) => Item::Function(self.function(first, linkage)?),
            (".alias", None) => Item::Alias(self.alias()?),
            (".pragma", None) => Item::Pragma(self.pragma()?),
            (".file", None) => Item::File(self.file()?),
            (".section", None) => Item::Section(self.section()?),
            (".nv_intermediate_source_section", None) => {
                Item::Section(self.intermediate_source_section()?)
            }
            (word, _) if variable::starts_declaration(word) => {
                return self.declaration(linkage, |stacks, variable| {
                    stacks.items.push(Item::Variable(variable));
                });
            }
            _ => return Err(self.unexpected("`.entry`, `.func` or a variable's state space")),
        };
        self.stacks.items.push(item);
        Ok(())
    }

    pub(super) fn alias(&mut self) -> Result<Alias<'a>> {
        self.expect_word(".alias")?;
        let name = self.name("a function's name")?;
        self.expect(Token::Comma, "`,`")?;
        let aliasee = self.name("a function's name")?;
        self.end_statement("`;`")?;
        Ok(Alias { name, aliasee })
    }

    pub(super) fn pragma(&mut self) -> Result<Pragma<'a>> {
        let first = self.expect_word(".pragma")?;
        let strings = self.list(Self::string)?;
        let span = self.span_from(first);
        self.end_statement("`,` or `;`")?;
        Ok(Pragma { strings, span })
    }
}

/// 90 for `sm_90`, `sm_90a` and `compute_90`.
fn architecture(specifier: &str) -> Option<u32> {
    let ("sm" | "compute", number) = specifier.split_once('_')? else {
        return None;
    };
    number
        .strip_suffix(['a', 'f'])
        .unwrap_or(number)
        .parse()
        .ok()
}
