//! A server's sessions, panes and clients, read in one call.

use anyhow::Result;

use super::client::{Client, words};
use super::{hooks, session};
use crate::state::Visibility;

/// Declares a row of a listing, with the format that gives each field.
macro_rules! row {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $format:expr),* $(,)? }) => {
        $(#[$doc])*
        pub struct $name { $($(#[$field_doc])* pub $field: $kind),* }

        impl $name {
            fn format(separator: &str) -> String {
                [stringify!($name), $(&$format),*].join(separator)
            }

            fn parse(row: &str, separator: &str) -> Option<Self> {
                let mut fields = row.split(separator);
                fields.next().filter(|&kind| kind == stringify!($name))?;
                Some(Self { $($field: Field::read(fields.next()?)),* })
            }
        }
    };
}

trait Field {
    fn read(text: &str) -> Self;
}

impl Field for String {
    fn read(text: &str) -> Self {
        text.to_owned()
    }
}

impl Field for bool {
    fn read(text: &str) -> Self {
        !matches!(text, "" | "0" | "off")
    }
}

row! {
    SessionRow {
        id: String = "#{session_id}",
server: String = "#{pid}",
name: String = "#{session_name}",
        focus_events: bool = "#{focus-events}",
        sets_titles: bool = "#{set-titles}",
        /// A digit for each of our hooks: whether it is in place.
        hooks: String = hooks::presence_format(),
        /// Empty unless we have taken its title over.
        users_options: String = "#{@ray-wrap-users-options}",
        user_had_titles: bool = "#{@ray-wrap-users-titles}",
user_set_titles: bool = format!("#{{{}}}", hooks::USER_SET_TITLES),
        has_our_string: bool = "#{m:*@ray-wrap-title*,#{set-titles-string}}",
        title: String = "#{@ray-wrap-title}",
        shows_users_string: bool = "#{@ray-wrap-plain}",
        signature: String = session::SIGNATURE,
        title_signature: String = "#{@ray-wrap-signature}",
    }
}

row! {
    /// A window that is linked into several sessions has its panes listed for each.
    PaneRow {
        id: String = "#{pane_id}",
        index: String = "#{pane_index}",
        active: bool = "#{pane_active}",
        process: String = "#{pane_pid}",
        dead: bool = "#{pane_dead}",
        tty: String = "#{pane_tty}",
        session: String = "#{session_id}",
        window: String = "#{window_id}",
        window_index: String = "#{window_index}",
        window_name: String = "#{window_name}",
        window_active: bool = "#{window_active}",
        zoomed: bool = "#{window_zoomed_flag}",
        symbol: String = "#{@ray-wrap-symbol}",
        /// Only for a session's current pane: tmux has to ask the system.
        path: String = "#{?#{&&:#{window_active},#{pane_active}},#{pane_current_path},}",
    }
}

row! {
    ClientRow {
        pid: String = "#{client_pid}",
        tty: String = "#{client_tty}",
        session: String = "#{session_id}",
        control_mode: bool = "#{client_control_mode}",
        focused: bool = "#{m:*focused*,#{client_flags}}",
        terminal: String = "#{client_termname} #{client_termtype}",
    }
}

pub struct Snapshot {
    pub sessions: Vec<SessionRow>,
    pub panes: Vec<PaneRow>,
    pub clients: Vec<ClientRow>,
}

impl Snapshot {
    pub fn take(client: &Client) -> Result<Self> {
        // Names and paths may hold any character, and tmux versions differ over unprintable ones.
        let nonce = crate::os::clock::nonce();
        let (separator, end) = (format!("<{nonce}>"), format!("<{nonce}.>"));
        let output = client.run(&[
            hooks::rearm(),
            words(["list-sessions", "-F", &(SessionRow::format(&separator) + &end)]),
            words(["list-panes", "-a", "-F", &(PaneRow::format(&separator) + &end)]),
            words(["list-clients", "-F", &(ClientRow::format(&separator) + &end)]),
        ])?;
        let rows = || output.split(&end).map(str::trim_start);
        Ok(Self {
            sessions: rows().filter_map(|row| SessionRow::parse(row, &separator)).collect(),
            panes: rows().filter_map(|row| PaneRow::parse(row, &separator)).collect(),
            clients: rows().filter_map(|row| ClientRow::parse(row, &separator)).collect(),
        })
    }

    pub fn pane(&self, id: &str) -> Option<&PaneRow> {
        self.panes.iter().find(|pane| pane.id == id)
    }

    pub fn current_pane(&self, session: &str) -> Option<&PaneRow> {
        self.panes.iter().find(|pane| pane.session == session && pane.window_active && pane.active)
    }

    /// Whether some client has its cursor in this pane. `None` if there is no client at all.
    pub fn is_current(&self, id: &str) -> Option<bool> {
        (!self.clients.is_empty()).then(|| self.showings(id).any(|(pane, _)| pane.active))
    }

    pub fn visibility(&self, id: &str) -> Visibility {
        let knows_focus = self.sessions.iter().any(|session| session.focus_events);
        let seen = self.showings(id).filter(|(_, client)| client.focused || !knows_focus);
        match seen.map(|(pane, _)| pane.active && knows_focus).max() {
            Some(true) => Visibility::Focused,
            Some(false) => Visibility::Shown,
            None => Visibility::Hidden,
        }
    }

    /// Each client on whose screen the pane is.
    fn showings(&self, id: &str) -> impl Iterator<Item = (&PaneRow, &ClientRow)> {
        let rows = self.panes.iter().filter(move |pane| pane.id == id);
        rows.filter(|pane| pane.window_active && (pane.active || !pane.zoomed)).flat_map(|pane| {
            let clients = self.clients.iter().filter(|client| client.session == pane.session);
            clients.map(move |client| (pane, client))
        })
    }
}
