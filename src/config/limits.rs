//! How much a TOML file may hold. The parser takes up to a kilobyte for each key or value, and a
//! frame of the stack for each level.

use toml_parser::lexer::TokenKind;

pub const FILE_BYTES: u64 = 1 << 20;
const ITEMS: usize = 10_000;
const LINES: usize = 20_000;
/// The most bytes of all but comments and white space.
const CONTENT_BYTES: usize = 128 * 1024;
/// The greatest depth of brackets within one another, and of the parts of one key.
const DEPTH: usize = 16;

/// Returns how many keys, values and separators it has.
pub fn check(text: &str) -> Result<usize, String> {
    let (mut items, mut lines, mut bytes, mut brackets, mut parts) = (0, 0, 0, 0_usize, 1);
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof => continue,
            TokenKind::Newline => {
                lines += 1;
                parts = 1;
            }
            kind => {
                items += 1;
                bytes += token.span().len();
                match kind {
                    TokenKind::Dot => parts += 1,
                    TokenKind::Equals | TokenKind::Comma => parts = 1,
                    TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => brackets += 1,
                    TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                        brackets = brackets.saturating_sub(1);
                    }
                    _ => {}
                }
            }
        }
        let limits = [
            (items, ITEMS, "keys, values and separators"),
            (lines, LINES, "lines"),
            (bytes, CONTENT_BYTES, "bytes outside comments"),
            (brackets.max(parts), DEPTH, "levels"),
        ];
        if let Some((_, limit, what)) = limits.iter().find(|(count, limit, _)| count > limit) {
            return Err(format!("more than the limit of {limit} {what}"));
        }
    }
    Ok(items)
}
