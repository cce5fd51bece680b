//! Takes a session's title over, and gives it back as it was.
//!
//! Our text goes into an option that the title string only quotes, so tmux never expands it. The
//! user's own values are copied inside tmux and kept on the session, so they come back intact
//! even if our files are lost.

use anyhow::Result;

use super::client::{Client, Words, words};
use super::hooks::USER_SET_TITLES;
use super::snapshot::SessionRow;

/// What a title depends on. No hook tells of a `cd`, of windows that are swapped or renumbered,
/// or of a harness that has been killed.
pub const SIGNATURE: &str = "#{window_id} #{window_index} #{window_panes} #{pane_id} #{pane_pid} \
    #{window_name} #{session_name} #{pane_current_command} #{pane_current_path} \
    #{W:#{?@ray-wrap-symbol,#{window_id}:#{window_index} ,}}";
const USERS_TITLE: &str = "#{?@ray-wrap-users-titles,#{T:@ray-wrap-users-string},#{window_name}}";
const OUR_OPTIONS: [&str; 8] = [
    USER_SET_TITLES,
    "@ray-wrap-title",
    "@ray-wrap-plain",
    "@ray-wrap-signature",
    "@ray-wrap-refresh",
    "@ray-wrap-users-titles",
    "@ray-wrap-users-string",
    "@ray-wrap-users-options",
];

/// One of the user's options that we replace, and where its value is kept.
struct Replaced {
    name: &'static str,
    copy: &'static str,
}

const TITLES: Replaced = Replaced { name: "set-titles", copy: "@ray-wrap-users-titles" };
const STRING: Replaced = Replaced { name: "set-titles-string", copy: "@ray-wrap-users-string" };

#[derive(Default)]
pub struct Title {
    pub text: String,
    /// The window has no agent, so the user's own title follows the text.
    pub before_users: bool,
}

impl SessionRow {
    pub fn is_taken(&self) -> bool {
        !self.users_options.is_empty()
    }

    pub fn take(&mut self, client: &Client, shell_command: &str) -> Result<Vec<Words>> {
        let show = |option: &Replaced| words(["show-options", "-q", "-t", &self.id, option.name]);
        let own = client.run(&[show(&TITLES), show(&STRING)])?;
        let is_own = |name: &&str| own.lines().any(|line| line.split(' ').next() == Some(name));
        let names: Vec<&str> = [TITLES.name, STRING.name].into_iter().filter(is_own).collect();
        self.users_options = format!("[ {} ]", names.join(" "));
        self.user_had_titles = self.sets_titles;
        self.has_our_string = true;
        let mut commands = vec![
            self.set("@ray-wrap-users-options", &self.users_options),
            self.set_refresh(shell_command),
        ];
        commands.extend(self.replace_users_options());
        Ok(commands)
    }

    pub fn set_refresh(&self, shell_command: &str) -> Words {
        self.set("@ray-wrap-refresh", &format!("({shell_command}) >/dev/null 2>&1 &"))
    }

    pub fn show(&self, title: &Title) -> Vec<Words> {
        let mut commands = Vec::new();
        if title.text != self.title {
            commands.push(self.set("@ray-wrap-title", &title.text));
        }
        if title.before_users != self.shows_users_string {
            commands.push(self.set("@ray-wrap-plain", if title.before_users { "1" } else { "0" }));
            // The user may have changed their global options since we copied them.
            if title.before_users && self.has_our_string && !self.user_set_titles {
                commands.extend([self.restore(&TITLES), self.restore(&STRING)]);
                commands.extend(self.replace_users_options());
            }
        }
        if self.signature != self.title_signature {
            commands.push(self.set("@ray-wrap-signature", &self.signature));
        }
        commands
    }

    pub fn give_back(&self) -> Vec<Words> {
        // A string that is not ours is one that the user has set since.
        let string = self.has_our_string.then(|| self.restore(&STRING));
        let unset = OUR_OPTIONS.map(|option| words(["set-option", "-qu", "-t", &self.id, option]));
        let titles = (!self.user_set_titles).then(|| self.restore(&TITLES));
        string.into_iter().chain(titles).chain(unset).collect()
    }

    fn replace_users_options(&self) -> [Words; 4] {
        let is_stale = format!("#{{!=:#{{@ray-wrap-signature}},{SIGNATURE}}}");
        let string = format!(
            "#{{@ray-wrap-title}}#{{?@ray-wrap-plain,{USERS_TITLE},}}\
             #{{?{is_stale},#(#{{@ray-wrap-refresh}}),}}"
        );
        [
            self.copy(TITLES.name, TITLES.copy),
            self.copy(STRING.name, STRING.copy),
            self.set(STRING.name, &string),
            words(["set-option", "-qF", "-t", &self.id, TITLES.name, "on"]),
        ]
    }

    fn restore(&self, option: &Replaced) -> Words {
        if self.users_options.split(' ').any(|own| own == option.name) {
            self.copy(option.copy, option.name)
        } else {
            words(["set-option", "-quF", "-t", &self.id, option.name])
        }
    }

    fn copy(&self, from: &str, to: &str) -> Words {
        words(["set-option", "-qF", "-t", &self.id, to, &format!("#{{{from}}}")])
    }

    fn set(&self, option: &str, value: &str) -> Words {
        words(["set-option", "-q", "-t", &self.id, option, value])
    }
}
