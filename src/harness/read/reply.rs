//! Whether a reply asks the user something.

use crate::state::{Evidence, Observation, Source};
use crate::text::{clean, clean_lines};

const MARKS: [char; 3] = ['?', '？', '؟'];
const CLOSERS: &str = "\"'”’»›)]}>）」』】*_~";
/// How a line begins that only prompts for the answer to the question before it.
const INVITATIONS: [&str; 8] =
    ["let me know", "tell me", "just say", "say ", "pick ", "choose ", "reply ", "your call"];

/// What a reply's text, from a hook or from the screen, is evidence of.
pub fn replied(source: Source, rule: &str, text: &str) -> Observation {
    let question = question(text);
    let observation =
        Observation::new(source, Evidence::Replied { asks: question.is_some() }, rule);
    match question {
        Some((line, rest)) => observation.saying(clean(line), clean_lines(rest)),
        None => observation.saying(String::new(), clean_lines(text)),
    }
}

/// The line that asks, and the reply from its paragraph on. It is in the last paragraph, or
/// leads into the choices there.
fn question(reply: &str) -> Option<(&str, &str)> {
    let reply = reply.trim_end();
    let (mut end, mut must_lead) = (reply.len(), false);
    loop {
        let text = reply[..end].trim_end();
        let blank = text.rmatch_indices('\n').find(|&(at, _)| {
            text[..at].rsplit('\n').next().is_some_and(|line| line.trim().is_empty())
        });
        let start = blank.map_or(0, |(at, _)| at + 1);
        let paragraph = &text[start..];
        // What follows a block of code without a gap is a paragraph of its own.
        let prose = paragraph.rsplit("```").next().unwrap_or(paragraph);
        let asking = prose.lines().rfind(|line| asks(line));
        if let Some(line) = asking.filter(|line| !must_lead || is_last_sentence(prose, line)) {
            return Some((line.trim(), &reply[start..]));
        }
        let first = prose.trim_start().to_lowercase();
        let is_invitation = end == reply.len()
            && INVITATIONS
                .iter()
                .any(|words| first.trim_start_matches("please ").starts_with(words));
        if start == 0 || !(is_item(prose) || is_invitation) {
            return None;
        }
        (end, must_lead) = (start, true);
    }
}

fn is_last_sentence(paragraph: &str, line: &str) -> bool {
    let ends = |line: &str| {
        line.trim_end_matches(|c: char| c.is_whitespace() || CLOSERS.contains(c))
            .ends_with(['?', '？', '؟', ':', '：'])
    };
    paragraph.lines().rfind(|line| !is_item(line)).is_some_and(ends) || is_item(line)
}

fn is_item(text: &str) -> bool {
    let text = text.trim_start().trim_start_matches("**");
    let Some((marker, _)) = text.split_once(' ') else { return false };
    let label = marker.trim_end_matches("**").trim_start_matches('(').strip_suffix(['.', ')', ':']);
    ["-", "*", "+", "•", "◦", "Option"].contains(&marker)
        || label.is_some_and(|label| label.len() == 1 || label.parse::<u8>().is_ok())
}

/// Whether it has a question mark that ends a sentence, outside code and URLs.
fn asks(line: &str) -> bool {
    line.match_indices(MARKS).any(|(at, mark)| {
        let (before, after) = (&line[..at], &line[at + mark.len()..]);
        let word = before.rsplit(' ').next().unwrap_or(before);
        let in_code = before.matches('`').count() % 2 == 1;
        let after =
            after.trim_start_matches(|c: char| CLOSERS.contains(c) || matches!(c, '?' | '!'));
        // A call, as in `read()?`. French has a space before the mark, as `a ? b : c` does.
        let is_operator = word.ends_with("()") && before.contains(['=', '.'])
            || word.is_empty() && (!after.trim().is_empty() || before.trim().is_empty());
        let ends_sentence =
            mark != "?" || after.is_empty() || after.starts_with(char::is_whitespace);
        // A prompt that it quotes, as in `Continue? [y/n] and waits`.
        let is_quoted = after
            .trim_start()
            .strip_prefix(['[', '('])
            .and_then(|rest| rest.split_once([']', ')']))
            .is_some_and(|(keys, rest)| keys.contains('/') && rest.contains(char::is_alphabetic));
        // One of its keys, as in `[y/n/?]`.
        let is_key = before.ends_with(['/', ',']);
        !in_code && !is_key && !is_quoted && !is_operator && !word.contains("://") && ends_sentence
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_counts_in_the_last_paragraph_or_before_its_choices() {
        for (reply, line) in [
            ("Done.\n\n**Go on?**", "**Go on?**"),
            ("(“Go on?”)", "(“Go on?”)"),
            ("続けますか？はい。", "続けますか？はい。"),
            ("On continue ?", "On continue ?"),
            ("Keep `x`? Say so and I will.", "Keep `x`? Say so and I will."),
            ("Which?\n\n1. Red\n   Warm\n\n2. Blue\n", "Which?"),
            ("Which?\r\n\r\n- Red\r\n- Blue\r\n\r\nLet me know.", "Which?"),
            ("```\nx?\n```\nGood?", "Good?"),
        ] {
            assert_eq!(question(reply).map(|found| found.0), Some(line), "{reply}");
        }
    }

    #[test]
    fn an_earlier_question_or_a_mark_in_code_is_none() {
        for reply in [
            "",
            "Why? The path.\n\nIt is fixed.",
            "Why? Because of the path.\n\n- Fixed it\n- Tested it",
            "Use this:\n```rust\nlet a = 1;\n\nread?\n```",
            "Use `read()?` or `a?` there.",
            "See https://example.com/a?b=1 and https://example.com/?",
            "It is a ? b : c now.",
            "It prints Continue? [y/n] and waits.",
            "Run it? [y/n/?] n",
            "let text = file.read()?",
        ] {
            assert_eq!(question(reply), None, "{reply}");
        }
    }
}
