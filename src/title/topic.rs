//! What is left of a program's own title once its status decoration is taken off.

use crate::settings::Symbols;

/// Takes leading spinners and status symbols off a clean title, ray-wrap's own included.
pub fn topic<'a>(mut title: &'a str, symbols: &Symbols) -> &'a str {
    loop {
        // A symbol such as `!` is also ordinary text, so it only counts before a space.
        let own = symbols.all().map(|(_, symbol)| symbol.trim()).chain(["!"]);
        let after_own = own.filter(|symbol| !symbol.is_empty()).find_map(|symbol| {
            title.strip_prefix(symbol).filter(|rest| rest.is_empty() || rest.starts_with(' '))
        });
        match after_own.or_else(|| title.strip_prefix(is_status_glyph)) {
            Some(rest) => title = rest.trim_start(),
            None => return title,
        }
    }
}

fn is_status_glyph(c: char) -> bool {
    matches!(c,
        '·' | '•' | '∗' | '⚠' | '⚡' | '⚙'
        | '\u{23e9}'..='\u{23fa}' // clocks and media controls
        | '\u{2580}'..='\u{25ff}' // blocks and geometric shapes
        | '\u{2700}'..='\u{27bf}' // dingbats
        | '\u{2800}'..='\u{28ff}' // braille
        | '⌛' | '\u{fe0e}' | '\u{fe0f}'
        | '\u{1f311}'..='\u{1f318}' // moons
        | '\u{1f550}'..='\u{1f567}' // clock faces
    )
}
