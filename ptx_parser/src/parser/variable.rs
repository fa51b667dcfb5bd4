//! Declarations of variables and parameters.

use super::{Parser, Result, Stacks};
use crate::ast::{Attribute, Linkage, Name, Pointer, Shape, StateSpace, Type, Variable};
use crate::lexer::Token;

pub(super) fn starts_declaration(word: &str) -> bool {
    word == ".align" || state_space(word).is_some()
}

/// What the names of one declaration share.
#[derive(Clone, Copy)]
struct Qualifiers<'a> {
    space: StateSpace,
    attributes: &'a [Attribute],
    align: Option<u32>,
    vector: Option<u8>,
    ty: Type,
}

impl<'a> Qualifiers<'a> {
    fn declare(self, name: Name<'a>, shape: Shape<'a>) -> Variable<'a> {
        Variable {
            linkage: None,
            space: self.space,
            attributes: self.attributes,
            align: self.align,
            vector: self.vector,
            ty: self.ty,
            pointer: None,
            name,
            shape,
            initializer: None,
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn linkage(&mut self) -> Option<Linkage> {
        self.eat_keyword(|word| match word {
            ".extern" => Some(Linkage::Extern),
            ".visible" => Some(Linkage::Visible),
            ".weak" => Some(Linkage::Weak),
            ".common" => Some(Linkage::Common),
            _ => None,
        })
    }

    /// Hands each variable of `.global .u32 a, b[2] = {1, 2};` to `keep`.
    pub(super) fn declaration(
        &mut self,
        linkage: Option<Linkage>,
        keep: impl Fn(&mut Stacks<'a>, &'a Variable<'a>),
    ) -> Result<()> {
        let qualifiers = self.qualifiers()?;
        loop {
            let name = self.name("a variable's name")?;
            let shape = match self.name_count()? {
                Some(count) => Shape::Numbered(count),
                None => self.array_shape()?,
            };
            let mut variable = qualifiers.declare(name, shape);
            variable.linkage = linkage;
            if !matches!(shape, Shape::Numbered(_)) && self.eat(Token::Assign) {
                variable.initializer = Some(self.arena.alloc(self.initializer()?));
            }
            keep(&mut self.stacks, self.arena.alloc(variable));
            if !self.eat(Token::Comma) {
                return self.end_statement("`,` or `;`");
            }
        }
    }

    pub(super) fn parameter(&mut self) -> Result<Variable<'a>> {
        if !matches!(self.dotted(), ".param" | ".reg" | ".align") {
            return Err(self.unexpected("`.param` or `.reg`"));
        }
        let qualifiers = self.qualifiers()?;
        let pointer = self.pointer()?;
        let name = match self.token {
            Token::Underscore => self.name_from(Token::Underscore, "`_`")?,
            _ => self.name("a parameter's name")?,
        };
        let variable = qualifiers.declare(name, self.array_shape()?);
        Ok(Variable {
            pointer,
            ..variable
        })
    }

    /// `<5>` after a name.
    pub(super) fn name_count(&mut self) -> Result<Option<u32>> {
        if !self.eat(Token::Less) {
            return Ok(None);
        }
        let count = self.literal("a count")?;
        self.expect(Token::Greater, "`>`")?;
        Ok(Some(count))
    }

    /// `.attribute(…)`, or nothing.
    pub(super) fn attributes(&mut self) -> Result<&'a [Attribute]> {
        if !self.eat_word(".attribute") {
            return Ok(&[]);
        }
        self.expect(Token::OpenParen, "`(`")?;
        let attributes = self.list(Self::attribute)?;
        self.expect(Token::CloseParen, "`,` or `)`")?;
        Ok(attributes)
    }

    fn attribute(&mut self) -> Result<Attribute> {
        if self.eat_word(".managed") {
            return Ok(Attribute::Managed);
        }
        if !self.eat_word(".unified") {
            return Err(self.unexpected("`.managed` or `.unified`"));
        }
        self.expect(Token::OpenParen, "`(`")?;
        let upper = self.literal("a number")?;
        self.expect(Token::Comma, "`,`")?;
        let lower = self.literal("a number")?;
        self.expect(Token::CloseParen, "`)`")?;
        Ok(Attribute::Unified(upper, lower))
    }

