//! Splits C or C++ source into tokens, well enough to find braces and declarations. Macros are not expanded.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::program::sources::pattern;

/// A word, a literal or one character of punctuation.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    /// Its offset in the source.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text[0].is_ascii_alphabetic() || self.text[0] == b'_'
    }
}

/// The tokens of `source`, without its comments and its preprocessor's lines.
pub(super) fn tokens(source: &[u8]) -> impl Iterator<Item = Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = [
            r"(?:#|//)(?:\\\r?\n|[^\n])*",
            r"/\*(?s:.*?)(?:\*/|\z)",
            r#"R"\((?s:.*?)(?:\)"|\z)"#,
            r#""(?:\\(?s:.)|[^"\\\n])*"?"#,
            r"'(?:\\.|[^'\\\n])*'?",
            r"\d[\w.']*",
            r"\w+",
            r"[[:punct:]]",
        ];
        pattern(&kinds.join("|"))
    });
    let found = TOKEN.find_iter(source).map(|found| Token { text: found.as_bytes(), start: found.start() });
    found.filter(|token| !matches!(token.text, [b'#', ..] | [b'/', b'/' | b'*', ..]))
}

/// The offset of the `}` that closes the first block after `start`.
pub(super) fn end_of_next_block(source: &[u8], start: usize) -> Option<usize> {
    let mut depth = 0;
    for token in tokens(&source[start..]) {
        match token.text {
            b"{" => depth += 1,
            b"}" if depth <= 1 => return Some(start + token.start),
            b"}" => depth -= 1,
            _ => {}
        }
    }
    None
}
