//! The text of a notification, in each terminal's protocol.

use crate::settings::{Notifications, Protocol};
use crate::state::{State, Summary};
use crate::title::{self, Place};

const TEXT_LIMIT: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub state: State,
    pub name: String,
    /// Empty unless `include-message`.
    pub message: String,
}

impl Notice {
    pub fn of(agent: &Summary, place: &Place, settings: &Notifications) -> Self {
        let message = if settings.include_message { agent.message.clone() } else { String::new() };
        Self { state: agent.state, name: title::name(agent, place), message }
    }

    /// `terminals` is what `auto` stands for.
    pub fn sequence(&self, protocol: Protocol, terminals: Protocol) -> String {
        let dash = if self.message.is_empty() { "" } else { " — " };
        let text = format!("{}: {}{dash}{}", self.name, self.state.name(), self.message);
        let text = crate::text::truncate_bytes(&text, TEXT_LIMIT);
        match if protocol == Protocol::Auto { terminals } else { protocol } {
            Protocol::Osc9 => {
                // Digits and a `;` at the start would be read as another command.
                let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
                let guard = if after_digits.starts_with(';') { " " } else { "" };
                format!("\x1b]9;{guard}{text}\x07")
            }
            Protocol::Osc99 => format!("\x1b]99;;{text}\x1b\\"),
            Protocol::Osc777 => format!("\x1b]777;notify;ray-wrap;{}\x07", text.replace(';', ",")),
            Protocol::Bell | Protocol::Auto => "\x07".to_owned(),
            Protocol::None => String::new(),
        }
    }
}

/// The best protocol of a terminal, from anything that names it, such as `TERM` and
/// `TERM_PROGRAM`.
pub fn protocol_of(names: &str) -> Protocol {
    const KNOWN: [(&str, Protocol); 6] = [
        ("kitty", Protocol::Osc99),
        ("foot", Protocol::Osc99),
        ("ghostty", Protocol::Osc9),
        ("wezterm", Protocol::Osc9),
        ("iterm", Protocol::Osc9),
        ("konsole", Protocol::Osc777),
    ];
    let names = names.to_lowercase();
    KNOWN.into_iter().find(|(name, _)| names.contains(name)).map_or(Protocol::Bell, |known| known.1)
}
