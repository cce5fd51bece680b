//! A dialog in one line, for a list or a notification.

use super::QuestionKind;

/// With more rows than this above its choices, a dialog shows a diff or a plan, and no one row
/// stands for it.
const SUBJECT_ROWS: usize = 3;

/// A question such as "Do you want to proceed?" says nothing by itself, so the line names what is to
/// be approved: the command, or the last row above the choices.
pub fn gist(question: &str, rows: &str, kind: Option<QuestionKind>) -> String {
    let is_from_screen = rows.lines().any(|row| row.trim() == question);
    if !is_from_screen || matches!(kind, Some(QuestionKind::Question | QuestionKind::Auth)) {
        return question.to_owned();
    }
    let rows: Vec<&str> = rows.lines().map(str::trim).filter(|row| *row != question).collect();
    let choices = rows.iter().position(|row| is_first_choice(row));
    let above = &rows[..choices.unwrap_or(rows.len())];
    match (above.iter().find(|row| row.starts_with("$ ")), above.last()) {
        (Some(command), _) => (*command).to_owned(),
        (None, Some(subject)) if choices.is_some() && above.len() <= SUBJECT_ROWS => {
            format!("{question} {subject}")
        }
        _ => question.to_owned(),
    }
}

/// Whether a row begins like `❯ 1. Yes` or `[1] Approve`.
fn is_first_choice(row: &str) -> bool {
    let text = row.trim_start_matches(|c: char| !c.is_alphanumeric());
    text.strip_prefix('1').is_some_and(|rest| rest.starts_with(['.', ')', ']']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_names_what_is_to_be_approved() {
        for (question, rows, line) in [
            ("Run it?", "Run it?\nReason: tests\n$ rm -r build\n› 1. Yes\n2. No", "$ rm -r build"),
            ("Proceed?", "Bash\nrm -r build\nProceed?\n❯ 1. Yes\n2. No", "Proceed? rm -r build"),
            ("Edit a.rs?", "a.rs\n- x\n+ y\n+ z\nEdit a.rs?\n❯ 1. Yes\n2. No", "Edit a.rs?"),
            ("Proceed?", "Proceed?\n❯ 1. Yes\n2. No\n$ 5 a month", "Proceed?"),
            ("Allow?", "Allow?\nYes  No", "Allow?"),
            ("rm -r build", "Bash\n$ ls\n1. Yes", "rm -r build"),
        ] {
            assert_eq!(gist(question, rows, None), line);
        }
    }
}
