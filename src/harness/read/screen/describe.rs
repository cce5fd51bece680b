//! Prints a screen as the screen rules see it, for whoever writes a definition.

use super::frame::Frame;
use crate::harness::definition::Region;
use crate::harness::read::rules::{Regions, text_of};
use crate::text::escape;

const REGIONS: [(Region, &str); 5] = [
    (Region::Input, "input"),
    (Region::Prompt, "prompt"),
    (Region::Status, "status"),
    (Region::Reply, "reply"),
    (Region::Bottom, "bottom"),
];

/// One line for each row with text: its number, its regions, the text between bars, and remarks.
/// `is_hidden` picks the rows whose text is not to be shown.
pub fn describe(frame: &Frame, regions: &Regions, is_hidden: &dyn Fn(usize) -> bool) -> String {
    let (layout, view) = (&frame.layout, frame.layout.view);
    let rows_of = REGIONS.map(|(region, name)| (name, regions.rows(region, 1)));
    let is_shown = |&at: &usize| !view.rows[at].text.is_empty() || layout.draft_row() == Some(at);
    let line = |at: usize| {
        let own = rows_of.iter().filter(|(_, rows)| rows.iter().any(|row| row.0 == at));
        let names: Vec<&str> = own.map(|&(name, _)| name).collect();
        let row = &view.rows[at];
        let text = if is_hidden(at) {
            "(typed by you)".to_owned()
        } else {
            format!("|{}|", escape(&text_of(row)))
        };
        let is_in_reply = frame.reply.contains(&at) && !names.contains(&"reply");
        let is_choice = layout.dialog.as_ref().is_some_and(|dialog| dialog.choices.contains(&at));
        let traits =
            [(row.is_red, "red"), (is_in_reply, "earlier paragraph"), (is_choice, "dialog")];
        let traits =
            traits.into_iter().filter(|&(holds, _)| holds).map(|(_, name)| name.to_owned());
        let rules = frame
            .matches
            .iter()
            .filter(|found| found.row == at)
            .map(|found| escape(&found.cue.rule).to_string());
        let remarks: Vec<String> = traits.chain(rules).collect();
        let arrow = if remarks.is_empty() { "" } else { "  ← " };
        format!("{:3}  {:19}  {text}{arrow}{}\n", at + 1, names.join(" "), remarks.join(", "))
    };
    (0..view.rows.len()).filter(is_shown).map(line).collect()
}