    fn qualifiers(&mut self) -> Result<Qualifiers<'a>> {
        let mut align = self.alignment()?;
        let space = self.eat_keyword(state_space);
        let space = space.ok_or_else(|| self.unexpected("a state space"))?;
        let mut attributes: &[Attribute] = &[];
        loop {
            match self.dotted() {
                ".align" => align = align.max(self.alignment()?),
                ".attribute" if attributes.is_empty() => attributes = self.attributes()?,
                _ => break,
            }
        }
        let vector = self.eat_keyword(|word| match word {
            ".v2" => Some(2),
            ".v4" => Some(4),
            _ => None,
        });
        let ty = self.eat_keyword(variable_type);
        Ok(Qualifiers {
            space,
            attributes,
            align,
            vector,
            ty: ty.ok_or_else(|| self.unexpected("a variable's type"))?,
        })
    }

    /// `.align 8`, or nothing.
    fn alignment(&mut self) -> Result<Option<u32>> {
        if !self.eat_word(".align") {
            return Ok(None);
        }
        let bytes: u32 = self.literal("an alignment")?;
        if !bytes.is_power_of_two() {
            return Err(self.error(self.previous, "an alignment must be a power of two"));
        }
        Ok(Some(bytes))
    }

    /// After a parameter's type, `.align` describes what it points to, with or without `.ptr`.
    fn pointer(&mut self) -> Result<Option<Pointer>> {
        let marked = self.eat_word(".ptr");
        let mut space = None;
        if marked && !matches!(self.dotted(), ".texref" | ".samplerref" | ".surfref") {
            space = self.eat_keyword(state_space);
        } else if marked {
            // A handle, which points into no state space.
            self.advance();
        }
        let align = self.alignment()?;
        Ok((marked || align.is_some()).then_some(Pointer { space, align }))
    }

    fn array_shape(&mut self) -> Result<Shape<'a>> {
        let mut dimensions = Vec::new();
        while self.eat(Token::OpenBracket) {
            let outermost = dimensions.is_empty();
            let length = match self.token {
                Token::CloseBracket if outermost => 0,
                _ => self.integer("an array's length")?,
            };
            self.expect(Token::CloseBracket, "`]`")?;
            // `ptxas` reads `[0]` as `[]`.
            dimensions.push((length != 0 || !outermost).then_some(length));
        }
        Ok(match dimensions.is_empty() {
            true => Shape::Single,
            false => Shape::Array(self.arena.alloc_slice_copy(&dimensions)),
        })
    }
}

fn state_space(word: &str) -> Option<StateSpace> {
    Some(match word {
        ".reg" => StateSpace::Reg,
        ".const" => StateSpace::Const,
        ".global" => StateSpace::Global,
        ".local" => StateSpace::Local,
        ".param" => StateSpace::Param,
        ".shared" => StateSpace::Shared,
        ".tex" => StateSpace::Tex,
        _ => return None,
    })
}

fn variable_type(word: &str) -> Option<Type> {
    Some(match word {
        ".pred" => Type::Pred,
        ".b8" => Type::B8,
        ".b16" => Type::B16,
        ".b32" => Type::B32,
        ".b64" => Type::B64,
        ".b128" => Type::B128,
        ".u8" => Type::U8,
        ".u16" => Type::U16,
        ".u32" => Type::U32,
        ".u64" => Type::U64,
        ".s8" => Type::S8,
        ".s16" => Type::S16,
        ".s32" => Type::S32,
        ".s64" => Type::S64,
        ".f16" => Type::F16,
        ".f16x2" => Type::F16x2,
        ".f32" => Type::F32,
        ".f64" => Type::F64,
        ".texref" => Type::TexRef,
        ".samplerref" => Type::SamplerRef,
        ".surfref" => Type::SurfRef,
        _ => return None,
    })
}
