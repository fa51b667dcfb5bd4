//! Bytes to tokens.
//!
//! logos moves between states by tail calls, which take stack in an unoptimised build. So no pattern
//! here repeats more than one character class, and no skipped pattern can follow another.

use logos::Logos;

use crate::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x0b\x0c]+")]
pub(crate) enum Token {
    /// Also a line marker that the C preprocessor left behind.
    #[regex(br"(//|#[ \t]*(line[ \t]+)?[0-9])[^\r\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+")]
    Identifier,
    /// A directive, type, modifier or selector: `.reg`, `.2d`, `.L2::128B`.
    #[regex(r"\.[a-zA-Z0-9_$]+(::[a-zA-Z0-9_:]+)?", priority = 1)]
    Dotted,
    #[token("WARP_SZ")]
    WarpSize,
    #[regex(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)U?", priority = 3)]
    Integer,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Decimal,
    #[regex(r"0[fF][0-9a-fA-F]{8}")]
    F32Bits,
    #[regex(r"0[dD][0-9a-fA-F]{16}")]
    F64Bits,
    /// PTX has no escapes: a backslash is an ordinary character, as in a Windows path.
    #[regex(br#""[^"]*""#)]
    String,
    /// A whole line of DWARF data in the form that preceded `.section`.
    #[regex(br"@@DWARF[^\r\n]*", allow_greedy = true)]
    DwarfLine,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("@")]
    At,
    #[token("_")]
    Underscore,
    #[token("=")]
    Assign,
    #[token("?")]
    Question,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("!")]
    Bang,
    #[token("~")]
    Tilde,
    #[token("&")]
    Ampersand,
    #[token("|")]
    Pipe,
    #[token("^")]
    Caret,
    #[token("&&")]
    LogicalAnd,
    #[token("||")]
    LogicalOr,
    #[token("<<")]
    ShiftLeft,
    #[token(">>")]
    ShiftRight,
    #[token("<")]
    Less,
    #[token("<=")]
    LessEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterEqual,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,

    // No rule of the grammar takes the tokens below; they exist for the sake of their messages.
    #[regex(r"[0-9][0-9a-zA-Z_]*", priority = 1)]
    MalformedNumber,
    UnclosedComment,
    #[regex(br#""[^"]*"#)]
    UnclosedString,
    #[regex(r"#[ \t]*[a-z]+")]
    Preprocessor,
    Invalid,
    End,
}

fn block_comment(lexer: &mut logos::Lexer<'_, Token>) -> Token {
    let rest = lexer.remainder();
    let (token, length) = match rest.windows(2).position(|pair| pair == b"*/") {
        Some(position) => (Token::Comment, position + 2),
        None => (Token::UnclosedComment, rest.len()),
    };
    lexer.bump(length);
    token
}

#[derive(Clone)]
pub(crate) struct Lexer<'a>(logos::Lexer<'a, Token>);

impl<'a> Lexer<'a> {
    /// Starts at `offset`. The length of `source` must fit a [`Span`].
    pub fn new(source: &'a [u8], offset: u32) -> Self {
        let mut lexer = Token::lexer(source);
        lexer.bump(offset as usize);
        Self(lexer)
    }

    /// Gives [`Token::End`] for ever once the source is used up.
    #[inline(always)]
    pub fn next_token(&mut self) -> (Token, Span) {
        let token = loop {
            match self.0.next() {
                Some(Ok(Token::Comment)) => {}
                Some(token) => break token.unwrap_or(Token::Invalid),
                None => break Token::End,
            }
        };
        let range = self.0.span();
        (token, Span::new(range.start as u32, range.end as u32))
    }
}
