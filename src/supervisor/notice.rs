//! A notification, and its text in each terminal's protocol.

use serde::{Deserialize, Serialize};

use crate::settings::{NoticeProtocol, Notifications};
use crate::state::{State, Summary, Time};
use crate::supervisor::Occasion;
use crate::text::shorten_to_bytes;
use crate::title::{self, Place};

const TEXT_LIMIT: usize = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub state: State,
    pub since: Time,
    pub name: String,
    /// The name, until whoever sends the notice has looked up the agent's id.
    pub id: String,
    /// Empty unless `include-message`.
    pub message: String,
    pub is_reminder: bool,
    /// The far window that it is about.
    pub window: Option<u32>,
}

impl Notice {
    pub fn of(
        agent: &Summary,
        place: &Place,
        settings: &Notifications,
        occasion: Occasion,
    ) -> Self {
        let message = if settings.include_message { agent.words() } else { String::new() };
        Self {
            state: agent.state,
            since: agent.since,
            name: title::name(agent, place),
            id: title::name(agent, place),
            message,
            is_reminder: occasion == Occasion::Reminder,
            window: None,
        }
    }

    pub fn heading(&self) -> String {
        format!("{}: {}", self.id, self.state.name())
    }

    /// Empty for a protocol that is not the terminal's.
    pub fn sequence(&self, protocol: NoticeProtocol) -> String {
        let dash = if self.message.is_empty() { "" } else { " — " };
        let text =
            shorten_to_bytes(&format!("{}{dash}{}", self.heading(), self.message), TEXT_LIMIT);
        match protocol {
            NoticeProtocol::Osc9 => {
                // Digits and a `;` at the start would be read as another command.
                let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
                let guard = if after_digits.starts_with(';') { " " } else { "" };
                format!("\x1b]9;{guard}{text}\x07")
            }
            NoticeProtocol::Osc99 => format!("\x1b]99;;{text}\x1b\\"),
            NoticeProtocol::Osc777 => {
                format!("\x1b]777;notify;ray-wrap;{}\x07", text.replace(';', ","))
            }
            NoticeProtocol::Bell | NoticeProtocol::Auto => "\x07".to_owned(),
            NoticeProtocol::Desktop | NoticeProtocol::None => String::new(),
        }
    }
}
